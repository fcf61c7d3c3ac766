"""A run's tally, from the project's tags."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mlstrat.analysis.cause import Causes, cause
from mlstrat.analysis.loss_tally import LossTally, loss_tally
from mlstrat.analysis.sample import Marks
from mlstrat.analysis.tally import KindCount, Tally, tally
from mlstrat.api.browse.features import assisted_estimates
from mlstrat.api.labels.corrected_away import corrected_away
from mlstrat.api.review.categories import UNJUDGED
from mlstrat.api.review.kinds import kinds_of, loss_of
from mlstrat.api.view import View
from mlstrat.store.dataset import NONE


def tally_of(view: View, *, assisted: bool = False, union: Sequence[str] = ()) -> Tally:
    catalog, errors, unseen = view.state.catalog, view.errors, view.ungraded
    if view.graded.unknown:  # an output that nobody could grade may be an error of any category
        unknown = (
            view.state.graded_by_people & (view.state.given == NONE) & view.state.dataset.in_split(view.split)
        )
        errors = view.state.dataset.shuffled(view.wrong | unknown)
    marked = {
        category.name: view.marks(category.id, errors).followed_by(unseen) for category in view.categories
    }
    result = tally(
        marked,
        np.pad(view.reviewed[errors], (0, unseen)),
        {name: np.pad(view.unjudged[errors] == value, (0, unseen)) for value, name in UNJUDGED.items()},
        error_rate=view.error_rate,
        run=view.run.name,
        split=view.split,
        labels=view.labels_used,
        corrected_away=corrected_away(view),
        assisted=assisted_estimates(view, marked) if assisted and not len(view.to_grade) else None,
    )
    named = [part for name in union for part in ([name] if catalog.find_category(name) else name.split(","))]
    together = [
        name for name in dict.fromkeys(catalog.category(name).name for name in named) if name in marked
    ]
    return replace(
        result,
        together=result.union(together) if len(together) > 1 else None,
        errors=len(view.errors),
        reviewed=int(view.reviewed[view.errors].sum()),
        ungraded=unseen,
        kinds=[KindCount(kind.name, kind.occurrences, len(kind.rows)) for kind in kinds_of(view)],
        loss=_by_loss(view, result.marks),
        failure_rate=view.graded.estimate,
        **view.answer_counts(errors),
    )


def _by_loss(view: View, marks: dict[str, Marks]) -> LossTally | None:
    if (loss := loss_of(view)) is None:
        return None
    total = float(loss.sizes.sum())
    value = None if view.errors_only else total / loss.scale
    return loss_tally(
        marks, loss.sizes[view.errors], total=total, score=loss.name, value=value, is_rate=loss.is_rate
    )


def causes_of(view: View) -> Causes:
    view.need_correct_rows("Telling a cause from a coincidence")
    found = [
        cause(
            category.name,
            *(
                view.marks(category.id, rows).followed_by(view.ungraded)
                for rows in (view.errors, view.correct)
            ),
        )
        for category in view.categories
    ]
    if view.ungraded:  # these rates take the exact numbers of errors and of correct examples
        found = [replace(row, error_with=None, error_without=None) for row in found]
    return Causes(found, **view.answer_counts(np.flatnonzero(view.covered)))
