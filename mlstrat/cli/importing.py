"""The options of an import, which `import` and `open` share."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mlstrat.cli.common import Command, Rate

if TYPE_CHECKING:
    from mlstrat.api.runs.importing import Imported
    from mlstrat.project import Project

_OPTIONS = [
    click.option("--run", metavar="NAME", help="The run's name. [default: the file's]"),
    click.option("--images", type=Path, metavar="DIR", help="The pictures' folder. [default: the file's]"),
    click.option(
        "--split", metavar="NAME", help="The file's split, or the only one to take from it. [default: dev]"
    ),
    click.option("--split-column", metavar="COLUMN", help="The column that gives each row's split."),
    click.option("--total", type=int, metavar="N", help="The number of examples, for a file of errors only."),
    *(
        click.option(f"--{role}", metavar="COLUMN", help=f"The {role} column, by name or by position from 1.")
        for role in ("id", "image", "text", "label", "prediction", "score")
    ),
    click.option("--positive", metavar="CLASS", help="The class that a lone score is the probability of."),
    click.option(
        "--threshold",
        type=Rate(),
        metavar="P",
        help="Predict that class from this probability up. [default: 0.5]",
    ),
    click.option(
        "--classes",
        metavar="NAMES",
        help="Names for classes 0, 1, 2...: cat,dog,lion, or a file with one a line.",
    ),
    click.option("--labels", type=Path, metavar="FILE", help="Take the labels from this file, joined by id."),
    click.option(
        "--task", metavar="NAME", help="What the labels and outputs are. [default: the project's, else class]"
    ),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    click.option(
        "--encoding", metavar="NAME", help="A text file's encoding, such as cp1252. [default: detected]"
    ),
    click.option("--embeddings", type=Path, metavar="FILE.npy", help="A vector for each row, in row order."),
    click.option(
        "--replace",
        is_flag=True,
        help="Replace a different run of the same name, and take the file's pictures and texts where they differ.",
    ),
]


def import_options(command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def run_import(project: "Project", file: Path, options: dict[str, Any]) -> "Imported":
    from mlstrat.inputs.tables.formats import read_names

    options["classes"] = read_names(options["classes"]) if options["classes"] else None
    return project.import_run(file, **options)
