"""Which column is which, judged by name and content. Two plausible readings are put to the user."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from mlstrat.errors import ChoiceError
from mlstrat.inputs.classes import class_key, is_number
from mlstrat.inputs.formats import UNNAMED
from mlstrat.inputs.headers import SPLITS, role_of, split_name
from mlstrat.inputs.layout import PICTURE_ENDING
from mlstrat.inputs.options import ROLES, ImportOptions
from mlstrat.inputs.table import Table, is_nested, key, tokens
from mlstrat.words import quoted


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


class Roles:
    """Gives out a table's columns, each for one role at most."""

    def __init__(self, table: Table, options: ImportOptions) -> None:
        self.table = table
        self.sample = table.head(2000)
        chosen = {role: getattr(options, role) for role in ROLES}
        self.taken = {
            role: table.chosen(choice, role) for role, choice in chosen.items() if choice is not None
        }
        if "label" in self.taken and self.taken["label"] == self.taken.get("prediction"):
            raise table.error("--label and --prediction name the same column.")
        self.spent: set[str] = set()
        """Columns that repeat a taken one, or were read as probabilities: no metadata."""

    def free(self, *roles: str | None) -> list[str]:
        used = self.spent.union(self.taken.values())
        return [
            name for name in self.table.columns if name not in used and (not roles or role_of(name) in roles)
        ]

    def ask(self, role: str, candidates: Sequence[str]) -> ChoiceError:
        example = candidates[0] if re.fullmatch(r"[\w.-]+", candidates[0]) else f'"{candidates[0]}"'
        amount = "two" if len(candidates) == 2 else "several"
        message = f"{amount} columns could hold the {role}: {quoted(candidates)}.\nChoose one with --{role} {example}."
        return ChoiceError(f"{self.table.name}: {message}", role, candidates)

    def _settle(self, role: str, candidates: Sequence[str]) -> str | None:
        if role not in self.taken and candidates:
            if len(candidates) > 1:
                raise self.ask(role, candidates)
            self.taken[role] = candidates[0]
        return self.taken.get(role)

    def _values(self, column: str) -> set[str]:
        return {class_key(value) for value in self.sample.text(column).unique()}

    def _one_form(self, candidates: list[str], numeric: bool = False) -> list[str]:
        """Of columns that say the same, such as a class's index and its name, keep the wanted form."""
        if len(candidates) < 2:
            return candidates
        groupings = [pd.factorize(self.table.text(name))[0] for name in candidates]
        numbers = [name for name in candidates if all(map(is_number, self._values(name)))]
        names = [name for name in candidates if name not in numbers]
        alike = all(len({tuple(self.sample.text(name)) for name in form}) <= 1 for form in (names, numbers))
        if not alike or not all(np.array_equal(groupings[0], other) for other in groupings):
            return candidates
        kept = ((numbers or names) if numeric else (names or numbers))[:1]
        self.spent.update(set(candidates) - set(kept))
        return kept

    def _class_columns(self, role: str) -> list[str]:
        table = self.table
        return [
            name
            for name in self.free(role)
            if not holds_vectors(table, name) and not holds_fractions(table, name)
        ]

    def label(self) -> str | None:
        if "label" in self.taken:
            return self.taken["label"]
        guesses = (
            [self.taken["prediction"]] if "prediction" in self.taken else self._class_columns("prediction")
        )
        guessed = set().union(*map(self._values, guesses))
        candidates = self._class_columns("label") or self.free("label") or self._class_columns("class")
        fitting = [name for name in candidates if self._values(name) & guessed]
        if not fitting:
            fitting = [name for name in self._class_columns("class") if self._values(name) & guessed]
        return self._settle("label", self._one_form(fitting or candidates))

    def prediction(self, labels: set[str]) -> str | None:
        if "prediction" in self.taken:
            return self.taken["prediction"]
        candidates = self._class_columns("prediction")
        # "prediction_correct" and "prediction_time" are about the prediction, and are not it.
        about = {
            "correct",
            "wrong",
            "ok",
            "error",
            "time",
            "ms",
            "date",
            "is",
            "match",
            "rank",
            "top2",
            "top3",
            "top5",
        }
        candidates = [name for name in candidates if not about & set(tokens(name))]
        fitting = [name for name in candidates if self._values(name) & labels]
        numeric = bool(labels) and all(map(is_number, labels))
        return self._settle(
            "prediction",
            self._one_form(candidates if self._twins(candidates) else fitting or candidates, numeric),
        )

    def _twins(self, candidates: list[str]) -> bool:
        return len({tuple(pd.factorize(self.sample.text(name))[0]) for name in candidates}) == 1

    def image(self) -> str | None:
        def pictures(name: str) -> bool:
            cells = [
                cell.strip() for cell in self.table.frame[name].iloc[:50] if isinstance(cell, str) and cell
            ]
            return (
                sum(bool(re.search(PICTURE_ENDING, cell, re.IGNORECASE)) for cell in cells) > len(cells) / 2
            )

        if "image" in self.taken:
            return self.taken["image"]
        wordy = [name for name in self.free("image", "id", None) if self.table.frame[name].dtype.kind == "O"]
        by_content = [name for name in wordy if pictures(name)]
        named = [name for name in self.free("image") if not is_nested(self.table.frame[name])]
        candidates = [name for name in by_content if name in named] or by_content or named
        ends = {tuple(self.sample.text(name).str.replace(r".*[\\/]", "", regex=True)) for name in candidates}
        if len(candidates) > 1 and len(ends) == 1:  # a file name beside its full path
            candidates = [max(candidates, key=lambda name: self.sample.text(name).str.len().sum())]
        return self._settle("image", candidates)

    def id(self) -> str | None:
        """A column named as an id. A row index counts only where there is no picture path to go by."""
        candidates = self.free("id")
        if exact := [name for name in candidates if key(name) == "id"]:
            return self._settle("id", exact)
        counters = [name for name in candidates if key(name) in ("idx", "index")]
        proper = [name for name in candidates if name not in counters]
        first = self.table.columns[0]
        if first in self.free() and (first.startswith((UNNAMED, "Unnamed: ")) or key(first) == "name"):
            counters.append(first)
        for name in counters:
            values = self.table.text(name)
            counting = self.sample.text(name).tolist() in (
                _count(0, len(self.sample)),
                _count(1, len(self.sample)),
            )
            if counting:
                self.spent.add(name)
            elif not proper and "image" not in self.taken and values.is_unique:
                proper = [name]
        return self._settle("id", proper)

    def text(self) -> str | None:
        candidates = self.free("text")
        return self._settle("text", [name for name in candidates if key(name) == "text"] or candidates)

    def split(self) -> str | None:
        def known(name: str) -> bool:
            return any(split_name(value) in SPLITS for value in self.table.text(name).unique()[:100])

        candidates = self.free("split")
        named = [name for name in candidates if key(name) == "split"]
        return self._settle("split", (named or list(filter(known, candidates)))[:1])


def _count(start: int, length: int) -> list[str]:
    return [str(number) for number in range(start, start + length)]
