"""Storing what a spreadsheet says, and telling what that changes."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from mlstrat import words
from mlstrat.api.review import categories
from mlstrat.api.review.answering import add_answers
from mlstrat.api.review.categories import UNJUDGED
from mlstrat.api.review.sheet_edits import Edits, LoadedSheet
from mlstrat.api.view import View
from mlstrat.arrays import Bools, Ints
from mlstrat.errors import MlstratError
from mlstrat.store.catalog import Category
from mlstrat.store.events import About, CategoryAdded, Noted
from mlstrat.store.ledger import NO, REVIEWED, UNCHECKED, YES
from mlstrat.store.notes import as_one_text
from mlstrat.store.store import Action

_ANSWER_NAMES = {YES: "yes", NO: "no", UNCHECKED: "not checked"} | UNJUDGED
_CHANGE_COLUMNS = ["id", "column", "now", "in the sheet", "outcome"]
_APPLIED, _DISAGREES, _BOTH_NOTES = "applied", "kept as a disagreement", "both notes are kept"


@dataclass(frozen=True)
class SheetOptions:
    run: str | None
    default_run: str | None
    about: About | None


@dataclass(frozen=True)
class SheetImported:
    stored: bool
    """False for a preview."""
    has_effect: bool
    """False if the project has all of it already."""
    run: str
    examples: int
    answers_changed: int
    overruled: int
    """Of those, the answers that replace a different one."""
    disagreements: int
    """Answers that contradict one that the sheet's author had not seen. Both are kept."""
    notes_changed: int
    categories: list[str]
    new_categories: dict[str, str]
    """What each is about."""
    ignored: list[str]
    not_sampled: list[str]
    """Categories for which the sheet leaves errors unanswered, so that its new tags extend no sample."""
    remarks: list[str]
    changes: pd.DataFrame = field(repr=False, compare=False)
    """A row for each cell that differs from the project."""

    @property
    def headline(self) -> str:
        changed = (
            f"{words.count(self.answers_changed, 'answer')} and {words.count(self.notes_changed, 'note')}"
        )
        verb = "changed" if self.stored else "would change"
        said = [
            f'The sheet has {words.count(self.examples, "example")} of the run "{self.run}". It {verb} {changed}.'
        ]
        for about in ("input", "output"):
            if names := [name for name, its in self.new_categories.items() if its == about]:
                said.append(f"New, and about the {about}: {words.quoted(names)}.")
        if self.disagreements:
            answers = words.count(self.disagreements, "answer contradicts", "answers contradict")
            said.append(f"{answers} one that the sheet does not show. Both are kept, as a disagreement.")
        if self.not_sampled:
            said.append(
                f"The sheet does not answer every error for {words.quoted(self.not_sampled)}, so its new tags are "
                "pre-filled in the queue and count once confirmed there."
            )
        if self.ignored:
            said.append(f"Ignored columns: {words.quoted(self.ignored, 20)}.")
        return " ".join([*said, *self.remarks])


def apply_sheet(action: Action, loaded: LoadedSheet, options: SheetOptions, *, stored: bool) -> SheetImported:
    """Add the events that the sheet amounts to."""
    action.tab = f"sheet {action.id}"
    categories.allowed_about(options.about)
    importer = _Importer(action, loaded, options)
    for edits in loaded.edits:
        importer.add_answers(edits)
        importer.add_notes(edits)
    changes = importer.changes()
    answers = changes[changes["column"] != "note"]
    applied = answers[answers["outcome"] == _APPLIED]
    remarks = [loaded.sheet.blanks, *importer.remarks]
    if labels := sum(edits.labels_edited for edits in loaded.edits):
        remarks.append(
            f"{words.count(labels, 'label was', 'labels were')} edited, but a sheet of tags corrects none."
        )
    return SheetImported(
        stored=stored,
        has_effect=bool(action.events),
        run=importer.view(loaded.edits[0]).run.name,
        examples=len(loaded.sheet.rows),
        answers_changed=len(applied),
        overruled=int((applied["now"] != _ANSWER_NAMES[UNCHECKED]).sum()),
        disagreements=len(answers) - len(applied),
        notes_changed=len(changes) - len(answers),
        categories=list(loaded.sheet.answers),
        new_categories={
            event.name: event.about for event in action.events if isinstance(event, CategoryAdded)
        },
        ignored=loaded.sheet.ignored,
        not_sampled=list(dict.fromkeys(importer.not_sampled)),
        remarks=[remark for remark in dict.fromkeys(remarks) if remark],
        changes=changes,
    )


class _Importer:
    def __init__(self, action: Action, loaded: LoadedSheet, options: SheetOptions) -> None:
        self._action, self._state, self._loaded, self._options = action, action.state, loaded, options
        self._created: dict[str, Category] = {}
        self._answers: list[tuple[View, Category, Ints, Ints]] = []
        """What differs from the project: the view and category, the rows and their answers."""
        self._notes: dict[str, str] = {}
        self.not_sampled: list[str] = []
        self.remarks: list[str] = []

    def view(self, edits: Edits) -> View:
        """The run that these rows describe, as it is now."""
        if (
            self._options.run is None
            and edits.exported
            and edits.exported.run.id in self._state.catalog.all_runs
        ):
            return View(self._state, self._state.catalog.all_runs[edits.exported.run.id], "all")
        return View(
            self._state, self._state.catalog.run(self._options.run or self._options.default_run), "all"
        )

    def add_answers(self, edits: Edits) -> None:
        view, rows = self.view(edits), edits.rows
        picked: dict[str, Ints] = {}
        sampled: dict[str, Ints] = {}
        reviewed = np.zeros(len(rows), bool)
        column_of: dict[str, str] = {}
        for name, values in edits.answers.items():
            if (category := self._category(name, edits, view)) is None:
                continue
            if column_of.setdefault(category.id, name) != name:
                raise MlstratError(
                    f'The columns "{column_of[category.id]}" and "{name}" are one category. Keep one.'
                )
            standing = self._state.catalog.surviving_category(category.id) or category
            now = view.answers(standing.id)
            new = (values != UNCHECKED) & ~self._already_said(view, standing, rows, values)
            differs = new & (values != now.value[rows])
            self._answers.append((view, standing, rows[differs], values[differs]))
            whole = np.zeros(len(rows), bool)
            if (values != UNCHECKED).any():
                whole = self._in_whole_groups(view, standing, rows, edits.filled[name])
            # A cell that was not edited enters the sample with the answer that stands now.
            counted = whole & (new | ~now.sampled[rows])
            sampled[category.id] = np.where(
                counted, np.where(values != UNCHECKED, values, now.value[rows]), UNCHECKED
            )
            picked[category.id] = np.where(new & ~whole, values, UNCHECKED)
            reviewed |= whole
            if (differs & ~whole & ~now.sampled[rows]).any():
                self.not_sampled.append(name)
        sampled[REVIEWED] = np.where(reviewed & ~view.answers(REVIEWED).sampled[rows], YES, UNCHECKED)
        then = edits.exported if self._options.run is None else None
        labels = self._state.dataset.codes(_ids(then, rows)) if then else None
        shown = edits.exported.state.seq if edits.exported else None
        for answers, in_sample in ((sampled, True), (picked, False)):
            add_answers(
                self._action,
                view,
                rows,
                answers,
                sampled=in_sample,
                shown=shown,
                blind=not edits.exported,
                labels=labels,
            )

    def _category(self, name: str, edits: Edits, view: View) -> Category | None:
        """The category that a column means, made if need be. None for one that was removed after the export."""
        catalog = self._state.catalog
        if then := edits.exported and edits.exported.state.catalog.find_category(name):
            if catalog.surviving_category(then.id):
                return catalog.all_categories[then.id]
            if (edits.answers[name] != UNCHECKED).any():
                self.remarks.append(f'"{name}" was removed after the export, so its edits are left out.')
            return None
        if known := catalog.category_once_named(name) or self._created.get(name.casefold()):
            return known
        answers_correct = any(
            (each.filled[name] & ~self.view(each).wrong[each.rows]).any() for each in self._loaded.edits
        )
        about = self._options.about or ("input" if answers_correct else "output")
        self._created[name.casefold()] = Category(
            categories.create(self._action, name, about=about), name, about
        )
        return self._created[name.casefold()]

    def _already_said(self, view: View, category: Category, rows: Ints, values: Ints) -> Bools:
        """Where this reviewer has given that very answer, so that importing a sheet again changes nothing."""
        votes = view.answers(category.id).votes
        own = votes.where(votes.who == self._state.ledger.numbers.get(self._action.who, -1))
        if (
            category.merged
        ):  # its votes are those of its parts, and a no for one part is no answer for the whole
            own = own.where(own.value == view.answers(category.id).value[own.row])
        return np.isin(rows.astype(np.int64) * 8 + values, own.row.astype(np.int64) * 8 + own.value)

    def _in_whole_groups(self, view: View, category: Category, rows: Ints, filled: Bools) -> Bools:
        """The rows of each group that the sheet answers in full: a run's errors, or its correct examples, in a split."""
        answered, whole = np.zeros((2, self._state.dataset.size), bool)
        answered[rows[filled]] = True
        for run in [view.run] if category.about == "output" else self._state.catalog.runs:
            for part in (View(self._state, run, split) for split in run.splits):
                for group in (part.wrong, part.right):
                    if answered[group].all():
                        whole |= group
        return whole[rows]

    def add_notes(self, edits: Edits) -> None:
        state, notes = self._state, {}
        for example, text in edits.notes.items():
            standing = state.notes_on(example)
            if text != as_one_text(standing) and text not in [note.text for note in standing]:
                notes[example] = text
        if notes:
            shown = edits.exported.state.seq if edits.exported else state.seq
            self._action.add(Noted(notes, shown, replaces_others=edits.exported is not None))
            self._notes |= notes

    def changes(self) -> pd.DataFrame:
        """Each cell that differs from the project, and what comes of it."""
        outcome, frames = self._action.outcome(), []
        for view, category, rows, values in self._answers:
            after = View(outcome, outcome.catalog.all_runs[view.run.id], "all").answers(category.id)
            applied = (after.value[rows] == values) & ~after.disagreed[rows]
            before = view.answers(category.id).value[rows]
            named = (pd.Series(answers).map(_ANSWER_NAMES) for answers in (before, values))
            cells = outcome.dataset.ids(rows), category.name, *named, np.where(applied, _APPLIED, _DISAGREES)
            frames.append(pd.DataFrame(dict(zip(_CHANGE_COLUMNS, cells, strict=True))))
        notes = []
        for example, text in self._notes.items():
            kept = _APPLIED if as_one_text(outcome.notes_on(example)) == text else _BOTH_NOTES
            notes.append((example, "note", as_one_text(self._state.notes_on(example)), text, kept))
        frames.append(pd.DataFrame(notes, columns=_CHANGE_COLUMNS))
        return pd.concat([frame.astype("str") for frame in frames], ignore_index=True)


def _ids(view: View, rows: Ints) -> Ints:
    """The view's labels as class ids, which mean the same in a later state."""
    return np.array([*view.state.dataset.class_ids, -1])[view.labels[rows]]
