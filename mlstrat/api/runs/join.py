"""Matching a file's rows to the project's examples, or refusing it as another data set."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlstrat import formatting
from mlstrat.api.runs.judging import values_of
from mlstrat.api.runs.same_fields import text_fields
from mlstrat.api.runs.without_ids import rows_without_ids, shared_texts
from mlstrat.api.view import task_of
from mlstrat.arrays import Bools, Ints
from mlstrat.errors import MlstratError
from mlstrat.inputs.predictions.file import PredictionFile
from mlstrat.inputs.tables.table import as_text, tidy
from mlstrat.media.fields import PICTURE_FIELD
from mlstrat.media.locate import stems
from mlstrat.messages import UseOption
from mlstrat.store.dataset import Dataset
from mlstrat.store.state import State
from mlstrat.tasks import task_named
from mlstrat.tasks.base import Values

_MOST_RELABELLED = 0.3
_OWN_FOLDER = UseOption("Give it its own folder", {"project": None})


@dataclass(frozen=True)
class Join:
    rows: Ints
    """The project's row for each of the file's; -1 for a new example."""
    classes: dict[str, str]
    """The file's spellings of classes that the project already has."""
    relabelled: Ints
    """Positions in the file whose label is neither the given nor the current one."""
    said: Sequence[str] = ()


def class_names(file: PredictionFile) -> set[str]:
    """The texts that the project keeps as classes. Values are none, and neither are outputs that are graded."""
    task = task_named(file.task)
    if task.editor:
        return set()
    return {
        *file.labels.categories,
        *(() if task.labels_by_run else file.outputs.categories),
        *file.probability_classes,
    }


def codes_in_project(dataset: Dataset, names: Sequence[str], classes: dict[str, str]) -> Ints:
    """For each of a file's labels or outputs; NONE for one that the project lacks. `classes` respells them."""
    return dataset.codes_named([classes.get(name, name) for name in names] if classes else names)


def _respelled(state: State, file: PredictionFile) -> dict[str, str]:
    if not (names := class_names(file)):
        return {}
    respell, spellings = task_named(file.task).respell, list(state.catalog.classes.spellings)
    classes = respell(names, spellings) | respell(names, state.dataset.classes)
    classes |= {name: name for name in names if name in state.catalog.classes.spellings}
    # The file may tell apart spellings that the project has one of.
    return {name: name for name in names} if len(set(classes.values())) < len(classes) else classes


def _other_labels(state: State, file: PredictionFile, codes: Ints, shared: Ints, rows: Ints) -> Bools:
    """Which of the shared examples the file gives neither their given nor their current label."""
    task, labels = task_of(state), np.where(codes < 0, -2, codes)[file.labels.codes][shared]
    if task.labels_by_run:
        return np.zeros(len(shared), bool)
    differs = (labels != state.given[rows]) & (labels != state.labels[rows])
    for known in (state.given, state.labels) if task.editor else ():
        doubtful = np.flatnonzero(differs & (known[rows] >= 0))
        mine, theirs = (
            values_of(file.labels[shared[doubtful]]),
            Values(known[rows[doubtful]], state.dataset.classes),
        )
        differs[doubtful] = ~task.are_same(mine, theirs)
    return differs


def join(state: State, file: PredictionFile, *, same_run: bool, replace: bool) -> Join:
    dataset = state.dataset
    if not dataset.size:
        return Join(np.full(len(file.ids), -1), {}, np.zeros(0, int))
    classes = _respelled(state, file)
    rows, said = rows_without_ids(state, file) if file.keyed_by == "row" else (_rows(state, file), [])
    shared = np.flatnonzero(rows >= 0)
    codes = codes_in_project(dataset, file.labels.categories, classes)
    differs = _other_labels(state, file, codes, shared, rows[shared])
    has_classes = task_of(state).classes is not None

    afresh = "" if state.catalog.runs else " To start afresh, delete this project's folder."

    def refuse(cause: str) -> MlstratError:
        return file.table.error(f"looks like another data set: {cause}.{afresh}", _OWN_FOLDER)

    if not len(shared):
        splits = list(file.splits.categories)
        complete = [r for r in state.catalog.runs for s in splits if s in r.splits and not r.errors_only(s)]
        if has_classes and (codes < 0).all():
            raise refuse(
                f"none of its ids and classes ({formatting.quoted(file.labels.categories, 3)}) are in this project"
            )
        if complete or (same_run and any(split in dataset.splits.categories for split in splits)):
            raise refuse(
                f'none of its ids (like "{file.ids.iloc[0]}") are in this project (like "{dataset.ids([0])[0]}")'
            )
    if (
        file.keyed_by == "row"
        and len(shared)
        and _other_texts(state, file, rows, shared).any()
        and not replace
    ):
        raise refuse("it has no ids, and its examples have other texts than they do in this project")
    if (
        dataset.labels_by_run
        and len(shared) > 1
        and not replace
        and _share_no_input(state, file, rows, shared)
    ):
        raise file.table.error(
            "looks like another data set: its ids are in this project, but with other inputs, every one.",
            _OWN_FOLDER,
            UseOption("Or, if the examples were rewritten, take the new inputs", {"replace": True}),
        )
    if (
        has_classes
        and len(shared) > 1
        and differs.all()
        and (order := _order_of_classes(state, file, rows, shared))
    ):
        raise file.table.error(
            "its classes go by number, and the project's by name.",
            UseOption("Name them, in the order that the labels show,", {"classes": order}),
        )
    if file.keyed_by == "row" and differs.any():
        raise refuse(
            f"it has no ids, and row by row {formatting.count(differs.sum(), 'label')} differ from the project's"
        )
    if differs.sum() > max(2, _MOST_RELABELLED * len(shared)) or (len(shared) > 1 and differs.all()):
        raise refuse(
            f"{differs.sum():,} of the {len(shared):,} examples that it shares with this project have another label"
        )
    if len(shared):
        _same_splits(state, file, rows, shared)
    return Join(rows, classes, shared[differs], said)


def _other_texts(state: State, file: PredictionFile, rows: Ints, shared: Ints) -> Bools:
    in_file, in_project = shared_texts(state, file)
    mine, theirs = in_file.array.take(shared), in_project.array.take(rows[shared])
    return (mine != theirs) & (mine != "") & (theirs != "")


def _share_no_input(state: State, file: PredictionFile, rows: Ints, shared: Ints) -> bool:
    """Without labels to compare, only the inputs show that ids such as 1, 2, 3 match by chance."""
    names = [name for name in text_fields(file.inputs) if name in state.dataset.fields]
    probes = shared[:: max(1, len(shared) // 1000)]
    return bool(names) and not any(
        mine and tidy(mine) == tidy(theirs)
        for name in names
        for mine, theirs in zip(
            file.input(name).iloc[probes], state.dataset.input(name).iloc[rows[probes]], strict=True
        )
    )


def _rows(state: State, file: PredictionFile) -> Ints:
    """By id, else by picture."""
    dataset = state.dataset
    rows = _within_groups(state, file, dataset.rows(file.ids))
    ours_by_id = all(batch.keyed_by == "id" for batch in state.catalog.examples)
    if (rows >= 0).all() or (file.keyed_by == "id" and ours_by_id):
        return rows
    images, ids = dataset.input(PICTURE_FIELD), dataset.id_column
    paths = file.images if (file.images != "").any() else file.ids
    names = stems(paths)
    pairs = [(paths, images), (names, stems(images)), (names, ids)]
    # Bare names are trusted only where full paths found nothing, and within the splits that the project has.
    familiar = not file.states_split or set(file.splits.categories) <= set(dataset.splits.categories)
    for number, (mine, theirs) in enumerate(pairs):
        if number and ((rows >= 0).any() or not familiar):
            break
        named = np.flatnonzero(theirs != "")
        if len(named) and theirs.iloc[named].is_unique and mine.is_unique:
            found = pd.Index(theirs.iloc[named]).get_indexer(mine)
            rows = np.where(rows >= 0, rows, np.where(found >= 0, named[found], -1))
    return rows


def _within_groups(state: State, file: PredictionFile, rows: Ints) -> Ints:
    """The project's ids may start with a group, which this file did not need to make its own names unique."""
    if (rows >= 0).any() or "/" not in state.dataset.ids([0])[0]:
        return rows
    groups = [as_text(cells) for _, cells in file.metadata.iloc[:, :30].items()]
    for group in [*groups, pd.Series(file.splits, dtype="str")]:
        if ((found := state.dataset.rows(group + "/" + file.ids)) >= 0).all():
            return found
    return rows


def _order_of_classes(state: State, file: PredictionFile, rows: Ints, shared: Ints) -> list[str] | None:
    """Where the file has numbers for the labels that the project has names for: those names, in order."""
    if not all(map(str.isdecimal, file.labels.categories)) or all(map(str.isdecimal, state.dataset.classes)):
        return None
    pairs = pd.DataFrame(
        {"number": file.labels[shared], "name": state.dataset.given[rows[shared]]}
    ).drop_duplicates()
    names = dict(zip(pairs["number"], state.dataset.names(pairs["name"].to_numpy()), strict=True))
    order = [names.get(str(number)) for number in range(len(pairs))]
    return [name for name in order if name] if None not in order and len(set(order)) == len(order) else None


def _same_splits(state: State, file: PredictionFile, rows: Ints, shared: Ints) -> None:
    splits = state.dataset.splits
    agree = np.ones(len(rows), bool)
    if file.states_split:
        agree[shared] = (
            splits.categories.get_indexer(file.splits.categories)[file.splits.codes[shared]]
            == splits.codes[rows[shared]]
        )
    file.table.require(
        agree,
        lambda i: (
            f'"{file.ids.iloc[i]}" is in {file.splits[i]} here, but in {splits[rows[i]]} in the project. '
            "An example keeps its split."
        ),
        UseOption("Give each example an id of its own, or the file its own folder", {"project": None}),
    )
