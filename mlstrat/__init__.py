"""Manual error analysis: tag a model's mistakes, read the tally, and fix the right thing.

>>> import mlstrat
>>> project = mlstrat.Project("mlstrat-project")  # doctest: +SKIP
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mlstrat.errors import MlstratError
from mlstrat.media.allowance import allow_store, allowed_stores, forget_store
from mlstrat.messages import DoFirst, UseOption

if TYPE_CHECKING:
    from mlstrat.analysis.pipeline import Stage, substitute
    from mlstrat.analysis.spill.tree import build_trace
    from mlstrat.api.browse.filters import Filter
    from mlstrat.api.models.diagnosis import curve, diagnose
    from mlstrat.api.models.goals import Goal, Weights
    from mlstrat.api.models.splits import split
    from mlstrat.api.pipelines.ceilings import ceiling
    from mlstrat.api.pipelines.spills import spill
    from mlstrat.api.review.pools import Source
    from mlstrat.project import Project
    from mlstrat.report import html_report

# Loaded on first use, so that the command line's help does not wait for pandas.
_HOMES = {
    "Filter": "api.browse.filters",
    "Goal": "api.models.goals",
    "Project": "project",
    "Source": "api.review.pools",
    "Stage": "analysis.pipeline",
    "Weights": "api.models.goals",
    "build_trace": "analysis.spill.tree",
    "ceiling": "api.pipelines.ceilings",
    "curve": "api.models.diagnosis",
    "diagnose": "api.models.diagnosis",
    "html_report": "report",
    "spill": "api.pipelines.spills",
    "split": "api.models.splits",
    "substitute": "analysis.pipeline",
}

__all__ = [
    "DoFirst",
    "Filter",
    "Goal",
    "MlstratError",
    "Project",
    "Source",
    "Stage",
    "UseOption",
    "Weights",
    "allow_store",
    "allowed_stores",
    "build_trace",
    "ceiling",
    "curve",
    "diagnose",
    "forget_store",
    "html_report",
    "spill",
    "split",
    "substitute",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'mlstrat' has no attribute {name!r}")
    return getattr(import_module(f"mlstrat.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
