"""What a project holds, short of per-example decisions: runs, categories, classes and saved settings."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Generic, Literal, NamedTuple, TypeVar

from mlstrat.errors import MlstratError
from mlstrat.formatting import quoted
from mlstrat.messages import DoFirst
from mlstrat.settings import Settings
from mlstrat.store import events
from mlstrat.store.classes import Classes
from mlstrat.store.events import Event, Label, PredictionsAdded, Step

E = TypeVar("E")

MISLABELED = "mislabeled"
"""The id of the category that every project starts with."""


class Logged(NamedTuple, Generic[E]):
    """An event with its position in the log."""

    seq: int
    event: E


@dataclass
class Category:
    id: str
    name: str
    about: events.About | Literal["label"]
    """What its answers describe, and so what must be unchanged for them to hold under another run."""
    description: str = ""
    removed: bool = False
    merged: list[Logged["Category"]] = field(default_factory=list)
    """The categories merged into this one."""
    merged_into: str | None = None
    earlier_names: list[str] = field(default_factory=list)
    rule: Logged[events.Rule] | None = None
    imported_guesses: list[Logged[events.GuessesImported]] = field(default_factory=list)

    @property
    def has_guesses(self) -> bool:
        return bool(self.rule or self.imported_guesses)


@dataclass
class Run:
    id: str
    name: str
    corrections: dict[str, Label]
    """The corrections in force when the run was imported or last rebased, by example id."""
    added_at: int
    """The log position of its import."""
    parts: list[PredictionsAdded] = field(default_factory=list)
    totals: dict[str, int] = field(default_factory=dict)
    """Split sizes given by the user, where the file lists errors only."""
    figures: dict[str, float] = field(default_factory=dict)
    judged_by: Settings = field(default_factory=Settings)
    """The project's settings when its predictions came."""
    removed: bool = False
    earlier_names: list[str] = field(default_factory=list)

    @property
    def splits(self) -> list[str]:
        return list(dict.fromkeys(split for part in self.parts for split in part.split_sizes))

    @property
    def columns(self) -> list[str]:
        """The other columns of its files."""
        return list(dict.fromkeys(name for part in self.parts for name in part.metadata))

    @property
    def fields(self) -> list[str]:
        """Its texts, where labels belong to runs."""
        return list(dict.fromkeys(name for part in self.parts for name in part.fields))

    @property
    def grader(self) -> str:
        """Where its grades came from. "" if it has none."""
        return " and ".join(dict.fromkeys(part.grader for part in self.parts if part.grader))

    def errors_only(self, split: str) -> bool:
        return any(part.errors_only for part in self.parts if split in ("all", *part.split_sizes))


class Catalog:
    """Built from the steps that are not undone."""

    def __init__(self, steps: Iterable[Step] = ()) -> None:
        self.examples: list[events.ExamplesAdded] = []
        self.replacements: list[Logged[events.InputsReplaced]] = []
        self.pictures: list[Logged[events.PicturesLocated]] = []
        self.embeddings: list[Logged[events.EmbeddingsAdded]] = []
        self.classes = Classes()
        self.values: list[events.ValuesAdded] = []
        self.settings = Settings()
        self.all_runs: dict[str, Run] = {}
        self.all_categories = {
            MISLABELED: Category(MISLABELED, MISLABELED, "label", "The given label is wrong.")
        }
        self.audits: list[events.AuditStarted] = []
        self.goal: events.GoalSet | None = None
        self.human_errors: list[float] = []
        self.typed_errors: dict[str | None, events.ErrorRatesTyped] = {}
        """By run id."""
        self.assumptions: dict[events.Assumption, float | None] = {}
        self.spill_aims: dict[str, events.SpillAimSet] = {}
        self.curve: dict[str, list[float | None]] | None = None
        self.analyses: dict[tuple[str, str], events.AnalysisSaved] = {}
        """By kind and name, oldest first."""
        self.is_demo = False
        self._order: list[str] = []
        for step in steps:
            for event in step.events:
                self._apply_to_data(step.seq, event)
                self._apply_to_runs(step.seq, event)
                self._apply_to_categories(step.seq, event)
                self._apply_to_settings(event)
        self.runs = [run for run in self.all_runs.values() if not run.removed]
        self.categories = [category for category in self.all_categories.values() if not category.removed]
        self.categories.sort(
            key=lambda c: self._order.index(c.id) if c.id in self._order else len(self._order)
        )

    def _apply_to_data(self, seq: int, event: Event) -> None:
        match event:
            case events.ExamplesAdded():
                self.examples.append(event)
                self.classes.add(event.classes)
            case events.ValuesAdded():
                self.values.append(event)
            case events.InputsReplaced():
                self.replacements.append(Logged(seq, event))
            case events.PicturesLocated():
                self.pictures.append(Logged(seq, event))
            case events.EmbeddingsAdded():
                self.embeddings.append(Logged(seq, event))
            case events.ClassRenamed():
                self.classes.rename(event.id, event.name)
            case events.ClassesMerged():
                self.classes.merge(event.source, event.target)

    def _apply_to_runs(self, seq: int, event: Event) -> None:
        runs = self.all_runs
        match event:
            case events.RunAdded():
                runs[event.run] = Run(event.run, event.name, event.corrections, seq)
            case events.PredictionsAdded():
                runs[event.run].parts.append(event)
                runs[event.run].judged_by = self.settings
                self.classes.add(event.classes)
            case events.RunRenamed():
                runs[event.run].earlier_names.append(runs[event.run].name)
                runs[event.run].name = event.name
            case events.RunRemoved():
                runs[event.run].removed = True
            case events.RunRebased():
                runs[event.run].corrections = event.corrections
            case events.TotalsSet():
                runs[event.run].totals |= event.totals
            case events.FiguresAttached():
                figures = runs[event.run].figures | event.figures
                runs[event.run].figures = {
                    name: value for name, value in figures.items() if value is not None
                }

    def _apply_to_categories(self, seq: int, event: Event) -> None:
        """Format 1 let a category be undone from under later events, so an unknown one is passed over."""
        known = self.all_categories
        match event:
            case events.CategoryAdded():
                known[event.category] = Category(event.category, event.name, event.about, event.description)
            case events.CategoryEdited() if event.category in known:
                category = known[event.category]
                if event.name is not None:
                    category.earlier_names.append(category.name)
                    category.name = event.name
                if event.description is not None:
                    category.description = event.description
                category.about = event.about or category.about
            case events.CategoryRemoved() if event.category in known:
                known[event.category].removed = True
            case events.CategoriesMerged() if event.source in known and event.target in known:
                source = known[event.source]
                source.removed, source.merged_into = True, event.target
                target = known[event.target]
                target.merged.append(Logged(seq, source))
                if not target.has_guesses:
                    target.rule, target.imported_guesses = source.rule, list(source.imported_guesses)
            case events.CategoriesOrdered():
                self._order = event.categories
            case events.Rule() | events.GuessesRemoved():
                known[event.category].rule = Logged(seq, event) if isinstance(event, events.Rule) else None
                known[event.category].imported_guesses = []
            case events.GuessesImported():
                known[event.category].rule = None
                known[event.category].imported_guesses.append(Logged(seq, event))

    def _apply_to_settings(self, event: Event) -> None:
        match event:
            case events.AuditStarted():
                self.audits.append(event)
            case events.GoalSet():
                self.goal = event
            case events.JudgingSet():
                self.settings = event.settings()
            case events.HumanErrorsSet():
                self.human_errors = event.errors
            case events.ErrorRatesTyped():
                self.typed_errors[event.run] = event
            case events.AssumptionSet():
                self.assumptions[event.name] = event.value
            case events.SpillAimSet():
                self.spill_aims[event.name] = event
            case events.CurveSet():
                self.curve = event.points
            case events.AnalysisSaved():
                self.analyses.pop((event.analysis, event.name), None)  # so that the newest comes last
                self.analyses[event.analysis, event.name] = event
                if event.analysis == "spill":
                    self.spill_aims.pop(event.name, None)
            case events.AnalysisRemoved():
                self.analyses.pop((event.analysis, event.name), None)
            case events.DemoMarked():
                self.is_demo = True

    @property
    def task(self) -> str | None:
        """The first import decides it."""
        return self.examples[0].task if self.examples else None

    def run(self, name: str | None = None) -> Run:
        """The run of that name, or the newest."""
        if not self.runs:
            raise MlstratError("This project has no predictions yet.", DoFirst("Add some", "import"))
        for run in reversed(self.runs):
            if name in (None, run.name):
                return run
        raise MlstratError(f'There is no run "{name}". The runs are {quoted(r.name for r in self.runs)}.')

    def find_category(self, name: str) -> Category | None:
        return next((category for category in self.categories if _same(category.name, name)), None)

    def category(self, name: str) -> Category:
        if category := self.find_category(name):
            return category
        names = quoted(category.name for category in self.categories)
        raise MlstratError(f'There is no category "{name}". The categories are {names}.')

    def surviving_category(self, id: str) -> Category | None:
        """The category of that id, or the one that it was merged into. None if that is removed."""
        category = self.all_categories.get(id)
        while category and category.merged_into:
            category = self.all_categories[category.merged_into]
        return category if category and not category.removed else None

    def category_once_named(self, name: str) -> Category | None:
        """The category of that name; else the one that had it before a rename or a merge."""
        if current := self.find_category(name):
            return current
        for category in reversed(self.all_categories.values()):
            had_name = any(_same(known, name) for known in (category.name, *category.earlier_names))
            if had_name and self.surviving_category(category.id):
                return category
        return None

    def name_used_twice(self) -> str | None:
        """Describes two runs, categories or classes with one name, if there are any."""
        groups = {
            "runs": [run.name for run in self.runs],
            "categories": [category.name.casefold() for category in self.categories],
            "classes": [self.classes.name(id) for id in self.classes.live()],
        }
        for plural, names in groups.items():
            if len(set(names)) < len(names):
                twice = next(name for name in names if names.count(name) > 1)
                return f'two {plural} named "{twice}"'
        return None


def _same(name: str, typed: str) -> bool:
    return name.casefold() == " ".join(typed.split()).casefold()
