"""One run on one split: which examples it gets wrong, in the project's random order."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TypedDict

import numpy as np
import pandas as pd

from mlstrat import formatting
from mlstrat.analysis.sample import SMALLEST, Marks
from mlstrat.analysis.slices import levels
from mlstrat.arrays import Bools, Ints
from mlstrat.caching import cached
from mlstrat.errors import MlstratError
from mlstrat.messages import DoFirst, Message
from mlstrat.split_names import in_order, serving_as_dev, split_name
from mlstrat.store.answers import Answers
from mlstrat.store.catalog import MISLABELED, Category, Run
from mlstrat.store.dataset import Column, Dataset, Predictions
from mlstrat.store.ledger import CANT_TELL, MISSING, NO, REVIEWED, UNCHECKED, YES
from mlstrat.store.state import State
from mlstrat.store.vocabulary import NONE
from mlstrat.tasks import DEFAULT_TASK, task_named
from mlstrat.tasks.base import ClassAbilities, Outcomes, Task, Values


def default_split(run: Run) -> str:
    return serving_as_dev(run.splits)


def open_splits(run: Run) -> list[str]:
    """The splits whose errors people are invited to look at: not test, unless it serves as dev."""
    return [split for split in in_order(run.splits) if split != "test" or split == default_split(run)]


@cached(most=16)
def _outcomes(dataset: Dataset, task: Task, run: str, split: str, labels: Ints) -> Outcomes:
    outputs, inside = dataset.predictions(run).outputs, dataset.in_split(split)
    judged, wrong = task.judge(Values(labels, dataset.classes), Values(outputs, dataset.classes))
    return Outcomes(judged & inside, wrong & inside)


@cached(most=8)
def _in_random_order(dataset: Dataset, judged: Bools, wrong: Bools, errors: bool) -> Ints:
    return dataset.shuffled(wrong if errors else judged & ~wrong)


@cached(most=4)
def _to_grade(dataset: Dataset, run: str, split: str) -> Ints:
    return dataset.shuffled(dataset.lacks_grade(run) & dataset.in_split(split))


@cached(most=64)
def column_levels(dataset: Dataset, column: Column) -> pd.Categorical:
    """A metadata column, cut into named groups."""
    return levels(dataset.metadata(column))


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

    def __post_init__(self) -> None:
        object.__setattr__(self, "state", self.state.under(self.run.id))

    @classmethod
    def of(
        cls, state: State, run: str | None = None, split: str | None = None, *, current: bool = False
    ) -> "View":
        chosen = state.catalog.run(run)
        name = default_split(chosen) if split is None else split_name(split)
        if name != "all" and name not in chosen.splits:
            raise MlstratError(
                f'The run "{chosen.name}" has no split "{name}". It has {formatting.quoted(chosen.splits)}.'
            )
        return cls(state, chosen, name, current)

    @cached_property
    def task(self) -> Task:
        return task_of(self.state)

    def class_abilities(self, purpose: str) -> ClassAbilities:
        if self.task.classes is None:
            raise MlstratError(f"{purpose} needs labels that are classes.")
        return self.task.classes

    @property
    def labels(self) -> Ints:
        return self.state.labels if self.current else self.state.labels_at_import(self.run)

    @property
    def predictions(self) -> Predictions:
        return self.state.dataset.predictions(self.run.id)

    @property
    def has_pictures(self) -> bool:
        return self.state.dataset.has_pictures

    @property
    def has_clips(self) -> bool:
        return self.state.dataset.file_kind == "audio"

    @property
    def stores(self) -> list[str]:
        """The hosts and buckets that its pictures or clips are in."""
        return self.state.dataset.stores

    def has_pictures_in(self, split: str) -> bool:
        """Judging by a hundred of its examples, whichever run they belong to."""
        dataset = self.state.dataset
        return any(dataset.picture_files(dataset.shuffled(dataset.in_split(split))[:100]))

    @property
    def has_inputs(self) -> bool:
        """Whether there is anything to look at but ids and metadata."""
        return self.state.dataset.has_files or bool(self.state.dataset.filled_inputs())

    @property
    def pictures_version(self) -> int:
        """Changes when pictures are re-pointed or replaced, so that a browser's cache lets go of the old ones."""
        return max((seq for seq, _ in self.state.catalog.pictures), default=0)

    @property
    def has_probabilities(self) -> bool:
        return self.state.dataset.has_probabilities(self.run.id)

    def against(self, labels: Ints) -> Outcomes:
        """The run's outcomes on this split, for any labels of all the project's examples."""
        return _outcomes(self.state.dataset, self.task, self.run.id, self.split, labels)

    def values(self, rows: Ints | Bools, labels: Ints | None = None) -> tuple[Values, Values]:
        """These rows' labels (the view's, unless others are given for them) and outputs, as a task takes them."""
        texts, labels = self.state.dataset.classes, self.labels[rows] if labels is None else labels
        return Values(labels, texts), Values(self.predictions.outputs[rows], texts)

    def having(self, codes: Ints, name: str) -> Bools:
        """Which of these labels or outputs are the named one or, being sets, have it."""
        dataset = self.state.dataset
        found = self.task.having(Values(codes, dataset.classes), name)
        return codes == dataset.code_of(dataset.label_named(name)) if found is None else found

    @property
    def covered(self) -> Bools:
        """The split's examples that the run predicts, less those excluded."""
        return self.against(self.labels).judged

    @property
    def wrong(self) -> Bools:
        return self.against(self.labels).wrong

    @property
    def right(self) -> Bools:
        return self.covered & ~self.wrong

    @property
    def errors(self) -> Ints:
        return _in_random_order(self.state.dataset, *self.against(self.labels), True)

    @property
    def correct(self) -> Ints:
        return _in_random_order(self.state.dataset, *self.against(self.labels), False)

    @property
    def to_grade(self) -> Ints:
        """The outputs that came without a grade, whether or not people have given one since."""
        return (
            _to_grade(self.state.dataset, self.run.id, self.split)
            if self.task.labels_by_run
            else np.zeros(0, int)
        )

    @cached_property
    def graded(self) -> Marks:
        """People's grades over `to_grade`. A failure is a yes."""
        rows = self.to_grade
        return Marks(self.wrong[rows], self.right[rows], self.state.graded_by_people[rows])

    @property
    def ungraded(self) -> int:
        """How many outputs still wait for a grade. Any of them may be an error."""
        return int((~self.graded.sampled).sum()) if len(self.to_grade) else 0

    @property
    def categories(self) -> list[Category]:
        """Those that reviews answer. Where people give the grades, there is no grader to doubt."""
        is_by_people = self.task.labels_by_run and not self.run.grader
        return [
            each for each in self.state.catalog.categories if not (is_by_people and each.id == MISLABELED)
        ]

    @cached_property
    def columns(self) -> dict[str, Column]:
        """The other columns to show with the run, by title. One from another run's file says so in its title."""
        found = {name: Column(name, self.run.id) for name in self.run.columns}
        for other in reversed(self.state.catalog.runs):
            known = {column.name for column in found.values()}
            found |= {
                f"{name} (from {other.name})": Column(name, other.id)
                for name in other.columns
                if name not in known
            }
        return found

    def column(self, name: str) -> Column:
        """The column with this title or, failing that, with this name in its file."""
        by_name = {column.name: column for column in self.columns.values()} | self.columns
        if name not in by_name:
            raise MlstratError(
                f'There is no column "{name}". There are {formatting.quoted(self.columns) or "none"}.'
            )
        return by_name[name]

    def levels(self, name: str) -> pd.Categorical:
        return column_levels(self.state.dataset, self.column(name))

    def answers(self, category_id: str) -> Answers:
        """A category's answers, as far as they hold for this run and its labels."""
        category = self.state.catalog.all_categories.get(category_id) or Category(category_id, "", "input")
        return self.state.reader(self.run.id, self.labels).answers(category)

    def marks(self, category_id: str, rows: Ints) -> Marks:
        answers = self.answers(category_id)
        values = answers.value.take(rows)  # faster than indexing, and this runs for every key
        return Marks(values == YES, values == NO, answers.sampled.take(rows))

    def _every_category(self) -> list[Answers]:
        return [self.answers(category.id) for category in self.state.catalog.categories]

    @cached_property
    def reviewed(self) -> Bools:
        """The examples that the queue is done with: reviewed, and with no answer that has to be asked again."""
        lapsed = [answers.lapsed for answers in self._every_category() if answers.lapsed.any()]
        sampled = self.answers(REVIEWED).sampled
        return sampled & ~np.logical_or.reduce(lapsed) if lapsed else sampled

    @cached_property
    def reviewed_elsewhere(self) -> Bools:
        """Of the reviewed examples, those that were never reviewed under this run."""
        return self.reviewed & ~self.state.reader(self.run.id, self.labels).reviewed_here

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
        """Every transcript can be a little off, so there it takes a total, or examples that the run lacks, to show it."""
        if not self.run.errors_only(self.split):
            return False
        if self.task.editor is None or any(self.split in ("all", name) for name in self.run.totals):
            return True
        return bool((self.predictions.outputs[self.state.dataset.in_split(self.split)] == NONE).any())

    @property
    def size(self) -> int | None:
        """How many examples the split has; unknown for a file of errors only, until the user says."""
        return self.run.totals.get(self.split) if self.errors_only else int(self.covered.sum())

    @property
    def error_rate(self) -> float | None:
        if self.ungraded and not self.graded.is_sample:
            return None
        return int(self.wrong.sum()) / size if (size := self.size) else None

    def need_correct_rows(self, purpose: str) -> None:
        if self.errors_only:
            raise MlstratError(
                f'{purpose} needs the examples that "{self.run.name}" got right, but its file lists errors only.',
                DoFirst("Import all of its predictions", "import"),
            )

    def need_grades(self) -> None:
        if self.ungraded and not self.graded.is_sample:
            raise MlstratError(f'"{self.run.name}": {self._grading_so_far()}')

    @property
    def labels_used(self) -> str:
        if self.current:
            return current_labels(self.state)
        given = "given labels"
        if self.task.labels_by_run:
            given = f"grades from {self.run.grader}" if self.run.grader else "grades that people gave"
        if not self.run.corrections:
            return given
        return f"{given} with {formatting.count(len(self.run.corrections), 'correction')}"

    @property
    def is_behind_labels(self) -> bool:
        """Whether corrections were accepted or reverted after the run's import, so that a rebase would change it."""
        return self.run.corrections != self.state.corrections.accepted

    @property
    def notice(self) -> str:
        if self.split == "test" == default_split(self.run):
            return (
                "This run has a test split and no dev split, so test now serves as dev. "
                "Once you act on its errors, you need a fresh test set."
            )
        if self.ungraded:
            return self._grading_so_far()
        if self.size is None:
            return Message(
                "This run lists errors only, so its error rate is unknown.",
                DoFirst("Give the number of examples", "set total"),
            )
        return ""

    def _grading_so_far(self) -> str:
        outputs, graded = formatting.count(len(self.to_grade), f"{self.split} output"), self.graded
        said = f"People have graded a random {graded.length:,} of {outputs}. The failure rate is {graded.estimate}."
        is_checked = self.state.dataset.among(list(self.state.checks))[self.to_grade]
        if graded.estimate is None:
            needed = int((~is_checked[:SMALLEST]).sum()) or 1
            said = f"This run came without grades. Pass or fail {needed} more of its {outputs} to estimate its failure rate."
        if waiting := int((is_checked & ~graded.sampled).sum()):
            said += (
                f" Another {formatting.count(waiting, 'grade counts', 'grades count')} once the outputs ahead in the random "
                "order are graded. If those are open in another tab, they come free when it is closed or idle."
            )
        if split := sum(
            len({check.label for check in made}) > 1 for made in self.state.corrections.checks.values()
        ):
            said += f" Reviewers disagree on {formatting.count(split, 'grade')}: the majority counts, and on a tie the earlier."
        return said


def task_of(state: State) -> Task:
    return task_named(state.catalog.task or DEFAULT_TASK).with_settings(state.catalog.settings)


def is_optimistic(state: State) -> bool:
    """Whether labels were corrected without a random check of the examples that the model got right."""
    if not state.corrections.accepted:
        return False
    draws = state.audit.strata if state.audit else []
    right = [example for stratum in draws if stratum.kind == "right" for example in stratum.ids]
    return not right or not all(example in state.checks for example in right)


def current_labels(state: State, runs: Iterable[Run] | None = None) -> str:
    """In words. Where labels belong to runs, it speaks of these: by default the state's own run, else all."""
    states, noun = [state], task_of(state).words.label
    if state.dataset.labels_by_run and (runs or not state.run):
        states = [state.under(run.id) for run in runs or state.catalog.runs]
    if not (corrections := sum(len(each.corrections.accepted) for each in states)):
        is_by_people = state.dataset.labels_by_run and not any(each.run_in_view.grader for each in states)
        return "grades that people gave" if is_by_people else f"given {noun}s"
    caveat = (
        ", optimistic until an audit also checks what the model got right"
        if any(map(is_optimistic, states))
        else ""
    )
    return f"current {noun}s ({formatting.count(corrections, 'correction')}{caveat})"
