"""Giving a file's inputs and sets of labels the names that the project has for them, whatever their headers were."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from mlstrat.inputs.predictions.file import PredictionFile
from mlstrat.media.fields import PICTURE_FIELD, REFERENCE
from mlstrat.store.dataset import Dataset
from mlstrat.tasks.multilabel import MultiLabel
from mlstrat.tasks.multilabel.names import with_known_spellings

_PROBES = 200


def text_fields(names: Iterable[str]) -> list[str]:
    """Of these fields, the texts that a model is given."""
    return [name for name in names if name not in (PICTURE_FIELD, REFERENCE)]


def with_known_fields(dataset: Dataset, file: PredictionFile) -> PredictionFile:
    if file.task == MultiLabel.name and dataset.size:
        file = with_known_spellings(file, dataset.classes)
    mine, theirs = text_fields(file.inputs), text_fields(dataset.fields)
    new, unmet = [name for name in mine if name not in theirs], [name for name in theirs if name not in mine]
    if not new or not unmet:
        return file
    names: dict[str, str] = {}
    for name in new:
        shares = {other: _share(file.inputs[name], dataset.input(other)) for other in unmet}
        if shares and shares[best := max(shares, key=shares.__getitem__)] > 0.5:
            names[name] = best
            unmet.remove(best)
    if mine[0] in new and mine[0] not in names and theirs[0] in unmet:
        if dataset.labels_by_run and _quotes(file, mine[0], dataset, theirs[0]):
            inputs = {names.get(name, name): cells for name, cells in file.inputs.items() if name != mine[0]}
            said = f'"{mine[0]}" quotes the project\'s "{theirs[0]}", so it is kept as a text of the run'
            run_fields = {mine[0]: file.inputs[mine[0]], **file.run_fields}
            return replace(file, inputs=inputs, run_fields=run_fields, said=[*file.said, said])
        # The main inputs are one field even where they differ, which the join then tells.
        names[mine[0]] = theirs[0]
    said_each = [f'"{name}" is the project\'s "{known}"' for name, known in names.items()]
    inputs = {names.get(name, name): cells for name, cells in file.inputs.items()}
    return replace(file, inputs=inputs, said=[*file.said, *said_each])


def _share(mine: pd.Series, theirs: pd.Series) -> float:
    """How many of a few texts of the shorter column the longer one has."""
    fewer, more = sorted((mine, theirs), key=len)
    probes = fewer.iloc[:: max(1, len(fewer) // _PROBES)]
    probes = probes[probes != ""].unique()
    return more[more.isin(probes)].nunique() / max(1, len(probes))


def _quotes(file: PredictionFile, mine: str, dataset: Dataset, theirs: str) -> bool:
    """Whether the file has only a prompt that a template made of the project's input."""
    rows = dataset.rows(file.ids)
    shared = np.flatnonzero(rows >= 0)[:_PROBES]
    pairs = zip(file.inputs[mine].iloc[shared], dataset.input(theirs).iloc[rows[shared]], strict=True)
    return file.keyed_by == "id" and len(shared) > 0 and all(old and old in new for new, old in pairs)
