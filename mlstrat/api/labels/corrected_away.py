"""The errors that a run's tally lacks, because their labels were corrected before its import or rebase."""

import numpy as np

from mlstrat.api.labels.audit_status import as_given, checked_blind
from mlstrat.api.view import View
from mlstrat.arrays import Ints


def corrected_away(view: View) -> Ints:
    """For each such error, how many of the view's errors come before it in the project's random order.

    There are none once an audit has checked every error, since the reviewed ones are then no cleaner than the rest.
    """
    if not view.run.corrections or checked_blind(view.state)[view.errors].all():
        return np.zeros(0, int)
    order = view.state.dataset.shuffled(view.wrong | as_given(view).wrong)
    is_left = view.wrong[order]
    return is_left.cumsum()[~is_left]
