"""Finding the column that grades the outputs, and reading it as passes and failures."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mlstrat import formatting
from mlstrat.arrays import Bools, Floats
from mlstrat.inputs.generation_headers import Part, bare, part_of
from mlstrat.inputs.headers import words_of
from mlstrat.inputs.predictions.options import ImportOptions
from mlstrat.inputs.predictions.questions import Question
from mlstrat.inputs.predictions.roles import Roles
from mlstrat.inputs.tables.table import BLANK, Table, read_ticks, tokens
from mlstrat.messages import UseOption

_PASSES = {"pass", "passed", "correct", "right", "success", "ok", "good", "👍"}
_FAILURES = {"fail", "failed", "failure", "incorrect", "wrong", "bad", "👎"}
_SPELLED = {
    **dict.fromkeys([*_PASSES, "c"], 1.0),
    **dict.fromkeys([*_FAILURES, "i"], 0.0),
    **dict.fromkeys(["p", "partial", "partially correct"], 0.5),
    **dict.fromkeys(["error", "skipped", "pending", "ungraded"], np.nan),
}
_CROSSES = {"x", "×"}

_VERDICT = {"correct", "correctness", "pass", "passed", "passes", "success", "successful", "grade", "verdict"}
_VERDICT |= {"acc", "accuracy", "em", "match", "ok", "right", "judgment", "judgement"}
_INVERTED = {"fail", "failed", "failure", "error", "wrong", "incorrect"}
_SCORE = {"score", "rating", "reward"}
_VAGUE = {"label", "status", "result", "outcome", "judge", "eval", "evaluation"}
"""These name a grade only where the cells say "pass" and "fail" in so many words."""
_FILLER = {"is", "was", "has", "overall", "final", "answer", "output", "response", "exact", "judge", "grader"}
_FILLER |= {"llm", "human", "auto", "eval", "test", "model", "strict", "or", "1"}
_GROUPS = ("scores.", "feedback.")


@dataclass(frozen=True)
class Marks:
    """A column read as numbers, with 1 for a yes or a pass, and NaN where there is none."""

    column: str
    values: Floats
    readable: Bools
    is_inverted: bool
    """A yes, or a high number, is a failure."""
    blank_is_no: bool = False

    @property
    def is_verdict(self) -> bool:
        return bool(np.isin(self.values[~np.isnan(self.values)], (0, 1)).all())

    @property
    def is_usable(self) -> bool:
        """Whether most of what is written there is a mark."""
        return bool(np.isfinite(self.values).sum() > (~self.readable).sum())

    def passes(self, threshold: float | None) -> Floats:
        """1, 0 or NaN."""
        is_high = self.values >= (1 if threshold is None else threshold)
        return np.where(np.isnan(self.values), np.nan, is_high != self.is_inverted)


def read_marks(table: Table, column: str) -> Marks:
    codes, found = pd.factorize(table.text(column))
    cells = pd.Series(found, dtype="str").str.lower().str.rstrip(".!")
    spellings = set(cells) - {""}
    ticks = read_ticks(cells)
    meanings = _SPELLED | ({"p": 1.0} if "f" in spellings else {})
    # A cross is a tick where it is the only mark, and its opposite beside a real one.
    if (ticks[~cells.isin(_CROSSES)] == 1).any() and not (ticks == 0).any():
        meanings |= dict.fromkeys(_CROSSES, 0.0)
    is_word = cells.isin(meanings).to_numpy()
    others = cells.mask(is_word | ~np.isnan(ticks), "").str.replace(r"^([\d.,]+) ?/ ?\d+$", r"\1", regex=True)
    of_others = replace(table, frame=others.to_frame(column), decimal_comma=table.decimal_comma is not False)
    numbers, readable = of_others.parse_numbers(column)
    if np.isfinite(numbers).any():  # among scores, a dash is a gap and not a no
        ticks[cells.isin(["-", "–"])] = BLANK
    values = np.where(np.isnan(ticks), numbers, np.where(ticks == BLANK, np.nan, ticks))
    values = np.where(is_word, cells.map(meanings).to_numpy(float), values)
    only_ticks = bool(spellings) and (values[cells != ""] == 1).all() and not is_word.any()
    blank_is_no = bool(only_ticks and "true" not in spellings and not table.log and (cells == "").any())
    if blank_is_no:
        values[cells == ""] = 0
    words = set(tokens(column))
    is_inverted = bool(words & _INVERTED) and not words & (_VERDICT | {"no"}) and not is_word.any()
    return Marks(column, values[codes], (readable & ~np.isinf(values))[codes], is_inverted, blank_is_no)


def says_pass_or_fail(roles: Roles, column: str) -> bool:
    """Not "success" or "ok", which more often say that a call returned."""
    cells = roles.sample(column).text(column).str.lower()
    return bool(cells[cells != ""].isin(_PASSES - {"success", "ok"} | _FAILURES).mean() > 0.5)


def could_grade(roles: Roles) -> list[str]:
    """The columns that are named like some verdict or score, overall or not."""
    words = _VERDICT | _INVERTED | _SCORE | {"f1", "faithfulness", "relevancy", "similarity", "bleu", "rouge"}
    named = [name for name in roles.free() if words_of(name) & words or name.startswith(_GROUPS)]
    return [name for name in named if read_marks(roles.sample(name), name).is_usable]


def candidates(roles: Roles, threshold: float | None) -> list[Marks]:
    """The columns with the best claim to be the overall grade."""
    table, log = roles.table, roles.table.log
    named = (
        {name: int(name != log.verdict) for name in log.grades if name in table.frame}
        if log
        else _claims(roles)
    )
    if threshold is not None:
        named = dict.fromkeys(could_grade(roles), 4) | named
    found = [marks for marks in (read_marks(table, name) for name in named) if marks.is_usable]
    found = [marks for marks in found if marks.is_verdict or not marks.is_inverted or threshold is not None]

    def rank(marks: Marks) -> tuple[bool, bool, int]:
        """A threshold asks for a score. Otherwise an overall verdict goes before an overall score."""
        is_unwanted = marks.is_verdict == (threshold is not None)
        return threshold is None and named[marks.column] > 2, is_unwanted, named[marks.column]

    return [marks for marks in found if rank(marks) == min(map(rank, found))]


def _claims(roles: Roles) -> dict[str, int]:
    """How plainly each column is named as the grade of this model's outputs, from 0 down to 3."""
    own = set(tokens(roles.taken.get("prediction", "")))
    others = set().union(*map(tokens, roles.rivals))
    own, others = (own - others, others - own) if others else (set(), set())
    claims = {}
    for name in roles.free():
        words = set(tokens(bare(name)))
        if words & others or (part_of(name) in (Part.REFERENCE, Part.REASON) and not words & _VAGUE):
            continue
        is_overall = words - own <= _VERDICT | _INVERTED | _SCORE | _VAGUE | _FILLER
        if words == {"error"} and not (read_marks(roles.table, name).values == 1).any():
            continue  # no call has failed
        if is_overall and words & _VERDICT:
            claims[name] = 0
        elif is_overall and words & _VAGUE and says_pass_or_fail(roles, name):
            claims[name] = 1
        elif is_overall and words & (_INVERTED | _SCORE | {"result"}):
            claims[name] = 1 if words & _INVERTED else 2
        elif words & {"correct", "correctness"} or name.startswith(_GROUPS):
            claims[name] = 3
    return claims


def grade_column(roles: Roles, options: ImportOptions) -> Marks | None:
    table, threshold = roles.table, options.threshold
    if chosen := roles.taken.get("correct") or roles.taken.get("score"):
        return read_marks(table, chosen)
    found = candidates(roles, threshold)
    if not found and threshold is not None:
        raise table.error(
            "a threshold needs a score, and no column is named like one.",
            UseOption("Name it", {"correct": None}, roles.free()),
        )
    agree = all(
        (marks.is_verdict or threshold is not None)
        and np.array_equal(marks.passes(threshold), found[0].passes(threshold), equal_nan=True)
        for marks in found
    )
    if len(found) > 1 and not agree:
        names = [marks.column for marks in found]
        answer = {"correct": names[0]}
        cause = f"the grade could be {formatting.quoted(names, last='or')}, and they differ."
        raise Question(table, cause, UseOption("Choose one", answer, names), assumed=answer)
    return found[0] if found else None


def read_grades(table: Table, marks: Marks, threshold: float | None) -> tuple[Floats, str]:
    """1 for a pass, 0 for a failure and NaN for neither; and where they come from, in words."""
    column = marks.column
    table.require_cells(column, marks.readable, "a grade, such as pass, fail, 1, 0 or a score")
    if np.isnan(marks.values).all():
        raise table.error(f'"{column}" holds no grades.', UseOption("Go without", {"correct": "none"}))
    low, high = float(np.nanmin(marks.values)), float(np.nanmax(marks.values))
    scale = f'"{column}" holds scores from {formatting.number(low, 3)} to {formatting.number(high, 3)}'
    if threshold is None and not marks.is_verdict:
        raise Question(
            table,
            f"{scale}, so which of them pass?",
            UseOption("Give the lowest score that passes", {"threshold": None}),
            UseOption("Or, if they are no grades, say so", {"correct": "none"}),
            assumed={"threshold": high},
        )
    if threshold is None:
        return marks.passes(None), f'the column "{column}"'
    cut = formatting.number(threshold)
    if not np.isfinite(threshold) or high <= 1 < threshold or 0 < threshold < 1 <= low < high:
        raise table.error(
            f"{scale}, and the threshold {cut} is on another scale.",
            UseOption("Give one on theirs", {"threshold": None}),
        )
    return marks.passes(
        threshold
    ), f'"{column}" under {cut}' if marks.is_inverted else f'"{column}" of {cut} or more'
