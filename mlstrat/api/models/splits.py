"""Splitting a table of examples. It needs no project."""

from dataclasses import dataclass, field
from itertools import chain, count
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mlstrat import export, formatting
from mlstrat.analysis.splitting import assign, scarcity
from mlstrat.arrays import Bools, Ints
from mlstrat.errors import MlstratError
from mlstrat.inputs.headers import role_of
from mlstrat.inputs.predictions.options import ImportOptions
from mlstrat.inputs.predictions.roles import Roles
from mlstrat.inputs.tables.formats import read_table
from mlstrat.inputs.tables.layout import Layout
from mlstrat.inputs.tables.table import Table, tidy, tidy_all
from mlstrat.messages import Message, UseOption
from mlstrat.public import public
from mlstrat.tasks.classification.columns import with_label


@dataclass(frozen=True)
class Splits:
    sizes: dict[str, int]
    notes: list[str]
    examples: pd.DataFrame = field(repr=False)
    """The table as it came, with a `split` column."""
    source: str | None = None
    sources: pd.Series | None = field(default=None, repr=False)
    """Each example's value in the column `source`."""

    @property
    def headline(self) -> str:
        return "Split into " + ", ".join(f"{size:,} {name}" for name, size in self.sizes.items()) + "."

    def frame(self) -> pd.DataFrame:
        return self.examples

    def to_bytes(self, name: str | Path) -> bytes:
        """The table as a CSV, TSV, xlsx or Parquet file, by the name's ending. It is for training code, so no cell is altered."""
        return export.to_bytes(self.examples, name, guard=False)

    def table(self) -> pd.DataFrame:
        """How many examples each split has from each source."""
        if self.sources is None:
            return pd.DataFrame()
        counts = self.examples.groupby(["split", self.sources], observed=True).size().unstack(fill_value=0)
        return counts.iloc[:, :12].rename_axis(columns=None).reset_index(allow_duplicates=True)


def read_example_table(source: Any) -> Table:
    return read_table(source, Layout(lambda cell: role_of(cell) is not None, keeps_original=True))


@public
def split(
    examples: Any,
    *,
    label: str | None = None,
    group: str | None = None,
    source: str | None = None,
    target: str | None = None,
    dev: float | None = None,
    test: float | None = None,
    train_dev: float | None = None,
    seed: int = 0,
) -> Splits:
    """Add a `split` column to a table of examples.

    Every split gets the classes of the column `label` in the same proportions. Rows with one value in the column
    `group` stay together. With `source` and `target`, dev and test come only from the rows that have `target` in the
    column `source`. `dev`, `test` and `train_dev` are counts, or fractions if under 1.

    >>> split({"label": ["cat", "dog"] * 50}).sizes
    {'train': 60, 'dev': 20, 'test': 20}
    """
    table = read_example_table(examples)
    if (source is None) != (target is None):
        raise MlstratError(
            "The target is the value that matters in the source column.",
            UseOption("Give both", {"source": None, "target": None}),
        )
    if seed < 0:
        raise MlstratError("The seed is 0 or more.")
    roles = with_label(Roles.chosen(table, ImportOptions(label=label)))
    label, source = roles.taken.get("label"), source and table.chosen(source, "source")
    unstratified = Message(
        "Not stratified.", UseOption("Name the class column", {"label": None}, table.columns)
    )
    notes = [*table.remarks, f'Stratified by "{label}".' if label else unstratified]
    classes = pd.factorize(_comparable(table.text(label)))[0] if label else np.zeros(len(table), int)
    if group:
        group = table.chosen(group, "group")
        groups: Ints | None = _numbered(table.filled(group, "group"))
        notes.append(f'Each "{group}" is in one split.')
    else:
        # Rows that repeat an example must not part, or it would be tested on what it was trained on.
        example = next(iter(roles.free("image") or [c for c in table.columns if c == "id"]), None)
        groups = _numbered(table.text(example)) if example else None
    wanted = _from_target(table, source, str(target)) if source else None
    if wanted is not None and dev is None:
        notes += scarcity(wanted, groups, f'"{target}" in "{source}"', f'"{group}"' if group else "example")
    splits = assign(classes, groups=groups, target=wanted, dev=dev, test=test, train_dev=train_dev, seed=seed)
    if label and (absent := len(pd.unique(classes)) - len(pd.unique(classes[splits == "dev"]))):
        notes.append(
            f"Dev lacks {formatting.count(absent, 'class', 'classes')}, with too few examples or groups."
        )
    frame = table.frame if table.original is None else table.original.loc[table.frame.index]
    if old := next((name for name in frame.columns if tidy(name) == table.find("split")), None):
        names = chain(["previous_split"], (f"previous_split_{number}" for number in count(2)))
        kept_as = next(name for name in names if name not in frame)
        frame = frame.rename(columns={old: kept_as})
        notes.append(f'The earlier split is kept as "{kept_as}".')
    sizes = {name: int(size) for name, size in splits.value_counts().items() if size}
    sources = tidy_all(table.text(source)) if source else None
    return Splits(sizes, notes, frame.assign(split=splits), source, sources)


def _comparable(cells: pd.Series) -> pd.Series:
    """Names that differ only in case, in the kind of space or accent, or as 7 and 7.0 do, become equal."""
    plain = cells if cells.str.isascii().all() else cells.str.normalize("NFKC")
    return tidy_all(plain).str.lower().str.replace(r"^(-?\d+)\.0+$", r"\1", regex=True)


def _numbered(names: pd.Series) -> Ints:
    """A number for each group. A row without a name is a group of its own."""
    groups = pd.factorize(_comparable(names).mask(names == ""))[0]
    groups[groups < 0] = groups.max() + 1 + np.arange((groups < 0).sum())
    return groups


def _from_target(table: Table, source: str, target: str) -> Bools:
    wanted = _comparable(table.text(source)).isin(_comparable(pd.Series([target.strip()]))).to_numpy()
    if not wanted.any():
        raise table.error(
            f'no row has "{target}" in "{source}". It holds {formatting.quoted(table.text(source).unique())}.'
        )
    return wanted
