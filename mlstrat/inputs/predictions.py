"""A predictions file, read into one clean form with an account of what was taken for what."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mlstrat import words
from mlstrat.arrays import Floats, Ints
from mlstrat.errors import ChoiceError
from mlstrat.inputs.classes import class_key, multi_label_columns, read_classes, renamed
from mlstrat.inputs.formats import UNNAMED, read_table
from mlstrat.inputs.guesses import read_guesses
from mlstrat.inputs.headers import split_name
from mlstrat.inputs.locate import stems
from mlstrat.inputs.options import ImportOptions
from mlstrat.inputs.roles import Roles
from mlstrat.inputs.scores import Scores
from mlstrat.inputs.table import Table, is_nested


@dataclass(frozen=True)
class PredictionFile:
    table: Table
    """The rows kept, for naming a place in a message."""
    kept: Ints
    """Their positions among the file's rows."""
    rows_read: int
    keyed_by: str
    """What identifies an example: "id", "image" or "row"."""
    ids: pd.Series
    images: pd.Series
    texts: pd.Series
    splits: pd.Categorical
    states_split: bool
    labels: pd.Categorical
    predictions: pd.Categorical
    confidence: Floats
    probabilities: Floats | None
    probability_classes: list[str]
    metadata: pd.DataFrame
    columns: dict[str, str]
    """The column taken for each role."""
    said: list[str]

    @property
    def folder(self) -> Path | None:
        return self.table.path.parent if self.table.path else None

    @property
    def wrong(self) -> np.ndarray:
        label_of = self.labels.categories.get_indexer(self.predictions.categories)
        return label_of[self.predictions.codes] != self.labels.codes


def read_predictions(source: Any, options: ImportOptions | None = None) -> PredictionFile:
    options = options or ImportOptions()
    table = _read(source, options)
    if options.threshold is not None and not 0 <= options.threshold <= 1:
        raise table.error(f"--threshold is a probability between 0 and 1, not {options.threshold:g}.")
    roles = Roles(table, options)
    said: list[str] = []
    roles.image(), roles.id(), roles.text(), roles.split()
    _drop_footer(roles, said)
    table = roles.table
    text = {role: table.text(roles.taken[role]) for role in ("image", "text") if role in roles.taken}
    nothing = pd.Series("", index=table.frame.index, dtype="str")
    splits = _splits(roles, options)
    ids, keyed_by = _ids(roles, text.get("image"), splits, said)
    labels = _labels(roles, options, ids, text.get("image"), said)
    labels, predictions, scores = read_guesses(roles, options, labels, said)
    confidence = (
        scores.confidence if scores.confidence is not None else np.full(len(table), np.nan, np.float32)
    )
    if scores.matrix is not None:
        column = pd.Index(scores.classes).get_indexer(predictions.categories)[predictions.codes]
        confidence = np.where(column >= 0, scores.matrix[np.arange(len(table)), column], np.nan).astype(
            np.float32
        )
    _plausible(
        table, labels, predictions, splits, scores if options.threshold is None else Scores(""), options
    )
    metadata = pd.DataFrame(
        {name: _metadata(table, name) for name in roles.free() if not is_nested(table.frame[name])}
    )
    kept = _distinct(
        table, ids, [labels, predictions, splits, *(cells.array for cells in text.values())], said
    )
    if options.split and "split" in roles.taken:
        kept = kept[np.asarray(splits == split_name(options.split))[kept]]
        if not len(kept):
            raise table.error(
                f'no row is in the split "{options.split}". It has {words.quoted(splits.categories)}.'
            )
    whole = len(kept) == len(table)

    def cut(values: Any) -> Any:
        if isinstance(values, pd.Series | pd.DataFrame):
            return (values if whole or values.empty else values.iloc[kept]).reset_index(drop=True)
        return values if whole or values is None else values[kept]

    order = ("id", "image", "text", "split", "label", "prediction")
    taken = "; ".join(f'{role}: "{roles.taken[role]}"' for role in order if role in roles.taken)
    strangers = sorted(set(predictions.categories) - set(labels.categories))
    classes = f"{words.count(len(labels.categories), 'class', 'classes')} among the labels: {words.quoted(labels.categories, 5)}"
    said = [
        taken,
        classes + (f"; only among the predictions: {words.quoted(strangers, 5)}" if strangers else ""),
        scores.said,
        *said,
        f"kept as metadata: {words.quoted(metadata)}" if len(metadata.columns) else "",
    ]
    return PredictionFile(
        table=table if whole else replace(table, frame=table.frame.iloc[kept]),
        kept=kept,
        rows_read=len(table),
        keyed_by=keyed_by,
        ids=cut(ids),
        images=cut(text.get("image", nothing)),
        texts=cut(text.get("text", nothing)),
        splits=cut(splits) if whole else cut(splits).remove_unused_categories(),
        states_split="split" in roles.taken or options.split is not None,
        labels=cut(labels),
        predictions=cut(predictions),
        confidence=cut(confidence),
        probabilities=cut(scores.matrix),
        probability_classes=list(scores.classes),
        metadata=cut(metadata),
        columns=dict(roles.taken),
        said=[line for line in said if line],
    )


def _read(source: Any, options: ImportOptions) -> Table:
    table = read_table(source, options.layout())
    if table.headed:
        return table
    if options.label is None and options.labels is None:
        first = [table.text(name).iloc[0] for name in table.columns]
        raise ChoiceError(
            f"{table.name}: no header, so which column is the label? The first row is {words.quoted(first)}.\n"
            "Name the columns by position, counting from 1, for example: --label 2 --prediction 3.",
            "label",
            table.columns,
        )
    return table


def _drop_footer(roles: Roles, said: list[str]) -> None:
    """Leave out last rows such as "Total" or "accuracy: 0.93", which have neither label nor prediction."""
    table = roles.table
    names = roles.free("label", "class", "prediction") + [
        roles.taken[r] for r in ("label", "prediction") if r in roles.taken
    ]
    tail = replace(table, frame=table.frame.tail(5))
    cells = np.column_stack([tail.text(name) != "" for name in table.columns[:50]])
    first = tail.text(table.columns[0]).str.contains(
        r"(?i)^#|^\(?\d+ rows|^(?:grand )?totals?\b|^(?:accuracy|sum|average)\b"
    )
    answered = np.logical_or.reduce(
        [tail.text(name) != "" for name in names if name != table.columns[0]] or [cells[:, 0]]
    )
    seen = set().union(*(table.head(min(2000, len(table) - 1), name).text(name) for name in names)) - {""}
    classed = np.logical_and.reduce(
        [np.full(len(tail), bool(names)), *(tail.text(name).isin(seen) for name in names)]
    )
    footer = np.logical_and.accumulate(
        (~answered | (first.to_numpy() & ~cells.all(axis=1) & ~classed))[::-1]
    )[::-1]
    if footer.any() and footer.sum() < min(5, len(table)):
        said.append(
            f"left out as a footer, from {tail.place(int(footer.argmax()))}: {words.count(footer.sum(), 'row')}"
        )
        roles.table = table.head(len(table) - int(footer.sum()))
        roles.sample = roles.table.head(len(roles.sample))


def _splits(roles: Roles, options: ImportOptions) -> pd.Categorical:
    if "split" not in roles.taken:
        return pd.Categorical.from_codes(
            np.zeros(len(roles.table), int), [split_name(options.split or "dev")]
        )
    found = pd.Categorical(roles.table.filled(roles.taken["split"], "split"))
    return renamed(found, {name: split_name(name) for name in found.categories})


def _ids(
    roles: Roles, images: pd.Series | None, splits: pd.Categorical, said: list[str]
) -> tuple[pd.Series, str]:
    table = roles.table
    if "id" in roles.taken:
        return table.filled(roles.taken["id"], "id"), "id"
    if images is not None:
        said.append("no id column, so the picture's path is the id")
        return table.filled(roles.taken["image"], "picture's path"), "image"
    said.append("no id column, so examples go by row number")
    numbers = pd.Series(np.arange(len(table)), index=table.frame.index).astype("str")
    # Files that hold one split each all start at row 0.
    alone = splits.categories[0] if len(splits.categories) == 1 else "dev"
    return (numbers if alone == "dev" else f"{alone}-" + numbers), "row"


def _labels(
    roles: Roles, options: ImportOptions, ids: pd.Series, images: pd.Series | None, said: list[str]
) -> pd.Categorical:
    table = roles.table
    if options.labels is not None:
        return _joined_labels(table, ids, images, options.labels, said)
    if column := roles.label():
        return read_classes(table, column, "label")
    hot = [name for name in roles.free() if re.match(r"(?i)(label|true|target|y|gt)[_ .].", name)]
    if len(hot) > 1 and all(map(table.is_numeric, hot)):
        roles.spent.update(hot)
        said.append(f"labels, a column a class: {words.quoted(hot, 3)}")
        return multi_label_columns(table, hot)
    if images is not None and (column := roles.prediction(set())):
        folders = pd.Categorical(images.str.extract(r"([^\\/]+)[\\/][^\\/]*$")[0].fillna(""))
        guessed = set(map(class_key, table.text(column).unique()))
        named = set(map(class_key, folders.categories))
        if "" not in named and (
            len(named & guessed) > len(named) / 2 or (options.classes and len(named) > 1)
        ):
            said.append("no label column, so the names of the pictures' folders are taken as labels")
            return folders
    raise ChoiceError(
        f"{table.name}: no labels among the columns {words.quoted(table.columns)}.\n"
        "Name their column with --label COLUMN, or take them from a second file with --labels FILE.",
        "label",
        table.columns,
    )


def _joined_labels(
    table: Table, ids: pd.Series, images: pd.Series | None, source: Any, said: list[str]
) -> pd.Categorical:
    other = Roles(read_table(source, ImportOptions().layout()), ImportOptions())
    keys = [other.table.text(name) for name in (other.image(), other.id()) if name][::-1]
    rest = other.free()
    column = other.label() or (rest[0] if len(rest) == 1 else None)
    if not keys or column is None:
        raise other.table.error('needs an "id" (or "image") column and a "label" column.')
    labels = read_classes(other.table, column, "label")
    ours = [ids] if images is None else [ids, images]
    pairs = [(mine, theirs) for mine in ours for theirs in keys]
    pairs += [
        (stems(mine), stems(theirs)) for mine, theirs in pairs if stems(theirs).nunique() == theirs.nunique()
    ]
    mine, theirs = max(pairs, key=lambda pair: pair[0].isin(pair[1]).sum())
    kept = _distinct(other.table, theirs, [labels], [])
    found = pd.Index(theirs.iloc[kept]).get_indexer(mine)
    table.require(
        found >= 0,
        lambda i: f'"{mine.iloc[i]}" has no label in {other.table.name}. Add it, or remove the row.',
    )
    said.append(f'labels: "{column}" of {other.table.name}')
    return labels[kept[found]].remove_unused_categories()


def _plausible(
    table: Table,
    labels: pd.Categorical,
    predictions: pd.Categorical,
    splits: pd.Categorical,
    scores: Scores,
    options: ImportOptions,
) -> None:
    """Refuse two slips that would otherwise pass for a very bad model."""
    for mark in (
        {"-1", "?"} & set(labels.categories) - set(predictions.categories) if not options.split else ()
    ):
        if unlabeled := [split for split in splits.categories if (labels[splits == split] == mark).all()]:
            raise table.error(
                f'every label in {words.quoted(unlabeled)} is "{mark}", as if unknown. Import the others with --split NAME.'
            )
    if scores.matrix is not None and len(table) >= 20:
        best = pd.Index(scores.classes).get_indexer(predictions.categories)[
            predictions.codes
        ] == scores.matrix.argmax(axis=1)
        if best.mean() < 0.05:
            raise table.error(
                "the predictions hardly ever have the largest score. Are the score columns named in the right order?"
            )


def _distinct(table: Table, ids: pd.Series, facts: list[Any], said: list[str]) -> Ints:
    """The positions of the rows to keep: a repeated row goes, and a contradicted one is refused."""
    codes, found = pd.factorize(ids)
    if len(found) == len(ids):
        return np.arange(len(ids))
    kept = np.unique(codes, return_index=True)[1]
    first = kept[codes]
    table.require(
        np.logical_and.reduce([np.asarray(fact == fact.take(first)) for fact in facts]),
        lambda i: (
            f'the id "{ids.iloc[i]}" is also on {table.place(first[i])}, with other contents. '
            "Keep one row an example, or choose another column with --id COLUMN."
        ),
    )
    said.append(f"left out as repeats: {words.count(len(ids) - len(kept), 'row')}")
    return kept


def _metadata(table: Table, name: str) -> pd.Series:
    text = table.head(200, name).text(name)
    if table.is_numeric(name) and not text.str.match(r"0\d|\d{16}").any() and not name.startswith(UNNAMED):
        values, readable = replace(table, decimal_comma=bool(table.decimal_comma)).parse_numbers(name)
        if readable.all():
            return pd.Series(values, index=table.frame.index)
    return table.text(name).replace("", None)
