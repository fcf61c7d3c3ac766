"""Commands for pipelines and cascades."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mlstrat.cli.common import Output, Rate, echo, main, pairs, with_output, with_project
from mlstrat.errors import MlstratError
from mlstrat.formatting import number

if TYPE_CHECKING:
    from mlstrat.project import Project

_name_option = click.option(
    "--name", help="Save it under this name, if there is a project. [default: the file's]"
)


@main.command()
@click.argument("file", type=Path)
@_name_option
@click.option(
    "--lower-is-better/--higher-is-better",
    default=None,
    help="Which way the metric improves. [default: by the column's name and trend]",
)
@click.option(
    "--effort",
    "efforts",
    multiple=True,
    metavar="STAGE=N",
    help="The work that it would take to improve a stage, in any unit, such as weeks.",
)
@click.option("--end-to-end", type=Rate(), help="An end-to-end model's score, to compare with.")
@with_project
@with_output
def ceiling(
    project: Project, file: Path, name: str | None, efforts: tuple[str, ...], out: Output, **options: Any
) -> None:
    """Find the stage of a pipeline that deserves the work.

    FILE has the whole system's score as it is, and then with each stage in turn made perfect.
    """
    from mlstrat.api.pipelines import ceilings

    options["efforts"] = pairs(efforts, "detection=3")
    result = (
        project.ceilings.add(name or file.stem, file, **options)
        if project.exists
        else ceilings.ceiling(file, **options)
    )
    out.show(result, *result.notes)


@main.command()
@click.argument("file", type=Path, required=False)
@click.option(
    "--runs",
    metavar="A,B",
    help="Instead of FILE: chain these runs, so that a cheap one answers when it is sure.",
)
@click.option(
    "--costs", metavar="X,Y", help="Each run's cost for one example, in any unit, such as milliseconds."
)
@click.option(
    "--budget",
    type=float,
    help="Choose the most accurate setting within this average cost. [default: a third of the full cost]",
)
@click.option("--floor", type=Rate(), help="Choose the cheapest setting with this accuracy.")
@_name_option
@with_project
@with_output
def spill(
    project: Project,
    file: Path | None,
    runs: str | None,
    costs: str | None,
    budget: float | None,
    floor: float | None,
    name: str | None,
    out: Output,
) -> None:
    """Trade accuracy for speed in a cascade of classifiers.

    An example spills when a classifier passes it on instead of answering. This finds how many to spill where.
    """
    from mlstrat.api.pipelines import spills

    if file and not runs and not costs:
        result = spills.spill(file)
    elif runs and costs and not file:
        try:
            prices = [float(cost) for cost in costs.split(",")]
        except ValueError as error:
            raise MlstratError(f"--costs {costs}: write a number for each run, such as 2.9,43.2.") from error
        result = project.spills.of_runs([run.strip() for run in runs.split(",")], prices)
    else:
        raise MlstratError("Give a FILE that describes the cascade, or else --runs A,B with --costs X,Y.")
    chosen = result.choose(budget=budget, floor=floor)
    if project.exists:
        name = name or (file.stem if file else ", then ".join(result.levels))[:80]
        project.spills.save(name, result, budget=budget, floor=floor)
    point = chosen.chosen or result.pick()
    settings = point.thresholds or point.node_spills
    listed = ", ".join(
        f'{"never" if value is None else number(value, 4)} at "{node}"'
        for node, value in list(settings.items())[:15]
    )
    out.show(
        chosen,
        f"{'Spill at a score from' if point.thresholds else 'Share to spill'} (all digits with --json): {listed}",
        *chosen.remarks(),
    )


@main.command()
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@click.option(
    "--into",
    type=Path,
    metavar="DIR",
    help="Also write the per-example results, a picture of the stages and a trace.",
)
@with_project
@with_output
def ocr(project: Project, seed: int, into: Path | None, out: Output) -> None:
    """Train a small photo OCR pipeline, and find its weakest stage."""
    from mlstrat.api.pipelines.ceilings import ceiling
    from mlstrat.examples.ocr.measure import measure

    click.echo(
        "Training on synthesized scenes, then reading unseen ones. This takes about half a minute.", err=True
    )
    result = ceiling(measure(seed, into))
    out.show(result, *result.notes)


@main.command()
@click.argument("source", type=Path, required=False, metavar="[FOLDER]")
@click.option(
    "-o", "--output", type=Path, required=True, metavar="DIR", help="A new folder for the pictures."
)
@click.option(
    "--split",
    default="train",
    help="Without FOLDER, the pictures come from the project's train split. Any other would leak.",
)
@click.option(
    "--distortion",
    "distortions",
    multiple=True,
    help="blur, noise, low-resolution, darkness or warp. Repeat it to combine. [default: one at random]",
)
@click.option("--copies", type=int, default=1, show_default=True, help="Copies of each picture.")
@click.option(
    "--strength",
    type=Rate(),
    default=0.7,
    show_default=True,
    help="How strong a distortion is, up to 1. Each copy gets between half of this and all of it.",
)
@click.option("--seed", type=int, default=0, show_default=True)
@with_project
def synthesize(project: Project, source: Path | None, output: Path, **options: Any) -> None:
    """Write distorted copies of training pictures, with labels."""
    echo(project.synthesize(output, source, **options).headline)
