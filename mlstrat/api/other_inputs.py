"""Finding the examples to which a file gives another picture or text than the project has."""

import filecmp
import hashlib
import os
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlstrat.arrays import Bools, Ints
from mlstrat.inputs.locate import Located, stems
from mlstrat.inputs.predictions import PredictionFile
from mlstrat.inputs.table import tidy
from mlstrat.progress import track
from mlstrat.store.dataset import Dataset

_PROBES = 50


@dataclass(frozen=True)
class OtherInputs:
    """Each array has an entry for every row of the file."""

    picture: Bools
    text: Bools
    first_text: Bools
    """The project has no text for the example yet. That adds to its input, and changes no answer."""

    @property
    def any(self) -> Bools:
        return self.picture | self.text


def other_inputs(dataset: Dataset, file: PredictionFile, located: Located, rows: Ints) -> OtherInputs:
    """`rows` has the project's row for each of the file's, or -1."""
    picture, text, first_text = np.zeros((3, len(rows)), bool)
    shared = np.flatnonzero(rows >= 0)
    if len(shared):
        mine, theirs = file.texts.array.take(shared), dataset.column("text").array.take(rows[shared])
        first_text[shared] = (mine != "") & (theirs == "")
        retyped = np.flatnonzero((mine != theirs) & (mine != "") & (theirs != ""))
        text[shared[retyped]] = [tidy(mine[i]) != tidy(theirs[i]) for i in retyped.tolist()]
        picture[shared] = _other_pictures(dataset, file, located, shared, rows[shared])
    return OtherInputs(picture, text, first_text)


def _other_pictures(
    dataset: Dataset, file: PredictionFile, located: Located, shared: Ints, rows: Ints
) -> Bools:
    """By content where both files are there, and else by name."""
    written, known = file.images.iloc[shared].reset_index(drop=True), dataset.column("image").iloc[rows]
    respelled = written.array != known.array
    # The same paths from the same folder are the same pictures. Looking at a few shows if the folder is the same.
    probes = np.flatnonzero(~respelled & located.found[shared])
    probes = probes[:: max(1, len(probes) // _PROBES)]
    same_folder = dataset.picture_files(rows[probes]) == _paths(located, shared[probes])
    doubtful = np.flatnonzero(respelled | (located.found[shared] & (not same_folder)))
    written, known = written.iloc[doubtful], known.iloc[doubtful]
    renamed = stems(written).str.casefold() != stems(known).str.casefold()
    someone_elses = written.isin(dataset.column("image")).to_numpy() & respelled[doubtful]
    differs = np.zeros(len(rows), bool)
    differs[doubtful] = (renamed.to_numpy() | someone_elses) & (written.array != "") & (known.array != "")
    comparable = doubtful[located.found[shared[doubtful]]]
    pairs = list(
        zip(
            comparable.tolist(),
            dataset.picture_files(rows[comparable]),
            _paths(located, shared[comparable]),
            strict=True,
        )
    )
    for position, old, new in track(pairs, "Comparing pictures"):
        if old is not None and os.path.isfile(old):
            differs[position] = not os.path.samefile(old, new) and not filecmp.cmp(old, new, shallow=False)
    return differs


def _paths(located: Located, positions: Ints) -> list[str]:
    return [
        os.path.join(located.root, name).replace("\\", "/") for name in located.files.array.take(positions)
    ]


def replacements(
    dataset: Dataset, file: PredictionFile, located: Located, rows: Ints, other: OtherInputs
) -> pd.DataFrame:
    """The snapshot of an `InputsReplaced` event."""
    chosen = np.flatnonzero(other.any | other.first_text)
    rows = rows[chosen]
    old_image, old_text = (dataset.column(name).array.take(rows) for name in ("image", "text"))
    new_picture, new_text = other.picture[chosen], (other.text | other.first_text)[chosen]
    image = np.where(new_picture, file.images.array.take(chosen), old_image)
    text = np.where(new_text, file.texts.array.take(chosen), old_text)
    old_files = dataset.picture_files(rows)
    new_files = np.where(new_picture, _paths(located, chosen), np.array(old_files, object))
    before, after = np.zeros((2, len(rows)), np.uint64)
    for i in track(np.flatnonzero(other.any[chosen]).tolist(), "Reading the new inputs"):
        before[i], after[i] = _fingerprint(old_files[i], old_text[i]), _fingerprint(new_files[i], text[i])
    columns = {
        "image": pd.array(image, "str"),
        "text": pd.array(text, "str"),
        "before": before,
        "after": after,
    }
    return pd.DataFrame({"row": rows.astype(np.int32), **columns})


def _fingerprint(picture: str | None, text: str) -> int:
    """Equal for equal inputs, so that the answers about one hold again if it is brought back."""
    digest = hashlib.sha256(tidy(text).encode())
    try:
        with open(picture or "", "rb") as opened:
            digest.update(hashlib.file_digest(opened, "sha256").digest())
    except (OSError, ValueError):
        digest.update(os.fsencode(picture or ""))
    return int.from_bytes(digest.digest()[:8]) or 1
