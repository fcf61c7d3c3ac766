"""Which of a table's columns have been taken for what. Two plausible readings are put to the user."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from mlstrat.errors import MlstratError
from mlstrat.formatting import quoted
from mlstrat.inputs.headers import role_of
from mlstrat.inputs.predictions.options import COLUMN_OPTIONS, ImportOptions
from mlstrat.inputs.tables.table import Table, is_nested
from mlstrat.messages import UseOption


@dataclass(frozen=True)
class Roles:
    """A table and what is known of its columns so far. Each step of a reading takes one and returns the next."""

    table: Table
    taken: Mapping[str, str] = field(default_factory=dict)
    """The column of each role."""
    spent: frozenset[str] = frozenset()
    """Columns that have no role of their own and are no metadata either: repeats, or one score of many."""
    said: tuple[str, ...] = ()
    """What the import should tell its user about this reading."""

    @classmethod
    def chosen(cls, table: Table, options: ImportOptions) -> "Roles":
        """The roles that the user has given."""
        choices = {role: getattr(options, role) for role in COLUMN_OPTIONS}
        taken = {role: table.chosen(choice, role) for role, choice in choices.items() if choice is not None}
        if "label" in taken and taken["label"] == taken.get("prediction"):
            raise table.error("the label and the prediction are given the same column. Change one.")
        return cls(table, taken)

    @cached_property
    def sample(self) -> Table:
        """The first rows, for judging a column by its cells."""
        return self.table.head(2000)

    def free(self, *suggested: str | None) -> list[str]:
        """The columns without a role: all, or those whose header suggests one of these."""
        used = self.spent.union(self.taken.values())
        unused = [name for name in self.table.columns if name not in used]
        return [name for name in unused if role_of(name) in suggested] if suggested else unused

    def taking(self, role: str, candidates: Sequence[str]) -> "Roles":
        """With the one candidate in this role. A role that is taken stays so, and several candidates are a question."""
        if role in self.taken or not candidates:
            return self
        if len(candidates) > 1:
            raise self.question(role, candidates)
        return replace(self, taken={**self.taken, role: candidates[0]})

    def spending(self, columns: Iterable[str]) -> "Roles":
        return replace(self, spent=self.spent.union(columns))

    def saying(self, remark: str) -> "Roles":
        return replace(self, said=(*self.said, remark))

    def question(self, role: str, candidates: Sequence[str]) -> MlstratError:
        amount = "two" if len(candidates) == 2 else "several"
        return self.table.error(
            f"{amount} columns could hold the {role}: {quoted(candidates)}.",
            UseOption("Choose one", {role: candidates[0]}, candidates),
        )


def holds_vectors(table: Table, column: str) -> bool:
    cells = table.frame[column].head(20)
    if is_nested(cells):
        return any(cell.size > 1 and cell.dtype.kind == "f" for cell in map(np.asarray, cells.dropna()))
    return any(re.match(r"\s*(\w+\()?[\[{(].*\d\.\d*[^\s,\]]*[\s,]+\S", str(cell)) for cell in cells)


def holds_fractions(table: Table, column: str) -> bool:
    if not table.is_numeric(column):
        return False
    values, _ = table.head(500, column).parse_numbers(column)
    return bool((values[np.isfinite(values)] % 1 != 0).any())
