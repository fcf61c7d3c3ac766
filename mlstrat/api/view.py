"""One run on one split: which examples it gets wrong, in the project's random order."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypedDict

import numpy as np
import pandas as pd

from mlstrat import words
from mlstrat.analysis.sample import Marks
from mlstrat.analysis.slices import levels
from mlstrat.arrays import Bools, Ints
from mlstrat.errors import MlstratError
from mlstrat.inputs.headers import split_name
from mlstrat.store.answers import Answers
from mlstrat.store.catalog import Category, Run
from mlstrat.store.dataset import NONE, Predictions
from mlstrat.store.ledger import CANT_TELL, MISSING, NO, REVIEWED, UNCHECKED, YES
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


class AnswerCounts(TypedDict):
    """The fields of `FromAnswers`."""

    disagreements: int
    from_other_runs: int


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

    def answers(self, category_id: str) -> Answers:
        """A category's answers, as far as they hold for this run and its labels."""
        category = self.state.catalog.all_categories.get(category_id) or Category(category_id, "", "input")
        return self.state.reader(self.run, current=self.current).answers(category)

    def marks(self, category_id: str, rows: Ints) -> Marks:
        answers = self.answers(category_id)
        values = answers.value[rows]
        return Marks(values == YES, values == NO, answers.sampled[rows])

    def _every_category(self) -> list[Answers]:
        return [self.answers(category.id) for category in self.state.catalog.categories]

    @cached_property
    def reviewed(self) -> Bools:
        """The examples that the queue is done with: reviewed, and with no answer that has to be asked again."""
        lapsed = np.logical_or.reduce([answers.lapsed for answers in self._every_category()], initial=False)
        return self.answers(REVIEWED).sampled & ~lapsed

    @cached_property
    def reviewed_elsewhere(self) -> Bools:
        """Of the reviewed examples, those that were never reviewed under this run."""
        return self.reviewed & ~self.state.reader(self.run, current=self.current).reviewed_here()

    @cached_property
    def disagreed(self) -> Bools:
        found = np.zeros(self.state.dataset.size, bool)
        for answers in self._every_category():
            found |= answers.disagreed
        return found

    @cached_property
    def unjudged(self) -> Ints:
        """CANT_TELL or MISSING for an example that could not be judged for some category, else UNCHECKED."""
        found = np.full(self.state.dataset.size, UNCHECKED, np.int8)
        for answers in self._every_category():
            rows = answers.votes.row[(answers.votes.value == CANT_TELL) | (answers.votes.value == MISSING)]
            rows = rows[(answers.value[rows] == CANT_TELL) | (answers.value[rows] == MISSING)]
            found[rows] = answers.value[rows]
        return found

    def answer_counts(self, rows: Ints) -> AnswerCounts:
        return {
            "disagreements": int(self.disagreed[rows].sum()),
            "from_other_runs": int(self.reviewed_elsewhere[rows].sum()),
        }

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
    if (column := dataset.column_named(view.run, name)) is None:
        raise MlstratError(f'There is no column "{name}".')
    return dataset.memo(("levels", column.run.id, column.name), lambda: levels(dataset.metadata(column)))


def is_optimistic(state: State) -> bool:
    """Whether labels were corrected without a random check of the examples that the model got right."""
    if not state.corrections.accepted:
        return False
    draws = state.catalog.audit.strata if state.catalog.audit else []
    right = [example for stratum in draws if stratum.kind == "right" for example in stratum.ids]
    return not right or not all(example in state.checks for example in right)


def current_labels(state: State) -> str:
    if not state.corrections.accepted:
        return "given labels"
    caveat = (
        ", optimistic until an audit also checks what the model got right" if is_optimistic(state) else ""
    )
    return f"current labels ({words.count(len(state.corrections.accepted), 'correction')}{caveat})"
