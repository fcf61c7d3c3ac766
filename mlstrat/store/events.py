"""Everything that can happen to a project, one class an event. These classes are the format on disk.

An event is stored as a JSON object with its `kind` and its fields; a field at its default is left out. Changing
a tag, a field's name or a default changes the format. Examples go by their ids, classes by numbers, and runs and
categories by random ids, so that no event depends on a name that can be changed.
"""

from typing import Literal

from msgspec import Struct

from mlstrat.settings import Settings, Tolerance

ClassId = int
Label = ClassId | None
"""None excludes the example."""

About = Literal["input", "output"]
ProposalState = Literal["pending", "accepted", "rejected", "reverted", "replaced"]


class Record(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Data with a fixed encoding. A field that this version does not know is refused."""


class _Event(Record, tag_field="kind", frozen=True):
    pass


# Imports. They cannot be undone, since later events name their examples and classes.


class ValuesAdded(_Event, tag="values", frozen=True):
    """Labels and outputs that are no classes, such as numbers. They get the next ids, which snapshots then hold."""

    count: int
    snapshot: str | None = None
    """Has value. A few are listed in `values` instead."""
    values: list[str] = []


class ExamplesAdded(_Event, tag="examples", frozen=True):
    snapshot: str
    """Has id, order, split, label and each of `fields`. Rows are numbered across these events, for good."""
    count: int
    keyed_by: str
    classes: dict[str, ClassId]
    """The class that each spelling in the snapshot means. A class is named by its first spelling."""
    task: str
    fields: dict[str, str]
    """The kind of each input."""
    labels_by_run: bool = False
    """Whether each run brings labels of its own, which grade its outputs. The examples then have none."""


class InputsReplaced(_Event, tag="inputs", frozen=True):
    snapshot: str
    """Has row, fingerprints of the input `before` and `after`, and each of `fields` as it is now."""
    fields: dict[str, str]


class RunAdded(_Event, tag="run", frozen=True):
    run: str
    name: str
    corrections: dict[str, Label] = {}
    """Those in force at the import, by example."""


class PredictionsAdded(_Event, tag="predictions", frozen=True):
    """One imported file of a run. A run has several when its splits came in separate files."""

    run: str
    snapshot: str
    """Has row, prediction, confidence, and the file's other columns as meta:NAME."""
    classes: dict[str, ClassId]
    split_sizes: dict[str, int]
    errors_only: bool = False
    metadata: list[str] = []
    probabilities: str | None = None
    probability_classes: list[ClassId] = []
    source: str | None = None
    fields: list[str] = []
    """Where labels belong to runs: its texts, which the snapshot has as field:NAME. The snapshot then also has
    label, and its prediction is a fingerprint of the output."""
    grader: str = ""


class PicturesLocated(_Event, tag="pictures", frozen=True):
    snapshot: str
    """Has row and file."""
    root: str
    from_project: str
    """The same folder, relative to the project's."""
    probe_file: str
    """A picture that shows which of the two applies."""
    found: int
    medium: Literal["picture", "audio"] = "picture"
    stores: list[str] = []
    """The hosts and buckets that its addresses are in. Naming them allows nothing."""
    pack: str | None = None
    """A snapshot that holds the files themselves, in place of `root`."""


class EmbeddingsAdded(_Event, tag="embeddings", frozen=True):
    snapshot: str
    """Has the row of each line of the matrix."""
    matrix: str
    model: str
    width: int


# Runs


class RunRenamed(_Event, tag="run-renamed", frozen=True):
    run: str
    name: str


class RunRemoved(_Event, tag="run-removed", frozen=True):
    run: str


class RunRebased(_Event, tag="run-rebased", frozen=True):
    run: str
    corrections: dict[str, Label]


class TotalsSet(_Event, tag="totals", frozen=True):
    run: str
    totals: dict[str, int]


class FiguresAttached(_Event, tag="figures", frozen=True):
    run: str
    figures: dict[str, float | None]
    """None takes a figure off."""


# Categories, answers and notes


class CategoryAdded(_Event, tag="category", frozen=True):
    category: str
    name: str
    about: About
    description: str = ""


class CategoryEdited(_Event, tag="category-edited", frozen=True):
    """None leaves a field as it was."""

    category: str
    name: str | None = None
    about: About | None = None
    description: str | None = None


class CategoryRemoved(_Event, tag="category-removed", frozen=True):
    category: str


class CategoriesMerged(_Event, tag="categories-merged", frozen=True):
    source: str
    target: str


class CategoriesOrdered(_Event, tag="categories-ordered", frozen=True):
    categories: list[str]


class Answered(_Event, tag="answers", frozen=True):
    """A reviewer's answers, with what they saw when giving them."""

    examples: list[str]
    answers: dict[str, str]
    """By category, a letter an example: y (yes), n (no), ? (can't tell), m (picture missing) or - (no answer)."""
    run: str | None
    """The run whose outputs were shown. Format 1 did not always record it."""
    shown: int
    """The log position at which the examples were shown."""
    corrected: dict[str, Label] = {}
    """The labels shown, where they were not the given ones."""
    sampled: bool = False
    """Whether these answers may extend a random sample."""
    blind: bool = False
    """Whether other people's answers were out of sight."""


class Noted(_Event, tag="notes", frozen=True):
    notes: dict[str, str]
    """By example. An empty one deletes."""
    shown: int
    replaces_others: bool = False
    """Whether other people's notes were edited too, as in a cell of the spreadsheet."""
    keeping: list[str] = []
    """The people whose notes in that cell were left as they were."""
    run: str | None = None
    """Where labels belong to runs: the run whose outputs these are about."""


# Guesses

RuleTest = Literal["contains", "matches", "equals", "at least", "at most", "says yes"]


class Rule(_Event, tag="rule", frozen=True):
    """Guesses a category from a text or a column. It takes the place of the category's earlier guesses."""

    category: str
    field: str
    test: RuleTest
    value: str = ""


class GuessesImported(_Event, tag="guesses", frozen=True):
    """Adds to the category's imported guesses, and takes the place of its rule."""

    category: str
    run: str
    snapshot: str
    """Has row and guess: 1, 0, a probability, or NaN."""
    source: str


class GuessesRemoved(_Event, tag="guesses-removed", frozen=True):
    category: str


# Labels


class Proposing(Record, array_like=True, frozen=True):
    example: str
    old: Label
    new: Label
    reason: str


class Proposed(_Event, tag="proposals", frozen=True):
    proposals: list[Proposing]
    source: str
    run: str | None = None
    """Where labels belong to runs: the run whose outputs these are about."""


class Verdict(Record, array_like=True, frozen=True):
    """The new state of one proposal, which is known by its example, its log position and its label."""

    example: str
    proposed_at: int
    new: Label
    state: ProposalState


class Decided(_Event, tag="verdicts", frozen=True):
    verdicts: list[Verdict]


class Stratum(Record, frozen=True):
    split: str
    kind: str
    """"wrong" or "right", as the model had it."""
    size: int
    ids: list[str]


class AuditStarted(_Event, tag="audit", frozen=True):
    run: str
    wrong: float
    right: float
    strata: list[Stratum]
    suspects: list[str]
    seed: int
    """Fixes the order in which its examples are served."""


class LabelsChecked(_Event, tag="checks", frozen=True):
    """Labels given without a look at the predictions."""

    labels: dict[str, Label]
    source: str
    run: str | None = None
    """As for `Proposed`."""


class ClassRenamed(_Event, tag="class-renamed", frozen=True):
    id: ClassId
    name: str


class ClassesMerged(_Event, tag="classes-merged", frozen=True):
    source: ClassId
    target: ClassId


# What a project remembers


class Metric(Record, frozen=True):
    """A metric as it was typed. In "recall:cat >= 80%", the class stands between "recall:" and " >= 80%"."""

    text: str
    of_class: ClassId | None = None
    rest: str = ""


class GoalSet(_Event, tag="goal", frozen=True):
    optimize: Metric
    limits: list[Metric] = []
    maximize: bool | None = None
    weight_column: str | None = None
    class_weights: dict[ClassId, float] = {}
    category_weights: dict[str, float] = {}


class JudgingSet(_Event, tag="judging", frozen=True):
    """All of the task's settings."""

    tolerance: float | None = None
    is_relative: bool = False
    strict: bool | None = None
    only_label: str | None = None

    @classmethod
    def of(cls, settings: Settings) -> "JudgingSet":
        amount, is_relative = vars(settings.tolerance).values() if settings.tolerance else (None, False)
        return cls(amount, is_relative, settings.strict, settings.only_label)

    def settings(self) -> Settings:
        tolerance = None if self.tolerance is None else Tolerance(self.tolerance, self.is_relative)
        return Settings(tolerance, self.strict, self.only_label)


class HumanErrorsSet(_Event, tag="human-errors", frozen=True):
    errors: list[float]


class ErrorRatesTyped(_Event, tag="error-rates", frozen=True):
    """What a diagnosis takes in place of a run's own error rates."""

    run: str | None
    """None is for the diagnosis of a project that has no run."""
    errors: dict[str, float] = {}
    """By split."""
    left_out: list[str] = []
    """The splits on which the run's own error is not used."""


Assumption = Literal["wanted", "seconds", "price"]
"""The difference in error that dev should detect, and the time and the price of labelling one example."""


class AssumptionSet(_Event, tag="assumption", frozen=True):
    name: Assumption
    value: float | None


class CurveSet(_Event, tag="curve", frozen=True):
    points: dict[str, list[float | None]] | None
    """Columns size, dev_error and train_error. None forgets the curve."""


class AnalysisSaved(_Event, tag="analysis", frozen=True):
    analysis: Literal["ceiling", "spill"]
    name: str
    result: str
    """A snapshot with one cell, `json`, as store/analyses.py defines it."""
    blame: str | None = None
    """A snapshot of row and stage."""


class SpillAimSet(_Event, tag="spill-aim", frozen=True):
    """Chooses a point of a saved spill analysis, by one of these or else by the default."""

    name: str
    budget: float | None = None
    floor: float | None = None


class AnalysisRemoved(_Event, tag="analysis-removed", frozen=True):
    analysis: Literal["ceiling", "spill"]
    name: str


class DemoMarked(_Event, tag="demo", frozen=True):
    pass


# History


class Undone(_Event, tag="undo", frozen=True):
    step: int


class Redone(_Event, tag="redo", frozen=True):
    step: int


Event = (
    ValuesAdded
    | ExamplesAdded
    | InputsReplaced
    | RunAdded
    | PredictionsAdded
    | PicturesLocated
    | EmbeddingsAdded
    | RunRenamed
    | RunRemoved
    | RunRebased
    | TotalsSet
    | FiguresAttached
    | CategoryAdded
    | CategoryEdited
    | CategoryRemoved
    | CategoriesMerged
    | CategoriesOrdered
    | Answered
    | Noted
    | Rule
    | GuessesImported
    | GuessesRemoved
    | Proposed
    | Decided
    | AuditStarted
    | LabelsChecked
    | ClassRenamed
    | ClassesMerged
    | GoalSet
    | JudgingSet
    | HumanErrorsSet
    | ErrorRatesTyped
    | AssumptionSet
    | CurveSet
    | AnalysisSaved
    | SpillAimSet
    | AnalysisRemoved
    | DemoMarked
    | Undone
    | Redone
)


class Step(Struct, frozen=True):
    """One thing that someone did: a row of the log. Its events are stored, and undone, together."""

    seq: int
    """Its position in the log."""
    id: str
    at: str
    who: str
    tab: str
    """The browser tab or the sheet that it came from, if any. Two tabs under one name may be two people."""
    title: str
    """What undo calls it. A step without one cannot be undone."""
    events: list[Event]
