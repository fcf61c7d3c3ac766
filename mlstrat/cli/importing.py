"""The options of an import, which `import` and `open` share."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mlstrat.cli.common import Command

if TYPE_CHECKING:
    from mlstrat.api.runs.importing import Imported
    from mlstrat.project import Project


def _column(option: str, about: str, *, multiple: bool = False) -> Callable[[Command], Command]:
    return click.option(f"--{option}", metavar="COLUMN", help=about, multiple=multiple)


def _threshold(typed: str) -> float:
    """A number on any scale, or a percentage."""
    try:
        number = float(typed.strip().replace(",", ".").removesuffix("%"))
    except ValueError:
        raise ValueError(f"{typed} is not a number. Write it as 0.7, 70% or 4.") from None
    return number / 100 if typed.strip().endswith("%") else number


JUDGING_OPTIONS = [
    click.option(
        "--tolerance",
        metavar="X|X%",
        help="How far a number may miss, or how many words a transcript may get wrong, and still be right. "
        "[default: the project's; at first, the miss that a regression's worst tenth exceeds, or no word]",
    ),
    click.option(
        "--strict/--no-strict", default=None, help="Whether case and punctuation count in a transcript."
    ),
]
_OPTIONS = [
    click.option("--run", metavar="NAME", help="A name for this model's results. [default: the file's name]"),
    click.option(
        "--images",
        metavar="DIR",
        help="The folder, zip or address that has the pictures or clips, or a .npy file of pictures. "
        "[default: the one that the file is in]",
    ),
    click.option(
        "--split",
        metavar="NAME",
        help="The split that the rows belong to. If a column gives the splits, import only this one. [default: dev]",
    ),
    click.option(
        "--total",
        type=int,
        metavar="N",
        help="How many examples the model was run on, if the file lists only its errors.",
    ),
    _column(
        "label",
        "The true class, or the reference for a generated output. "
        "A COLUMN is a header or a position from 1, and is needed only if the import asks.",
    ),
    _column(
        "prediction",
        "The model's answer or output. Repeat it to import several models, each as a run.",
        multiple=True,
    ),
    _column("score", "The model's confidence or probability. Repeat it for several models.", multiple=True),
    _column("id", "What identifies an example. Repeat it if that takes several columns.", multiple=True),
    _column("image", "The path of each picture."),
    _column("audio", "The path of each audio clip."),
    _column("text", "The text that the model was given. Repeat it for several inputs.", multiple=True),
    _column(
        "correct",
        "The grade of a generated output: a tick, pass or fail, or a score. Or none.",
        multiple=True,
    ),
    _column("split-column", "The split of each row: train, dev, test or a name of your own."),
    _column("run-column", "The model's name, if several models' rows are stacked. Each becomes a run."),
    click.option(
        "--positive",
        metavar="CLASS",
        help="With two classes and one score: the class whose probability it is.",
    ),
    click.option(
        "--threshold",
        type=_threshold,
        metavar="X",
        help="Predict that class when its probability is at least X, or pass an output whose score is. "
        "[default: 0.5 for a class]",
    ),
    click.option(
        "--classes",
        metavar="NAMES",
        help="The names of classes 0, 1, 2 and so on: cat,dog,lion, or a file with one name on each line.",
    ),
    click.option(
        "--labels",
        metavar="FILE",
        help="Take the true classes from this file, matched by id or else by row.",
    ),
    click.option(
        "--task",
        metavar="NAME",
        help="The kind of problem: class, multilabel, graded (generated outputs), transcript (speech or OCR) or regression. "
        "[default: the project's, else recognised]",
    ),
    *JUDGING_OPTIONS,
    click.option("--sheet", metavar="NAME", help="Which sheet of a workbook to read."),
    click.option(
        "--encoding", metavar="NAME", help="The encoding of a CSV file, such as cp1252. [default: detected]"
    ),
    click.option(
        "--embeddings",
        type=Path,
        metavar="FILE.npy",
        help="A matrix with one embedding for each row of the file.",
    ),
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


def run_import(project: "Project", file: str, options: dict[str, Any]) -> "Imported":
    from mlstrat.inputs.tables.formats import read_names

    options["classes"] = read_names(options["classes"]) if options["classes"] else None
    return project.import_run(file, **options)
