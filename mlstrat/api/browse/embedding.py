"""Getting embeddings into a project, and a first model out of a folder of pictures."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mlstrat import formatting
from mlstrat.api.base import Capability, id_list, rows_of
from mlstrat.api.browse.embeddable import Batch, Pictures, Texts, medium_of
from mlstrat.api.browse.vectors import (
    IMPORTED,
    Pieces,
    embedding_pieces,
    embeddings,
    new_piece,
    set_aside,
    stored,
)
from mlstrat.arrays import Bools, Floats
from mlstrat.errors import MlstratError
from mlstrat.inputs.embeddings import read_embeddings
from mlstrat.media.folders import read_folder
from mlstrat.media.pretrained import DEFAULT_MODELS, Medium
from mlstrat.media.vision import Embedder
from mlstrat.messages import DoFirst
from mlstrat.store.dataset import Dataset

_STORE_EVERY = 30
"""Seconds of work that an interruption can cost."""
_PROBES = 6
_ROUNDING = 0.05
"""How far one model's embeddings may differ between devices, as a fraction of their length."""


@dataclass(frozen=True)
class Embedded:
    model: str
    computed: int
    already_there: int
    unreadable: int
    changed: int = 0
    """Pictures that had been replaced on disk, or texts that had been added to, since they were embedded."""
    started_over: bool = False
    """Whether the embeddings that were stored under this model's name were not what it gives."""
    medium: Medium = "picture"

    @property
    def headline(self) -> str:
        said = [f"Embedded {formatting.count(self.computed, self.medium)} with {self.model}."]
        if self.started_over:
            said.append("They replace the stored embeddings, which were not what this model gives.")
        if self.changed:
            said.append(f"{self.changed:,} had changed{' on disk' if self.medium == 'picture' else ''}.")
        if self.already_there:
            said.append(f"Already done: {self.already_there:,}.")
        if self.unreadable:
            said.append(f"Missing or unreadable: {self.unreadable:,}.")
        return " ".join(said)


class Embeddings(Capability):
    """A vector for each example, which suggestions and the assisted tally learn from."""

    def add(self, vectors: Any, ids: Any = None, *, model: str = IMPORTED) -> None:
        """Store your own: a row for each of `ids`, or for each example in the order of import."""
        state = self._state()
        rows = np.arange(state.dataset.size) if ids is None else rows_of(state, id_list(ids))
        matrix = read_embeddings(vectors, len(rows))
        with self._action("adding of embeddings") as action:
            action.add(new_piece(self._store.snapshots, rows, matrix, model))

    def medium(self) -> Medium | None:
        """What `compute` embeds: "picture", or "text" in a project without pictures. None if it has neither."""
        return medium_of(self._state().dataset)

    def compute(self, model: str | None = None) -> Embedded:
        """Embed what is new to this model or has changed. It stores as it goes, so it can be resumed."""
        state = self._state()
        dataset, medium = state.dataset, medium_of(state.dataset)
        if medium is None and dataset.has_files:
            raise MlstratError(
                "Clips are not embedded, and this project has no texts.",
                DoFirst("Bring embeddings of your own along with a run", "import"),
            )
        if medium is None or (
            medium == "picture" and not any(dataset.picture_files(np.arange(dataset.size)))
        ):
            raise MlstratError(
                f"This project has no {'pictures' if medium else 'pictures or texts'} to embed.",
                DoFirst("Say where the pictures are", "point at pictures"),
            )
        model = model or DEFAULT_MODELS[medium]
        inputs = Pictures(dataset, model) if medium == "picture" else Texts(dataset, model)
        pieces = tuple(piece for piece in embedding_pieces(state) if piece.event.model == model)
        changed = inputs.changed(pieces)
        done = stored(dataset, pieces) & ~changed
        started_over = set_aside(state) == model or not _reproduces(inputs, dataset, pieces, done)
        if started_over:
            done[:] = changed[:] = False
        rows = np.flatnonzero(~done & inputs.present)
        computed = self._keep(inputs.batches(rows), model, replaces=not done.any())
        return Embedded(
            model, computed, int(done.sum()), len(rows) - computed, int(changed.sum()), started_over, medium
        )

    def _keep(self, batches: Iterator[Batch], model: str, *, replaces: bool) -> int:
        """Store batches as they come, also when interrupted. Gives the number of embeddings."""
        waiting: list[Batch] = []
        kept, last = 0, time.monotonic()

        def flush() -> None:
            nonlocal kept, last
            if waiting:
                rows, vectors, fingerprints = map(np.concatenate, zip(*waiting, strict=True))
                waiting.clear()
                with self._action("adding of embeddings") as action:
                    snapshots, first = self._store.snapshots, replaces and not kept
                    action.add(
                        new_piece(snapshots, rows, vectors, model, replaces=first, fingerprints=fingerprints)
                    )
                kept, last = kept + len(rows), time.monotonic()

        try:
            for batch in batches:
                waiting.append(batch)
                if time.monotonic() > last + _STORE_EVERY:
                    flush()
        finally:
            flush()
        return kept


def _reproduces(inputs: Pictures | Texts, dataset: Dataset, pieces: Pieces, done: Bools) -> bool:
    """Whether the model still gives the stored embeddings, for a few examples. Its name cannot tell: weights change."""
    rows = np.flatnonzero(done)
    rows = rows[np.unique(np.linspace(0, len(rows) - 1, min(len(rows), _PROBES)).astype(int))]
    for embedded, fresh, _ in inputs.batches(rows):
        old = embeddings(dataset, pieces, embedded)
        if old.shape != fresh.shape:
            return False
        if (np.linalg.norm(fresh - old, axis=1) > _ROUNDING * np.linalg.norm(old, axis=1)).any():
            return False
    return True


@dataclass(frozen=True)
class FirstModel:
    predictions: pd.DataFrame
    vectors: Floats
    curve: pd.DataFrame
    notes: list[str]


def first_model(folder: Path, model: str, seed: int) -> FirstModel:
    from mlstrat.analysis.baseline import fit_baseline

    found = read_folder(folder)
    notes = (
        [f"left out, in no class folder: {formatting.count(loose, 'picture')}"]
        if (loose := int((found["label"] == "").sum()))
        else []
    )
    found = found[found["label"] != ""]
    if found["label"].nunique() < 2 or len(found) < 10:
        raise MlstratError(
            f"{folder}: needs at least ten pictures and two classes, with a subfolder for each class."
        )
    if (found["split"] == "").any() and (found["split"] != "").any():
        raise MlstratError(
            f"{folder}: has class folders both inside and outside its split folders. Move them all inside, or all outside."
        )
    batches = list(Embedder(model).batches([str(folder / name) for name in found["image"]]))
    if not batches:
        raise MlstratError(f"{folder}: none of its pictures can be read.")
    readable, vectors = map(np.concatenate, zip(*batches, strict=True))
    if len(readable) < len(found):
        notes.append(f"left out as unreadable: {formatting.count(len(found) - len(readable), 'picture')}")
    found = found.iloc[readable].reset_index(drop=True)
    labels, classes = pd.factorize(found["label"], sort=True)
    splits = found["split"].to_numpy(object, copy=True)
    train, test = splits == "train", splits == "test"
    if train.any() and (splits == "dev").any():
        fitted = fit_baseline(vectors, labels, train, splits == "dev", seed)
        probabilities = fitted.probabilities
        notes.append("trained on train; the other splits are held out")
    else:
        # With no dev folder, all but test becomes dev, so that test stays clean.
        own = ~test if not test.all() else test
        fitted = fit_baseline(vectors[own], labels[own], None, np.ones(own.sum(), bool), seed)
        probabilities = (
            fit_baseline(vectors, labels, own, ~own, seed).probabilities
            if not own.all()
            else fitted.probabilities
        )
        probabilities[own] = np.pad(
            fitted.probabilities, ((0, 0), (0, len(classes) - fitted.probabilities.shape[1]))
        )
        splits[own] = "dev"
        notes.append("no train and dev folders, so the dev predictions come from 5-fold cross-validation")
    table = {
        "id": found["image"],
        "image": found["image"],
        "split": splits,
        "label": found["label"],
        "prediction": classes[probabilities.argmax(axis=1)],
    }
    scores = {f"p_{name}": probabilities[:, code] for code, name in enumerate(classes)}
    return FirstModel(pd.DataFrame(table | scores), vectors, fitted.curve, notes)
