"""Finding the column that grades the outputs, and reading it as passes and failures."""

import re
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import NamedTuple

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
from mlstrat.inputs.texts import readable
from mlstrat.messages import Message, UseOption
from mlstrat.tasks.graded import matching

_PASSES = {"pass", "passed", "correct", "right", "success", "ok", "good", "👍"}
_FAILURES = {"fail", "failed", "failure", "incorrect", "wrong", "bad", "👎"}
_SPELLED = {
    **dict.fromkeys([*_PASSES, "c"], 1.0),
    **dict.fromkeys([*_FAILURES, "i", "not_attempted", "not attempted"], 0.0),
    **dict.fromkeys(["p", "partial", "partially correct"], 0.5),
    **dict.fromkeys(["error", "skipped", "pending", "ungraded"], np.nan),
}
_CROSSES = {"x", "×"}

_GOOD = {"correct", "correctness", "pass", "passed", "passes", "success", "successful", "ok", "right"}
_GOOD |= {"acc", "accuracy", "em", "match"}
_VERDICT = _GOOD | {"grade", "verdict", "judgment", "judgement"}
_INVERTED = {"fail", "failed", "failure", "error", "wrong", "incorrect"}
_FAULT = (
    rf"(?:{'|'.join(sorted(_INVERTED))}|bad|bug|mistake|defect|flagged|harm|harmful|biased|invalid|inaccurate"
    r"|irrelevant|timeout|un(?:safe|faithful|grounded|helpful|successful|supported)"
    r"|(?:hallucinat|toxic|refus|mismatch|violat|crash|jailbr|contradict)\w*)s?"
)
"""A pattern for the words that name something wrong with an output."""
_OF_A_CALL = {"success", "successful", "ok", "error"}
"""These may only say whether the call to the model returned."""
_SCORE = {"score", "rating", "reward"}
_VAGUE = {"label", "status", "result", "outcome", "judge", "eval", "evaluation"}
"""These name a grade only where the cells say "pass" and "fail" in so many words."""
_FILLER = {"is", "was", "has", "overall", "final", "answer", "output", "response", "exact", "judge", "grader"}
_FILLER |= {"llm", "human", "auto", "eval", "test", "model", "strict", "or", "1"}
_GROUPS = ("scores.", "feedback.")


class Claim(IntEnum):
    """How plainly a column is named as the grade, the plainest first."""

    VERDICT = 0
    """Such as "correct", or the grade that a log puts first."""
    OUTCOME = 1
    """Such as "failed", a "status" that says pass or fail, or a log's other grades."""
    SCORE = 2
    ASPECT = 3
    """Perhaps about one side of the output only, such as "format_correct" or "scores.tone"."""
    METRIC = 4
    """Such as "bleu", which counts only with a threshold."""


@dataclass(frozen=True)
class Marks:
    """A column read as numbers, with 1 for a yes or a pass, and NaN where there is none."""

    column: str
    values: Floats
    readable: Bools
    is_inverted: bool
    """A yes, or a high number, is a failure."""
    is_worded: bool
    """The cells say "pass" or the like, so the header has no say in which way they are read."""

    @property
    def varies(self) -> bool:
        return _varies(self.values)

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


class Choice(NamedTuple):
    """The column of grades, if there is one, and what to say of those that were passed over."""

    marks: Marks | None
    remark: str = ""


def _varies(values: Floats) -> bool:
    return len(np.unique(values[~np.isnan(values)])) > 1


def _names_a_fault(column: str) -> bool:
    """
    >>> [_names_a_fault(name) for name in ("not_correct", "hallucinated", "no_errors", "correct_or_not")]
    [True, True, False, False]
    """
    words = tokens(column)
    name = " ".join(words)
    is_fault = bool(re.search(rf"\b{_FAULT}\b", name)) and _GOOD.isdisjoint(words)
    negation = rf"(?<!\bor )\bnot \w|(?<!yes )\b(?:no|non|without) (?:{_FAULT}|match)\b|\b{_FAULT} free\b"
    return is_fault != bool(re.search(negation, name))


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
    others = cells.mask(is_word | ~np.isnan(ticks), "")
    fractions = others.str.extract(r"^([\d.,]+) ?/ ?([1-9]\d*)$")
    numerators = fractions[0].fillna(others).to_frame(column)
    of_others = replace(table, frame=numerators, decimal_comma=table.decimal_comma is not False)
    numbers, is_number = of_others.parse_numbers(column)
    numbers = numbers / fractions[1].fillna("1").to_numpy(float)
    if np.isfinite(numbers).any():  # among scores, a dash is a gap and not a no
        ticks[cells.isin(["-", "–"])] = BLANK
    values = np.where(np.isnan(ticks), numbers, np.where(ticks == BLANK, np.nan, ticks))
    values = np.where(is_word, cells.map(meanings).to_numpy(float), values)
    only_ticks = bool(spellings) and (values[cells != ""] == 1).all() and not is_word.any()
    if only_ticks and "true" not in spellings and not table.log:
        values[cells == ""] = 0
    is_worded = bool((is_word & ~np.isnan(values)).any())
    is_inverted = not is_worded and _names_a_fault(column)
    is_readable = is_number & ~np.isinf(values)
    return Marks(column, values[codes], is_readable[codes], is_inverted, is_worded)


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
    return _best(_claimants(roles, threshold), threshold)


def _claimants(roles: Roles, threshold: float | None) -> list[tuple[Claim, Marks]]:
    table, log = roles.table, roles.table.log
    if log:
        claims = {
            name: Claim.VERDICT if name == log.verdict else Claim.OUTCOME
            for name in log.grades
            if name in table.frame
        }
    else:
        claims = _claims(roles)
    if threshold is not None:
        claims = dict.fromkeys(could_grade(roles), Claim.METRIC) | claims
    found = [(claim, read_marks(table, name)) for name, claim in claims.items()]
    return [
        (claim, marks)
        for claim, marks in found
        if marks.is_usable and (marks.is_verdict or not marks.is_inverted or threshold is not None)
    ]


def _best(claimants: list[tuple[Claim, Marks]], threshold: float | None) -> list[Marks]:
    def rank(claim: Claim, marks: Marks) -> tuple[bool, bool, Claim]:
        """A threshold asks for a score. Otherwise an overall verdict goes before an overall score."""
        is_unwanted = marks.is_verdict == (threshold is not None)
        return threshold is None and claim >= Claim.ASPECT, is_unwanted, claim

    ranks = [rank(claim, marks) for claim, marks in claimants]
    return [marks for claim, marks in claimants if rank(claim, marks) == min(ranks)]


def _may_be_about_the_call(column: str) -> bool:
    words = set(tokens(bare(column))) - _FILLER
    return bool(words) and words <= _OF_A_CALL


def _claims(roles: Roles) -> dict[str, Claim]:
    """The columns that are named as the grade of this model's outputs."""
    own = set(tokens(roles.taken.get("prediction", "")))
    others = set().union(*map(tokens, roles.rivals))
    own, others = (own - others, others - own) if others else (set(), set())
    claims = {}
    for name in roles.free():
        words = set(tokens(bare(name)))
        if words & others or (part_of(name) in (Part.REFERENCE, Part.REASON) and not words & _VAGUE):
            continue
        is_overall = words - own <= _VERDICT | _INVERTED | _SCORE | _VAGUE | _FILLER
        if _may_be_about_the_call(name) and not (read_marks(roles.table, name).passes(None) == 0).any():
            continue  # no call has failed
        if is_overall and words & _VERDICT:
            claims[name] = Claim.VERDICT
        elif is_overall and words & _VAGUE and says_pass_or_fail(roles, name):
            claims[name] = Claim.OUTCOME
        elif is_overall and words & (_INVERTED | _SCORE | {"result"}):
            claims[name] = Claim.OUTCOME if words & _INVERTED else Claim.SCORE
        elif words & {"correct", "correctness"} or name.startswith(_GROUPS):
            claims[name] = Claim.ASPECT
    return claims


def grade_column(roles: Roles, options: ImportOptions) -> Choice:
    table, threshold = roles.table, options.threshold
    if options.ignores_grades(table):
        return Choice(None)
    if chosen := roles.taken.get("correct") or roles.taken.get("score"):
        return Choice(read_marks(table, chosen))
    claimants = _claimants(roles, threshold)
    if not claimants and threshold is not None:
        raise table.error(
            "a threshold needs a score, and no column is named like one.",
            UseOption("Name it", {"correct": None}, roles.free()),
        )
    best = _best(claimants, threshold)
    if not best or threshold is not None:
        return Choice(_the_one(table, best, threshold))
    if table.log:
        marks = _the_one(table, best, None)
        differing = [other.column for _, other in claimants if other.is_verdict and _disagree(best[0], other)]
        return Choice(marks, _offer("other grades differ:", differing) if differing else "")
    # A file of errors is meant to have one grade throughout.
    choice = (
        Choice(_the_one(table, best, None)) if options.errors_only else _one_that_varies(roles, claimants)
    )
    if choice.marks and choice.marks.is_verdict and _may_be_about_the_call(choice.marks.column):
        _ask_if_contradicted(roles, choice.marks, [other for _, other in claimants])
    return choice


def _one_that_varies(roles: Roles, claimants: list[tuple[Claim, Marks]]) -> Choice:
    """A column that is the same in every row loses to an overall grade, or to exact match, that varies."""
    best = _best(claimants, None)
    if varying := [marks for marks in best if marks.varies]:
        return Choice(_the_one(roles.table, varying, None))
    others = _best(
        [(claim, marks) for claim, marks in claimants if marks.varies and claim <= Claim.SCORE], None
    )
    if others and not others[0].is_verdict:  # a score needs a question anyway
        raise _which_grade(roles.table, [*others, *best])
    if others or _varies(_exact_matches(roles)):
        remark = _offer("passed over, as the same in every row:", [marks.column for marks in best])
        return Choice(_the_one(roles.table, others, None), remark)
    return Choice(_the_one(roles.table, best, None))


def _ask_if_contradicted(roles: Roles, marks: Marks, others: list[Marks]) -> None:
    doubt = f'"{marks.column}" may only say whether the call returned, and it differs from'
    keep = UseOption("If it is the grade, say so", {"correct": marks.column})
    if names := [other.column for other in others if _disagree(marks, other)]:
        answer = {"correct": names[0]}
        instead = UseOption("Or choose another", answer, names)
        raise Question(roles.table, f"{doubt} {formatting.quoted(names)}.", keep, instead, assumed=answer)
    if _differ(marks.passes(None), _exact_matches(roles)):
        answer = {"correct": "none"}
        instead = UseOption("Or grade by exact match", answer)
        raise Question(roles.table, f"{doubt} {matching.GRADER}.", keep, instead, assumed=answer)


def _exact_matches(roles: Roles) -> Floats:
    """All NaN where exact match does not serve."""
    table, matches = roles.table, None
    if "label" in roles.taken:
        outputs = readable(table, roles.taken["prediction"], lists=False)
        matches, _ = matching.exact_matches(outputs, matching.read_references(table, roles.taken["label"]))
    return np.full(len(table), np.nan) if matches is None else matches


def _differ(passes: Floats, others: Floats) -> bool:
    """In some row that both grade."""
    return bool((np.abs(passes - others) == 1).any())


def _disagree(verdict: Marks, other: Marks) -> bool:
    """A score disagrees if it is higher for some failure than for some pass."""
    passes = verdict.passes(None)
    if other.is_verdict:
        return _differ(passes, other.passes(None))
    scores = pd.Series(other.values)
    return bool(scores[passes == 0].max() > scores[passes == 1].min())


def _offer(remark: str, names: list[str]) -> Message:
    return Message(
        f"{remark} {formatting.quoted(names)}.", UseOption("Take one instead", {"correct": names[0]}, names)
    )


def _the_one(table: Table, found: list[Marks], threshold: float | None) -> Marks | None:
    """The first of several equal claims, if they all give the same grades."""
    agree = all(
        (marks.is_verdict or threshold is not None)
        and np.array_equal(marks.passes(threshold), found[0].passes(threshold), equal_nan=True)
        for marks in found
    )
    if len(found) > 1 and not agree:
        raise _which_grade(table, found)
    return found[0] if found else None


def _which_grade(table: Table, found: list[Marks]) -> Question:
    names = [marks.column for marks in found]
    answer = {"correct": names[0]}
    cause = f"the grade could be {formatting.quoted(names, last='or')}, and they differ."
    return Question(table, cause, UseOption("Choose one", answer, names), assumed=answer)


def way_of_reading(table: Table, marks: Marks, threshold: float | None) -> str:
    """Which cells pass and which fail, and how to have it the other way where the header leaves room for doubt."""
    if threshold is None:
        cells, passes = table.text(marks.column), marks.passes(None)
        sides = []
        for grade, verb in ((1, "passes"), (0, "fails")):
            spellings = cells[passes == grade].unique().tolist()
            if spellings:
                shown = "an empty cell" if spellings == [""] else formatting.quoted(spellings, 3, "or")
                sides.append(f"{shown} {verb}")
        said = f"where {' and '.join(sides)}"
    else:
        said = f"where a high score {'fails' if marks.is_inverted else 'passes'}"
    if marks.is_worded or table.log or set(tokens(marks.column)) <= _VERDICT | _INVERTED | _SCORE | _FILLER:
        return said
    opposite = "passed" if marks.is_inverted else "failed"
    return f'{said}. If it is the other way round, rename the column to "{opposite}"'


def read_grades(table: Table, marks: Marks, threshold: float | None) -> tuple[Floats, str]:
    """1 for a pass, 0 for a failure and NaN for neither; and where they come from, in words."""
    column = marks.column
    table.require(
        marks.readable,
        lambda row: (
            f'"{column}" needs a grade, such as pass, fail, 1, 0 or a score, but holds '
            f'"{table.text(column).iloc[row][:80]}". Write one there, or empty the cell to leave its row out.'
        ),
        UseOption("Or go without these grades", {"correct": "none"}),
    )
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
