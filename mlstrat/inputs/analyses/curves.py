"""A table of training sizes and errors."""

from typing import Any

import pandas as pd

from mlstrat import formatting
from mlstrat.inputs.tables.footers import NOTE_HEADERS, footers
from mlstrat.inputs.tables.formats import read_table
from mlstrat.inputs.tables.layout import NO_NUMBER, Layout
from mlstrat.inputs.tables.table import tokens

_SIZE = {"size", "sizes", "n", "m", "examples", "samples", "count"}
_TRAIN = {"train", "training"}
_DEV = {"dev", "val", "valid", "validation", "cv"}
_HIGHER = {"accuracy", "accuracies", "acc", "score", "scores", "f1", "auc"}
_RATE = {"error", "errors", "err", *_HIGHER}
_NO_RATE = {"std", "sd", "stdev", "se", "ci", "low", "high", "time", "seconds", *NOTE_HEADERS}
_MOST_EXAMPLES = 10**15


def read_curve(source: Any) -> pd.DataFrame:
    """`size`, `dev_error` and, if it is there, `train_error`, by rising size. Repeats of a size are averaged."""
    table = read_table(source, Layout(lambda cell: bool({*_SIZE, *_DEV, *_RATE}.intersection(tokens(cell)))))
    filled = [name for name in table.columns if not table.text(name).str.lower().isin(NO_NUMBER).all()]
    sizes = _named(_SIZE, filled)
    if len(sizes) > 1:
        sizes = _named(_TRAIN, sizes) or sizes
    rest = [name for name in filled if not _named(_SIZE | _NO_RATE, [name])]
    train = _rates_first(_named(_TRAIN, rest))
    others = [name for name in rest if not _named(_TRAIN, [name])]
    dev = _rates_first(_named(_DEV, others) or _named(_RATE | {"test"}, others))
    if len(sizes) != 1 or len(dev) != 1 or len(train) > 1:
        empty = [name for name in table.columns if name not in filled]
        raise table.error(
            'needs one column "size" and one "dev_error", and may have "train_error". '
            f"It has {formatting.quoted(table.columns)}."
            + (f" There is nothing in {formatting.quoted(empty)}." if empty else "")
        )
    table = table.keep(
        ~footers(table, sizes[0]) | ((table.text(sizes[0]) == "") & (table.text(dev[0]) != ""))
    )
    frame = pd.DataFrame({"size": table.numbers(sizes[0])})
    is_count = frame["size"].between(1, _MOST_EXAMPLES) & (frame["size"] % 1 == 0)
    table.require_cells(sizes[0], is_count, "a whole number of examples")
    if train:
        table.require(
            ~table.text(train[0]).str.lower().isin(NO_NUMBER),
            lambda _: (
                f'"{train[0]}" has no figure here, but has some elsewhere. Fill it in, or remove that column.'
            ),
        )
    for name, column, rates in zip(
        ("dev_error", "train_error"), dev + train, table.rates(dev + train).T, strict=False
    ):
        is_error = _named(_RATE - _HIGHER, [column]) or not _named(_HIGHER, [column])
        frame[name] = rates if is_error else 1 - rates
    return frame.astype({"size": int}).groupby("size", as_index=False).mean()


def _named(wanted: set[str], among: list[str]) -> list[str]:
    return [name for name in among if wanted.intersection(tokens(name))]


def _rates_first(columns: list[str]) -> list[str]:
    """Of "val_loss" and "val_accuracy", the second."""
    return _named(_RATE, columns) or columns
