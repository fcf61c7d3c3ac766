"""The columns that could hold a class, and what a sample of their cells shows."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from mlstrat.inputs.predictions.roles import (
    Roles,
    from_first_filled,
    holds_fractions,
    holds_vectors,
)
from mlstrat.inputs.spellings import class_key, is_number, renamed
from mlstrat.inputs.tables.table import Table
from mlstrat.tasks.classification.cells import bare_names
from mlstrat.tasks.classification.evidence import Agreement, abbreviations, agreement, are_twins

_MOST_COLUMNS = 200
_ANY_FLAG = {"yes", "no", "y", "n", "t", "f"}


@dataclass(frozen=True, eq=False)
class Candidate:
    name: str
    cells: pd.Categorical
    """The `class_key` of each sampled row, or NaN."""

    @classmethod
    def of(cls, name: str, text: pd.Series) -> "Candidate":
        found = pd.Categorical(text.mask(text == ""))
        keys = map(class_key, bare_names(found.categories))
        return cls(name, renamed(found, dict(zip(found.categories, keys, strict=True))))

    @cached_property
    def classes(self) -> frozenset[str]:
        return frozenset(self.cells.categories)

    @cached_property
    def is_numeric(self) -> bool:
        return all(map(is_number, self.classes))

    @property
    def has_names(self) -> bool:
        """Unlike 0 and 1 or yes and no, names such as "fern" do not turn up in two columns by accident."""
        return not self.is_numeric and not self.classes <= _ANY_FLAG

    @property
    def is_unique(self) -> bool:
        """Whether nearly every row has a value of its own."""
        return len(self.cells) >= 6 and len(self.classes) >= 0.95 * len(self.cells)

    def agreement(self, other: "Candidate") -> Agreement:
        return agreement(self.cells, other.cells)

    def shares_classes(self, other: "Candidate") -> bool:
        return bool(self.classes & other.classes)

    def has_classes_of(self, other: "Candidate") -> bool:
        """Whether most cells of each hold a class that the other has too."""
        pairs = (self, other), (other, self)
        return self.shares_classes(other) and all(
            one.cells.dropna().isin(two.classes).mean() > 0.6 for one, two in pairs
        )

    def is_respelled_by(self, other: "Candidate") -> bool:
        """Whether the other has its classes in a longer or shorter form, as "5 stars" for "5", and the rows agree."""
        if self.shares_classes(other) or not 1 < len(other.classes) <= len(self.classes) <= 200:
            return False
        return abbreviations(self.cells, other.cells) is not None

    def is_twin_of(self, other: "Candidate") -> bool:
        return are_twins(self.cells, other.cells)

    def only_numbers_rows(self, other: "Candidate") -> bool:
        """Whether it has another value in every row, as an annotation's id does, while the other's classes repeat."""
        return (
            self.is_unique
            and len(other.classes) <= len(self.cells) / 2
            and not self.agreement(other).is_good
            and self.is_numeric
        )

    def marks_agreement(self, first: "Candidate", second: "Candidate") -> bool:
        """Whether it only says in which rows two other columns agree, as "correct" does."""
        same = np.asarray(first.cells, object) == np.asarray(second.cells, object)
        return len(self.classes) == 2 and len(same) >= 8 and are_twins(self.cells, pd.Categorical(same))


class Candidates:
    """A table's columns of classes. Each is sampled when it is first asked for."""

    def __init__(self, roles: Roles) -> None:
        self._roles = roles
        self._sampled: dict[str, Candidate] = {}

    def __getitem__(self, name: str) -> Candidate:
        if name not in self._sampled:
            self._sampled[name] = Candidate.of(name, self._roles.sample(name).text(name))
        return self._sampled[name]

    def among(self, names: Iterable[str]) -> list[Candidate]:
        """Those of these columns that hold neither scores nor nothing."""
        table = self._roles.table
        plain = [
            name for name in names if not holds_fractions(table, name) and not _holds_scores(table, name)
        ]
        return [self[name] for name in plain[:_MOST_COLUMNS] if self[name].classes]


def _holds_scores(table: Table, name: str) -> bool:
    """Lists of numbers, other than one-hot ones."""
    return holds_vectors(table, name) and not all(
        map(is_number, bare_names(from_first_filled(table, name).head(30, name).text(name)))
    )


def names_of(candidates: Iterable[Candidate]) -> list[str]:
    return [candidate.name for candidate in candidates]
