"""Label corrections: proposed, then accepted, rejected or reverted. Only accepted ones change labels."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mlstrat import formatting
from mlstrat.api.base import id_list, input_columns, rows_of
from mlstrat.api.labels import proposals
from mlstrat.api.labels.audit_status import Status, status
from mlstrat.api.labels.suspects import suspect_rows
from mlstrat.api.labels.under_run import LabelCapability
from mlstrat.api.labels.values import labels_named, read_label_list
from mlstrat.api.labels.waiting import waiting_for_a_label
from mlstrat.api.view import View, task_of
from mlstrat.errors import MlstratError
from mlstrat.inputs.sheets import EXCLUDE
from mlstrat.inputs.tables.table import tidy
from mlstrat.media.fields import NOUNS, OUTPUT, PICTURE_FIELD
from mlstrat.messages import DoFirst, Message, UseOption
from mlstrat.store.corrections import ACCEPTED, PENDING, REJECTED, REVERTED, Proposal, ProposalKey
from mlstrat.store.events import ClassesMerged, ClassRenamed, ProposalState
from mlstrat.store.state import State
from mlstrat.store.store import Action


@dataclass(frozen=True)
class Settled:
    state: str
    count: int
    conflicts: list[str]
    """Examples passed over because their proposals disagree."""
    twins_offered: int | None
    """Proposals made for identical pictures in other splits; None if they were not looked for."""
    noun: str = "picture"

    @property
    def headline(self) -> str:
        said = [f"{self.state.capitalize()} {formatting.count(self.count, 'correction')}."]
        if self.conflicts:
            said.append(
                f"Left pending, since each has proposals for different labels: {formatting.quoted(self.conflicts)}."
            )
        if self.twins_offered:
            said.append(
                f"Proposed the same for {formatting.count(self.twins_offered, f'identical {self.noun}')} in other splits."
            )
        elif self.twins_offered is None:
            return Message(
                *said, DoFirst(f"Propose the same for identical {self.noun}s in other splits", "offer twins")
            )
        return " ".join(said)


def _settle(action: Action, chosen: list[Proposal], verdict: ProposalState) -> Settled:
    """Where the chosen proposals for an example disagree, none of them is accepted."""
    codes: dict[str, set[int]] = {}
    for proposal in chosen:
        codes.setdefault(proposal.example, set()).add(action.state.dataset.code_of(proposal.new))
    conflicts = {example: None for example, found in codes.items() if verdict == ACCEPTED and len(found) > 1}
    chosen = [proposal for proposal in chosen if proposal.example not in conflicts]
    count = sum(len(found) for example, found in codes.items() if example not in conflicts)
    proposals.decide(action, chosen, verdict)
    action.title = f"{proposals.NOUNS[verdict]} of {formatting.count(count, 'correction')}"
    twins = proposals.offer_twins(action, chosen) if verdict == ACCEPTED else 0
    return Settled(verdict, count, list(conflicts), twins, NOUNS[action.state.dataset.file_kind])


@dataclass(frozen=True)
class Listing:
    """Proposals as they were at one log position, for a page that lets people decide on them."""

    proposals: list[Proposal]
    """Oldest first."""
    position: int


def _log_frame(state: State, listed: list[Proposal]) -> pd.DataFrame:
    """Classes go by the names that they have now."""
    name = state.dataset.name_of
    rows = [
        (
            p.example,
            name(p.old),
            name(p.new),
            p.reason,
            p.source,
            p.who,
            p.at,
            p.state,
            p.decided_by,
            p.decided_at,
        )
        for p in listed
    ]
    columns = [
        "id",
        "old_label",
        "new_label",
        "reason",
        "source",
        "who",
        "when",
        "state",
        "decided_by",
        "decided_at",
    ]
    frame = pd.DataFrame(rows, columns=columns)
    frame.insert(1, "split", state.dataset.splits[state.dataset.rows(frame["id"])])
    noun = task_of(state).words.label
    frame = frame.fillna({"old_label": EXCLUDE, "new_label": EXCLUDE})
    return frame.rename(columns={"old_label": f"old_{noun}", "new_label": f"new_{noun}"})


class Labels(LabelCapability):
    """Corrections of labels. A proposal changes nothing until it is accepted."""

    def propose(self, source: Any, *, reason: str = "") -> int:
        """Propose labels from a table (`id,label[,reason]`) or a mapping of id to label. None or "exclude" excludes."""
        state = self._state()
        if isinstance(source, Mapping) and (
            not any(isinstance(v, list | np.ndarray | pd.Series) for v in source.values())
            or (state.dataset.rows(list(map(str, source))) >= 0).all()  # with a list of labels for each id
        ):
            source = {
                "id": list(source),
                "label": [
                    EXCLUDE
                    if label is None
                    else str(list(map(str, label)))
                    if isinstance(label, list | set | frozenset | tuple)
                    else label
                    for label in source.values()
                ],
            }
        listed = read_label_list(state, source)
        labels = labels_named(self._store, self._reviewer, listed.labels)
        with self._action("") as action:
            added = proposals.propose(
                action, listed.rows, labels, [why or reason for why in listed.reasons], "file"
            )
            action.title = f"proposing of {formatting.count(added, 'correction')}"
        return added

    def accept(self, ids: Iterable[object] | str | None = None, *, label: str | None = None) -> Settled:
        """Accept these examples' proposals, or all. Where proposals disagree, `label` chooses."""
        return self._decide(ACCEPTED, ids, label)

    def reject(self, ids: Iterable[object] | str | None = None, *, label: str | None = None) -> Settled:
        """Reject these examples' pending proposals, or all. With `label`, only those for that class."""
        return self._decide(REJECTED, ids, label)

    def revert(self, ids: Iterable[object] | str | None = None) -> Settled:
        """Take back these examples' latest corrections. Without ids, give every example its given label back."""
        return self._decide(REVERTED, ids, None) if ids is not None else self.revert_shown(None)

    def revert_shown(self, shown: int | None) -> Settled:
        """Give every example its given label back, unless a correction was accepted after the log position `shown`."""
        with self._action("revert of all corrections") as action:
            accepted = [found[0] for found in action.state.corrections.having(ACCEPTED).values()]
            if newer := [p for p in accepted if shown is not None and p.decided_seq > shown]:
                raise MlstratError(
                    f"{newer[0].decided_by} has accepted a correction meanwhile, so none was reverted."
                )
            return Settled(REVERTED, proposals.revert_all(action), [], 0)

    def decide_shown(self, verdict: ProposalState, keys: Iterable[ProposalKey], shown: int) -> Settled:
        """Decide the very proposals that a page listed at the log position `shown`, or none if one has changed."""
        with self._action("") as action:
            return _settle(action, proposals.as_shown(action, keys, verdict, shown), verdict)

    def _decide(
        self, verdict: ProposalState, ids: Iterable[object] | str | None, label: str | None
    ) -> Settled:
        with self._action("") as action:
            needed, dataset = proposals.DECIDED_FROM[verdict], action.state.dataset
            waiting = action.state.corrections.having(needed)
            examples = list(waiting) if ids is None else id_list(ids)
            rows_of(action.state, examples)
            chosen: list[Proposal] = []
            for example in examples:
                named = [(p, dataset.name_of(p.new) or "exclude") for p in waiting.get(example, [])]
                options = [(p, name) for p, name in named if label in (None, name)]
                names = dict.fromkeys(name for _, name in options)
                if not options and ids is not None:
                    raise MlstratError(
                        f'"{example}" has no {needed} correction' + (f' to "{label}".' if label else ".")
                    )
                if verdict == ACCEPTED and len(names) > 1 and ids is not None:
                    raise MlstratError(
                        f'The proposals for "{example}" disagree: {formatting.quoted(names)}.',
                        UseOption("Choose one", {"label": next(iter(names))}, list(names)),
                    )
                chosen += [p for p, _ in options]
            return _settle(action, chosen, verdict)

    def twins(self) -> int:
        """Propose every accepted correction for the identical pictures in other splits."""
        state = self._state()
        offers = proposals.twin_offers(
            state, [found[0] for found in state.corrections.having(ACCEPTED).values()]
        )
        # Only now, so that a long search keeps nobody from tagging.
        with self._action("proposing of corrections for identical pictures") as action:
            return proposals.propose(action, *offers, "twin")

    def waiting(self) -> pd.DataFrame:
        """The examples tagged "mislabeled" that have no proposal. Fill in `new_label`, and pass it to `propose`."""
        state = self._state()
        rows, dataset = waiting_for_a_label(state), state.dataset
        noun = task_of(state).words.label
        labels = {noun: dataset.names(state.labels[rows]), f"new_{noun}": ""}
        return pd.DataFrame(input_columns(state, rows)).assign(split=dataset.splits[rows], **labels)

    def counts(self) -> dict[str, int]:
        """How many examples have a proposal in each state."""
        corrections = self._state().corrections
        return {state: len(corrections.having(state)) for state in (PENDING, ACCEPTED, REJECTED, REVERTED)}

    def listing(self) -> Listing:
        """Every proposal, oldest first, with the log position at which they were read."""
        state = self._state()
        everything = (proposal for found in state.corrections.proposals.values() for proposal in found)
        return Listing(sorted(everything, key=lambda proposal: proposal.seq), state.seq)

    def log(self, listed: list[Proposal] | None = None) -> pd.DataFrame:
        """Every proposal and what became of it, oldest first; or just those of a `listing`."""
        return _log_frame(self._state(), self.listing().proposals if listed is None else listed)

    def check(self) -> Status:
        """Whether dev and test were treated alike."""
        return status(self._state())

    def export(self) -> pd.DataFrame:
        """Every example with its current label, under the user's own id and path. An excluded one has no label."""
        state = self._state()
        dataset = state.dataset
        classes = pd.Index(dataset.classes, dtype="str")
        frame = pd.DataFrame({"id": dataset.id_column})
        if ((paths := dataset.input(PICTURE_FIELD)) != "").any():
            frame[dataset.file_column] = paths
        if state.run:
            frame[OUTPUT] = dataset.run_field(state.run, OUTPUT)
        change = np.where(~state.kept, 2, state.labels != state.given)
        return frame.assign(
            split=dataset.splits,
            label=pd.Categorical.from_codes(state.labels, classes),
            was=pd.Categorical.from_codes(np.where(change > 0, state.given, -1), classes),
            change=pd.Categorical.from_codes(change, ["", "corrected", "excluded"]),
            procedure=pd.Categorical.from_codes(np.zeros(dataset.size, int), [status(state).short]),
        ).rename(columns={"label": task_of(state).words.label})

    def suspects(self, run: str | None = None, split: str | None = None, *, limit: int = 100) -> pd.DataFrame:
        """The likeliest label errors. A low score means that the model is sure of another class."""
        view = View.of(self._state(), run, split, current=True)
        rows, scores = suspect_rows(view)
        rows, scores = rows[:limit], scores[:limit]
        dataset = view.state.dataset
        columns = {
            "id": dataset.ids(rows),
            "split": dataset.splits[rows],
            "label": dataset.names(view.labels[rows]),
        }
        return pd.DataFrame(columns).assign(score=scores.astype(float).round(8))

    def classes(self) -> list[str]:
        """The classes, in the order of their names. A task without classes has none."""
        return list(self.choices().values()) if task_of(self._state()).classes else []

    def choices(self) -> dict[int, str]:
        """The classes or grades that a correction picks among, by their ids, which a rename leaves alone."""
        state = self._state()
        if task_of(state).classes is None and not state.dataset.labels_by_run:
            return {}
        return dict(zip(state.dataset.class_ids, state.dataset.classes, strict=True))

    def rename_class(self, old: str, new: str) -> None:
        """Rename a class in every split and run. If `new` is a class already, the two are merged."""
        new = tidy(new)
        with self._action(f'renaming of the class "{old}" to "{new}"') as action:
            dataset, classes = action.state.dataset, action.state.catalog.classes
            if task_of(action.state).classes is None:
                raise MlstratError("Renaming a class needs labels that are classes.")
            if old not in dataset.classes:
                raise MlstratError(
                    f'There is no class "{old}". The classes are {formatting.quoted(dataset.classes)}.'
                )
            if new in ("", old):
                raise MlstratError(f'Give "{old}" a new name.')
            source, owner = dataset.class_ids[dataset.classes.index(old)], classes.find(new)
            if owner is None or owner == source:
                action.add(ClassRenamed(source, new))
            elif classes.name(owner) == new:
                action.add(ClassesMerged(source, owner))
                action.title = f'merge of the class "{old}" into "{new}"'
            else:
                raise MlstratError(f'"{new}" is an earlier name of "{classes.name(owner)}". Choose another.')
