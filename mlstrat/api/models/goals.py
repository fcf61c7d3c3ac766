"""What a run is chosen by: a metric, limits, and what each example counts for."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from operator import itemgetter

import numpy as np
import pandas as pd

from mlstrat import formatting
from mlstrat.api.view import View
from mlstrat.arrays import Bools, Floats
from mlstrat.errors import MlstratError
from mlstrat.public import public
from mlstrat.store.catalog import Catalog
from mlstrat.store.events import GoalSet
from mlstrat.store.goals import metric_text, metric_with_class
from mlstrat.store.ledger import NO, YES


@public
@dataclass(frozen=True)
class Weights:
    """What an example counts for: a column's value, times the weight of its class and of each of its tags."""

    column: str | None = None
    classes: dict[str, float] = field(default_factory=dict)
    tags: dict[str, float] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.column or self.classes or self.tags)


@public
@dataclass(frozen=True)
class Goal:
    """One metric to optimize, and limits that a run must meet to be chosen at all.

    A metric is "error", "accuracy", "precision", "recall", "f1", "weighted_error", one class's such as "recall:cat",
    or a figure attached to the runs. Such a figure is minimized, unless `maximize`.

    >>> Goal("accuracy", ["latency_ms <= 100"]).optimize
    'accuracy'
    """

    optimize: str = "error"
    limits: Sequence[str] = ()
    """Such as "latency_ms<=100"."""
    maximize: bool | None = None
    weights: Weights = field(default_factory=Weights)


def example_weights(views: list[View], shared: Bools, weights: Weights) -> tuple[Floats, list[str]]:
    """One weight an example, for all runs alike. An example has a tag if it has it under any of them."""
    view = views[-1]
    state, dataset = view.state, view.state.dataset
    values, notes = np.ones(int(shared.sum())), []
    if weights.column:
        column = view.column(weights.column)
        values = pd.to_numeric(dataset.metadata(column)[shared].astype(object), errors="coerce").to_numpy(
            float
        )
    for name, weight in weights.classes.items():
        classes = view.task.editor.choices(dataset.classes) if view.task.editor else dataset.classes
        if name not in classes and (view.task.editor or dataset.code(name) < 0):
            known = (
                f"The classes are {formatting.quoted(classes)}." if len(classes) else "This task has none."
            )
            raise MlstratError(f'There is no class "{name}". {known}')
        values = values * np.where(view.having(view.labels[shared], name), weight, 1)
    for name, weight in weights.tags.items():
        answers = np.array([each.answers(state.catalog.category(name).id).value[shared] for each in views])
        values = values * np.where((answers == YES).any(axis=0), weight, 1)
        if unchecked := int((~np.isin(answers, (YES, NO)).any(axis=0)).sum()):
            notes.append(
                f'{formatting.count(unchecked, "example was", "examples were")} never checked for "{name}", and got '
                "no extra weight. That favours the runs whose errors you have not reviewed."
            )
    if not (np.isfinite(values) & (values >= 0)).all() or not values.any():
        raise MlstratError("Every example needs a weight of 0 or more, and some must be above 0.")
    return values, notes


def stored_goal(goal: Goal, catalog: Catalog) -> GoalSet:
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


def restored_goal(saved: GoalSet, catalog: Catalog) -> Goal:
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
