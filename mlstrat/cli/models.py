"""Commands for scoring, comparing and choosing runs."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from mlstrat.cli.common import Output, echo, main, pairs, run_option, split_option, with_output, with_project
from mlstrat.cli.importing import JUDGING_OPTIONS

if TYPE_CHECKING:
    from mlstrat.project import Project


@main.command()
@JUDGING_OPTIONS[0]
@JUDGING_OPTIONS[1]
@click.option(
    "--only-label", metavar="NAME", help='Narrow a multi-label project to this label. "" widens it again.'
)
@with_project
def judging(project: Project, **settings: Any) -> None:
    """Show or change what counts as an error, in every run."""
    project.judging.set(**settings)
    echo(project.judging.rule() or "This project's task leaves no choice about what an error is.")


@main.command()
@split_option
@with_project
@with_output
def scores(project: Project, split: str | None, out: Output) -> None:
    """Show each run's error, and its task's scores, such as F1, WER or MAE."""
    out.show(project.models.scores(split, project.models.goal().weights))


@main.command()
@click.argument("run_a")
@click.argument("run_b")
@split_option
@with_project
@with_output
def compare(project: Project, run_a: str, run_b: str, split: str | None, out: Output) -> None:
    """Show which of RUN_A's errors RUN_B fixed, and what it broke."""
    comparison = project.compare(run_a, run_b, split)
    out.show(comparison, comparison.detail, comparison.answer_notes())


@main.command()
@split_option
@click.option(
    "--optimize",
    metavar="METRIC",
    help="error, accuracy, precision, recall, f1, weighted_error, recall:CLASS; micro_f1, macro_f1, wer, cer, mae, rmse; "
    "or a measurement of your own (see `runs attach`).",
)
@click.option(
    "--maximize", is_flag=True, default=None, help="Higher is better, for a measurement of your own."
)
@click.option(
    "--limit", "limits", multiple=True, metavar="LIMIT", help='Such as "latency_ms<=100". Repeat it for more.'
)
@click.option("--weight-column", metavar="COLUMN", help="Weigh each example by this column.")
@click.option("--weight-class", multiple=True, metavar="CLASS=N", help="Count this class N times.")
@click.option(
    "--weight-tag", multiple=True, metavar="CATEGORY=N", help="Count examples with this tag N times."
)
@with_project
@with_output
def choose(
    project: Project,
    split: str | None,
    optimize: str | None,
    maximize: bool | None,
    limits: tuple[str, ...],
    weight_column: str | None,
    weight_class: tuple[str, ...],
    weight_tag: tuple[str, ...],
    out: Output,
) -> None:
    """Name the best run within your limits.

    The metric, limits and weights that you give are saved, and used when you give none.
    """
    from mlstrat.api.models.goals import Goal, Weights

    weights = Weights(weight_column, pairs(weight_class, "cat=10"), pairs(weight_tag, "offensive=10"))
    goal = Goal(optimize or ("weighted_error" if weights else "error"), limits, maximize or None, weights)
    choice = project.choose(goal if optimize or limits or weights else None, split)
    out.show(choice, choice.caveat)


@main.command()
@run_option
@split_option
@with_project
@with_output
def slices(project: Project, run: str | None, split: str | None, out: Output) -> None:
    """Find column values with unusually many errors."""
    out.show(project.browse.slices(run, split), project.browse.slices_remark(run, split))
