"""One run on one split: which examples it gets wrong, in the project's random order."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from mlstrat import words
from mlstrat.analysis.sample import Marks
from mlstrat.analysis.slices import levels
from mlstrat.arrays import Bools, Ints
from mlstrat.errors import MlstratError
from mlstrat.inputs.headers import split_name
from mlstrat.store.answers import UNCHECKED
from mlstrat.store.catalog import Run
from mlstrat.store.dataset import NONE, Predictions
from mlstrat.store.state import State

LADDER = ("train", "train-dev", "dev", "test")


def ordered(splits: list[str]) -> list[str]:
    return sorted(splits, key=lambda split: LADDER.index(split) if split in LADDER else len(LADDER))


def default_split(run: Run) -> str:
    """Dev; for a run without one, the set that serves as dev."""
    rank = {"dev": 0, "test": 2, "train-dev": 3, "train": 4}
    return min(run.splits, key=lambda split: rank.get(split, 1))


def open_splits(run: Run) -> list[str]:
    """The splits whose errors people are invited to look at: not test, unless it serves as dev."""
    return [split for split in ordered(run.splits) if split != "test" or split == default_split(run)]


def marks(state: State, category_id: str, rows: Ints) -> Marks:
    answers = state.answers(category_id)
    values, sampled = answers.value[rows], answers.sampled_seq[rows] > 0
    counted = np.where(sampled, answers.sampled_value[rows], values)
    return Marks(counted == 1, values != UNCHECKED, sampled, counted != values)


@dataclass(frozen=True)
class View:
    state: State
    run: Run
    split: str
    current: bool = False
    """Judge by the current labels, instead of those in force when the run was imported."""

    @classmethod
    def of(
        cls, state: State, run: str | None = None, split: str | None = None, *, current: bool = False
    ) -> "View":
        chosen = state.catalog.run(run)
        name = default_split(chosen) if split is None else split_name(split)
        if name != "all" and name not in chosen.splits:
            raise MlstratError(
                f'The run "{chosen.name}" has no split "{name}". It has {words.quoted(chosen.splits)}.'
            )
        return cls(state, chosen, name, current)

    @property
    def labels(self) -> Ints:
        return self.state.labels if self.current else self.state.basis(self.run)

    @property
    def predictions(self) -> Predictions:
        return self.state.dataset.predictions(self.run)

    @cached_property
    def covered(self) -> Bools:
        """The split's examples that the run predicts, less those excluded."""
        return (
            self.state.dataset.in_split(self.split)
            & (self.predictions.classes != NONE)
            & (self.labels != NONE)
        )

    @cached_property
    def wrong(self) -> Bools:
        return self.covered & (self.predictions.classes != self.labels)

    @property
    def right(self) -> Bools:
        return self.covered & ~self.wrong

    def _shuffled(self, right: bool) -> Ints:
        def compute() -> Ints:
            return self.state.dataset.shuffled(self.right if right else self.wrong)

        if self.current and self.state.corrections.accepted != self.run.basis:
            return compute()
        return self.state.dataset.memo(("shuffled", self.run.basis_seq, self.split, right), compute)

    @property
    def errors(self) -> Ints:
        return self._shuffled(right=False)

    @property
    def correct(self) -> Ints:
        return self._shuffled(right=True)

    @property
    def errors_only(self) -> bool:
        return self.run.errors_only(self.split)

    @property
    def size(self) -> int | None:
        """How many examples the split has; unknown for a file of errors only, until the user says."""
        return self.run.totals.get(self.split) if self.errors_only else int(self.covered.sum())

    @property
    def error_rate(self) -> float | None:
        return int(self.wrong.sum()) / size if (size := self.size) else None

    def need_correct_rows(self, purpose: str) -> None:
        if self.errors_only:
            raise MlstratError(
                f'{purpose} needs the examples that "{self.run.name}" got right, but its file lists errors only. '
                "Import all of its predictions."
            )

    @property
    def labels_used(self) -> str:
        if self.current:
            return current_labels(self.state)
        if not self.run.basis:
            return "given labels"
        return f"given labels with {words.count(len(self.run.basis), 'correction')}, as of the run's import or rebase"

    @property
    def notice(self) -> str:
        if self.split == "test" == default_split(self.run):
            return (
                "This run has a test split and no dev split, so test now serves as dev. "
                "Once you act on its errors, you need a fresh test set."
            )
        if self.size is None:
            return "This run lists errors only, so its error rate is unknown. Give the number of examples with --total N."
        return ""


def column_levels(view: View, name: str) -> pd.Categorical:
    dataset = view.state.dataset
    if name not in dataset.metadata_names():
        raise MlstratError(f'There is no column "{name}".')
    return dataset.memo(("levels", view.run.id, name), lambda: levels(dataset.metadata(view.run, name)))


def changed_rows(first: View, second: View) -> tuple[Ints, Ints]:
    """The examples that the second run fixed, and those that it broke, each in the project's random order."""
    dataset, shared = first.state.dataset, first.covered & second.covered
    return dataset.shuffled(shared & first.wrong & ~second.wrong), dataset.shuffled(
        shared & second.wrong & ~first.wrong
    )


def is_optimistic(state: State) -> bool:
    """Whether labels were corrected without a random check of the examples that the model got right."""
    if not state.corrections.accepted:
        return False
    draws = state.catalog.audit.data["strata"] if state.catalog.audit else []
    right = [example for stratum in draws if stratum["kind"] == "right" for example in stratum["ids"]]
    return not right or not all(example in state.corrections.checks for example in right)


def current_labels(state: State) -> str:
    if not state.corrections.accepted:
        return "given labels"
    caveat = (
        ", optimistic until an audit also checks what the model got right" if is_optimistic(state) else ""
    )
    return f"current labels ({words.count(len(state.corrections.accepted), 'correction')}{caveat})"
