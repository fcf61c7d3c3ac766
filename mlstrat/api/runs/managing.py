"""A project's runs: their error counts, names, figures and pictures."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import isfinite
from pathlib import Path

import numpy as np
import pandas as pd

from mlstrat import formatting
from mlstrat.api.base import Capability, clean_name
from mlstrat.api.runs.finding_media import add_pictures, look_in
from mlstrat.api.runs.other_inputs import other_pictures_there
from mlstrat.api.view import View, current_labels, is_optimistic, task_of
from mlstrat.errors import MlstratError
from mlstrat.media.fields import NOUNS, PICTURE_FIELD
from mlstrat.media.locate import Located
from mlstrat.messages import Message
from mlstrat.split_names import in_order
from mlstrat.store import events
from mlstrat.store.store import Action


@dataclass(frozen=True)
class SplitSummary:
    examples: int
    errors: int
    error_rate: float | None
    corrected_errors: int
    corrected_error_rate: float | None
    ungraded: int = 0
    """Outputs that wait for a grade. The errors are then those among the rest."""


@dataclass(frozen=True)
class Summary:
    run: str
    labels: str
    corrected_labels: str
    corrected_is_optimistic: bool
    splits: dict[str, SplitSummary]
    notice: str
    noun: str = "label"
    has_corrections: bool = False

    @property
    def headline(self) -> str:
        corrected = f" Corrected errors use the {self.corrected_labels}." if self.has_corrections else ""
        return Message(f'"{self.run}", against the {self.labels}.{corrected}', self.notice)

    def frame(self) -> pd.DataFrame:
        frame = pd.DataFrame(self.splits.values()).assign(
            labels_used=self.labels, corrected_labels=self.corrected_labels
        )
        return frame.set_axis(pd.Index(self.splits, name="split")).reset_index()

    def table(self) -> pd.DataFrame:
        rows = [
            (
                name,
                f"{s.examples:,}",
                f"{s.errors:,} of {s.examples - s.ungraded:,} graded" if s.ungraded else f"{s.errors:,}",
                formatting.percent(s.error_rate),
                "" if s.ungraded else f"{s.corrected_errors:,}",
            )
            for name, s in self.splits.items()
        ]
        return pd.DataFrame(
            rows,
            columns=["split", "examples", "errors", "error rate", f"errors against current {self.noun}s"],
        )


def _attach(action: Action, run: str, figures: Mapping[str, float | None]) -> None:
    chosen = action.state.catalog.run(run)
    cleaned = {
        clean_name(name, "measurement"): None if value is None else float(value)
        for name, value in figures.items()
    }
    if not all(value is None or isfinite(value) for value in cleaned.values()):
        raise MlstratError("A measurement must be a finite number.")
    if changed := {name: value for name, value in cleaned.items() if value != chosen.figures.get(name)}:
        action.add(events.FiguresAttached(chosen.id, changed))


class Runs(Capability):
    """A project's runs: each is one model's outputs."""

    def names(self) -> list[str]:
        """Oldest first."""
        return [run.name for run in self._store.state().catalog.runs]

    def ids(self) -> dict[str, str]:
        """Each run's id, which outlasts a rename, by its name."""
        return {run.name: run.id for run in self._store.state().catalog.runs}

    def once_named(self, name: str) -> str | None:
        """The present name of the run that has or had this one. None if there is no such run."""
        runs = self._store.state().catalog.runs[::-1]
        found = [run for run in runs if run.name == name] or [
            run for run in runs if name in run.earlier_names
        ]
        return found[0].name if found else None

    def figures(self) -> dict[str, dict[str, float]]:
        """The figures attached to each run, by its name."""
        return {run.name: dict(run.figures) for run in self._store.state().catalog.runs}

    def files(self) -> list[Path]:
        """The files that were imported, and the project's own."""
        parts = [part for run in self._store.state().catalog.all_runs.values() for part in run.parts]
        own = [*self._store.folder.glob("*.sqlite*"), *self._store.snapshots.folder.glob("*")]
        return [Path(part.source) for part in parts if part.source] + own

    def summary(self, run: str | None = None) -> Summary:
        """A run's examples and errors on each split."""
        state = self._state()
        view = View.of(state, run)
        splits = {}
        for split in in_order(view.run.splits):
            then, now = View(state, view.run, split), View(state, view.run, split, current=True)
            size = len(then.to_grade) or then.size or int(then.covered.sum())
            splits[split] = SplitSummary(
                size,
                int(then.wrong.sum()),
                then.error_rate,
                int(now.wrong.sum()),
                now.error_rate,
                then.ungraded,
            )
        return Summary(
            view.run.name,
            view.labels_used,
            current_labels(view.state),
            is_optimistic(view.state),
            splits,
            view.notice,
            view.task.words.label,
            bool(view.run.corrections or view.state.corrections.accepted),
        )

    def frame(self) -> pd.DataFrame:
        """A row a run."""
        rows = [
            {
                "run": run.name,
                "splits": ", ".join(in_order(run.splits)),
                "examples": sum(sum(part.split_sizes.values()) for part in run.parts),
                "file": ", ".join(Path(part.source).name for part in run.parts if part.source),
            }
            | run.figures
            for run in self._state().catalog.runs
        ]
        return pd.DataFrame(rows, columns=None if rows else ["run", "splits", "examples", "file"])

    def rename(self, run: str, name: str) -> None:
        """Give a run another name. Nothing that refers to it changes."""
        name = clean_name(name, "run")
        with self._action(f'renaming of the run "{run}" to "{name}"') as action:
            catalog = action.state.catalog
            if name != run and any(other.name == name for other in catalog.runs):
                raise MlstratError(f'There already is a run "{name}".')
            if catalog.run(run).name != name:
                action.add(events.RunRenamed(catalog.run(run).id, name))

    def remove(self, run: str) -> None:
        """Hide a run. Its examples and their tags stay, and `Project.undo` brings it back."""
        with self._action(f'removal of the run "{run}"') as action:
            action.add(events.RunRemoved(action.state.catalog.run(run).id))

    def attach(self, run: str, figures: Mapping[str, float | None]) -> None:
        """Attach measurements of your own, such as latency_ms or train_size. None takes one off."""
        with self._action(f'change to {formatting.quoted(figures)} of the run "{run}"') as action:
            _attach(action, run, figures)

    def set_figure(self, name: str, values: Mapping[str, float | None]) -> None:
        """Attach one measurement to several runs, by their names, as one step."""
        with self._action(f'change to "{name}"') as action:
            for run, value in values.items():
                _attach(action, run, {name: value})

    def set_total(self, run: str | None, total: int, split: str | None = None) -> None:
        """Say how many examples a split has, for a run that lists errors only."""
        with self._action("change to the number of examples") as action:
            view = View.of(action.state, run, split)
            if not view.run.errors_only(view.split) or total < view.covered.sum():
                raise MlstratError(
                    f"A total is for a run of errors only, and at least its {view.covered.sum():,} rows."
                )
            action.add(events.TotalsSet(view.run.id, {view.split: int(total)}))

    def rebase(self, run: str | None = None) -> None:
        """Make the run's tally use the current labels."""
        with self._action("") as action:
            chosen = action.state.catalog.run(run)
            action.add(events.RunRebased(chosen.id, action.state.under(chosen.id).corrections.accepted))
            action.title = f'switch of "{chosen.name}" to the current {task_of(action.state).words.label}s'

    def point_at(self, images: str | Path) -> Located:
        """Look for all pictures or clips in another folder, in a zip, or under an address in a store."""
        dataset = self._state().dataset
        kind = dataset.file_kind if dataset.has_files else None
        located = look_in(images, dataset.input(PICTURE_FIELD), dataset.id_column, kind)
        nouns = f"{NOUNS[located.kind]}s"
        if not located.found.any():
            raise MlstratError(f"{images}: holds none of this project's {nouns}.")
        if different := other_pictures_there(dataset, located):
            remark = f"Some differ from the {nouns} that they take the place of, such as {different}. Earlier tags stay."
            located = replace(located, remarks=[*located.remarks, remark])
        with self._action(f"change of the {nouns}' folder") as action:
            add_pictures(self._store, action, np.arange(dataset.size), located)
        return located
