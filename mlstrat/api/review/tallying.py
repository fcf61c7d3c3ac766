"""A run's tally, from the project's tags."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mlstrat.analysis.cause import Causes, cause
from mlstrat.analysis.tally import Tally, tally
from mlstrat.api.browse.features import assisted_estimates
from mlstrat.api.labels.corrected_away import corrected_away
from mlstrat.api.review.categories import UNJUDGED
from mlstrat.api.view import View


def tally_of(view: View, *, assisted: bool = False, union: Sequence[str] = ()) -> Tally:
    catalog, errors = view.state.catalog, view.errors
    marked = {category.name: view.marks(category.id, errors) for category in catalog.categories}
    result = tally(
        marked,
        view.reviewed[errors],
        {name: view.unjudged[errors] == value for value, name in UNJUDGED.items()},
        error_rate=view.error_rate,
        run=view.run.name,
        split=view.split,
        labels=view.labels_used,
        corrected_away=corrected_away(view),
        assisted=assisted_estimates(view, marked) if assisted else None,
    )
    named = [part for name in union for part in ([name] if catalog.find_category(name) else name.split(","))]
    together = list(dict.fromkeys(catalog.category(name).name for name in named))
    return replace(
        result, together=result.union(together) if len(together) > 1 else None, **view.answer_counts(errors)
    )


def causes_of(view: View) -> Causes:
    view.need_correct_rows("Telling a cause from a coincidence")
    return Causes(
        [
            cause(category.name, view.marks(category.id, view.errors), view.marks(category.id, view.correct))
            for category in view.state.catalog.categories
        ],
        **view.answer_counts(np.flatnonzero(view.covered)),
    )
