"""Getting embeddings into a project, and a first model out of a folder of pictures."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mlstrat import formatting
from mlstrat.api.base import Capability, id_list, rows_of
from mlstrat.api.browse.features import embedded, embedding_pieces
from mlstrat.api.runs.importing import add_embeddings
from mlstrat.arrays import Floats, Ints
from mlstrat.errors import MlstratError
from mlstrat.inputs.embeddings import read_embeddings
from mlstrat.media.folders import read_folder
from mlstrat.media.vision import DEFAULT_MODEL, Embedder
from mlstrat.messages import DoFirst

_STORE_EVERY = 30
"""Seconds of work that an interruption can cost."""


@dataclass(frozen=True)
class Embedded:
    model: str
    computed: int
    already_there: int
    unreadable: int

    @property
    def headline(self) -> str:
        said = f"Embedded {formatting.count(self.computed, 'picture')} with {self.model}."
        said += f" {self.already_there:,} were done before." if self.already_there else ""
        return said + (f" {self.unreadable:,} are missing or unreadable." if self.unreadable else "")


class Embeddings(Capability):
    """A vector for each example, which suggestions and the assisted tally learn from."""

    def add(self, vectors: Any, ids: Any = None, *, model: str = "imported") -> None:
        """Store your own: a row for each of `ids`, or for each example in the order of import."""
        state = self._state()
        rows = np.arange(state.dataset.size) if ids is None else rows_of(state, id_list(ids))
        matrix = read_embeddings(vectors, len(rows))
        with self._action("adding of embeddings") as action:
            add_embeddings(self._store, action, rows, matrix, model)

    def compute(self, model: str = DEFAULT_MODEL) -> Embedded:
        """Embed the pictures that this model has not embedded yet. It stores as it goes, so it can be resumed."""
        state = self._state()
        same = bool(state.catalog.embeddings) and state.catalog.embeddings[-1].event.model == model
        done = embedded(state.dataset, embedding_pieces(state)) & same
        files = state.dataset.picture_files(np.arange(state.dataset.size))
        if not any(files):
            raise MlstratError(
                "This project has no pictures to embed.", DoFirst("Say where they are", "point at pictures")
            )
        rows = np.flatnonzero(~done & np.array([file is not None for file in files]))
        waiting: list[tuple[Ints, Floats]] = []
        computed, stored = 0, time.monotonic()
        try:
            for positions, vectors in (
                Embedder(model).batches([str(files[row]) for row in rows]) if len(rows) else ()
            ):
                waiting.append((rows[positions], vectors))
                computed += len(positions)
                if time.monotonic() > stored + _STORE_EVERY:
                    self._keep(waiting, model)
                    stored = time.monotonic()
        finally:
            self._keep(waiting, model)
        return Embedded(model, computed, int(done.sum()), len(rows) - computed)

    def _keep(self, waiting: list[tuple[Ints, Floats]], model: str) -> None:
        if waiting:
            rows, vectors = map(np.concatenate, zip(*waiting, strict=True))
            waiting.clear()
            with self._action("adding of embeddings") as action:
                add_embeddings(self._store, action, rows, vectors, model)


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
            f"{folder}: needs ten pictures or more, in a folder for each of at least two classes."
        )
    if (found["split"] == "").any() and (found["split"] != "").any():
        raise MlstratError(
            f"{folder}: has class folders both inside and outside its split folders. Keep to one layout."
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
        notes.append(
            "no train and dev folders, so each dev picture is predicted by a model trained on four fifths without it"
        )
    table = {
        "id": found["image"],
        "image": found["image"],
        "split": splits,
        "label": found["label"],
        "prediction": classes[probabilities.argmax(axis=1)],
    }
    scores = {f"p_{name}": probabilities[:, code] for code, name in enumerate(classes)}
    return FirstModel(pd.DataFrame(table | scores), vectors, fitted.curve, notes)
