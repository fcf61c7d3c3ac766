"""The command line: a thin layer over the API. Heavy imports wait inside the commands."""

from mlstrat.cli import app, data, diagnosis, guesses, labels, models, pipelines, stores, tags, vision  # noqa: F401
from mlstrat.cli.common import main

__all__ = ["main"]
