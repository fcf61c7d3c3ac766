"""Decisions made in the browser. Each has an id of its own, so sending one twice stores it once."""

from collections import defaultdict
from datetime import UTC, datetime
from math import inf
from typing import Any

from mlstrat import limits
from mlstrat.api import categories
from mlstrat.api.base import clean_name, rows_of
from mlstrat.api.proposals import answer_label, decide, offer_twins, propose
from mlstrat.api.tags import add_note, add_tags
from mlstrat.errors import MlstratError
from mlstrat.store.answers import REVIEWED
from mlstrat.store.catalog import MISLABELED
from mlstrat.store.corrections import ACCEPTED, DECIDED_FROM
from mlstrat.store.store import Action, Store


def record(store: Store, decision: dict[str, Any]) -> None:
    """Store one decision. Raises StoreError if it should be sent again, MlstratError if it never can be stored."""
    try:
        id, who = _text(decision["uid"]), clean_name(_text(decision["who"]), "reviewer")
        at = datetime.fromtimestamp(decision["at"] / 1000, UTC)
        if store.read(lambda log: log.of_action(id)):
            return
        with store.action(who, id=id, at=at) as action:
            if decision["kind"] == "undo":
                store.undo(action, _text(decision["target"]))
            else:
                _KINDS[decision["kind"]](action, decision)
            if not action.changes:  # so that it can be undone like any other
                action.add("nothing")
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise MlstratError(f"Not a valid decision ({error!r}).") from error


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{value!r} is not text")
    return value.encode(errors="replace").decode()


def _answers(decision: dict[str, Any]) -> dict[str, bool]:
    """Also those for a category that was removed or undone meanwhile: they are there when it is brought back."""
    return {_text(id): bool(value) for id, value in decision["answers"].items() if id != REVIEWED}


def add_review(action: Action, decision: dict[str, Any]) -> None:
    """One example, answered in a queue."""
    example, answers = _text(decision["id"]), _answers(decision)
    add_tags(action, [example], answers | {REVIEWED: True}, sampled=True)
    if "note" in decision:
        add_note(action, example, _text(decision["note"]))
    if MISLABELED in answers:
        wanted = [decision["label"]] if answers[MISLABELED] and "label" in decision else []
        answer_label(action, example, int(rows_of(action.state, [example])[0]), wanted, "tagging")


def _tag(action: Action, decision: dict[str, Any]) -> None:
    """Examples that someone picked."""
    if len(decision["ids"]) > limits.SELECTION:
        raise MlstratError(f"At most {limits.SELECTION:,} examples can be tagged in one stroke.")
    add_tags(action, list(map(_text, decision["ids"])), _answers(decision), sampled=False)


def _confirm(action: Action, decision: dict[str, Any]) -> None:
    """A page of the queue, reviewed as a grid: what is not tagged is no."""
    state, groups = action.state, defaultdict(list)
    stored = {id: state.answers(_text(id)) for id in decision["categories"]}
    for (example, yes), row in zip(
        decision["tags"].items(), rows_of(state, list(decision["tags"])), strict=True
    ):
        # What someone answered after the page was drawn is not on it, and must not be lost.
        values = tuple(
            bool(now.value[row]) if now.seq[row] > decision.get("seq", inf) else id in yes
            for id, now in stored.items()
        )
        groups[values].append(example)
    for values, ids in groups.items():
        add_tags(
            action,
            ids,
            dict(zip(decision["categories"], values, strict=True)) | {REVIEWED: True},
            sampled=True,
        )


def _category(action: Action, decision: dict[str, Any]) -> None:
    id = _text(decision["id"])
    if not id.isalnum() or id in action.state.catalog.all_categories:
        raise ValueError("a new category needs a new id")
    categories.create(action, _text(decision["name"]), id=id)


def _check(action: Action, decision: dict[str, Any]) -> None:
    example, source = _text(decision["id"]), {"audit": "audit", "suspects": "suspects"}[decision["source"]]
    answer_label(action, example, int(rows_of(action.state, [example])[0]), [decision["label"]], source)
    action.add("check", labels={example: decision["label"]}, source=source)


def _decide(action: Action, decision: dict[str, Any]) -> None:
    verdict = decision["state"]
    waiting = action.state.corrections.having(DECIDED_FROM[verdict]).get(decision["id"], [])
    chosen = list({p.new: p for p in waiting if p.new in decision["labels"]}.values())
    decide(action, chosen, verdict)
    if "label" in decision:
        propose(action, rows_of(action.state, [decision["id"]]), [decision["label"]], [""], "review")
    if verdict == ACCEPTED:
        offer_twins(action, chosen)


def _note(action: Action, decision: dict[str, Any]) -> None:
    add_note(action, _text(decision["id"]), _text(decision["note"]))


_KINDS = {
    "review": add_review,
    "tag": _tag,
    "confirm": _confirm,
    "category": _category,
    "check": _check,
    "decide": _decide,
    "note": _note,
}
