"""Splitting a table of examples. It needs no project."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from mlstrat import formatting
from mlstrat.analysis.splitting import assign
from mlstrat.errors import MlstratError
from mlstrat.inputs.headers import role_of
from mlstrat.inputs.predictions.options import ImportOptions
from mlstrat.inputs.predictions.roles import Roles
from mlstrat.inputs.tables.formats import read_table
from mlstrat.inputs.tables.layout import Layout
from mlstrat.inputs.tables.table import Table
from mlstrat.messages import Message, UseOption
from mlstrat.public import public
from mlstrat.tasks.classification.columns import with_label


@dataclass(frozen=True)
class Splits:
    sizes: dict[str, int]
    notes: list[str]
    examples: pd.DataFrame = field(repr=False)
    """The table, with a `split` column."""
    source: str | None = None

    @property
    def headline(self) -> str:
        return "Split into " + ", ".join(f"{size:,} {name}" for name, size in self.sizes.items()) + "."

    def frame(self) -> pd.DataFrame:
        return self.examples

    def table(self) -> pd.DataFrame:
        """How many examples each split has from each source."""
        if self.source is None:
            return pd.DataFrame()
        counts = self.examples.groupby(["split", self.source], observed=True).size().unstack(fill_value=0)
        return counts.iloc[:, :12].rename_axis(columns=None).reset_index(allow_duplicates=True)


def read_example_table(source: Any) -> Table:
    return read_table(source, Layout(lambda cell: role_of(cell) is not None))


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
    """Stratify by `label`, keep each `group` whole, and take dev and test from the rows whose `source` is `target`."""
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
    notes = [f'Stratified by "{label}".' if label else unstratified]
    classes = pd.factorize(table.text(label))[0] if label else pd.Series(0, table.frame.index).to_numpy()
    # Rows that repeat an example must not part, or it would be tested on what it was trained on.
    together = (
        table.chosen(group, "group")
        if group
        else next(iter(roles.free("image") or [c for c in table.columns if c == "id"]), None)
    )
    groups = None
    if together:
        names = table.filled(together, "group") if group else table.text(together)
        groups = pd.factorize(names.mask(names == ""))[0]
        groups[groups < 0] = groups.max() + 1 + np.arange((groups < 0).sum())
    if group:
        notes.append(f'Each "{together}" is in one split.')
    wanted = None
    if source:
        wanted = (table.text(source).str.casefold() == str(target).strip().casefold()).to_numpy()
        if not wanted.any():
            raise table.error(
                f'no row has "{target}" in "{source}". It holds {formatting.quoted(table.text(source).unique())}.'
            )
    splits = assign(classes, groups=groups, target=wanted, dev=dev, test=test, train_dev=train_dev, seed=seed)
    if label and (absent := len(pd.unique(classes)) - len(pd.unique(classes[splits == "dev"]))):
        notes.append(
            f"Dev lacks {formatting.count(absent, 'class', 'classes')}, with too few examples or groups."
        )
    frame = table.frame
    if old := table.find("split"):
        frame = (
            frame.rename(columns={old: "previous_split"})
            if "previous_split" not in frame
            else frame.drop(columns=old)
        )
        notes.append('The earlier split is kept as "previous_split".')
    sizes = {name: int(size) for name, size in splits.value_counts().items() if size}
    return Splits(sizes, notes, frame.assign(split=splits), source)
