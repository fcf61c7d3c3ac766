"""What a project holds, short of per-example decisions: runs, categories, classes and saved settings."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from mlstrat.errors import MlstratError
from mlstrat.store.log import Event
from mlstrat.words import quoted

MISLABELED = "mislabeled"
"""The id of the category that every project starts with."""


@dataclass
class Category:
    id: str
    name: str
    description: str = ""
    removed: bool = False
    merged: list[tuple[str, int]] = field(default_factory=list)
    """The categories merged into this one, each with the log position of the merge."""


@dataclass
class Part:
    """One imported file of a run. A run has several when its splits came in separate files."""

    snapshot: str
    classes: list[str]
    metadata: list[str]
    probabilities: str | None
    probability_classes: list[str]
    split_sizes: dict[str, int]
    errors_only: bool
    source: str | None


@dataclass
class Run:
    id: str
    name: str
    parts: list[Part] = field(default_factory=list)
    basis: dict[str, str | None] = field(default_factory=dict)
    """The corrections in force when the run was imported or last rebased, by example id."""
    basis_seq: int = 0
    totals: dict[str, int] = field(default_factory=dict)
    """Split sizes given by the user, where the file lists errors only."""
    figures: dict[str, float] = field(default_factory=dict)
    removed: bool = False

    @property
    def splits(self) -> list[str]:
        return list(dict.fromkeys(split for part in self.parts for split in part.split_sizes))

    def errors_only(self, split: str) -> bool:
        return any(part.errors_only for part in self.parts if split in ("all", *part.split_sizes))


class Catalog:
    KINDS = frozenset(
        {"examples", "pictures", "run", "category", "merge", "class", "audit", "features", "setting"}
    )

    def __init__(self, events: Iterable[Event] = ()) -> None:
        self.examples: list[dict[str, Any]] = []
        self.pictures: list[dict[str, Any]] = []
        self.features: list[dict[str, Any]] = []
        self.renames: list[tuple[str, str]] = []
        self.audit: Event | None = None
        self.settings: dict[str, Any] = {}
        self.all_runs: dict[str, Run] = {}
        self.all_categories = {MISLABELED: Category(MISLABELED, MISLABELED, "The given label is wrong.")}
        for event in events:
            self._apply(event)
        self.runs = [run for run in self.all_runs.values() if not run.removed]
        self.categories = [category for category in self.all_categories.values() if not category.removed]
        order = self.settings.get("category order", [])
        self.categories.sort(key=lambda c: order.index(c.id) if c.id in order else len(order))

    def _apply(self, event: Event) -> None:
        data = event.data
        match event.kind:
            case "examples" | "pictures" | "features":
                getattr(self, event.kind).append(data)
            case "run":
                run = self.all_runs.setdefault(data["id"], Run(data["id"], ""))
                run.name = data.get("name", run.name)
                run.removed = data.get("removed", run.removed)
                run.totals |= data.get("totals", {})
                run.figures |= data.get("figures", {})
                if "part" in data:
                    run.parts.append(Part(**data["part"]))
                if "basis" in data:
                    run.basis, run.basis_seq = data["basis"], event.seq
            case "category":
                category = self.all_categories.setdefault(data["id"], Category(data["id"], "", removed=True))
                vars(category).update(data)
            case "merge":
                source, target = (self.all_categories.get(data[end]) for end in ("source", "target"))
                if source and target:  # either may have been undone since
                    source.removed = True
                    target.merged.append((source.id, event.seq))
            case "class":
                self.renames.append((data["old"], data["new"]))
            case "audit":
                self.audit = event
            case "setting":
                self.settings.pop(data["key"], None)  # so that the newest comes last
                self.settings[data["key"]] = data["value"]

    def run(self, name: str | None = None) -> Run:
        """The run of that name, or the newest."""
        if not self.runs:
            raise MlstratError("This project has no predictions yet. Add some with: mlstrat import FILE")
        for run in reversed(self.runs):
            if name in (None, run.name):
                return run
        raise MlstratError(f'There is no run "{name}". The runs are {quoted(r.name for r in self.runs)}.')

    def find_category(self, name: str) -> Category | None:
        wanted = " ".join(name.split()).casefold()
        return next((category for category in self.categories if category.name.casefold() == wanted), None)

    def category(self, name: str) -> Category:
        if category := self.find_category(name):
            return category
        names = quoted(category.name for category in self.categories)
        raise MlstratError(f'There is no category "{name}". The categories are {names}.')

    def class_name(self, name: str) -> str:
        """What a class is called after all renames and merges."""
        for old, new in self.renames:
            if name == old:
                name = new
        return name
