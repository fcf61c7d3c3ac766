"""Scoring runs, comparing two, and choosing one. All against the current labels."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mlstrat import formatting
from mlstrat.analysis.choose import Choice, Limit, choose, score_name
from mlstrat.analysis.compare import Comparison, category_change
from mlstrat.analysis.intervals import ALPHA, Estimate, paired_difference, sign_test, weighted_error
from mlstrat.analysis.loss_tally import LossChange
from mlstrat.analysis.losses import loss_change
from mlstrat.api.base import Capability
from mlstrat.api.models.changes import Changes
from mlstrat.api.models.goals import Goal, Weights, example_weights, restored_goal, stored_goal
from mlstrat.api.view import View, current_labels
from mlstrat.arrays import Bools
from mlstrat.errors import MlstratError
from mlstrat.messages import Message
from mlstrat.split_names import split_name
from mlstrat.tasks.base import Metrics
from mlstrat.tasks.per_class import PerClassMetrics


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
        examples = formatting.count(next(iter(self.metrics.values())).examples, f"{self.split} example")
        remarks = {run: Message(scored.remark()).parts for run, scored in self.metrics.items()}
        said = []
        for remark in dict.fromkeys(part for parts in remarks.values() for part in parts):
            runs = [run for run, parts in remarks.items() if remark in parts]
            said.append(remark if len(runs) == len(remarks) else f"For {formatting.quoted(runs)}: {remark}")
        return Message(f"Scored on {examples}, against the {self.labels}.", *said, *self.notes)

    def figures(self) -> dict[str, dict[str, float]]:
        """Everything that a goal can name, by run."""
        return {
            run: self.attached[run]
            | scored.figures()
            | {"weighted_error": self.weighted.get(run, scored.error).value}
            for run, scored in self.metrics.items()
        }

    def _estimates(self, run: str) -> dict[str, Estimate]:
        return self.metrics[run].estimates() | (
            {"weighted_error": self.weighted[run]} if self.weighted else {}
        )

    def estimate(self, run: str, metric: str) -> Estimate | None:
        """A figure that a goal can name, with its interval. A user's own measurement has none."""
        scored = self.metrics[run]
        if metric == "accuracy":
            return Estimate(1 - scored.error.value, 1 - scored.error.high, 1 - scored.error.low)
        if isinstance(scored, PerClassMetrics) and (of_class := scored.of_class(metric)):
            return of_class
        return ({"weighted_error": scored.error} | self._estimates(run)).get(metric)

    def frame(self) -> pd.DataFrame:
        rows = [
            {"run": run, "metric": name, **vars(estimate), "labels_used": self.labels}
            for run in self.metrics
            for name, estimate in self._estimates(run).items()
        ]
        return pd.DataFrame(rows)

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            [
                {"run": run} | {score_name(n): str(e) for n, e in self._estimates(run).items()}
                for run in self.metrics
            ]
        )


def _about_grades(views: list[View]) -> list[str]:
    """What to know when the grades of these runs are set side by side."""
    said = []
    if any(view.ungraded for view in views):
        said.append(
            "People have graded only a random sample, so counts are of that alone, and intervals allow for the rest."
        )
    if len({view.run.grader for view in views}) > 1:
        graders = (f'"{view.run.name}" from {view.run.grader or "people"}' for view in views)
        said.append(f"The runs were not graded alike. The grades are: {'; '.join(graders)}.")
    return said


def _loss_change(before: View, after: View, shared: Bools) -> LossChange | None:
    first, second = (view.task.loss(*view.values(shared)) for view in (before, after))
    if first is None or second is None or not first.scale:
        return None
    scores = [float(loss.sizes.sum()) / first.scale for loss in (first, second)]
    return LossChange(
        first.name, scores[0], scores[1], loss_change(first.sizes, second.sizes, first.scale), first.is_rate
    )


class Models(Capability):
    """The runs' scores, and the goal that one is chosen by."""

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
        if waiting := [view for view in complete if view.ungraded and not view.graded.is_sample]:
            if len(waiting) == len(complete):
                waiting[-1].need_grades()
            notes += [
                f'"{view.run.name}" is left out: too few of its outputs are graded.' for view in waiting
            ]
            complete = [view for view in complete if not view.ungraded or view.graded.is_sample]
        notes += [*_about_grades(complete), *filter(None, [complete[0].task.rule])]
        shared = np.logical_and.reduce([view.covered for view in complete])
        if not shared.any():
            raise MlstratError(
                f"The runs share no {split} example, so they cannot be ranked. "
                "Remove the runs that were made on other data."
            )
        apart = int(np.logical_or.reduce([view.covered for view in complete]).sum() - shared.sum())
        if apart and not any(view.ungraded for view in complete):
            notes.append(
                f"Only examples that every run has are scored: {apart:,} that some run lacks are left out."
            )
        weighted = {}
        if weights:
            values, caveats = example_weights(complete, shared, weights)
            weighted = {view.run.name: weighted_error(view.wrong[shared], values) for view in complete}
            notes += caveats
        scored = {view.run.name: view.task.metrics(*view.values(shared)) for view in complete}
        for view in complete:  # its own sample tells the most, and gives the interval that its tally has
            if view.ungraded and view.graded.estimate:
                scored[view.run.name] = replace(scored[view.run.name], error=view.graded.estimate)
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
        return restored_goal(catalog.goal, catalog) if catalog.goal else Goal()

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
                if (stored := stored_goal(goal, action.state.catalog)) != action.state.catalog.goal:
                    action.add(stored)
        caveat, catalog = scores.headline, self._state().catalog
        if catalog.goal and not all(map(catalog.surviving_category, catalog.goal.category_weights)):
            caveat = (
                f"The goal weighs a category that has been removed, and that weight is left out. {caveat}"
            )
        return replace(choice, caveat=Message(*self._doubts(choice, chosen, scores), caveat))

    def _doubts(self, choice: Choice, goal: Goal, scores: Scoreboard) -> list[str]:
        """What could come out otherwise on other examples of the same kind."""
        if choice.winner is None:
            return []
        said, second, best = [], choice.runner_up, scores.estimate(choice.winner, goal.optimize)
        if second and goal.optimize in ("error", "accuracy"):
            p = self.compare(second, choice.winner, scores.split).p_value
            if p >= ALPHA:
                said.append(f'Its lead over "{second}" could be chance (p-value {formatting.p_value(p)}).')
        elif second and (paired := self._paired(second, choice.winner, goal, scores.split)):
            if not paired.is_clear:
                said.append(f'Its lead over "{second}" could be chance.')
        elif (
            second
            and best
            and (other := scores.estimate(second, goal.optimize))
            and not best.is_apart_from(other)
        ):
            said.append(f'Its lead over "{second}" could be chance: their 95% intervals do not lie apart.')
        for limit in map(Limit.parse, goal.limits):
            found = scores.estimate(choice.winner, limit.metric)
            if found and limit.failure(found.high if limit.at_most else found.low):
                said.append(f"It may miss the limit on other examples: its {limit.metric} is {found}.")
        return said

    def _paired(self, first: str, second: str, goal: Goal, split: str) -> LossChange | None:
        """The change in the goal's score, if that is the task's loss."""
        before, after = (View.of(self._state(), run, split, current=True) for run in (first, second))
        change = _loss_change(before, after, before.covered & after.covered)
        return change if change and change.score == score_name(goal.optimize) else None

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
            view.need_correct_rows("Comparing two runs")
            view.need_grades()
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
            labels=current_labels(state, [before.run, after.run]),
            examples=examples,
            left_out=0 if before.ungraded or after.ungraded else int((before.covered ^ after.covered).sum()),
            caveat=" ".join(_about_grades([before, after])),
            loss=_loss_change(before, after, shared),
            fixed=len(fixed),
            broken=len(broken),
            still_wrong=len(changes.still_wrong),
            p_value=sign_test(len(fixed), len(broken)),
            difference=paired_difference(len(broken), len(fixed), examples),
            unreviewed=sum(int((~view.reviewed[rows]).sum()) for view, rows in to_review),
            categories=[
                category_change(
                    c.name, changes.groups(c), examples, is_sample=bool(before.ungraded or after.ungraded)
                )
                for c in after.categories
            ],
            disagreements=sum(count["disagreements"] for count in counts),
            from_other_runs=sum(count["from_other_runs"] for count in counts),
        )
