"""Commands for diagnosing a model, splitting data and reporting."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mlstrat.cli.common import (
    Output,
    Rate,
    keep_inputs,
    main,
    run_option,
    split_option,
    with_output,
    with_project,
)
from mlstrat.errors import MlstratError

if TYPE_CHECKING:
    from mlstrat.project import Project


class ErrorRate(Rate):
    """Whoever types `--human 1` or `0.5` means percent."""

    most_bare = 0.4999


class Size(Rate):
    """A count such as `2500`, or a share such as `20%`."""

    name = "size"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        return int(value) if str(value).isdecimal() else min(super().convert(value, param, ctx), 1 - 1e-9)


@main.command()
@run_option
@click.option(
    "--human",
    type=ErrorRate(),
    multiple=True,
    help="How often people are wrong on this task, such as 1%. If you give several, the lowest counts.",
)
@click.option("--train", type=ErrorRate(), help="The train error, in place of the run's.")
@click.option(
    "--train-dev", type=ErrorRate(), help="The error on training data that the model was not trained on."
)
@click.option("--dev", type=ErrorRate(), help="The dev error, in place of the run's.")
@click.option("--test", type=ErrorRate(), help="The test error, in place of the run's.")
@click.option(
    "--without", multiple=True, metavar="SPLIT", help="Leave out the run's own error on this split."
)
@with_project
@with_output
def diagnose(
    project: Project,
    run: str | None,
    human: tuple[float, ...],
    without: tuple[str, ...],
    out: Output,
    **errors: float | None,
) -> None:
    """Say whether to work on bias, variance or data mismatch.

    It takes a run's error on each split. With error rates given as options, it needs no project.
    """
    diagnosis = project.diagnose(run, human=human or None, without=without, **errors)
    out.show(diagnosis, diagnosis.remedy, *diagnosis.notes)


@main.command()
@run_option
@click.option(
    "--detect",
    type=Rate(),
    help="The smallest difference between two models' errors that dev should be able to show. "
    "[default: as set on the Diagnose page, else 1%]",
)
@with_project
@with_output
def soundness(project: Project, run: str | None, detect: float | None, out: Output) -> None:
    """Check dev and test for differences, leaks and size."""
    result = project.diagnostics.soundness(run, wanted=detect, pictures=True)
    out.show(result, *result.notes)


@main.command()
@click.argument("file", type=Path)
@click.option(
    "--label",
    metavar="COLUMN",
    help="The column of classes, to give each split the same mix. [default: found by name]",
)
@click.option(
    "--group",
    metavar="COLUMN",
    help="Keep rows with one value of this column in one split, such as a patient's.",
)
@click.option("--source", metavar="COLUMN", help="The column that says where an example comes from.")
@click.option(
    "--target",
    metavar="VALUE",
    help="The value of --source that you care about. Dev and test come only from those rows.",
)
@click.option("--dev", type=Size(), help="A count, or a share such as 20%. [default: by the amount of data]")
@click.option("--test", type=Size(), help="A count or a share. [default: by the amount of data]")
@click.option(
    "--train-dev",
    type=Size(),
    help="Training data to hold out, to tell variance from data mismatch. [default: none without --source]",
)
@click.option("--seed", type=int, default=0, show_default=True, help="Another seed gives another split.")
@with_project
@with_output
def split(project: Project, file: Path, out: Output, **options: Any) -> None:
    """Add a split column to a table of examples, and write it with -o."""
    from mlstrat.api.models import splits

    result = splits.split(file, **options)
    out.show(result, *result.notes, "" if out.file else "Nothing was written. To keep it, add: -o FILE")


@main.command()
@click.argument("file", type=Path, required=False)
@click.option("--human", type=ErrorRate(), help="How often people are wrong on this task, such as 1%.")
@click.option(
    "--seconds", type=click.FloatRange(0), help="How many seconds it takes to get one more labelled example."
)
@click.option("--price", type=click.FloatRange(0), help="What one more labelled example costs.")
@with_project
@with_output
def curve(project: Project, file: Path | None, out: Output, **options: float | None) -> None:
    """Say whether more data will help.

    FILE has the columns size, train_error and dev_error. Without it, the project's saved curve is used, or
    its runs that have a train_size.
    """
    from mlstrat.api.models import diagnosis

    if file and project.exists:
        project.diagnostics.save_curve(file)
    result = (
        diagnosis.curve(file, **options)
        if file and not project.exists
        else project.diagnostics.curve(**options)
    )
    out.show(result, *result.notes)


@main.command()
@run_option
@split_option
@click.option("-o", "--output", type=Path, default="mlstrat-report.html", show_default=True, metavar="FILE")
@click.option("--assisted", is_flag=True, help="Show the assisted tally, as `tally --assisted` does.")
@click.option("--json", "as_json", is_flag=True, help="Say where the report is, as JSON.")
@with_project
def report(
    project: Project, run: str | None, split: str | None, output: Path, assisted: bool, as_json: bool
) -> None:
    """Write the findings as one HTML file that opens offline."""
    from mlstrat import export
    from mlstrat.report import html_report

    if output.suffix.lower() not in (".html", ".htm"):
        raise MlstratError(
            f"{output}: the report is HTML, so end its name with .html. For a PDF, print it from a browser."
        )
    keep_inputs(output, [project])
    export.write(output, html_report(project, run, split, assisted=assisted).encode())
    Output(as_json, None).show({"file": output}, f"Wrote {output}")
