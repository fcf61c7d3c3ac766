"""A run's tally, from the project's tags."""

from collections.abc import Sequence
from dataclasses import replace

from mlstrat.analysis.cause import Causes, cause
from mlstrat.analysis.tally import Tally, tally
from mlstrat.api.categories import UNANSWERABLE
from mlstrat.api.features import assisted_estimates
from mlstrat.api.view import View, marks
from mlstrat.store.answers import REVIEWED


def tally_of(view: View, *, assisted: bool = False, union: Sequence[str] = ()) -> Tally:
    state, errors = view.state, view.errors
    marked = {category.name: marks(state, category.id, errors) for category in state.catalog.categories}
    result = tally(
        marked,
        marks(state, REVIEWED, errors),
        {name: marks(state, id, errors) for id, name in UNANSWERABLE.items()},
        error_rate=view.error_rate,
        run=view.run.name,
        split=view.split,
        labels=view.labels_used,
        assisted=assisted_estimates(view, marked) if assisted else None,
    )
    named = [
        part for name in union for part in ([name] if state.catalog.find_category(name) else name.split(","))
    ]
    together = list(dict.fromkeys(state.catalog.category(name).name for name in named))
    return replace(result, together=result.union(together)) if len(together) > 1 else result


def causes_of(view: View) -> Causes:
    view.need_correct_rows("Telling a cause from a coincidence")
    state = view.state
    return Causes(
        [
            cause(c.name, marks(state, c.id, view.errors), marks(state, c.id, view.correct))
            for c in state.catalog.categories
        ]
    )
