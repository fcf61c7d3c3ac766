"""Distorted copies of training pictures, to act on a finding such as "blurry"."""

import io
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, ImageOps

from mlstrat import export, formatting
from mlstrat.analysis.distort import DISTORTIONS
from mlstrat.api.labels.identical import copies_of
from mlstrat.drafts import draft_folder
from mlstrat.errors import MlstratError, UnavailableError
from mlstrat.media import pictures
from mlstrat.media.folders import read_folder
from mlstrat.messages import DoFirst
from mlstrat.progress import track
from mlstrat.split_names import SPLITS, split_name
from mlstrat.store.state import State

_PREVIEW, _THUMB = 8, 160
_LEAK = (
    "Copies of held-out pictures would leak into training, and make the dev and test scores look too good."
)


@dataclass(frozen=True)
class Synthesized:
    folder: Path
    sources: int
    written: int
    unreadable: list[str]

    @property
    def headline(self) -> str:
        skipped = (
            f" Could not read {formatting.count(len(self.unreadable), 'file')}: {self.unreadable[0]}."
            if self.unreadable
            else ""
        )
        made = f"{formatting.count(self.written, 'picture')} from {self.sources:,}"
        return (
            f"Wrote {made} to {self.folder}, with labels.csv. Look at preview.jpg before you train.{skipped}"
        )


def _sources(state: State, folder: Path | None, split: str) -> pd.DataFrame:
    """The pictures to distort: `file` and `label`."""
    dataset = state.dataset
    if split_name(split) != "train":
        raise MlstratError(f'Only train pictures can be used, not "{split}". {_LEAK}')
    if folder is None:
        rows = (
            np.flatnonzero(dataset.in_split("train") & (state.labels >= 0))
            if dataset.has_pictures
            else np.zeros(0, int)
        )
        found = pd.DataFrame(
            {"file": dataset.picture_files(rows), "label": dataset.names(state.labels[rows])}
        ).dropna()
        if found.empty:
            raise MlstratError(
                "The project has no train pictures.", DoFirst("Name a folder of them", "synthesize")
            )
    else:
        found = read_folder(folder)
        held = {split_name(folder.resolve().name), *found["split"]} & set(SPLITS) - {"train"}
        if held:
            raise MlstratError(
                f"{folder}: holds {formatting.quoted(sorted(held))} pictures. {_LEAK} Name the train folder alone."
            )
        found["file"] = [str(folder.resolve() / name) for name in found["image"]]
    if dataset.has_pictures and (
        leaks := copies_of(dataset, found["file"].tolist(), np.flatnonzero(~dataset.in_split("train")))
    ):
        raise MlstratError(
            f"{len(leaks):,} of these pictures are in the project's held-out splits, such as {leaks[0]}. {_LEAK}"
        )
    return found


def synthesize(
    state: State,
    output: Path,
    folder: Path | None,
    *,
    split: str,
    distortions: Sequence[str],
    copies: int,
    strength: float,
    seed: int,
) -> Synthesized:
    if unknown := set(distortions) - set(DISTORTIONS):
        raise MlstratError(
            f"There is no distortion {formatting.quoted(unknown)}. There are {formatting.quoted(DISTORTIONS)}."
        )
    if not 0 < strength <= 1:
        raise MlstratError(f"The strength must be above 0 and at most 1, not {strength:g}.")
    if not 1 <= copies <= 100:
        raise MlstratError(f"The number of copies must be from 1 to 100, not {copies}.")
    if seed < 0:
        raise MlstratError(f"The seed must be 0 or more, not {seed}.")
    if output.exists() and (output.is_file() or any(output.iterdir())):
        raise MlstratError(f"{output}: is not an empty folder. Choose a new or empty one for the copies.")
    sources = _sources(state, folder, split)
    files, labels = sources["file"].tolist(), sources["label"].tolist()

    def make(number: int, draft: Path) -> list[tuple[str, str, str, str, float]] | str:
        try:
            image = pictures.load(files[number])
        except UnavailableError:
            raise
        except MlstratError as error:
            return str(error)
        rng, made = np.random.default_rng([seed, number]), []
        for copy in range(copies):
            # Those that were named are applied together; with none named, each copy gets one at random.
            chosen = [name for name in DISTORTIONS if name in distortions] or [
                str(rng.choice(list(DISTORTIONS)))
            ]
            result, amount = image, strength * rng.uniform(0.5, 1)
            for name in chosen:
                result = DISTORTIONS[name](result, amount, rng)
            file = f"images/{number:06}-{copy}.jpg"
            result.save(draft / file, quality=95)
            made.append((file, labels[number], files[number], "+".join(chosen), round(amount, 3)))
        return made

    try:
        with draft_folder(output.resolve()) as draft:
            (draft / "images").mkdir(parents=True)
            with ThreadPoolExecutor(os.cpu_count()) as pool:
                results = [
                    job.result()
                    for job in track([pool.submit(make, n, draft) for n in range(len(files))], "Distorting")
                ]
            rows = [row for result in results if isinstance(result, list) for row in result]
            unreadable = [result for result in results if isinstance(result, str)]
            if not rows:
                raise MlstratError(f"None of the pictures can be read. {unreadable[0]}")
            export.write(
                draft / "labels.csv",
                pd.DataFrame(rows, columns=["image", "label", "source", "distortion", "strength"]),
            )
            export.write(
                draft / "preview.jpg",
                _preview([(row[2], draft / row[0]) for row in rows[:: max(1, len(rows) // _PREVIEW)]]),
            )
            if output.exists():
                output.rmdir()
            draft.rename(output)
    except OSError as error:
        raise MlstratError(
            f"{output}: cannot be written ({error.strerror}). Choose another place."
        ) from error
    return Synthesized(output, len(files) - len(unreadable), len(rows), unreadable)


def _preview(pairs: Sequence[Sequence[str | Path]]) -> bytes:
    """Originals above, their copies below."""
    sheet = Image.new("RGB", (_THUMB * len(pairs[:_PREVIEW]), 2 * _THUMB), "white")
    for column, pair in enumerate(pairs[:_PREVIEW]):
        for row, file in enumerate(pair):
            sheet.paste(
                ImageOps.pad(pictures.load(file, _THUMB), (_THUMB - 4,) * 2, color="white"),
                (column * _THUMB, row * _THUMB),
            )
    buffer = io.BytesIO()
    sheet.save(buffer, "JPEG", quality=90)
    return buffer.getvalue()
