"""Labels that are typed, and not picked from a list: a set, a text or a number."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from mlstrat.api.base import known_examples
from mlstrat.api.view import task_of
from mlstrat.arrays import Ints
from mlstrat.inputs.sheets import LabelList, read_labels
from mlstrat.inputs.spellings import match_classes
from mlstrat.store.events import Label, ValuesAdded
from mlstrat.store.state import State
from mlstrat.store.store import Action, Store
from mlstrat.store.vocabulary import NONE
from mlstrat.tasks.base import Values

_MOST_IN_THE_LOG = 100


def add_values(store: Store, action: Action, texts: Sequence[str]) -> Ints:
    """The id of each of these distinct texts. Those that the project lacks are added to it."""
    vocabulary = action.state.dataset.vocabulary
    ids = vocabulary.find(texts).copy() if vocabulary.size else np.full(len(texts), NONE, np.int32)
    new = pd.Series(texts, dtype="str")[ids == NONE]
    ids[ids == NONE] = vocabulary.size + np.arange(len(new))
    if len(new) > _MOST_IN_THE_LOG:
        action.add(ValuesAdded(len(new), snapshot=store.snapshots.write_table(new.to_frame("value"))))
    elif len(new):
        action.add(ValuesAdded(len(new), values=new.tolist()))
    return ids


def read_label_list(state: State, source: Any, *, audit: bool = False) -> LabelList:
    editor = task_of(state).editor
    return read_labels(
        source,
        known_examples(state),
        partial(_meanings, state),
        [] if editor else state.dataset.classes,
        audit=audit,
        texts_of=partial(_current_texts, state) if editor and editor.kind == "text" else None,
    )


def _current_texts(state: State, rows: Ints) -> list[str | None]:
    return Values(state.labels[rows], state.dataset.classes).cells().to_pylist()


def _meanings(state: State, cells: Iterable[str]) -> dict[str, str]:
    """How the project spells each of these labels. A name that is no class is left out; a bad value is refused."""
    editor = task_of(state).editor
    if editor is None:
        return match_classes(cells, state.dataset.classes)
    choices = editor.choices(state.dataset.classes)
    return {cell: editor.spell(cell, choices) for cell in cells}


def labels_named(store: Store, who: str, names: Sequence[str | None]) -> list[Label]:
    """The ids of labels as people give them. None, which excludes an example, stays None.

    A new value is stored at once, in a step of its own that no undo takes back, since the next one's id follows its id.
    """
    state = store.state()
    if task_of(state).editor is None:
        return [state.dataset.label_named(name) for name in names]
    spelled = _meanings(state, {name for name in names if name is not None})
    distinct = list(dict.fromkeys(spelled.values()))
    with store.action(who, title="") as action:
        ids = dict(zip(distinct, add_values(store, action, distinct).tolist(), strict=True))
    return [None if name is None else ids[spelled[name]] for name in names]
