"""Whether a project's dev and test splits are alike, large enough, and apart from each other."""

import pandas as pd

from mlstrat.analysis.soundness import Soundness, shifts
from mlstrat.api.models.leakage import leakage
from mlstrat.api.view import View
from mlstrat.errors import MlstratError


def soundness_of(dev: View, *, wanted: float, pictures: bool | None) -> Soundness:
    dev.need_correct_rows("Comparing dev with test")
    dev.need_grades()
    if not 0 < wanted < 1:
        raise MlstratError("The difference to detect must lie between 0 and 100%.")
    if not dev.size:
        raise MlstratError(
            f"Every {dev.split} example is excluded, so there is nothing to compare with test."
        )
    state, dataset = dev.state, dev.state.dataset
    test = dataset.in_split("test") & state.kept & (dev.split != "test")
    columns = {"label": pd.Categorical.from_codes(state.labels, dataset.classes)} if dev.task.classes else {}
    in_dev = dev.covered.copy()
    in_dev[dev.to_grade] = True
    for title, column in dev.columns.items():
        # A file that lacks a split leaves its columns empty there, which is no difference between the examples.
        known = dataset.metadata(column).notna().to_numpy()
        if known[in_dev].any() and known[test].any():
            columns[title] = dev.levels(title)
    found = shifts(columns, in_dev, test) if test.any() else []
    tested = {shift.column for shift in found}
    return Soundness(
        dev_examples=int(in_dev.sum()),
        test_examples=int(test.sum()),
        shifts=found,
        untested=[name for name in dict.fromkeys([*columns, *dev.columns]) if name not in tested]
        if test.any()
        else [],
        disagreement=max(dev.error_rate or 0, 1 / dev.size),
        wanted=wanted,
        leakage=leakage(state, pictures=pictures),
    )
