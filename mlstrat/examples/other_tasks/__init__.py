"""The demos of multi-label data, transcripts and regression. `python -m mlstrat.examples.other_tasks` makes their files."""

from pathlib import Path

MADE = Path(__file__).parent / "made"
