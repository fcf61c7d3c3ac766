"""Storing a predictions file as a run: all of it, or nothing."""

import os
import uuid
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mlstrat import words
from mlstrat.api.base import clean_name
from mlstrat.api.join import Join, join
from mlstrat.arrays import Floats, Ints
from mlstrat.errors import ChoiceError, MlstratError
from mlstrat.inputs.classes import renamed
from mlstrat.inputs.embeddings import read_embeddings
from mlstrat.inputs.locate import Located, locate
from mlstrat.inputs.predictions import PredictionFile
from mlstrat.inputs.table import as_text
from mlstrat.store.catalog import Part, Run
from mlstrat.store.dataset import NONE, Dataset
from mlstrat.store.store import Action, Store


@dataclass(frozen=True)
class Imported:
    run: str
    examples: int
    errors: int
    missing_images: int
    unchanged: bool
    """The project already had this run, exactly."""
    notes: list[str]

    @property
    def headline(self) -> str:
        verb = "Already imported" if self.unchanged else "Imported"
        return f'{verb} "{self.run}": {words.count(self.examples, "example")}, {words.count(self.errors, "error")}.'


def picture_folder(images: str | Path) -> Path:
    folder = Path(images).expanduser().resolve()
    if not folder.is_dir():
        raise MlstratError(f"{images}: no such folder. --images takes the folder that holds the pictures.")
    return folder


def find_pictures(file: PredictionFile, images: str | Path | None) -> Located:
    root = picture_folder(images) if images else file.folder or Path.cwd()
    has_text = (file.texts != "").any() and not images
    by_id = file.keyed_by == "id" and not has_text and (images or file.folder)
    return locate(file.images, file.ids if by_id else None, root, named=bool(images))


def store_run(
    store: Store,
    who: str,
    file: PredictionFile,
    *,
    run: str | None,
    images: str | Path | None,
    total: int | None,
    embeddings: Any,
    replace: bool,
) -> Imported:
    name = clean_name(
        run or ("run" if file.table.name == "the table" else Path(file.table.name).stem[:80]), "run"
    )
    wrong = file.wrong
    _check_total(file, total, errors_only=bool(wrong.all()))
    vectors = None if embeddings is None else read_embeddings(embeddings, file.rows_read)[file.kept]
    located = find_pictures(file, images)
    notes = [*file.said, *located.said]
    if wrong.all() and total is None:
        notes.append(
            "every row is an error, so the error rate is unknown: give the number of examples with --total N"
        )
    with store.action(who) as action:
        state = action.state
        if state.catalog.settings.get("demo"):
            raise MlstratError(
                f"{store.folder}: this is the demo. Give your own data a folder with --project DIR."
            )
        existing = next((other for other in state.catalog.runs if other.name == name), None)
        joined = join(state, file, same_run=existing is not None)
        unchanged = existing is not None and _is_same(action, existing, file, joined)
        if existing and not unchanged and not _adds_split(action, existing, file, joined):
            if not replace:
                raise ChoiceError(
                    f'{file.table.name}: the project has a different run named "{name}". '
                    "Give this one another name with --run NAME, or pass --replace.",
                    "run",
                )
            action.add("run", id=existing.id, removed=True)
            existing = None
        rows = _add_examples(store, action, file, joined)
        run_id = existing.id if existing else uuid.uuid4().hex[:12]
        splits = _splits(action, file, joined)
        if not unchanged:
            part = _write_part(store, file, joined, rows, splits)
            basis = {} if existing else {"name": name, "basis": state.corrections.accepted}
            action.add("run", id=run_id, part=asdict(part), **basis)
            notes += _propose_differences(action, file, joined, name)
        if total is not None:
            action.add("run", id=run_id, totals={splits.index[0]: total})
        add_pictures(store, action, rows, located)
        if vectors is not None:
            add_embeddings(store, action, rows, vectors, "imported")
    return Imported(name, len(rows), int(wrong.sum()), located.missing, unchanged, notes)


def _check_total(file: PredictionFile, total: int | None, *, errors_only: bool) -> None:
    if total is None:
        return
    if not errors_only:
        raise file.table.error(
            "--total is for a file of errors only, but this one has correct rows too. Leave it out."
        )
    if len(file.splits.categories) > 1:
        raise file.table.error(
            "--total is one split's size, but the file has several. Import each with --split NAME."
        )
    if total < len(file.ids):
        raise file.table.error(f"--total {total} is less than the {len(file.ids):,} errors that it lists.")


def _is_same(action: Action, run: Run, file: PredictionFile, joined: Join) -> bool:
    dataset = action.state.dataset
    sizes = [sum(part.split_sizes.values()) for part in run.parts]
    if (joined.rows < 0).any() or len(joined.rows) not in (*sizes, sum(sizes)):
        return False
    stored = dataset.predictions(run)
    proposals = action.state.corrections.proposals
    return (
        np.array_equal(
            stored.classes[joined.rows], dataset.encode(pd.Series(renamed(file.predictions, joined.classes)))
        )
        and np.array_equal(stored.confidence[joined.rows], file.confidence, equal_nan=True)
        and _same_extras(dataset, run, file, joined)
        and all(example in proposals for example in dataset.ids(joined.rows[joined.relabelled]))
    )


def _same_extras(dataset: Dataset, run: Run, file: PredictionFile, joined: Join) -> bool:
    """Whether the run already has the file's probabilities and metadata."""
    if not set(file.metadata) <= {name for part in run.parts for name in part.metadata}:
        return False
    for name, values in file.metadata.items():
        if not as_text(dataset.metadata(run, name).iloc[joined.rows].reset_index(drop=True)).equals(
            as_text(values)
        ):
            return False
    if file.probabilities is None:
        return True
    codes = np.array([dataset.code(joined.classes.get(name, name)) for name in file.probability_classes])
    apart = (codes >= 0) & (np.bincount(codes + 1)[codes + 1] == 1)  # merged classes have their sum stored
    stored = dataset.probabilities(run, joined.rows)[:, codes[apart]]
    return bool((codes >= 0).all()) and np.array_equal(stored, file.probabilities[:, apart], equal_nan=True)


def _adds_split(action: Action, run: Run, file: PredictionFile, joined: Join) -> bool:
    predicted = action.state.dataset.predictions(run).classes[joined.rows[joined.rows >= 0]] != NONE
    return file.states_split and not predicted.any() and not set(file.splits.categories) & set(run.splits)


def _splits(action: Action, file: PredictionFile, joined: Join) -> pd.Series:
    """How many of the file's rows each split has. Known examples keep the split that they have."""
    known = joined.rows >= 0
    counts = pd.Series(file.splits[~known]).value_counts()
    if known.any():
        counts = counts.add(
            pd.Series(action.state.dataset.splits[joined.rows[known]]).value_counts(), fill_value=0
        )
    return counts[counts > 0].astype(int)


def _add_examples(store: Store, action: Action, file: PredictionFile, joined: Join) -> Ints:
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
        seed = store.read(lambda log: log.seed)
        examples = {
            "id": ids.array,
            "order": pd.util.hash_array(ids.to_numpy(object), hash_key=seed, categorize=False),
            "split": file.splits[new].remove_unused_categories(),
            "label": renamed(file.labels, joined.classes)[new],
            "image": file.images[new].array,
            "text": file.texts[new].array,
        }
        snapshot = store.snapshots.write_table(pd.DataFrame(examples))
        action.add("examples", snapshot=snapshot, count=len(ids), keyed_by=file.keyed_by)
    return rows


def _write_part(store: Store, file: PredictionFile, joined: Join, rows: Ints, splits: pd.Series) -> Part:
    predictions = renamed(file.predictions, joined.classes)
    frame = pd.DataFrame(
        {"row": rows.astype(np.int32), "prediction": predictions, "confidence": file.confidence}
    )
    scored = [joined.classes.get(name, name) for name in file.probability_classes]
    labelled = renamed(file.labels, joined.classes).categories
    return Part(
        snapshot=store.snapshots.write_table(pd.concat([frame, file.metadata.add_prefix("meta:")], axis=1)),
        classes=sorted({*labelled, *predictions.categories, *scored}),
        metadata=list(file.metadata.columns),
        probabilities=None
        if file.probabilities is None
        else store.snapshots.write_matrix(file.probabilities),
        probability_classes=scored,
        split_sizes={str(split): int(size) for split, size in splits.items()},
        errors_only=bool(file.wrong.all()),
        source=str(file.table.path) if file.table.path else None,
    )


def _propose_differences(action: Action, file: PredictionFile, joined: Join, run: str) -> list[str]:
    if not len(joined.relabelled):
        return []
    dataset, rows = action.state.dataset, joined.rows[joined.relabelled]
    ids, old = dataset.ids(rows), dataset.names(action.state.labels[rows])
    new = [joined.classes.get(name, name) for name in file.labels[joined.relabelled]]
    proposals = [[*change, f'the label in the run "{run}"'] for change in zip(ids, old, new, strict=True)]
    action.add("propose", proposals=proposals, source="import")
    listed = words.quoted((f"{example}: {was} -> {now}" for example, was, now, _ in proposals), 5)
    return [f"{words.count(len(ids), 'label')} differ from the project's and became proposals: {listed}"]


def add_pictures(store: Store, action: Action, rows: Ints, located: Located) -> None:
    """Record where pictures are. A path that was only tried never replaces an earlier one."""
    dataset = action.state.dataset
    known = rows < dataset.size
    chosen = (located.files != "").to_numpy() & (located.found | ~known)
    probe = np.flatnonzero(chosen)[:: max(1, int(chosen.sum()) // 50)]
    if (
        known[chosen].all()
        and dataset.picture_files(rows[probe])
        == [(located.root / name).as_posix() for name in located.files.iloc[probe]]
        and located.found.sum() <= max((layer["found"] for layer in action.state.catalog.pictures), default=0)
    ):
        return
    try:
        from_project = Path(os.path.relpath(located.root, store.folder)).as_posix()
    except ValueError:  # on another Windows drive
        from_project = located.root.as_posix()
    frame = pd.DataFrame({"row": rows[chosen].astype(np.int32), "file": located.files[chosen].array})
    action.add(
        "pictures",
        snapshot=store.snapshots.write_table(frame),
        root=located.root.as_posix(),
        from_project=from_project,
        witness=located.files.iloc[int(located.found.argmax())],
        found=int(located.found.sum()),
    )


def add_embeddings(store: Store, action: Action, rows: Ints, vectors: Floats, model: str) -> None:
    snapshot = store.snapshots.write_table(pd.DataFrame({"row": rows.astype(np.int32)}))
    action.add(
        "features",
        snapshot=snapshot,
        matrix=store.snapshots.write_matrix(vectors),
        model=model,
        width=vectors.shape[1],
    )
