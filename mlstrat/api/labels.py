"""Label corrections: proposed, then accepted, rejected or reverted. Only accepted ones change labels."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mlstrat import words
from mlstrat.api.base import Capability, id_list, known_examples, rows_of
from mlstrat.api.procedure import Status, status
from mlstrat.api.proposals import decide, offer_twins, propose, twin_offers
from mlstrat.api.suspects import suspect_rows
from mlstrat.api.view import View
from mlstrat.errors import MlstratError
from mlstrat.inputs.sheets import EXCLUDE, read_labels
from mlstrat.inputs.table import tidy
from mlstrat.store.corrections import ACCEPTED, DECIDED_FROM, PENDING, REJECTED, REVERTED, Proposal


@dataclass(frozen=True)
class Decided:
    state: str
    count: int
    conflicts: list[str]
    """Examples passed over because their proposals disagree."""
    twins_offered: int | None
    """Proposals made for identical pictures in other splits; None if they were not looked for."""

    @property
    def headline(self) -> str:
        said = [f"{self.state.capitalize()} {words.count(self.count, 'correction')}."]
        if self.conflicts:
            said.append(f"Left pending, as their proposals disagree: {words.quoted(self.conflicts)}.")
        if self.twins_offered:
            said.append(
                f"Proposed the same for {words.count(self.twins_offered, 'identical picture')} in other splits."
            )
        elif self.twins_offered is None:
            said.append("To offer them for identical pictures in other splits too, run: mlstrat labels twins")
        return " ".join(said)


class Labels(Capability):
    def propose(self, source: Any, *, reason: str = "") -> int:
        """Propose labels from a table (`id,label[,reason]`) or a mapping of id to label. None or "exclude" excludes."""
        state = self._state()
        if isinstance(source, Mapping) and not any(
            isinstance(v, list | np.ndarray | pd.Series) for v in source.values()
        ):
            source = {
                "id": list(source),
                "label": [EXCLUDE if label is None else label for label in source.values()],
            }
        listed = read_labels(source, known_examples(state), state.dataset.classes)
        with self._action() as action:
            return propose(
                action, listed.rows, listed.labels, [why or reason for why in listed.reasons], "file"
            )

    def accept(self, ids: Iterable[object] | str | None = None, *, label: str | None = None) -> Decided:
        """Accept these examples' proposals, or all. Where proposals disagree, `label` chooses."""
        return self._decide(ACCEPTED, ids, label)

    def reject(self, ids: Iterable[object] | str | None = None, *, label: str | None = None) -> Decided:
        return self._decide(REJECTED, ids, label)

    def revert(self, ids: Iterable[object] | str | None = None) -> Decided:
        """Give corrected examples their given label back."""
        return self._decide(REVERTED, ids, None)

    def _decide(self, verdict: str, ids: Iterable[object] | str | None, label: str | None) -> Decided:
        with self._action() as action:
            needed = DECIDED_FROM[verdict]
            waiting = action.state.corrections.having(needed)
            examples = list(waiting) if ids is None else id_list(ids)
            rows_of(action.state, examples)
            chosen: list[Proposal] = []
            conflicts = []
            for example in examples:
                options = {p.new: p for p in waiting.get(example, []) if label in (None, p.new or "exclude")}
                if not options and ids is not None:
                    raise MlstratError(
                        f'"{example}" has no {needed} correction' + (f' to "{label}".' if label else ".")
                    )
                if verdict == ACCEPTED and len(options) > 1:
                    if ids is not None:
                        names = words.quoted(new or "exclude" for new in options)
                        raise MlstratError(
                            f'The proposals for "{example}" disagree: {names}. Choose with --label.'
                        )
                    conflicts.append(example)
                else:
                    chosen += options.values()
            decide(action, chosen, verdict)
            twins = offer_twins(action, chosen) if verdict == ACCEPTED else 0
        return Decided(verdict, len(chosen), conflicts, twins)

    def twins(self) -> int:
        """Propose every accepted correction for the identical pictures in other splits."""
        state = self._state()
        offers = twin_offers(state, [found[0] for found in state.corrections.having(ACCEPTED).values()])
        with self._action() as action:  # only now, so that a long search keeps nobody from tagging
            return propose(action, *offers, "twin")

    def counts(self) -> dict[str, int]:
        """How many examples have a proposal in each state."""
        corrections = self._state().corrections
        return {state: len(corrections.having(state)) for state in (PENDING, ACCEPTED, REJECTED, REVERTED)}

    def log(self) -> pd.DataFrame:
        """Every proposal and what became of it, oldest first."""
        state = self._state()
        proposals = sorted(
            (p for found in state.corrections.proposals.values() for p in found), key=lambda p: p.seq
        )
        frame = pd.DataFrame(proposals, columns=Proposal._fields).drop(columns="seq")
        frame = frame.rename(columns={"example": "id", "old": "old_label", "new": "new_label", "at": "when"})
        frame.insert(1, "split", state.dataset.splits[state.dataset.rows(frame["id"])])
        return frame.fillna({"old_label": EXCLUDE, "new_label": EXCLUDE})

    def check(self) -> Status:
        """Whether dev and test were treated alike."""
        return status(self._state())

    def export(self) -> pd.DataFrame:
        """Every example with its current label, under the user's own id and path. An excluded one has no label."""
        state = self._state()
        dataset = state.dataset
        classes = pd.Index(dataset.classes, dtype="str")
        frame = pd.DataFrame(
            {name: dataset.column(name) for name in ("id", "image") if (dataset.column(name) != "").any()}
        )
        change = np.where(state.labels < 0, 2, state.labels != dataset.given)
        return frame.assign(
            split=dataset.splits,
            label=pd.Categorical.from_codes(state.labels, classes),
            was=pd.Categorical.from_codes(np.where(change > 0, dataset.given, -1), classes),
            change=pd.Categorical.from_codes(change, ["", "corrected", "excluded"]),
            procedure=pd.Categorical.from_codes(np.zeros(dataset.size, int), [status(state).short]),
        )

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
        return list(self._state().dataset.classes)

    def rename_class(self, old: str, new: str) -> None:
        """Rename a class in every split and run. If `new` is a class already, the two are merged."""
        new = tidy(new)
        with self._action() as action:
            catalog, classes = action.state.catalog, action.state.dataset.classes
            if old not in classes:
                raise MlstratError(f'There is no class "{old}". The classes are {words.quoted(classes)}.')
            if new in ("", old):
                raise MlstratError(f'Give "{old}" a new name.')
            if catalog.class_name(new) not in (new, old):
                raise MlstratError(
                    f'"{new}" is an earlier name of "{catalog.class_name(new)}". Choose another.'
                )
            action.add("class", old=old, new=new)
