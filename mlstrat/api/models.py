"""Scoring runs, comparing two, and choosing one. All against the current labels."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from operator import itemgetter

import numpy as np
import pandas as pd

from mlstrat import words
from mlstrat.analysis.choose import Choice, Limit, choose
from mlstrat.analysis.compare import Comparison, category_change
from mlstrat.analysis.intervals import ALPHA, Estimate, paired_difference, sign_test
from mlstrat.analysis.metrics import SCORES, Metrics, metrics, weighted_error
from mlstrat.api.base import Capability
from mlstrat.api.changes import Changes
from mlstrat.api.view import View, current_labels
from mlstrat.arrays import Bools, Floats
from mlstrat.errors import MlstratError
from mlstrat.inputs.headers import split_name
from mlstrat.store.catalog import Catalog
from mlstrat.store.events import GoalSet
from mlstrat.store.goals import metric_text, metric_with_class
from mlstrat.store.ledger import NO, YES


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
            known["weighted_error"] = self.weighted.get(run, scored.error).value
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


def _weights(views: list[View], shared: Bools, weights: Weights) -> tuple[Floats, list[str]]:
    """One weight an example, for all runs alike. An example has a tag if it has it under any of them."""
    view = views[-1]
    state, dataset = view.state, view.state.dataset
    values, notes = np.ones(int(shared.sum())), []
    if weights.column:
        if (column := dataset.column_named(view.run, weights.column)) is None:
            names = words.quoted(dataset.columns(view.run)) or "none"
            raise MlstratError(f'No column "{weights.column}" for weights. There are {names}.')
        values = pd.to_numeric(dataset.metadata(column)[shared].astype(object), errors="coerce").to_numpy(
            float
        )
    for name, weight in weights.classes.items():
        if dataset.code(name) < 0:
            raise MlstratError(
                f'There is no class "{name}". The classes are {words.quoted(dataset.classes)}.'
            )
        values = values * np.where(view.labels[shared] == dataset.code(name), weight, 1)
    for name, weight in weights.tags.items():
        answers = np.array([each.answers(state.catalog.category(name).id).value[shared] for each in views])
        values = values * np.where((answers == YES).any(axis=0), weight, 1)
        if unchecked := int((~np.isin(answers, (YES, NO)).any(axis=0)).sum()):
            notes.append(
                f'{words.count(unchecked, "example")} were never checked for "{name}" and count as without it, '
                "which tells against the runs whose errors were tagged."
            )
    if not (np.isfinite(values) & (values >= 0)).all() or not values.any():
        raise MlstratError("Every example needs a weight of 0 or more, and some must be above 0.")
    return values, notes


def _stored(goal: Goal, catalog: Catalog) -> GoalSet:
    """A goal by the ids of its classes and categories, which have been checked."""
    classes = {catalog.classes.find(name): float(weight) for name, weight in goal.weights.classes.items()}
    return GoalSet(
        metric_with_class(goal.optimize, catalog.classes),
        [metric_with_class(limit, catalog.classes) for limit in goal.limits],
        goal.maximize,
        goal.weights.column,
        {id: weight for id, weight in classes.items() if id is not None},
        {catalog.category(name).id: float(weight) for name, weight in goal.weights.tags.items()},
    )


def _restored(saved: GoalSet, catalog: Catalog) -> Goal:
    """A saved goal in today's names. After a merge, the larger weight counts; a removed category has none."""
    classes = {
        catalog.classes.name(id): w for id, w in sorted(saved.class_weights.items(), key=itemgetter(1))
    }
    tags = {
        category.name: weight
        for id, weight in sorted(saved.category_weights.items(), key=itemgetter(1))
        if (category := catalog.surviving_category(id))
    }
    limits = [metric_text(limit, catalog.classes) for limit in saved.limits]
    weights = Weights(saved.weight_column, classes, tags)
    return Goal(metric_text(saved.optimize, catalog.classes), limits, saved.maximize, weights)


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
            values, caveats = _weights(complete, shared, weights)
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
        catalog = self._state().catalog
        return _restored(catalog.goal, catalog) if catalog.goal else Goal()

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
            with self._action("change to the goal") as action:
                if (stored := _stored(goal, action.state.catalog)) != action.state.catalog.goal:
                    action.add(stored)
        caveat, catalog = scores.headline, self._state().catalog
        if catalog.goal and not all(map(catalog.surviving_category, catalog.goal.category_weights)):
            caveat = (
                f"The goal weighs a category that has been removed, and that weight is left out. {caveat}"
            )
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
        changes = Changes(before, after)
        fixed, broken, to_review = changes.fixed, changes.broken, changes.to_review()
        counts = [view.answer_counts(rows) for view, rows in to_review]
        return Comparison(
            first=first,
            second=second,
            split=after.split,
            labels=current_labels(state),
            examples=examples,
            left_out=int((before.covered ^ after.covered).sum()),
            fixed=len(fixed),
            broken=len(broken),
            still_wrong=len(changes.still_wrong),
            p_value=sign_test(len(fixed), len(broken)),
            difference=paired_difference(len(broken), len(fixed), examples),
            unreviewed=sum(int((~view.reviewed[rows]).sum()) for view, rows in to_review),
            categories=[
                category_change(c.name, changes.groups(c), examples) for c in state.catalog.categories
            ],
            disagreements=sum(count["disagreements"] for count in counts),
            from_other_runs=sum(count["from_other_runs"] for count in counts),
        )
