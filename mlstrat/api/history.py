"""One undo history a reviewer, shared by every page, command and call."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from mlstrat.api.base import Capability, rows_of
from mlstrat.api.story import examples_in, told
from mlstrat.errors import MlstratError
from mlstrat.store.events import Redone, Step, Undone
from mlstrat.store.history import rests_on
from mlstrat.store.state import State
from mlstrat.store.store import Action


@dataclass(frozen=True)
class Named:
    """A step that can be undone or redone."""

    id: str
    title: str


@dataclass(frozen=True)
class Turned:
    """A step that was just undone or redone."""

    title: str
    example: str | None
    """The example that it was about, if there was just one."""


class History(Capability):
    """What was said about each example, and this reviewer's undo history."""

    def of(self, example: str) -> pd.DataFrame:
        """Everything that was ever said about an example, oldest first."""
        state = self._state()
        rows_of(state, [example])
        rows = [
            (step.at, step.who, what + (" (undone)" if step.seq in state.undos.undone else ""))
            for step in self._store.read(lambda log: log.mentioning(example))
            for event in step.events
            for what in told(event, example, state)
        ]
        return pd.DataFrame(rows, columns=["when", "who", "what"])

    def next_undo(self) -> Named | None:
        """This reviewer's latest step that is not undone. Imports of predictions are passed over."""
        undone = self._state().undos.undone
        latest = self._store.read(lambda log: log.latest_titled(self._reviewer, undone))
        return Named(*latest[1:]) if latest else None

    def next_redo(self) -> Named | None:
        """The step that this reviewer undid last, unless they have made another since."""
        undone = self._state().undos.undone
        mine = {undo.seq: step for step, undo in undone.items() if undo.who == self._reviewer}
        latest = self._store.read(lambda log: log.latest_titled(self._reviewer))
        if not mine or latest is None or latest[0] > max(mine):
            return None
        step = self._store.read(lambda log: log.at(mine[max(mine)]))
        return Named(step.id, step.title) if step and step.title else None

    def undo(self, step_id: str | None = None) -> Turned:
        """Take back one of this reviewer's steps, by default `next_undo`. The log keeps it, and the undo."""
        with self._action("") as action:
            step = self._own_step(step_id, self.next_undo, "undo")
            if step.seq in action.state.undos.undone:
                raise MlstratError(f"The {step.title} is undone already.")
            self._refuse_if_built_on(action.state, step, "undone")
            self._turn(action, step, Undone(step.seq), "undone")
        return _turned(step)

    def redo(self, step_id: str | None = None) -> Turned:
        """Bring back one of this reviewer's undone steps, by default `next_redo`."""
        with self._action("") as action:
            step = self._own_step(step_id, self.next_redo, "redo")
            if step.seq not in action.state.undos.undone:
                raise MlstratError(f"The {step.title} is not undone.")
            self._refuse_if_built_on(action.state, step, "redone")
            self._refuse_if_ground_moved(action.state, step)
            self._turn(action, step, Redone(step.seq), "redone")
        return _turned(step)

    def _own_step(self, step_id: str | None, default: Callable[[], Named | None], verb: str) -> Step:
        if step_id is None and (named := default()):
            step_id = named.id
        step = self._store.read(lambda log: log.named(step_id or ""))
        if step is None or step.who != self._reviewer or not step.title:
            raise MlstratError(f"{self._reviewer} has nothing to {verb}.")
        return step

    def _refuse_if_built_on(self, state: State, step: Step, turned: str) -> None:
        for later in self._store.read(lambda log: log.after(step.seq, step.id)) or []:
            if later.seq not in state.undos.undone and rests_on(later, step):
                work = later.title or "import of a run"
                reason = "rests on it" if turned == "undone" else "came after it"
                raise MlstratError(f"The {step.title} cannot be {turned}: {later.who}'s {work} {reason}.")

    def _refuse_if_ground_moved(self, state: State, step: Step) -> None:
        """Others may have undone or redone earlier steps, which this one rests on, while it was away."""
        undone_at = state.undos.undone[step.seq].seq
        turned: set[int] = set()
        for later in self._store.read(lambda log: log.after(step.seq, step.id)) or []:
            if later.seq > undone_at:
                turned ^= {event.step for event in later.events if isinstance(event, Undone | Redone)}
        for seq in sorted(seq for seq in turned if seq < step.seq):
            earlier = self._store.read(lambda log, seq=seq: log.at(seq))  # type: ignore[misc]
            if earlier and rests_on(step, earlier):
                change = "undone" if seq in state.undos.undone else "redone"
                raise MlstratError(
                    f"The {step.title} cannot be redone: {earlier.who} has {change} the {earlier.title} since."
                )

    def _turn(self, action: Action, step: Step, event: Undone | Redone, turned: str) -> None:
        action.add(event)
        catalog = action.outcome().catalog
        if catalog is not action.state.catalog and (clash := catalog.name_used_twice()):
            raise MlstratError(
                f"The {step.title} cannot be {turned}: there would be {clash}. Rename the other first."
            )


def _turned(step: Step) -> Turned:
    examples = {example for event in step.events for example in examples_in(event)}
    return Turned(step.title, examples.pop() if len(examples) == 1 else None)
