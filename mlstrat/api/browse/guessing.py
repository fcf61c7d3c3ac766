"""What a rule or an imported column guesses for a category. A guess is never an answer."""

import numpy as np
import pandas as pd

from mlstrat import formatting
from mlstrat.api.browse import texts
from mlstrat.api.view import View
from mlstrat.arrays import Floats
from mlstrat.caching import cached
from mlstrat.errors import MlstratError
from mlstrat.inputs.spellings import class_key
from mlstrat.inputs.tables.table import BLANK, as_text, read_ticks
from mlstrat.messages import UseOption
from mlstrat.store.catalog import Category
from mlstrat.store.dataset import Column, Dataset
from mlstrat.store.events import GuessesImported, Rule
from mlstrat.store.ledger import REVIEWED


def guesses(view: View, category: Category) -> Floats | None:
    """For every example: 1 for yes, 0 for no, a probability between, or NaN for no guess. None if nothing guesses."""
    dataset = view.state.dataset
    if category.rule:
        try:
            return by_rule(view, category, category.rule.event)
        except MlstratError:  # this run lacks the rule's column
            return np.full(dataset.size, np.nan, np.float32)
    if not category.imported_guesses:
        return None
    found = np.full(dataset.size, np.nan, np.float32)
    for seq, event in category.imported_guesses:
        table = _imported(dataset, event)
        rows = table["row"].to_numpy()
        holds = dataset.same_input_since(rows, seq)
        if category.about != "input":
            holds &= dataset.predictions(event.run).outputs[rows] == view.predictions.outputs[rows]
        found[rows[holds]] = table["guess"].to_numpy()[holds]
    return found


@cached(most=64)
def _imported(dataset: Dataset, event: GuessesImported) -> pd.DataFrame:
    return dataset.snapshots.table(event.snapshot)


def fields_for(view: View, category: Category | None = None) -> list[str]:
    """What a rule can look at. Another run's column says nothing about this run's output."""
    is_about_input = category is not None and category.about == "input"
    columns = [column.name for column in view.columns.values() if is_about_input or column.run == view.run.id]
    return list(dict.fromkeys([*texts.texts_of(view), *columns]))


def by_rule(view: View, category: Category, rule: Rule) -> Floats:
    dataset, fields = view.state.dataset, fields_for(view, category)
    if rule.field not in fields:
        raise MlstratError(
            f'"{view.run.name}" has no text or column "{rule.field}". It has {formatting.quoted(fields, 20) or "none"}.',
            UseOption("Choose one", {"field": None}, fields),
        )
    text = texts.texts_of(view).get(rule.field)
    return _by_rule(dataset, text or view.column(rule.field), rule.test, rule.value)


@cached(most=64)
def _by_rule(dataset: Dataset, source: texts.Text | Column, test: str, value: str) -> Floats:
    is_text = isinstance(source, texts.Text)
    cells = texts.cells(dataset, source) if isinstance(source, texts.Text) else dataset.metadata(source)
    if test == "says yes":
        return as_guesses(cells, source.name)
    if test in ("at least", "at most"):
        numbers = cells.str.count(r"\S+") if is_text else pd.to_numeric(cells.astype(object), errors="coerce")
        if numbers.isna().all():
            raise MlstratError(f'"{source.name}" holds no numbers to compare with {value}.')
        found = numbers >= float(value) if test == "at least" else numbers <= float(value)
    elif test == "equals":
        found = as_text(cells).astype("category").map(class_key) == class_key(value)
    else:
        found = texts.containing(cells if is_text else as_text(cells), value, is_pattern=test == "matches")
    return np.where(cells.isna(), np.nan, found).astype(np.float32)


def as_guesses(cells: pd.Series, name: str) -> Floats:
    """A column of ticks, or of probabilities."""
    text = as_text(cells)
    ticks, numbers = read_ticks(text), pd.to_numeric(text, errors="coerce").to_numpy(float)
    found = np.where(np.isnan(ticks), numbers, ticks)
    if not (readable := (ticks == BLANK) | ((found >= 0) & (found <= 1))).all():
        raise MlstratError(
            f'"{name}" needs yes and no, or probabilities, to guess with, but holds "{text.iloc[readable.argmin()][:80]}".'
        )
    return np.where(ticks == BLANK, np.nan, found).astype(np.float32)


def reviews_before_pattern(view: View, category: Category) -> int:
    """How far the sample had come when the category's pattern was written, if it has one.

    A pattern can list the very examples that its writer has read, so those reviews cannot tell how good it is.
    """
    if category.rule is None or category.rule.event.test != "matches":
        return 0
    earlier = np.zeros(view.state.dataset.size, bool)
    for votes in (
        view.answers(id).votes for id in (category.id, REVIEWED)
    ):  # a review may have left only a note
        earlier[votes.row[votes.seq < category.rule.seq]] = True
    sample = view.errors[: view.marks(category.id, view.errors).length]
    return int(np.flatnonzero(earlier[sample]).max(initial=-1)) + 1
