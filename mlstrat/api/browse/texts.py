"""A run's texts, for searching, slicing and guessing: the examples' inputs, and its own outputs."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mlstrat.analysis.words import Words, words_in
from mlstrat.api.view import View
from mlstrat.arrays import Bools
from mlstrat.caching import cached
from mlstrat.errors import MlstratError
from mlstrat.media.chats import START, in_words
from mlstrat.media.fields import OUTPUT, PICTURE_FIELD, REASON
from mlstrat.store.dataset import Dataset


class Text(NamedTuple):
    """A field, and the id of the run that it belongs to, if any."""

    name: str
    run: str | None = None


def texts_of(view: View) -> dict[str, Text]:
    """By name. What the grader said is none of them, since it only restates the grade."""
    inputs = {name: Text(name) for name in view.state.dataset.fields if name != PICTURE_FIELD}
    return inputs | {name: Text(name, view.run.id) for name in view.run.fields if name != REASON}


@cached(most=16)
def cells(dataset: Dataset, text: Text) -> pd.Series:
    """For every example of the project. A conversation becomes plain lines."""
    stored = dataset.input(text.name) if text.run is None else dataset.run_field(text.run, text.name)
    return stored.map(in_words).astype("str") if stored.str.startswith(START).any() else stored


@cached(most=8)
def words(dataset: Dataset, text: Text) -> Words:
    return words_in(cells(dataset, text))


@cached(most=32)
def _found_in(dataset: Dataset, text: Text, sought: str) -> Bools:
    return containing(cells(dataset, text), sought)


def containing(column: pd.Series, sought: str, *, is_pattern: bool = False) -> Bools:
    """Ignoring case. Patterns are RE2's, which never take more than linear time."""
    match = pc.match_substring_regex if is_pattern else pc.match_substring
    try:
        return np.asarray(
            match(pa.array(column, pa.large_string()), sought, ignore_case=True).fill_null(False)
        )
    except (pa.ArrowInvalid, UnicodeError) as error:
        raise MlstratError(f'Cannot look for "{sought[:80]}" ({str(error)[:120]}).') from error


def search(view: View, sought: str) -> Bools:
    """The examples that have these characters in their id, a text, the run's output or a note."""
    state, dataset = view.state, view.state.dataset
    found = containing(dataset.id_column, sought).copy()
    shown = [text for text in texts_of(view).values() if text.run is None or text.name == OUTPUT]
    for text in shown:
        found |= _found_in(dataset, text, sought)
    for column in view.columns.values() if not shown and not view.has_pictures else ():  # a table's rows
        if not pd.api.types.is_numeric_dtype(values := dataset.metadata(column)):
            found |= np.append(containing(values.cat.categories.astype("str"), sought), False)[
                values.cat.codes
            ]
    if not dataset.labels_by_run:
        classes = containing(pd.Series(dataset.classes, dtype="str"), sought)
        found |= np.append(classes, False)[view.predictions.outputs]
        if view.task.editor:  # there is no filter by label, as there is for classes
            found |= np.append(classes, False)[view.labels]
    return found | noted(view, sought) if state.all_notes else found


def noted(view: View, sought: str = "") -> Bools:
    """The examples with a note that has these characters."""
    notes, sought = view.state.all_notes.items(), sought.casefold()
    return view.state.dataset.among(
        [id for id, made in notes if any(sought in note.text.casefold() for note in made)]
    )
