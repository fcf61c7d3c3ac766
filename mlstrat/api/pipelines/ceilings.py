"""Ceiling analyses: worked out from a table, and kept with the project."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mlstrat.analysis.ceiling import Ceiling, blame, from_metrics, from_results
from mlstrat.api.pipelines.saved_analyses import SavedAnalyses
from mlstrat.arrays import Bools
from mlstrat.errors import MlstratError
from mlstrat.inputs.analyses.stages import StageMetrics, StageResults, read_stages
from mlstrat.public import public
from mlstrat.store.analyses import SavedCeiling
from mlstrat.store.state import State


@public
def ceiling(
    source: Any,
    *,
    lower_is_better: bool | None = None,
    efforts: Mapping[str, float] | None = None,
    end_to_end: float | None = None,
) -> Ceiling:
    """Find the stage of a pipeline that deserves the work.

    `source` is a table of `stage,metric`, or per-example results such as `substitute` gives. `efforts` has each
    stage's cost in any one unit, and `end_to_end` is the score of a single model to compare with.
    """
    read = source if isinstance(source, StageMetrics | StageResults) else read_stages(source)
    if isinstance(read, StageResults):
        if lower_is_better:
            raise MlstratError("Per-example results are 1 for right and 0 for wrong, so higher is better.")
        return replace(from_results(read.names, read.right), failures=read.failures).given(
            efforts, end_to_end
        )
    lower = read.lower_is_better if lower_is_better is None else lower_is_better
    return from_metrics(read.names, read.metrics, lower_is_better=lower).given(
        read.efforts | dict(efforts or {}), end_to_end
    )


def blamed_on(state: State, analysis: str, stage: str) -> Bools:
    """The project's examples whose error a saved analysis blames on that stage."""
    found = np.zeros(state.dataset.size, bool)
    saved = state.catalog.analyses.get(("ceiling", analysis))
    if saved and saved.blame:
        table = state.snapshots.table(saved.blame)
        found[table["row"][table["stage"] == stage]] = True
    return found


class Ceilings(SavedAnalyses[Ceiling]):
    """The project's ceiling analyses, by name."""

    kind = "ceiling"
    _result, _encoding = Ceiling, SavedCeiling

    def add(
        self,
        name: str,
        source: Any,
        *,
        lower_is_better: bool | None = None,
        efforts: Mapping[str, float] | None = None,
        end_to_end: float | None = None,
    ) -> Ceiling:
        """Analyse a table as `ceiling` does, and save the result under this name."""
        read = read_stages(source)
        result, blamed = (
            ceiling(read, lower_is_better=lower_is_better, efforts=efforts, end_to_end=end_to_end),
            None,
        )
        if isinstance(read, StageResults):
            steps = blame(read.right)
            rows = self._store.state().dataset.rows(read.ids[steps > 0])
            if len(rows) and (rows >= 0).all():
                blamed = pd.DataFrame(
                    {"row": rows, "stage": pd.Categorical.from_codes(steps[steps > 0], read.names)}
                )
        self._put(name, result, blamed)
        return result

    def estimate(self, name: str, efforts: Mapping[str, float], end_to_end: float | None) -> None:
        """Replace a saved analysis's effort estimates and end-to-end score."""
        saved = self.get(name)
        bare = replace(saved, stages=[replace(step, effort=None) for step in saved.stages], end_to_end=None)
        self._put(name, bare.given(efforts, end_to_end), self._entry(name).blame)

    def opens_in_grid(self, name: str) -> bool:
        """Whether the analysis knows which examples each stage is to blame for."""
        return self._entry(name).blame is not None
