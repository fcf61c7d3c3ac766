"""Storing a predictions file as a run: all of it, or nothing."""

import dataclasses
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mlstrat import formatting
from mlstrat.api.base import clean_name
from mlstrat.api.browse.vectors import IMPORTED, new_piece
from mlstrat.api.judging import change_settings
from mlstrat.api.labels.proposals import drop_corrections
from mlstrat.api.runs.finding_media import (
    add_pictures,
    check_kind,
    filling_gaps,
    find_pictures,
    with_known_pictures,
)
from mlstrat.api.runs.join import Join, join
from mlstrat.api.runs.judging import as_in_project
from mlstrat.api.runs.other_inputs import OtherInputs, other_inputs, replacement
from mlstrat.api.runs.same_fields import with_known_fields
from mlstrat.api.runs.stored_run import Encoded, encode, is_same_run, write_predictions
from mlstrat.arrays import Bools, Floats, Ints
from mlstrat.errors import MlstratError
from mlstrat.inputs.embeddings import read_embeddings
from mlstrat.inputs.predictions.file import PredictionFile
from mlstrat.media.fields import NOUNS, kind_of_input
from mlstrat.media.locate import Located
from mlstrat.messages import DoFirst, Message, UseOption
from mlstrat.store import events
from mlstrat.store.catalog import MISLABELED, Run
from mlstrat.store.dataset import NONE, Dataset
from mlstrat.store.state import State
from mlstrat.store.store import Action, Store
from mlstrat.tasks import task_named


@dataclass(frozen=True)
class Imported:
    run: str
    task: str
    examples: int
    errors: int
    missing_images: int
    unchanged: bool
    """The project already had this run, exactly."""
    notes: list[str]
    effects: list[str]
    """Those of the notes that tell what the import did to earlier work."""
    ungraded: int = 0
    """Outputs that came without a grade. They are not among the errors until people fail them."""
    others: list["Imported"] = field(default_factory=list)
    """Where the file held several models, the runs that were imported before this one."""

    @property
    def headline(self) -> str:
        verb = "Already imported" if self.unchanged else "Imported"
        errors = "not graded yet" if self.ungraded else formatting.count(self.errors, "error")
        counts = f"{formatting.count(self.examples, 'example')}, {errors}"
        return "\n".join([*(other.headline for other in self.others), f'{verb} "{self.run}": {counts}.'])


def run_name(file: PredictionFile, given: str | None) -> str:
    """One of a file's several models is named after its column, behind any name that was given."""
    default = "run" if file.table.name == "the table" else Path(file.table.name).stem
    name = " ".join(filter(None, [given, file.model])) if given else (file.model or default)[:80]
    return clean_name(name, "run")


def store_runs(
    store: Store,
    who: str,
    files: Sequence[PredictionFile],
    *,
    run: str | None,
    images: Any,
    total: int | None,
    embeddings: Any,
    replace: bool,
) -> Imported:
    """The models of one file, each as a run."""
    names = [run_name(file, run) for file in files]
    if len(set(names)) < len(names):
        raise files[0].table.error(f"two of its runs would have the same name: {formatting.quoted(names)}.")
    if total is not None:
        for file in files:
            _check_total(as_in_project(store.state(), file) if store.exists else file, total)
    first = files[0]
    vectors = None if embeddings is None else read_embeddings(embeddings, first.rows_read)[first.kept]
    pictures = [find_pictures(file, images) for file in files]
    store.create()
    with store.actions(who, title="") as begin:
        *others, last = (
            _add_run(
                store,
                begin(),
                file,
                name,
                located,
                vectors if file is first else None,
                names_folder=images is not None and not (isinstance(images, str) and not images),
                total=total,
                replace=replace,
            )
            for file, name, located in zip(files, names, pictures, strict=True)
        )
    effects = [effect for imported in (*others, last) for effect in imported.effects]
    own = [
        Message(f"{other.run}:", note) for other in others for note in other.notes if note not in last.notes
    ]
    return dataclasses.replace(last, notes=[*last.notes, *own], effects=effects, others=others)


def _joined_run(
    state: State, file: PredictionFile, name: str, *, replace: bool
) -> tuple[Join, Run | None, bool]:
    """How the file joins the project, the run that has this name, and whether that run is just this file."""
    existing = next((other for other in state.catalog.runs if other.name == name), None)
    joined = join(state, file, same_run=existing is not None, replace=replace)
    is_same = existing is not None and is_same_run(state, existing, file, joined)
    if existing and not is_same and not _adds_split(state, existing, file, joined) and not replace:
        raise file.table.error(
            f'the project has a different run named "{name}".',
            UseOption("Give this one another name", {"run": None}),
            UseOption("Or overwrite that run", {"replace": True}),
        )
    return joined, existing, is_same


def _check_project(store: Store, state: State, file: PredictionFile) -> None:
    if state.catalog.is_demo:
        raise MlstratError(
            f"{store.folder}: this is the demo.", UseOption("Give your own data a folder", {"project": None})
        )
    if state.catalog.task not in (None, file.task):
        raise file.table.error(
            f'is read for the task "{file.task}", but the project is for "{state.catalog.task}".',
            UseOption("Give it its own folder", {"project": None}),
        )


def _add_run(
    store: Store,
    action: Action,
    file: PredictionFile,
    name: str,
    located: Located,
    vectors: Floats | None,
    *,
    names_folder: bool,
    total: int | None,
    replace: bool,
) -> Imported:
    state = action.state
    _check_project(store, state, file)
    file = with_known_fields(state.dataset, as_in_project(state, file))
    joined, existing, same_run = _joined_run(state, file, name, replace=replace)
    pictures = with_known_pictures(state.dataset, located, joined.rows, located.lacking)
    if not names_folder and (file.images == "").all():
        located = filling_gaps(state.dataset, located, joined.rows)
    check_kind(state.dataset, file, located)
    other = other_inputs(state.dataset, file, located, joined.rows)
    if other.any.any() and not replace:
        raise _other_inputs_refusal(state.dataset, file, located, joined.rows, other)
    if existing and not same_run and not _adds_split(state, existing, file, joined):
        action.add(events.RunRemoved(existing.id))
        existing = None
    encoded = encode(store, action, file, joined)
    rows = _add_examples(store, action, file, joined, encoded)
    effects = _replace_inputs(store, action, file, located, joined.rows, other)
    run_id = existing.id if existing else uuid.uuid4().hex[:12]
    splits = split_sizes(action.state.dataset, file, joined)
    new_inputs = set(state.dataset.ids(rows[other.any]))
    by_run = task_named(file.task).labels_by_run
    corrections = existing.corrections if existing else {} if by_run else state.corrections.accepted
    still_apply = {example: label for example, label in corrections.items() if example not in new_inputs}
    if not existing:
        action.add(events.RunAdded(run_id, name, still_apply))
    elif still_apply != corrections:
        action.add(events.RunRebased(run_id, still_apply))
    if file.settings != state.catalog.settings:
        change_settings(action, file.settings)
        effects += ["changed what counts as an error, for every run"] if state.catalog.runs else []
    if not same_run:
        action.add(write_predictions(store, run_id, file, rows, splits, encoded))
    if not by_run:
        effects += _propose_differences(action, file, joined, other.any, encoded, name, is_known=same_run)
    elif not same_run and state.corrections.accepted:
        effects += _keep_corrected_grades(action, run_id, rows, still_apply)
    if total is not None:
        action.add(events.TotalsSet(run_id, {str(splits.index[0]): int(total)}))
    add_pictures(store, action, rows, located, replaced=other.picture)
    if vectors is not None:
        action.add(new_piece(store.snapshots, rows, vectors, IMPORTED))
    notes: list[str] = [file.rule] if file.rule else []
    if file.errors_only and total is None:
        notes.append(_about_errors_only(file))
    return Imported(
        name,
        file.task,
        len(rows),
        int(file.wrong.sum()),
        pictures.missing,
        same_run and not other.any.any() and file.settings == state.catalog.settings,
        [*file.said, *joined.said, *pictures.said, *notes, *effects],
        effects,
        int((file.labels.codes == NONE).sum()),
    )


def _keep_corrected_grades(
    action: Action, run: str, rows: Ints, earlier: dict[str, events.Label]
) -> list[str]:
    """A grade that people have corrected stays corrected in a new file that has the very same output."""
    after = action.outcome().under(run)
    accepted, graded = after.corrections.accepted, rows[after.dataset.grades(run)[rows] != NONE]
    in_file = np.isin(after.dataset.rows(list(accepted)), graded)
    if not (corrected := dict(compress(accepted.items(), in_file))):
        return []
    action.add(events.RunRebased(run, earlier | corrected))
    return [f"kept the corrected grade of {formatting.count(len(corrected), 'unchanged output')}"]


def _other_inputs_refusal(
    dataset: Dataset, file: PredictionFile, located: Located, rows: Ints, other: OtherInputs
) -> MlstratError:
    first = int(other.any.argmax())
    if other.picture[first]:
        kind = f"{NOUNS[located.kind]}s"
        new, old = located.references(np.array([first]))[0], dataset.picture_files(rows[[first]])[0]
    else:
        field = next(name for name, differs in other.differs.items() if differs[first])
        kind = f"{field.removesuffix('s')}s"
        new, old = file.input(field).iloc[first][:80], dataset.input(field).iloc[rows[first]][:80]
    examples = formatting.count(int(other.any.sum()), "example")
    return file.table.error(
        f'the file has other {kind} than the project for {examples}. "{file.ids.iloc[first]}" is "{new}" here, and '
        f'"{old}" in the project, which is what earlier tags describe. If the ids are wrong, correct them.',
        UseOption("If this is another data set, give it its own folder", {"project": None}),
        UseOption("Or take the new inputs, which the queue will then ask about again,", {"replace": True}),
        position=first,
    )


def _replace_inputs(
    store: Store, action: Action, file: PredictionFile, located: Located, rows: Ints, other: OtherInputs
) -> list[str]:
    if (other.any | other.added).any():
        table, names = replacement(action.state.dataset, file, located, rows, other)
        action.add(
            events.InputsReplaced(
                store.snapshots.write_table(table),
                {name: kind_of_input(name, file.file_kind) for name in names},
            )
        )
    if not other.any.any():
        return []
    drop_corrections(action, action.state.dataset.ids(rows[other.any]))
    return [
        f"took the new input of {formatting.count(int(other.any.sum()), 'example')}, which the queue will ask about again"
    ]


def _about_errors_only(file: PredictionFile) -> Message:
    if task_named(file.task).editor is None:
        return Message(
            "every row is an error, so the error rate is unknown.",
            DoFirst("Give the number of examples", "set total"),
        )
    return Message(
        "every row is an error.",
        DoFirst("If the file lists only the errors, give the number of examples", "set total"),
    )


def _check_total(file: PredictionFile, total: int) -> None:
    if not file.errors_only:
        loosen = UseOption("Or say how far an output may be off", {"tolerance": None})
        raise file.table.error(
            "a total is for a file of errors only, but this one has correct rows too. Leave it out.",
            *([loosen] if file.settings.tolerance else []),
        )
    if len(file.splits.categories) > 1:
        raise file.table.error(
            "a total is one split's size, but the file has several.",
            UseOption("Import each", {"split": None}, list(file.splits.categories)),
        )
    if total < len(file.ids):
        raise file.table.error(
            f"a total of {total:,} is less than the {len(file.ids):,} errors that it lists."
        )


def _adds_split(state: State, run: Run, file: PredictionFile, joined: Join) -> bool:
    predicted = state.dataset.predictions(run.id).outputs[joined.rows[joined.rows >= 0]] != NONE
    return file.states_split and not predicted.any() and not set(file.splits.categories) & set(run.splits)


def split_sizes(dataset: Dataset, file: PredictionFile, joined: Join) -> pd.Series:
    """How many of the file's rows each split has. Known examples keep the split that they have."""
    known = joined.rows >= 0
    counts = pd.Series(file.splits[~known]).value_counts()
    if known.any():
        counts = counts.add(pd.Series(dataset.splits[joined.rows[known]]).value_counts(), fill_value=0)
    return counts[counts > 0].astype(int)


def _add_examples(store: Store, action: Action, file: PredictionFile, joined: Join, encoded: Encoded) -> Ints:
    new = joined.rows < 0
    rows = joined.rows.copy()
    rows[new] = action.state.dataset.size + np.arange(new.sum())
    if new.any():
        ids = file.ids[new]
        taken = np.zeros(len(rows), bool)
        taken[new] = action.state.dataset.rows(ids) >= 0
        file.table.require(
            ~taken,
            lambda i: f'another example of the project has the id "{file.ids.iloc[i]}". Add an id column.',
        )
        _, seed = store.read(lambda log: log.identity())
        task, labels = task_named(file.task), encoded.labels[new]
        if task.labels_by_run:
            labels = pd.Categorical.from_codes(np.full(len(ids), NONE), file.labels.categories)
        examples = {
            "id": ids.array,
            "order": pd.util.hash_array(ids.to_numpy(object), hash_key=seed, categorize=False),
            "split": file.splits[new].remove_unused_categories(),
            "label": labels,
        } | {name: cells[new].array for name, cells in file.inputs.items()}
        snapshot = store.snapshots.write_table(pd.DataFrame(examples))
        fields: dict[str, str] = {name: kind_of_input(name, file.file_kind) for name in file.inputs}
        action.add(
            events.ExamplesAdded(
                snapshot, len(ids), file.keyed_by, encoded.classes, file.task, fields, task.labels_by_run
            )
        )
        if not action.state.dataset.size and task.words.mislabeled != MISLABELED:
            about = f"The {task.words.label} is wrong."
            action.add(events.CategoryEdited(MISLABELED, name=task.words.mislabeled, description=about))
    return rows


def _propose_differences(
    action: Action,
    file: PredictionFile,
    joined: Join,
    new_input: Bools,
    encoded: Encoded,
    run: str,
    *,
    is_known: bool,
) -> list[str]:
    """Propose the file's labels that differ from the project's. A known file's were proposed when it first came."""
    positions = (
        np.flatnonzero(new_input) if is_known else np.union1d(joined.relabelled, np.flatnonzero(new_input))
    )
    dataset, rows = action.state.dataset, joined.rows[positions]
    current = np.where(new_input[positions], dataset.given[rows], action.state.labels[rows])
    proposals, listed = [], []
    given = zip(file.labels[positions], encoded.label_ids(positions), strict=True)
    for example, old, (name, new) in zip(dataset.ids(rows), dataset.labels_of(current), given, strict=True):
        name = joined.classes.get(name, name)
        if old is None or new >= dataset.vocabulary.size or dataset.code_of(new) != dataset.code_of(old):
            proposals.append(events.Proposing(example, old, new, f'the label in the run "{run}"'))
            listed.append(f"{example}: {dataset.name_of(old)} -> {name}")
    if not proposals:
        return []
    action.add(events.Proposed(proposals, "import"))
    differ = formatting.count(len(listed), "label differs", "labels differ")
    became = "a proposal" if len(listed) == 1 else "proposals"
    return [f"{differ} from the project's and became {became}: {formatting.quoted(listed, 5)}"]
