"""The causes that errors are tagged with. Every change can be undone."""

import uuid
from collections.abc import Sequence

from mlstrat import limits
from mlstrat.api.base import Capability, clean_name
from mlstrat.errors import MlstratError
from mlstrat.inputs.table import key
from mlstrat.store.answers import CANT_TELL, IMAGE_MISSING
from mlstrat.store.catalog import Category
from mlstrat.store.store import Action

SHEET_COLUMNS = (
    "id",
    "image",
    "text",
    "split",
    "label",
    "prediction",
    "confidence",
    "note",
    "reviewer",
    "reviewed_at",
    "labels_used",
)
UNANSWERABLE = {CANT_TELL: "can't tell", IMAGE_MISSING: "image missing"}
RESERVED = {key(name) for name in (*SHEET_COLUMNS, *UNANSWERABLE.values(), "no category")}


def allowed_name(name: str) -> str:
    name = clean_name(name, "category")
    if key(name) in RESERVED:
        raise MlstratError(f'"{name}" is a column of the spreadsheet. Give the category another name.')
    return name


def create(action: Action, name: str, description: str = "", id: str | None = None) -> str:
    """Add a category, or give the id of the one that already has this name."""
    catalog, name = action.state.catalog, allowed_name(name)
    existing = catalog.find_category(name)
    if existing and id in (None, existing.id):
        return existing.id
    if len(catalog.categories) >= limits.CATEGORIES:
        raise MlstratError(f"A project has at most {limits.CATEGORIES} categories. Merge or remove some.")
    id = id or uuid.uuid4().hex[:12]
    action.add("category", id=id, name=name, description=description, removed=False)
    if existing:  # two people thought of it at once, and each browser has already tagged with its own id
        action.add("merge", source=id, target=existing.id)
    return id


class Categories(Capability):
    def all(self) -> list[Category]:
        return list(self._store.state().catalog.categories)

    def names(self) -> list[str]:
        """In the order of their keys."""
        return [category.name for category in self.all()]

    def add(self, name: str, description: str = "") -> None:
        with self._action() as action:
            create(action, name, description)

    def edit(self, category: str, *, name: str | None = None, description: str | None = None) -> None:
        """Rename or describe a category. Its tags stay."""
        with self._action() as action:
            chosen = action.state.catalog.category(category)
            name = chosen.name if name is None else allowed_name(name)
            if action.state.catalog.find_category(name) not in (None, chosen):
                raise MlstratError(f'There already is a category "{name}". Merge the two instead.')
            described = chosen.description if description is None else description[: limits.NOTE_LENGTH]
            action.add("category", id=chosen.id, name=name, description=described)

    def merge(self, category: str, into: str) -> None:
        """An example is in the merged category if it was in either."""
        with self._action() as action:
            source, target = map(action.state.catalog.category, (category, into))
            if source is target:
                raise MlstratError("Choose two different categories to merge.")
            action.add("merge", source=source.id, target=target.id)

    def remove(self, category: str) -> None:
        with self._action() as action:
            action.add("category", id=action.state.catalog.category(category).id, removed=True)

    def reorder(self, names: Sequence[str]) -> None:
        """Put these first. The first nine have the keys 1 to 9."""
        with self._action() as action:
            catalog = action.state.catalog
            ids = [catalog.category(name).id for name in names] + [
                category.id for category in catalog.categories
            ]
            action.add("setting", key="category order", value=list(dict.fromkeys(ids)))
