"""A project's runs: their error counts, names, figures and pictures."""

from dataclasses import dataclass, replace
from math import isfinite
from pathlib import Path

import numpy as np
import pandas as pd

from mlstrat import formatting
from mlstrat.api.base import Capability, clean_name
from mlstrat.api.runs.importing import add_pictures, picture_folder
from mlstrat.api.runs.other_inputs import other_pictures_there
from mlstrat.api.view import View, current_labels, is_optimistic
from mlstrat.errors import MlstratError
from mlstrat.media.fields import PICTURE_FIELD
from mlstrat.media.locate import Located, locate
from mlstrat.messages import Message
from mlstrat.split_names import in_order
from mlstrat.store import events


@dataclass(frozen=True)
class SplitSummary:
    examples: int
    errors: int
    error_rate: float | None
    corrected_errors: int
    corrected_error_rate: float | None


@dataclass(frozen=True)
class Summary:
    run: str
    labels: str
    corrected_labels: str
    corrected_is_optimistic: bool
    splits: dict[str, SplitSummary]
    notice: str

    @property
    def headline(self) -> str:
        corrected = (
            f" Corrected errors use the {self.corrected_labels}."
            if self.corrected_labels != self.labels
            else ""
        )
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
                f"{s.errors:,}",
                formatting.percent(s.error_rate),
                f"{s.corrected_errors:,}",
            )
            for name, s in self.splits.items()
        ]
        return pd.DataFrame(rows, columns=["split", "examples", "errors", "error rate", "corrected errors"])


class Runs(Capability):
    """A project's runs: each is one model's outputs."""

    def names(self) -> list[str]:
        """Oldest first."""
        return [run.name for run in self._store.state().catalog.runs]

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
            size = then.size or int(then.covered.sum())
            splits[split] = SplitSummary(
                size, int(then.wrong.sum()), then.error_rate, int(now.wrong.sum()), now.error_rate
            )
        return Summary(
            view.run.name, view.labels_used, current_labels(state), is_optimistic(state), splits, view.notice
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

    def attach(self, run: str, figures: dict[str, float]) -> None:
        """Attach figures of your own, such as latency_ms or train_size."""
        cleaned = {clean_name(name, "figure"): float(value) for name, value in figures.items()}
        if not all(map(isfinite, cleaned.values())):
            raise MlstratError("A figure must be a finite number.")
        with self._action(f'change to {formatting.quoted(cleaned)} of the run "{run}"') as action:
            action.add(events.FiguresAttached(action.state.catalog.run(run).id, cleaned))

    def set_total(self, run: str | None, total: int, split: str | None = None) -> None:
        """Say how many examples a split has, for a run that lists errors only."""
        with self._action("change to the number of examples") as action:
            view = View.of(action.state, run, split)
            if not view.errors_only or total < view.covered.sum():
                raise MlstratError(
                    f"A total is for a run of errors only, and at least its {view.covered.sum():,} rows."
                )
            action.add(events.TotalsSet(view.run.id, {view.split: int(total)}))

    def rebase(self, run: str | None = None) -> None:
        """Make the run's tally use the current labels."""
        with self._action("") as action:
            chosen = action.state.catalog.run(run)
            action.add(events.RunRebased(chosen.id, action.state.corrections.accepted))
            action.title = f'rebase of the run "{chosen.name}"'

    def point_at(self, images: str | Path) -> Located:
        """Look for all pictures in another folder."""
        dataset = self._state().dataset
        located = locate(dataset.input(PICTURE_FIELD), dataset.id_column, picture_folder(images), named=True)
        if not located.found.any():
            raise MlstratError(f"{images}: holds none of this project's pictures.")
        if different := other_pictures_there(dataset, located):
            remark = f"Some differ from the pictures that they take the place of, such as {different}. Earlier tags stay."
            located = replace(located, remarks=[*located.remarks, remark])
        with self._action("change of the pictures' folder") as action:
            add_pictures(self._store, action, np.arange(dataset.size), located)
        return located
