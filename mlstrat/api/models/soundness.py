"""Whether a project's dev and test splits are alike, large enough, and apart from each other."""

import pandas as pd

from mlstrat.analysis.soundness import Soundness, shifts
from mlstrat.api.labels.identical import identical_groups
from mlstrat.api.view import View
from mlstrat.errors import MlstratError


def soundness_of(dev: View, *, wanted: float, pictures: bool) -> Soundness:
    dev.need_correct_rows("Comparing dev with test")
    if not 0 < wanted < 1 or not dev.size:
        raise MlstratError("The wanted difference lies between 0 and 100%, and dev needs examples.")
    state, dataset = dev.state, dev.state.dataset
    test = dataset.in_split("test") & (state.labels >= 0) & (dev.split != "test")
    columns = {"label": pd.Categorical.from_codes(state.labels, dataset.classes)} if dev.task.classes else {}
    columns |= {name: dev.levels(name) for name in dev.columns}
    return Soundness(
        dev_examples=dev.size,
        test_examples=int(test.sum()),
        shifts=shifts(columns, dev.covered, test) if test.any() else [],
        disagreement=max(dev.error_rate or 0, 1 / dev.size),
        wanted=wanted,
        identical=[dataset.ids(group) for group in identical_groups(dataset)] if pictures else None,
    )
