"""A table of training sizes and errors."""

from typing import Any

import pandas as pd

from mlstrat import formatting
from mlstrat.inputs.tables.formats import read_table
from mlstrat.inputs.tables.layout import Layout
from mlstrat.inputs.tables.table import tokens

_SIZE = {"size", "sizes", "n", "m", "examples", "samples", "count"}
_DEV = {"dev", "val", "valid", "validation", "cv"}
_RATE = {"error", "errors", "err", "accuracy", "acc"}


def read_curve(source: Any) -> pd.DataFrame:
    """`size`, `dev_error` and, if it is there, `train_error`, by rising size. Repeats of a size are averaged."""
    table = read_table(source, Layout(lambda cell: bool({*_SIZE, *_DEV, *_RATE}.intersection(tokens(cell)))))

    def named(wanted: set[str], among: list[str]) -> list[str]:
        return [name for name in among if wanted.intersection(tokens(name))]

    sizes = named(_SIZE, table.columns)
    rest = [name for name in table.columns if name not in sizes]
    train = named({"train", "training"}, rest)
    dev = named(_DEV, rest) or [name for name in named(_RATE | {"test"}, rest) if name not in train]
    if len(sizes) != 1 or len(dev) != 1 or len(train) > 1:
        raise table.error(
            f'needs the columns "size" and "dev_error", and may have "train_error". It has {formatting.quoted(table.columns)}.'
        )
    frame = pd.DataFrame({"size": table.numbers(sizes[0])})
    table.require_cells(
        sizes[0], (frame["size"] >= 1) & (frame["size"] % 1 == 0), "a whole number of examples"
    )
    for name, column, rates in zip(
        ("dev_error", "train_error"), dev + train, table.rates(dev + train).T, strict=False
    ):
        frame[name] = 1 - rates if named({"accuracy", "acc"}, [column]) else rates
    return frame.astype({"size": int}).groupby("size", as_index=False).mean()
