"""The causes that errors are tagged with. Every change can be undone."""

import uuid
from collections.abc import Sequence
from typing import get_args

from mlstrat import formatting, limits
from mlstrat.analysis.tally import NO_CATEGORY
from mlstrat.api.base import Capability, clean_name, id_list
from mlstrat.api.review.answering import answer_rest_no
from mlstrat.api.view import View
from mlstrat.errors import MlstratError
from mlstrat.inputs.sheets import EXPORT_COLUMNS, UNJUDGED_COLUMNS
from mlstrat.inputs.tables.table import key
from mlstrat.public import require_choice
from mlstrat.store import events
from mlstrat.store.catalog import Category
from mlstrat.store.events import About
from mlstrat.store.ledger import CANT_TELL, MISSING
from mlstrat.store.store import Action

UNJUDGED = dict(zip((CANT_TELL, MISSING), UNJUDGED_COLUMNS, strict=True))
"""What the answers that are neither yes nor no are called."""
RESERVED = {key(name) for name in (*EXPORT_COLUMNS, *UNJUDGED_COLUMNS, NO_CATEGORY)}


def allowed_name(name: str) -> str:
    name = clean_name(name, "category")
    if key(name) in RESERVED:
        raise MlstratError(f'"{name}" is a column of the spreadsheet. Give the category another name.')
    return name


def allowed_about(about: About | None) -> About | None:
    if about is not None:
        require_choice("about", about, get_args(About))
    return about


def create(
    action: Action, name: str, description: str = "", about: About | None = None, id: str | None = None
) -> str:
    """Add a category, or give the id of the one that already has this name."""
    catalog, name, about = action.state.catalog, allowed_name(name), allowed_about(about)
    existing = catalog.find_category(name)
    if existing and id in (None, existing.id):
        return existing.id
    added = sum(isinstance(event, events.CategoryAdded) for event in action.events)
    if len(catalog.categories) + added >= limits.CATEGORIES:
        raise MlstratError(f"A project has at most {limits.CATEGORIES} categories. Merge or remove some.")
    id = id or uuid.uuid4().hex[:12]
    action.add(events.CategoryAdded(id, name, about or "output", description[: limits.NOTE_LENGTH]))
    if existing:  # two people thought of it at once, and each browser has already tagged with its own id
        action.add(events.CategoriesMerged(id, existing.id))
    return id


def _edit(
    action: Action, chosen: Category, name: str | None, description: str | None, about: About | None
) -> None:
    name = None if name is None else allowed_name(name)
    if name is not None and action.state.catalog.find_category(name) not in (None, chosen):
        raise MlstratError(f'There already is a category "{name}". Merge the two instead.')
    if allowed_about(about) and chosen.about == "label":
        raise MlstratError(f'"{chosen.name}" is about the label, and that cannot be changed.')
    description = description and description[: limits.NOTE_LENGTH]
    edited = events.CategoryEdited(
        chosen.id,
        name=None if name == chosen.name else name,
        about=None if about == chosen.about else about,
        description=None if description == chosen.description else description,
    )
    if edited != events.CategoryEdited(chosen.id):
        action.add(edited)
    action.title = f'change to the category "{chosen.name}"'
    if edited.name:
        action.title = f'renaming of "{chosen.name}" to "{edited.name}"'


def say_rest_are_no(action: Action, view: View, chosen: Sequence[Category]) -> int:
    action.title = (
        f'"the rest don\'t have it" for {formatting.quoted((category.name for category in chosen), 2)}'
    )
    return max((answer_rest_no(action, view, category.id) for category in chosen), default=0)


class Categories(Capability):
    """The causes that errors are tagged with."""

    def all(self) -> list[Category]:
        """The categories, in the order of their keys."""
        return list(self._store.state().catalog.categories)

    def names(self) -> list[str]:
        """In the order of their keys."""
        return [category.name for category in self.all()]

    def add(self, name: str, description: str = "", *, about: About | None = None) -> None:
        """Add a category. If it exists, only what is given here changes.

        A category is about the "output" ("taken for a dog") unless you say that it is about the "input" ("blurry").
        An answer about the input holds under every run; one about the output, only where the mistake is the same.
        """
        with self._action(f'adding of the category "{allowed_name(name)}"') as action:
            if existing := action.state.catalog.find_category(name):
                _edit(action, existing, None, description or None, about)
            else:
                create(action, name, description, about)

    def edit(
        self,
        category: str,
        *,
        name: str | None = None,
        description: str | None = None,
        about: About | None = None,
    ) -> None:
        """Rename or describe a category, or say what it is about. Its tags stay."""
        with self._action("change to a category") as action:
            _edit(action, action.state.catalog.category(category), name, description, about)

    def rest_are_no(
        self, category: str | Sequence[str], run: str | None = None, split: str | None = None
    ) -> int:
        """Say that the reviewed errors without this tag do not have it, which gives a late category its sample.

        It takes one category or several. Gives the number of reviews that are now checked, for the one that gains most.
        """
        with self._action("") as action:
            chosen = list(map(action.state.catalog.category, id_list(category)))
            return say_rest_are_no(action, View.of(action.state, run, split), chosen)

    def merge(
        self,
        category: str,
        into: str,
        *,
        rest_are_no: bool = False,
        run: str | None = None,
        split: str | None = None,
    ) -> None:
        """An example is in the merged category if it was in either.

        It is known to be outside only if it was checked for both, so the sample shrinks to the shorter of the two.
        `rest_are_no` prevents that, by saying that the run's reviewed errors without either tag have neither.
        """
        with self._action("") as action:
            source, target = self._two(action, category, into)
            for merged in (source, target) if rest_are_no else ():
                answer_rest_no(action, View.of(action.state, run, split), merged.id)
            action.add(events.CategoriesMerged(source.id, target.id))
            action.title = f'merge of "{source.name}" into "{target.name}"'

    def lost_by_merging(
        self, category: str, into: str, run: str | None = None, split: str | None = None
    ) -> int:
        """How many reviewed errors were checked for just one of the two, and would drop out of the merged sample."""
        trial = Action(self._state(), self._reviewer, "")
        source, target = self._two(trial, category, into)
        if not trial.state.catalog.runs:
            return 0
        trial.add(events.CategoriesMerged(source.id, target.id))
        before, after = View.of(trial.state, run, split), View.of(trial.outcome(), run, split)
        checked = before.answers(source.id).sampled | before.answers(target.id).sampled
        return int((before.wrong & checked & ~after.answers(target.id).sampled).sum())

    def _two(self, action: Action, category: str, into: str) -> tuple[Category, Category]:
        source, target = map(action.state.catalog.category, (category, into))
        if source is target:
            raise MlstratError("Choose two different categories to merge.")
        return source, target

    def remove(self, category: str) -> None:
        """Hide a category and its tags. `Project.undo` brings them back."""
        with self._action("") as action:
            chosen = action.state.catalog.category(category)
            action.add(events.CategoryRemoved(chosen.id))
            action.title = f'removal of the category "{chosen.name}"'

    def reorder(self, names: Sequence[str]) -> None:
        """Put these first. The first nine have the keys 1 to 9."""
        with self._action("reordering of the categories") as action:
            catalog = action.state.catalog
            now = [category.id for category in catalog.categories]
            order = list(dict.fromkeys([*(catalog.category(name).id for name in names), *now]))
            if order != now:
                action.add(events.CategoriesOrdered(order))
