"""Manual error analysis for classifiers.

>>> import mlstrat
>>> project = mlstrat.Project("mlstrat-project")  # doctest: +SKIP
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mlstrat.errors import MlstratError

if TYPE_CHECKING:
    from mlstrat.project import Project

# Loaded on first use, so that `mlstrat --help` does not wait for pandas.
_HOMES = {
    "Project": "project",
    "Filter": "api.browse",
    "Goal": "api.models",
    "Source": "api.review.pools",
    "Weights": "api.models",
    "ceiling": "api.ceilings",
    "Stage": "analysis.pipeline",
    "substitute": "analysis.pipeline",
    "diagnose": "api.diagnosis",
    "curve": "api.diagnosis",
    "split": "api.splits",
    "html_report": "report",
    "spill": "api.spills",
    "build_trace": "analysis.spill.tree",
}

__all__ = ["MlstratError", "Project"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'mlstrat' has no attribute {name!r}")
    return getattr(import_module(f"mlstrat.{_HOMES[name]}"), name)
