"""The examples that are tagged "mislabeled", and for which nobody has said what the label should be."""

import numpy as np

from mlstrat.api.view import View
from mlstrat.arrays import Ints
from mlstrat.store.catalog import MISLABELED
from mlstrat.store.corrections import PENDING
from mlstrat.store.dataset import NONE
from mlstrat.store.ledger import YES
from mlstrat.store.state import State


def waiting_for_a_label(state: State) -> Ints:
    """In the project's random order. A tag is about the label that was seen, so a corrected one waits no more."""
    category = state.catalog.surviving_category(MISLABELED)
    if not state.catalog.runs or category is None or category.id != MISLABELED:
        return np.zeros(0, int)
    tagged = View(state, state.run_in_view, "all", current=True).answers(MISLABELED).value == YES
    proposed = state.dataset.among(list(state.corrections.having(PENDING)))
    return state.dataset.shuffled(tagged & ~proposed & (state.labels != NONE))
