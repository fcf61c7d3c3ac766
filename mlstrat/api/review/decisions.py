"""Decisions made in the browser. Each has an id of its own, so sending one twice stores it once."""

from dataclasses import replace
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec import UNSET, Meta, Struct, UnsetType

from mlstrat import formatting, limits
from mlstrat.api.base import clean_name, rows_of
from mlstrat.api.labels import proposals
from mlstrat.api.labels.values import labels_named
from mlstrat.api.labels.waiting import waiting_for_a_label
from mlstrat.api.review import categories
from mlstrat.api.review.answering import Seen, add_answers, add_note, add_review
from mlstrat.api.review.grading import Grade, add_grade
from mlstrat.api.review.tags import tagging_title
from mlstrat.api.view import View, task_of
from mlstrat.arrays import Ints
from mlstrat.errors import MlstratError
from mlstrat.store.catalog import MISLABELED
from mlstrat.store.corrections import ACCEPTED, ProposalKey
from mlstrat.store.events import About, Answered, Label, LabelsChecked
from mlstrat.store.ledger import CANT_TELL, MISSING, NO, REVIEWED, UNCHECKED, YES
from mlstrat.store.state import State
from mlstrat.store.store import Action, Store

CANT_TELL_TAG, MISSING_TAG = ":cant-tell", ":image-missing"
"""The browser sends these as tags, under ids that no category can have. The categories not ticked are then unknown."""

_NewId = Annotated[str, Meta(pattern=r"^[0-9A-Za-z]{1,40}\Z")]
_LAST_MOMENT = 2**47
"""In milliseconds, thousands of years from now."""


class _Decision(Struct, tag_field="kind", kw_only=True):
    uid: str
    who: str
    at: Annotated[float, Meta(ge=0, le=_LAST_MOMENT)]
    """When it was made, in milliseconds since 1970."""
    tab: str = ""
    shown: Annotated[int, Meta(ge=0)] | None = None
    """The log position that the page showed. Without it, the decision counts as blind."""
    run: str | None = None
    """The id of the run that the page showed."""
    current: bool = False
    """Whether it showed the current labels, or those of that run's tally."""

    def apply(self, action: Action) -> None:
        """Add the decision's events, and its title."""
        raise NotImplementedError

    def view(self, state: State) -> View:
        if self.run is not None and self.run not in state.catalog.all_runs:
            raise MlstratError("Its run is not in the project, which may have been restored from a backup.")
        return View(
            state, state.catalog.all_runs[self.run] if self.run else state.catalog.run(), "all", self.current
        )

    def position(self, state: State) -> int:
        return state.seq if self.shown is None else min(self.shown, state.seq)

    def seen(self, state: State, labels: Ints | None = None) -> Seen:
        """A position beyond the log's end is from before a backup was restored, and so has seen nothing since."""
        return Seen(self.view(state), self.position(state), self.position(state) != self.shown, labels)

    def label(self, state: State, label: Label) -> Label:
        if label is not None and not 0 <= label < state.dataset.vocabulary.size:
            raise MlstratError("Its class is not in the project, which may have been restored from a backup.")
        return label


class _Review(_Decision, tag="review"):
    """One example, answered in a queue."""

    id: str
    answers: dict[str, bool]
    """By category id."""
    unknown: list[str] = []
    """Categories that could not be judged before, and were left so."""
    seen_label: Label | UnsetType = UNSET
    fix: Label | UnsetType = UNSET
    """The label proposed along with "mislabeled"."""
    catch_up: bool = False
    grade: Grade | UnsetType | None = UNSET
    """For an output that came without one. None is "can't tell"."""

    def apply(self, action: Action) -> None:
        state = action.state
        unticked = (
            MISSING if self.answers.get(MISSING_TAG) else CANT_TELL if self.answers.get(CANT_TELL_TAG) else NO
        )
        answers = {
            id: YES if yes else CANT_TELL if id in self.unknown else unticked
            for id, yes in self.answers.items()
            if not id.startswith(":")
        }
        if self.grade is not UNSET:
            add_grade(action, self.seen(state), self.id, self.grade, answers)
            return
        labels = None
        if self.seen_label is not UNSET:
            labels = np.array([state.dataset.code_of(self.label(state, self.seen_label))])
        fix = [] if self.fix is UNSET else [self.label(state, self.fix)]
        add_review(action, self.seen(state, labels), self.id, answers, fix=fix, catch_up=self.catch_up)


class _NewCategory(_Decision, tag="category"):
    id: _NewId
    name: str
    about: About = "output"

    def apply(self, action: Action) -> None:
        if self.id in action.state.catalog.all_categories:
            raise MlstratError("A new category needs a new id.")
        categories.create(action, self.name, about=self.about, id=self.id)
        action.title = f'adding of the category "{self.name}"'


class _Tag(_Decision, tag="tag"):
    """Examples that someone picked."""

    ids: list[str]
    answers: Annotated[dict[_NewId, bool], Meta(min_length=1, max_length=1)]
    name: str | None = None
    """Given with `about` if the category is to be made first."""
    about: About = "output"

    def apply(self, action: Action) -> None:
        state = action.state
        if len(self.ids) > limits.SELECTION:
            raise MlstratError(f"At most {limits.SELECTION:,} examples can be tagged in one stroke.")
        ((category, yes),) = self.answers.items()
        known = state.catalog.all_categories.get(category)
        if self.name is not None and known is None:
            categories.create(action, self.name, about=self.about, id=category)
        rows, answers = rows_of(state, list(dict.fromkeys(self.ids))), {category: YES if yes else NO}
        add_answers(action, self.seen(state), rows, answers, sampled=False)
        action.title = tagging_title(
            len(rows), known.name if known else self.name or "a removed category", yes
        )


class _Confirm(_Decision, tag="confirm"):
    """A page of the queue, reviewed as a grid: what is not tagged is no."""

    tags: dict[str, list[str]]
    """By example."""
    categories: list[_NewId]

    def apply(self, action: Action) -> None:
        state, shown = action.state, self.position(action.state)
        view, rows = self.view(state), rows_of(state, list(self.tags))
        missing = np.array([MISSING_TAG in tags for tags in self.tags.values()], bool)
        answers: dict[str, Ints] = {}
        for category in self.categories:
            ticked = np.array([category in tags for tags in self.tags.values()], bool)
            on_page = np.select([ticked, missing], [YES, MISSING], NO)
            # A review that is in the sample stays as it is, and so does a tag made after the page was drawn.
            now = view.answers(category)
            newer = np.isin(rows, now.votes.row[now.votes.seq > shown])
            answers[category] = np.select([now.sampled[rows], newer], [UNCHECKED, now.value[rows]], on_page)
        answers[REVIEWED] = np.where(view.reviewed[rows], UNCHECKED, YES)
        add_answers(action, self.seen(state), rows, answers, sampled=True)
        action.title = f"confirming of {formatting.count(len(rows), 'review')}"


class _RestAreNo(_Decision, tag="rest"):
    """The reviewed errors without these tags do not have them."""

    categories: list[str]
    split: str

    def apply(self, action: Action) -> None:
        chosen = filter(None, map(action.state.catalog.surviving_category, self.categories))
        categories.say_rest_are_no(action, replace(self.view(action.state), split=self.split), list(chosen))


class _Note(_Decision, tag="note"):
    id: str
    note: str

    def apply(self, action: Action) -> None:
        add_note(action, self.id, self.note, self.position(action.state))
        action.title = f"note on {self.id}"


class _Check(_Decision, tag="check"):
    """A label, checked without a look at the prediction."""

    id: str
    answer: Label
    source: Literal["audit", "suspects"]

    def apply(self, action: Action) -> None:
        state, label = action.state, self.label(action.state, self.answer)
        _need_same_input(state, self.id, self.position(state))
        proposals.answer_label(action, self.id, [label], self.source, state.seq)
        action.add(LabelsChecked({self.id: label}, self.source, state.run))
        action.title = f"{task_of(state).words.label} check of {self.id}"


class _Decide(_Decision, tag="decide"):
    id: str
    verdict: Literal["accepted", "rejected", "reverted"]
    proposals: list[tuple[int, Label]]
    """The position and label of each."""
    instead: Label | UnsetType = UNSET
    """A label to propose in their place."""

    def apply(self, action: Action) -> None:
        state, keys = action.state, [ProposalKey(self.id, *proposal) for proposal in self.proposals]
        chosen = proposals.as_shown(action, keys, self.verdict, self.position(state))
        proposals.decide(action, chosen, self.verdict)
        if self.instead is not UNSET:
            proposals.propose(
                action, rows_of(state, [self.id]), [self.label(state, self.instead)], [""], "review"
            )
        if self.verdict == ACCEPTED:
            proposals.offer_twins(action, chosen)
        action.title = f"{proposals.NOUNS[self.verdict]} of the correction of {self.id}"


class _Relabel(_Decision, tag="relabel"):
    """The label for an example that waited for one. Naming the label that it has says that it is not mislabeled."""

    id: str
    answer: Label

    def apply(self, action: Action) -> None:
        state, label = action.state, self.label(action.state, self.answer)
        rows = rows_of(state, [self.id])
        _need_same_input(state, self.id, self.position(state))
        if rows[0] not in waiting_for_a_label(state):
            raise MlstratError(
                f'"{self.id}" was dealt with by someone else meanwhile, so its label was left alone.'
            )
        if state.dataset.code_of(label) == state.labels[rows[0]]:
            view = View(state, state.run_in_view, "all", current=True)
            add_answers(action, Seen(view, self.position(state)), rows, {MISLABELED: NO}, sampled=False)
            action.title = tagging_title(1, state.catalog.all_categories[MISLABELED].name, False)
        else:
            proposals.offer_twins(action, proposals.correct(action, self.id, label, "review"))
            action.title = f"correction of {self.id}"


def _need_same_input(state: State, example: str, shown: int) -> None:
    if not state.dataset.same_input_since(rows_of(state, [example]), shown)[0]:
        raise MlstratError(
            f'An import has given "{example}" another input meanwhile, so its label was left alone.'
        )


_AnyDecision = _Review | _NewCategory | _Tag | _Confirm | _RestAreNo | _Note | _Check | _Decide | _Relabel


def record(store: Store, sent: Any) -> str:
    """Store one decision. Gives a sentence if its reviewer should know something about the outcome, else "".

    Raises StoreError if it should be sent again, and another MlstratError if it never can be stored.
    """
    try:
        decision: _Decision = msgspec.convert(_with_ids(store, _well_formed(sent)), _AnyDecision)
    except msgspec.ValidationError as error:
        raise MlstratError(f"Not a valid decision ({error}).") from error
    with store.action(clean_name(decision.who, "reviewer"), "") as action:
        if store.read(lambda log: log.named(decision.uid)):
            return ""
        action.id, action.tab = decision.uid, decision.tab
        action.at = datetime.fromtimestamp(decision.at / 1000, UTC)
        if action.state.dataset.labels_by_run:
            action.state = decision.view(action.state).state
        decision.apply(action)
    answered = [event for event in action.events if isinstance(event, Answered)]
    return _remark(decision, store.state(), answered[0]) if answered else ""


def _with_ids(store: Store, sent: Any) -> Any:
    """A label that was typed comes as its text."""
    if not isinstance(sent, dict) or task_of(store.state()).editor is None:
        return sent
    typed = {part: sent[part] for part in ("fix", "answer", "instead") if isinstance(sent.get(part), str)}
    if not typed:
        return sent
    ids = labels_named(store, clean_name(str(sent.get("who", "")), "reviewer"), list(typed.values()))
    return sent | dict(zip(typed, ids, strict=True))


def _well_formed(sent: Any) -> Any:
    """JavaScript can cut a character in half, as at a text box's length limit. UTF-8 cannot hold the remainder."""
    if not isinstance(sent, dict):
        return sent
    return {k: v.encode(errors="replace").decode() if isinstance(v, str) else v for k, v in sent.items()}


def _remark(decision: _Decision, state: State, event: Answered) -> str:
    """Why answers that are now stored may not count as their reviewer expects."""
    view, rows = decision.view(state), state.dataset.rows(event.examples)
    if not state.dataset.same_input_since(rows, event.shown).all():
        return "An import has replaced the input meanwhile, so the queue will ask about it again."
    categories = {id: state.catalog.surviving_category(id) for id in event.answers if id != REVIEWED}
    if any(category is None and "y" in event.answers[id] for id, category in categories.items()):
        return "One of those categories has been removed meanwhile, so its tag does not count."
    disputed = {
        c.name: view.answers(c.id)
        for c in categories.values()
        if c and view.answers(c.id).disagreed[rows].any()
    }
    if not disputed:
        return ""
    row = next(rows[answers.disagreed[rows]][0] for answers in disputed.values())
    voters = {
        state.ledger.name(who)
        for answers in disputed.values()
        for who in answers.votes.who[answers.votes.row == row]
    }
    names = " and ".join(sorted(voters - {decision.who})) or "Another tab"
    example = state.dataset.ids([row])[0]
    return f"{names} answered {example} differently for {formatting.quoted(disputed)}. Both answers are kept."
