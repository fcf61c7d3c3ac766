"""Scoring runs, comparing two, and choosing one. All against the current labels."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace

import numpy as np
import pandas as pd

from mlstrat import words
from mlstrat.analysis.choose import Choice, Limit, choose
from mlstrat.analysis.compare import Comparison, category_change
from mlstrat.analysis.intervals import ALPHA, Estimate, paired_difference, sign_test
from mlstrat.analysis.metrics import SCORES, Metrics, metrics, weighted_error
from mlstrat.api.base import Capability
from mlstrat.api.view import View, changed_rows, current_labels, marks
from mlstrat.arrays import Bools, Floats
from mlstrat.errors import MlstratError
from mlstrat.inputs.headers import split_name
from mlstrat.store.answers import REVIEWED, UNCHECKED


@dataclass(frozen=True)
class Weights:
    """What an example counts for: a column's value, times the weight of its class and of each of its tags."""

    column: str | None = None
    classes: dict[str, float] = field(default_factory=dict)
    tags: dict[str, float] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.column or self.classes or self.tags)


@dataclass(frozen=True)
class Goal:
    optimize: str = "error"
    limits: Sequence[str] = ()
    """Such as "latency_ms<=100"."""
    maximize: bool | None = None
    weights: Weights = field(default_factory=Weights)


@dataclass(frozen=True)
class Scoreboard:
    split: str
    labels: str
    metrics: dict[str, Metrics]
    weighted: dict[str, Estimate]
    attached: dict[str, dict[str, float]]
    notes: list[str]

    @property
    def headline(self) -> str:
        examples = words.count(next(iter(self.metrics.values())).examples, f"{self.split} example")
        return " ".join(
            [
                f"On {examples}, against the {self.labels}. Precision, recall and F1 are macro averages.",
                *self.notes,
            ]
        )

    def figures(self) -> dict[str, dict[str, float]]:
        """Everything that a goal can name, by run."""
        found = {}
        for run, scored in self.metrics.items():
            known = {"error": scored.error.value, "accuracy": 1 - scored.error.value}
            known |= {name: getattr(scored, name).value for name in SCORES}
            known |= {"weighted_error": self.weighted[run].value} if self.weighted else {}
            for name in SCORES:
                known |= zip(
                    f"{name}:" + scored.per_class["class"], scored.per_class[name].tolist(), strict=True
                )
            found[run] = self.attached[run] | known
        return found

    def _estimates(self, run: str) -> dict[str, Estimate]:
        scored = {name: getattr(self.metrics[run], name) for name in ("error", *SCORES)}
        return scored | ({"weighted_error": self.weighted[run]} if self.weighted else {})

    def frame(self) -> pd.DataFrame:
        rows = [
            {"run": run, "metric": name, **vars(estimate), "labels_used": self.labels}
            for run in self.metrics
            for name, estimate in self._estimates(run).items()
        ]
        return pd.DataFrame(rows)

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            [{"run": run} | {n: str(e) for n, e in self._estimates(run).items()} for run in self.metrics]
        )


def _weights(view: View, shared: Bools, weights: Weights) -> tuple[Floats, list[str]]:
    state, dataset = view.state, view.state.dataset
    values, notes = np.ones(int(shared.sum())), []
    if weights.column:
        if weights.column not in dataset.metadata_names():
            raise MlstratError(
                f'No column "{weights.column}" for weights. There are {words.quoted(dataset.metadata_names()) or "none"}.'
            )
        values = pd.to_numeric(
            dataset.metadata(view.run, weights.column)[shared].astype(object), errors="coerce"
        ).to_numpy(float)
    for name, weight in weights.classes.items():
        if dataset.code(name) < 0:
            raise MlstratError(
                f'There is no class "{name}". The classes are {words.quoted(dataset.classes)}.'
            )
        values = values * np.where(view.labels[shared] == dataset.code(name), weight, 1)
    for name, weight in weights.tags.items():
        answers = state.answers(state.catalog.category(name).id).value[shared]
        values = values * np.where(answers == 1, weight, 1)
        if unchecked := int((answers == UNCHECKED).sum()):
            notes.append(
                f'{words.count(unchecked, "example")} were never checked for "{name}" and count as without it, '
                "which tells against the runs whose errors were tagged."
            )
    if not (np.isfinite(values) & (values >= 0)).all() or not values.any():
        raise MlstratError("Every example needs a weight of 0 or more, and some must be above 0.")
    return values, notes


class Models(Capability):
    def scores(self, split: str | None = None, weights: Weights | None = None) -> Scoreboard:
        """Every run's metrics, on the examples that they all cover."""
        state = self._state()
        split = split_name(split) if split else View.of(state).split
        views = [
            View(state, run, split, current=True)
            for run in state.catalog.runs
            if split in ("all", *run.splits)
        ]
        views = views or [View.of(state, None, split)]  # which says what splits there are
        complete = [view for view in views if not view.errors_only]
        if not complete:
            views[-1].need_correct_rows("A score")
        notes = [f'"{v.run.name}" is left out: its file lists errors only.' for v in views if v.errors_only]
        shared = np.logical_and.reduce([view.covered for view in complete])
        if not shared.any():
            raise MlstratError(
                f"The runs share no {split} example, so they cannot be ranked. Remove those on other examples."
            )
        if apart := int(np.logical_or.reduce([view.covered for view in complete]).sum() - shared.sum()):
            notes.append(f"Only the runs' overlap is scored: {apart:,} that some run lacks are left out.")
        weighted = {}
        if weights:
            values, caveats = _weights(complete[-1], shared, weights)
            weighted = {view.run.name: weighted_error(view.wrong[shared], values) for view in complete}
            notes += caveats
        labels = state.labels[shared]
        scored = {
            v.run.name: metrics(labels, v.predictions.classes[shared], state.dataset.classes)
            for v in complete
        }
        return Scoreboard(
            split,
            current_labels(state),
            scored,
            weighted,
            {v.run.name: v.run.figures for v in complete},
            notes,
        )

    def goal(self) -> Goal:
        """The saved goal; the lowest error if there is none."""
        saved = self._state().catalog.settings.get("goal")
        return Goal(**saved | {"weights": Weights(**saved["weights"])}) if saved else Goal()

    def choose(
        self, goal: Goal | None = None, split: str | None = None, *, scores: Scoreboard | None = None
    ) -> Choice:
        """Name the winner. A goal given here is saved with the project."""
        chosen = goal or self.goal()
        scores = scores or self.scores(split, chosen.weights)
        choice = choose(
            scores.figures(),
            chosen.optimize,
            [Limit.parse(text) for text in chosen.limits],
            maximize=chosen.maximize,
        )
        if goal is not None:
            with self._action() as action:
                action.add("setting", key="goal", value=asdict(goal))
        caveat = scores.headline
        if choice.winner and (second := choice.runner_up) and chosen.optimize in ("error", "accuracy"):
            p = self.compare(second, choice.winner, scores.split).p_value
            if p >= ALPHA:
                caveat = f'Its lead over "{second}" could be chance (p = {words.p_value(p)}). {caveat}'
        return replace(choice, caveat=caveat)

    def usual_pair(self, run: str, winner: str | None) -> tuple[str, str]:
        """The comparison to open on: from the run in hand to the winner, or else the latest step."""
        *_, before, latest = (other.name for other in self._state().catalog.runs)
        return (run, winner) if winner and winner != run else (before, latest)

    def compare(self, first: str, second: str, split: str | None = None) -> Comparison:
        """What `second` fixed and broke, against `first`."""
        state = self._state()
        after = View.of(state, second, split, current=True)
        before = View.of(state, first, after.split, current=True)
        for view in (before, after):
            view.need_correct_rows("Telling fixed from broken")
        shared = before.covered & after.covered
        if not (examples := int(shared.sum())):
            raise MlstratError(
                f'"{first}" and "{second}" share no {after.split} example, so there is nothing to compare.'
            )
        fixed, broken = changed_rows(before, after)
        groups = fixed, broken, state.dataset.shuffled(before.wrong & after.wrong)
        return Comparison(
            first=first,
            second=second,
            split=after.split,
            labels=current_labels(state),
            examples=examples,
            left_out=int((before.covered ^ after.covered).sum()),
            fixed=len(fixed),
            broken=len(broken),
            still_wrong=len(groups[2]),
            p_value=sign_test(len(fixed), len(broken)),
            difference=paired_difference(len(broken), len(fixed), examples),
            unreviewed=sum(int((~marks(state, REVIEWED, rows).sampled).sum()) for rows in (fixed, broken)),
            categories=[
                category_change(category.name, [marks(state, category.id, rows) for rows in groups], examples)
                for category in state.catalog.categories
            ],
        )
