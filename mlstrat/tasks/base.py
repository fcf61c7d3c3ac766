"""What a task is. Only a task compares a label with an output; everything else works with its verdicts."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, NamedTuple, Protocol, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from mlstrat import formatting
from mlstrat.analysis.intervals import Estimate, rate
from mlstrat.arrays import Bools, Floats, Ints
from mlstrat.errors import MlstratError
from mlstrat.inputs.predictions.examples import Examples
from mlstrat.inputs.predictions.file import Targets
from mlstrat.inputs.predictions.options import ImportOptions
from mlstrat.inputs.predictions.roles import Roles
from mlstrat.inputs.tables.table import Table
from mlstrat.media.comparisons import Comparison
from mlstrat.media.fields import Field
from mlstrat.settings import Settings


class Values(NamedTuple):
    """A column of labels or outputs. Each distinct one is kept once, and two columns of a project share `texts`."""

    codes: Ints
    """Positions in `texts`; -1 for an excluded label or a missing output."""
    texts: Sequence[str]

    def cells(self) -> pa.Array:
        """The text of each, or null."""
        taken = pa.array(self.texts, pa.large_string()).take(pa.array(self.codes, mask=self.codes < 0))
        return taken.combine_chunks() if isinstance(taken, pa.ChunkedArray) else taken


class Outcomes(NamedTuple):
    judged: Bools
    """The examples that count towards an error rate."""
    wrong: Bools
    """Those of them that are errors."""


class Kind(NamedTuple):
    """A sort of error that takes no person to see, such as "too high"."""

    name: str
    occurrences: int
    rows: Ints
    """The positions of the errors that have it."""

    @classmethod
    def of(cls, name: str, rows: Ints) -> "Kind":
        """`rows` names an error once for each time that it has this kind."""
        return cls(name, len(rows), np.unique(rows))


class Loss(NamedTuple):
    """The size of each error. Their sum over `scale` is the score of this name."""

    name: str
    sizes: Floats
    scale: float
    is_rate: bool = True


class Editor(Protocol):
    """For labels that people type, since there is no list to pick them from."""

    kind: str
    """"text", "number" or "set", which picks the box in ui/static/editors.js."""

    def spell(self, typed: str, choices: Sequence[str]) -> str:
        """As the project keeps it. Refuses what is no such label."""

    def choices(self, known: Sequence[str]) -> list[str]:
        """What a label can be made of, given the project's `known` labels and outputs."""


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


@dataclass(frozen=True)
class Task(ABC):
    settings: Settings = field(default_factory=Settings)

    name: ClassVar[str]
    """As the `task` option spells it. A project stores it."""
    classes: ClassVar[ClassAbilities | None] = None
    """Without it, pages leave out confusion, suspects and the renaming of classes."""
    labels_by_run = False
    """Whether a label is about one run's output, as a grade is, and not about the example.

    Outputs are then free text, kept as a field of the run. Their codes only tell whether two are the same.
    """
    editor: ClassVar[Editor | None] = None
    """With one, labels and outputs are values, of which every example may have its own."""
    words = Words()
    takes: ClassVar[tuple[str, ...]] = ()
    """The settings that it has a use for."""
    scores: ClassVar[tuple[str, ...]] = ()
    """The names of its metrics, besides the error."""

    def with_settings(self, settings: Settings) -> Self:
        if unused := [name for name in settings.given() if name not in self.takes]:
            raise MlstratError(
                f'The task "{self.name}" has no use for {formatting.quoted(unused)}. Leave that out.'
            )
        return replace(self, settings=settings)

    def settled(self, labels: Values, outputs: Values) -> tuple[Settings, str]:
        """The settings, with any that only a first run can decide; and a remark on those."""
        return self.settings, ""

    @property
    def rule(self) -> str:
        """What an error is, in a sentence, where that does not go without saying."""
        return ""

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

    def kinds(self, labels: Values, outputs: Values) -> list[Kind]:
        """Among examples that are all errors."""
        return []

    def loss(self, labels: Values, outputs: Values) -> Loss | None:
        """Over examples that are all judged. None if one error is as large as another."""
        return None

    def points(self, labels: Values, outputs: Values) -> tuple[Floats, Floats] | None:
        """Both as numbers, if they can be plotted against each other."""
        return None

    @property
    def has_points(self) -> bool:
        return type(self).points is not Task.points

    def background(self, labels: Values, outputs: Values) -> Floats | None:
        """What `compare` needs to know of a whole run."""
        return None

    def compare(
        self, label: str, output: str, scores: dict[str, float], background: Floats | None
    ) -> Comparison | None:
        """How the two differ, for a card. `scores` are the model's, by label."""
        return None

    def having(self, values: Values, name: str) -> Bools | None:
        """Which labels or outputs have this one as a part. None if they have no such parts."""
        return None

    def are_same(self, first: Values, second: Values) -> Bools:
        """Whether two files give an example the same label. It is asked only of those whose texts differ."""
        return first.codes == second.codes

    def respell(self, texts: Iterable[str], known: Sequence[str]) -> dict[str, str]:
        """Which of a new file's labels and outputs are other spellings of known ones."""
        return {}
