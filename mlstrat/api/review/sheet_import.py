"""Storing what a spreadsheet says, and telling what that changes."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from mlstrat import formatting
from mlstrat.api.review import categories
from mlstrat.api.review.answering import Seen, add_answers
from mlstrat.api.review.categories import UNJUDGED
from mlstrat.api.review.sheet_edits import Edits, LoadedSheet
from mlstrat.api.view import View
from mlstrat.arrays import Bools, Ints
from mlstrat.errors import MlstratError
from mlstrat.store.catalog import Category
from mlstrat.store.events import About, CategoryAdded, Noted
from mlstrat.store.ledger import NO, REVIEWED, UNCHECKED, YES
from mlstrat.store.notes import as_one_text, edited_cell
from mlstrat.store.store import Action
from mlstrat.store.votes import Votes

_ANSWER_NAMES = {YES: "yes", NO: "no", UNCHECKED: "not checked"} | UNJUDGED
_CHANGE_COLUMNS = ["id", "column", "now", "in the sheet", "outcome"]
_APPLIED, _DISAGREES, _BOTH_NOTES = "takes effect", "kept as a disagreement", "kept beside another note"
_MERGED = "no effect: it has the other of two categories that were merged"
_OUTDATED = "no effect: its input or label has changed"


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
        changed = f"{formatting.count(self.answers_changed, 'answer')} and {formatting.count(self.notes_changed, 'note')}"
        verb = "changed" if self.stored else "would change"
        said = [
            f'The sheet has {formatting.count(self.examples, "example")} of the run "{self.run}". It {verb} {changed}.'
        ]
        for about in ("input", "output"):
            if names := [name for name, its in self.new_categories.items() if its == about]:
                said.append(f"New, and about the {about}: {formatting.quoted(names)}.")
        if self.disagreements:
            answers = formatting.count(self.disagreements, "answer contradicts", "answers contradict")
            said.append(f"{answers} one that the sheet does not show. Both are kept, as a disagreement.")
        if self.not_sampled:
            said.append(
                f"The sheet does not answer every error for {formatting.quoted(self.not_sampled)}, so its new tags are "
                "pre-filled in the queue and count once confirmed there."
            )
        if self.ignored:
            said.append(f"Ignored columns: {formatting.quoted(self.ignored, 20)}.")
        return " ".join([*said, *self.remarks])


def apply_sheet(action: Action, loaded: LoadedSheet, options: SheetOptions, *, stored: bool) -> SheetImported:
    """Add the events that the sheet amounts to."""
    # Each import of one export counts as coming from one tab, so that editing the file again changes one's own edits.
    exported = loaded.edits[0].exported
    action.tab = f"export {exported.state.seq}" if exported else ""
    categories.allowed_about(options.about)
    importer = _Importer(action, loaded, options)
    for edits in loaded.edits:
        importer.add_answers(edits)
        importer.add_notes(edits)
    changes = importer.changes()
    answers = changes[changes["column"] != "note"]
    applied = answers[answers["outcome"] == _APPLIED]
    remarks = [*loaded.sheet.remarks, *importer.remarks]
    if labels := sum(edits.labels_edited for edits in loaded.edits):
        edited = formatting.count(labels, "edited label is", "edited labels are")
        remarks.append(f"{edited} left out: labels are corrected by proposals.")
    if outdated := int((answers["outcome"] == _OUTDATED).sum()):
        stale = formatting.count(outdated, "edit is", "edits are")
        remarks.append(f"{stale} about an input or a label that has changed since, and will not count.")
    if importer.put_back:
        remarks.append(
            f"{formatting.count(importer.put_back, 'cell')} that an earlier import of this export changed "
            "will stay changed. To change one back, export again."
        )
    if (run := importer.view(loaded.edits[0]).run).removed:
        remarks.append(
            f'That run "{run.name}" has been removed or replaced since. Its answers count where they still hold.'
        )
    return SheetImported(
        stored=stored,
        has_effect=bool(action.events),
        run=importer.view(loaded.edits[0]).run.name,
        examples=len(loaded.sheet.rows),
        answers_changed=len(applied),
        overruled=int((applied["now"] != _ANSWER_NAMES[UNCHECKED]).sum()),
        disagreements=int((answers["outcome"] == _DISAGREES).sum()),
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
        self._notes: dict[str, tuple[View, str]] = {}
        self.not_sampled: list[str] = []
        self.remarks: list[str] = []
        self.put_back = 0
        """Cells that are as exported, although an earlier import changed them. This may be another copy of the file."""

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
            said = self._said_before(edits, view, category)
            new = (values != UNCHECKED) & ~np.isin(_pairs(rows, values), _pairs(said.row, said.value))
            if edits.exported:
                untouched = rows[values == UNCHECKED]
                self.put_back += self._changed_earlier(
                    edits.exported, category, said.where(np.isin(said.row, untouched))
                )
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
        is_known = view.answers(REVIEWED).sampled[rows]
        if not edits.exported:  # someone's own sheet reviews this run, whatever was reviewed under another
            is_known &= ~view.reviewed_elsewhere[rows]
        sampled[REVIEWED] = np.where(reviewed & ~is_known, YES, UNCHECKED)
        then = edits.exported if self._options.run is None else None
        labels = self._state.dataset.codes(_ids(then, rows)) if then else None
        seen = Seen(view, (edits.exported or view).state.seq, blind=not edits.exported, labels=labels)
        add_answers(self._action, seen, rows, sampled, sampled=True)
        add_answers(self._action, seen, rows, picked, sampled=False)

    def _category(self, name: str, edits: Edits, view: View) -> Category | None:
        """The category that a column means, made if need be. None for one that was removed after the export."""
        catalog = self._state.catalog
        if then := edits.exported and edits.exported.state.catalog.find_category(name):
            if catalog.surviving_category(then.id):
                return catalog.all_categories[then.id]
            if (edits.answers[name] != UNCHECKED).any():
                self.remarks.append(f'"{name}" was removed after the export, so its edits are left out.')
            return None
        if known := catalog.find_category(name) or self._created.get(name.casefold()):
            return known
        renamed = catalog.category_once_named(name)
        if renamed and not any(catalog.find_category(other) is renamed for other in edits.answers):
            return renamed
        answers_correct = any(
            (each.filled[name] & ~self.view(each).wrong[each.rows]).any() for each in self._loaded.edits
        )
        about = self._options.about or ("input" if answers_correct else "output")
        self._created[name.casefold()] = Category(
            categories.create(self._action, name, about=about), name, about
        )
        return self._created[name.casefold()]

    def _said_before(self, edits: Edits, view: View, category: Category) -> Votes:
        """What need not be stored again, so that importing a sheet twice changes nothing."""
        if edits.exported:
            return self._state.reader(view.run.id, view.labels).last_said(
                category.id, self._action.who, self._action.tab
            )
        votes = view.answers((self._state.catalog.surviving_category(category.id) or category).id).votes
        return votes.where(votes.who == self._state.ledger.numbers.get(self._action.who, -1))

    def _changed_earlier(self, exported: View, category: Category, said: Votes) -> int:
        return (
            int((said.value != exported.answers(category.id).value[said.row]).sum()) if len(said.row) else 0
        )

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
        state, action = self.view(edits).state, self._action
        by_keeping: dict[tuple[str, ...], dict[str, str]] = {}
        for example, cell in edits.notes.items():
            standing = state.notes_on(example)
            if edits.exported:
                text, keeping = edited_cell(edits.exported.state.notes_on(example), cell, action.who)
                earlier = [
                    n
                    for n in state.notes.live(example, state.undos)
                    if (n.who, n.tab) == (action.who, action.tab)
                ]
                is_known = bool(earlier) and (earlier[-1].text, earlier[-1].keeping) == (text, keeping)
            else:
                text, keeping, is_known = cell, [], cell in [note.text for note in standing]
            if not is_known and cell != as_one_text(standing):
                by_keeping.setdefault(tuple(keeping), {})[example] = text
                self._notes[example] = self.view(edits), cell
        shown = edits.exported.state.seq if edits.exported else state.seq
        for kept, notes in by_keeping.items():
            action.add(
                Noted(
                    notes,
                    shown,
                    replaces_others=edits.exported is not None,
                    keeping=list(kept),
                    run=state.run,
                )
            )

    def changes(self) -> pd.DataFrame:
        """Each cell that differs from the project, and what comes of it."""
        outcome, frames = self._action.outcome(), []
        for view, category, rows, values in self._answers:
            after = View(outcome, outcome.catalog.all_runs[view.run.id], "all").answers(category.id)
            still_tagged = (after.value[rows] == YES) & bool(category.merged or category.merged_into)
            outcomes = np.select(
                [after.disagreed[rows], after.value[rows] == values, still_tagged],
                [_DISAGREES, _APPLIED, _MERGED],
                _OUTDATED,
            )
            before = view.answers(category.id).value[rows]
            named = (pd.Series(answers).map(_ANSWER_NAMES) for answers in (before, values))
            cells = outcome.dataset.ids(rows), category.name, *named, outcomes
            frames.append(pd.DataFrame(dict(zip(_CHANGE_COLUMNS, cells, strict=True))))
        notes = []
        for example, (view, text) in self._notes.items():
            after_import = outcome.under(view.run.id).notes_on(example)
            kept = _APPLIED if all(note.text in text for note in after_import) else _BOTH_NOTES
            notes.append((example, "note", as_one_text(view.state.notes_on(example)), text, kept))
        frames.append(pd.DataFrame(notes, columns=_CHANGE_COLUMNS))
        return pd.concat([frame.astype("str") for frame in frames], ignore_index=True)


def _pairs(rows: Ints, values: Ints) -> Ints:
    """Each row with its answer, as one number."""
    return rows.astype(np.int64) * (YES + 1) + values


def _ids(view: View, rows: Ints) -> Ints:
    """The view's labels as class ids, which mean the same in a later state."""
    return view.state.dataset.vocabulary.ids(view.labels[rows])
