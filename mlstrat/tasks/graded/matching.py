"""References, and grading by exact match with them."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from mlstrat.arrays import Floats
from mlstrat.inputs.chats import read_turns, written
from mlstrat.inputs.tables.table import Table
from mlstrat.inputs.texts import overwritten, readable, structured_cells
from mlstrat.media.chats import turns_in

GRADER = "exact match with the reference"
LONGEST_ANSWER = 60
"""In characters. Longer texts that mean the same are hardly ever the same."""
_SELDOM = 0.05


class References(NamedTuple):
    shown: pd.Series
    """One text for each row."""
    answers: pd.Series
    """Each answer that counts as right. A row with several is in the index several times."""


def read_references(table: Table, column: str) -> References:
    """A cell may list several answers."""
    lists = {}
    for row, value in structured_cells(table, column).items():
        value = value.get("text", value) if isinstance(value, dict) else value
        if isinstance(value, list) and read_turns(value) is None:
            texts = [item.get("text") if isinstance(item, dict) else item for item in value]
            if all(isinstance(text, str) for text in texts) or (len(texts) == 1 and texts[0] is not None):
                lists[row] = list(dict.fromkeys(written(text).strip() for text in texts))
    # A list may also be the one answer, which a model prints as it stands in the file.
    whole = readable(table, column, lists=False)
    listed = pd.Series(lists, dtype=object).explode().dropna().astype("str")
    shown = overwritten(whole, {row: "\nor: ".join(answers) for row, answers in lists.items()})
    return References(shown, pd.concat([listed, whole]) if lists else whole)


def normalised(texts: pd.Series) -> pd.Series:
    """
    >>> normalised(pd.Series(["New  York.", "3.0", "?", "1,000.50"], dtype="str")).tolist()
    ['new york', '3', '?', '1000.5']
    """
    plain = texts.str.normalize("NFKC").str.lower().str.replace(r"\s+", " ", regex=True).str.strip()
    bare = plain.str.rstrip(" .!?,;:。")
    bare = bare.mask(bare.str.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?"), bare.str.replace(",", ""))
    return bare.mask(bare == "", plain).str.replace(r"^(-?\d+)(?:\.0+|(\.\d*[1-9])0+)$", r"\1\2", regex=True)


def exact_matches(outputs: pd.Series, references: References) -> tuple[Floats | None, str]:
    """1, 0, or NaN where there is no reference. Or None, with the reason why matching would mislead."""
    has_one = references.shown != ""
    shortest = references.answers.str.len().groupby(level=0).min()[has_one]
    if not has_one.any() or shortest.median() > LONGEST_ANSWER:
        return None, "the references are too long to match exactly"
    chats = outputs[outputs.str.startswith("[{")]
    said = overwritten(
        outputs, {row: turns[-1].content for row, cell in chats.items() if (turns := turns_in(cell))}
    )
    answers = normalised(references.answers)
    given = normalised(said).reindex(answers.index)
    is_same = answers == given
    matches = is_same.groupby(level=0).any().reindex(outputs.index)
    is_wordy = said[has_one].str.len().median() > 2 * shortest.median() + 10
    if is_wordy and matches[has_one].mean() < _SELDOM:
        return None, (
            f"only {matches[has_one].sum():,} of {has_one.sum():,} match exactly, "
            "the outputs being far longer than the references"
        )
    quoting = (_is_within(answers, given).groupby(level=0).any() & ~matches).sum()
    if quoting > max(matches[has_one].sum(), _SELDOM * has_one.sum()):
        return None, (
            f"exact match would fail {quoting:,} of {has_one.sum():,} outputs "
            "that give the reference among other words"
        )
    return np.where(has_one, matches, np.nan), ""


def _is_within(answers: pd.Series, outputs: pd.Series) -> pd.Series:
    """Whether each answer stands in its output as whole words."""
    spaced = outputs.str.replace(r'[()\[\]*"]|[.,:;] ', " ", regex=True)
    pairs = zip(answers.tolist(), spaced.tolist(), strict=True)
    return pd.Series(
        [bool(answer) and f" {answer} " in f" {output} " for answer, output in pairs], answers.index
    )
