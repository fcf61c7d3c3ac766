"""What a task is. Only a task compares a label with an output; everything else works with its verdicts."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import pandas as pd

from mlstrat.analysis.intervals import Estimate, rate
from mlstrat.arrays import Bools, Floats, Ints
from mlstrat.inputs.predictions.examples import Examples
from mlstrat.inputs.predictions.file import Targets
from mlstrat.inputs.predictions.options import ImportOptions
from mlstrat.inputs.predictions.roles import Roles
from mlstrat.inputs.tables.table import Table
from mlstrat.media.fields import Field


class Values(NamedTuple):
    """A column of labels or outputs. Each distinct one is kept once, and two columns of a project share `texts`."""

    codes: Ints
    """Positions in `texts`; -1 for an excluded label or a missing output."""
    texts: Sequence[str]


class Outcomes(NamedTuple):
    judged: Bools
    """The examples that count towards an error rate."""
    wrong: Bools
    """Those of them that are errors."""


@dataclass(frozen=True)
class Metrics:
    """A run's scores. A task adds its own as further fields."""

    examples: int
    error: Estimate

    def estimates(self) -> dict[str, Estimate]:
        """The scores to show for a run, by name."""
        return {name: value for name, value in vars(self).items() if isinstance(value, Estimate)}

    def figures(self) -> dict[str, float]:
        """Everything that a goal can name."""
        return {name: e.value for name, e in self.estimates().items()} | {"accuracy": 1 - self.error.value}

    def remark(self) -> str:
        """What a reader must know about the scores."""
        return ""

    def table(self) -> pd.DataFrame:
        """Finer scores, such as each class's. Empty if there are none."""
        return pd.DataFrame()


class ClassAbilities(Protocol):
    """What is possible where labels come from a fixed list. Such classes can also be picked, renamed and merged."""

    def confusion(self, labels: Values, outputs: Values) -> pd.DataFrame:
        """`label`, `prediction`, `count`, `of_label` and `wrong`, for each pair that occurs, commonest first."""

    def doubt(self, probabilities: Floats, labels: Ints) -> Floats:
        """A score for each label, the lower the likelier it is wrong."""


class Words(NamedTuple):
    """What pages and files call things."""

    label: str = "label"
    output: str = "prediction"
    mislabeled: str = "mislabeled"
    """The first name of the category that says that the label is wrong."""


class Task(ABC):
    name: str
    """As the `task` option spells it. A project stores it."""
    classes: ClassAbilities | None = None
    """Without it, pages leave out confusion, suspects and the renaming of classes."""
    labels_by_run = False
    """Whether a label is about one run's output, as a grade is, and not about the example.

    Outputs are then free text, kept as a field of the run. Their codes only tell whether two are the same.
    """
    words = Words()

    def recognises(self, table: Table, options: ImportOptions) -> bool:
        """Whether a table is plainly for this task, where nobody has named one. It must be quick on any table."""
        return False

    def claim(self, roles: Roles, options: ImportOptions) -> Roles:
        """Take the columns that this task knows better, before ids, splits and inputs are sought among the rest."""
        return roles

    @abstractmethod
    def read(self, examples: Examples, options: ImportOptions) -> Targets:
        """Find the labels and outputs among the columns that `examples.roles` has free."""

    @abstractmethod
    def judge(self, labels: Values, outputs: Values) -> Outcomes:
        """Which outputs are wrong."""

    def metrics(self, labels: Values, outputs: Values) -> Metrics:
        """Scores over examples that are all judged."""
        wrong = self.judge(labels, outputs).wrong
        return Metrics(len(wrong), rate(int(wrong.sum()), len(wrong)))

    def present(
        self, label: str | None, output: str | None, wrong: bool, confidence: float | None
    ) -> list[Field]:
        """What a card shows beside the input. The output is None where it must stay hidden."""
        fields = [Field("Label", "value", "excluded" if label is None else label)]
        if output is not None:
            fields.append(Field("Predicted", "value", output, "run", wrong, confidence))
        return fields

    def respell(self, texts: Iterable[str], known: Sequence[str]) -> dict[str, str]:
        """Which of a new file's labels and outputs are other spellings of known ones."""
        return {}
