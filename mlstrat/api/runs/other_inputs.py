"""Finding the examples to which a file gives another picture or text than the project has."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mlstrat.addresses import unsigned
from mlstrat.arrays import Bools, Ints
from mlstrat.errors import UnavailableError
from mlstrat.inputs.predictions.file import PredictionFile
from mlstrat.inputs.tables.table import tidy
from mlstrat.media import blobs
from mlstrat.media.fields import PICTURE_FIELD
from mlstrat.media.locate import Located, stems
from mlstrat.progress import track
from mlstrat.store.dataset import Dataset

_PROBES = 50


@dataclass(frozen=True)
class OtherInputs:
    """Each array has an entry for every row of the file."""

    differs: dict[str, Bools]
    """By field."""
    first_given: dict[str, Bools]
    """The project has nothing in that field for the example yet. That adds to its input, and changes no answer."""

    @property
    def picture(self) -> Bools:
        return self.differs[PICTURE_FIELD]

    @property
    def any(self) -> Bools:
        return np.logical_or.reduce(list(self.differs.values()))

    @property
    def added(self) -> Bools:
        return np.logical_or.reduce(list(self.first_given.values()))


def other_inputs(dataset: Dataset, file: PredictionFile, located: Located, rows: Ints) -> OtherInputs:
    """`rows` has the project's row for each of the file's, or -1."""
    names, shared = list(dict.fromkeys([PICTURE_FIELD, *file.inputs])), np.flatnonzero(rows >= 0)
    differs = {name: np.zeros(len(rows), bool) for name in names}
    first_given = {name: np.zeros(len(rows), bool) for name in names}
    for name in names if len(shared) else ():
        if name == PICTURE_FIELD:
            differs[name][shared] = _other_pictures(dataset, file, located, shared, rows[shared])
            continue
        mine, theirs = file.input(name).array.take(shared), dataset.input(name).array.take(rows[shared])
        first_given[name][shared] = (mine != "") & (theirs == "")
        retyped = np.flatnonzero((mine != theirs) & (mine != "") & (theirs != ""))
        differs[name][shared[retyped]] = [tidy(mine[i]) != tidy(theirs[i]) for i in retyped.tolist()]
    return OtherInputs(differs, first_given)


def _other_pictures(
    dataset: Dataset, file: PredictionFile, located: Located, shared: Ints, rows: Ints
) -> Bools:
    """By content where both files are there, and else by name."""
    written, known = file.images.iloc[shared].reset_index(drop=True), dataset.input(PICTURE_FIELD).iloc[rows]
    respelled = written.array != known.array
    # The same paths from the same folder are the same pictures. Looking at a few shows if the folder is the same.
    probes = np.flatnonzero(~respelled & located.found[shared])
    probes = probes[:: max(1, len(probes) // _PROBES)]
    same_folder = dataset.picture_files(rows[probes]) == located.references(shared[probes])
    doubtful = np.flatnonzero(respelled | (located.found[shared] & (not same_folder)))
    differs = np.zeros(len(rows), bool)
    if not len(doubtful):
        return differs
    written, known = written.iloc[doubtful], known.iloc[doubtful]
    renamed = stems(written).str.casefold() != stems(known).str.casefold()
    in_project = pc.is_in(pa.array(written), pa.array(dataset.input(PICTURE_FIELD)))  # pandas' takes seconds
    someone_elses = np.asarray(in_project) & respelled[doubtful]
    differs[doubtful] = (renamed.to_numpy() | someone_elses) & (written.array != "") & (known.array != "")
    comparable = doubtful[located.found[shared[doubtful]]]
    olds, news = dataset.picture_files(rows[comparable]), located.references(shared[comparable])
    for position, verdict in zip(
        track(comparable.tolist(), "Comparing files"), _differ(olds, news), strict=True
    ):
        if verdict is not None:
            differs[position] = verdict
    return differs


def other_pictures_there(dataset: Dataset, located: Located) -> str | None:
    """For a search of all the project's pictures: one, among a few, that differs from the file that it replaces."""
    rows = np.flatnonzero(located.found)
    rows = rows[:: max(1, len(rows) // _PROBES)]
    news = located.references(rows)
    return next(
        (
            new
            for new, verdict in zip(news, _differ(dataset.picture_files(rows), news), strict=True)
            if verdict
        ),
        None,
    )


def _differ(olds: list[str | None], news: list[str]) -> Iterator[bool | None]:
    """None where the old file cannot be had. A new one that cannot be read cannot be shown to be the same."""
    moved = [
        (old, new) if unsigned(old or "") != unsigned(new) else (None, None)
        for old, new in zip(olds, news, strict=True)
    ]
    ahead = blobs.fetched_ahead([each for pair in moved for each in pair])
    for old, new in zip(ahead, ahead, strict=True):
        if new is None:
            yield False
        else:
            was = _content(old)
            yield None if was is None else was != blobs.sha256(new)


def _content(reference: str | None) -> bytes | None:
    with suppress(UnavailableError):
        return blobs.sha256(reference)
    return None


def replacement(
    dataset: Dataset, file: PredictionFile, located: Located, rows: Ints, other: OtherInputs
) -> tuple[pd.DataFrame, list[str]]:
    """The snapshot of an `InputsReplaced` event, and the fields that it has."""
    chosen = np.flatnonzero(other.any | other.added)
    rows, names = rows[chosen], list(dict.fromkeys([*dataset.fields, *other.differs]))
    old = {name: dataset.input(name).to_numpy(object)[rows] for name in names}
    new = dict(old)
    for name in other.differs:
        taken = (other.differs[name] | other.first_given[name])[chosen]
        new[name] = np.where(taken, file.input(name).to_numpy(object)[chosen], old[name])
    old_files = np.array(dataset.picture_files(rows), object)
    new_files = np.where(other.picture[chosen], located.references(chosen), old_files)
    inline = sorted(set(names) - {PICTURE_FIELD})
    before, after = np.zeros((2, len(rows)), np.uint64)
    for i in track(np.flatnonzero(other.any[chosen]).tolist(), "Reading the new inputs"):
        before[i] = _fingerprint(old_files[i], [old[name][i] for name in inline])
        after[i] = _fingerprint(new_files[i], [new[name][i] for name in inline])
    cells = {name: pd.array(values, "str") for name, values in new.items()}
    return pd.DataFrame({"row": rows.astype(np.int32), "before": before, "after": after, **cells}), names


def _fingerprint(picture: str | None, cells: list[str]) -> int:
    """Equal for equal inputs, so that the answers about one hold again if it is brought back."""
    digest = hashlib.sha256("\n".join(filter(None, map(tidy, cells))).encode())
    digest.update(_content(picture) or os.fsencode(picture or ""))
    return int.from_bytes(digest.digest()[:8]) or 1
