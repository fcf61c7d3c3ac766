"""Running a user's pipeline with its stages replaced, one after another, by their ground truth."""

import operator
import pickle
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mlstrat import formatting
from mlstrat.errors import MlstratError
from mlstrat.progress import track
from mlstrat.public import public

AS_IT_IS = "as it is"
_REMEMBERED = 1000


@public
@dataclass(frozen=True)
class Stage:
    """One stage of a pipeline, for `substitute`: what it does, and what a perfect one would."""

    name: str
    run: Callable[[Any], Any]
    """Takes the output of the stage before; the first stage takes the example."""
    truth: Callable[[Any], Any]
    """Takes the example, and gives what a perfect stage would."""


@dataclass(frozen=True)
class _Failed:
    stage: str
    error: str


def _keyed(value: Any) -> tuple[object, Any]:
    """A value with a key that equal values share. Taken at once, before a stage can change the value in place."""
    import joblib

    try:
        return joblib.hash(value), value
    except (pickle.PicklingError, TypeError, AttributeError):
        return object(), value


@public
def substitute(
    stages: Sequence[Stage],
    examples: Sequence[Any],
    *,
    ids: Sequence[object] | None = None,
    same: Callable[[Any, Any], Any] = operator.eq,
) -> pd.DataFrame:
    """Per-example results: `id`, then 1 or 0 for the system as it is and with each further stage made perfect.

    `same(output, truth)` judges the last stage's output. A stage that raises fails that example, and is
    reported in the `failure` column. An input that a stage has recently had is answered from memory.
    """
    names = [AS_IT_IS, *(stage.name for stage in stages)]
    if not stages or not len(examples) or len({"id", "failure", *names}) < len(names) + 2:
        raise MlstratError("A pipeline needs examples, and stages with names of their own.")
    if ids is not None and len(ids) != len(examples):
        raise MlstratError(
            f"There are {formatting.count(len(ids), 'id')} for {formatting.count(len(examples), 'example')}."
        )
    outputs: dict[tuple[str, object], tuple[object, Any]] = {}

    def finish(key: object, value: Any, rest: Sequence[Stage]) -> Any:
        for stage in rest:
            if (stage.name, key) not in outputs:
                try:
                    outputs[stage.name, key] = _keyed(stage.run(value))
                except Exception as error:
                    outputs[stage.name, key] = None, _Failed(stage.name, f"{type(error).__name__}: {error}")
            key, value = outputs[stage.name, key]
            if isinstance(value, _Failed):
                break
        return value

    rows = []
    for example in track(examples, "Running the pipeline"):
        if len(outputs) > _REMEMBERED:
            outputs.clear()
        starts = [_keyed(example), *(_keyed(stage.truth(example)) for stage in stages)]
        ends = [finish(*start, stages[perfect:]) for perfect, start in enumerate(starts)]
        failed = dict.fromkeys(f"{end.stage}: {end.error}" for end in ends if isinstance(end, _Failed))
        right = [not isinstance(end, _Failed) and bool(np.all(same(end, starts[-1][1]))) for end in ends]
        rows.append([*map(int, right), "; ".join(failed)])
    frame = pd.DataFrame(rows, columns=[*names, "failure"])
    frame.insert(0, "id", list(map(str, range(len(examples)) if ids is None else ids)))
    return frame
