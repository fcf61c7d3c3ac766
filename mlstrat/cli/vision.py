"""Commands that use a pretrained model. They need the `vision` extra."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mlstrat.cli.common import Output, indented, main, with_output, with_project

if TYPE_CHECKING:
    from mlstrat.project import Project


@main.command()
@click.option(
    "--model",
    help="A pretrained model: a Hugging Face name or a local folder. "
    "[default: facebook/dinov2-small for pictures, sentence-transformers/all-MiniLM-L6-v2 for texts]",
)
@with_project
@with_output
def embed(project: Project, model: str | None, out: Output) -> None:
    """Embed the pictures, or else the texts, for better suggestions.

    Run it again to resume, or after inputs were replaced: it computes only what is missing or out of date.
    """
    out.show(project.embed(model))


@main.command()
@click.argument("source", type=Path, metavar="FOLDER")
@click.option(
    "--model",
    help="The pretrained model that embeds the pictures: a Hugging Face name or a local folder. [default: facebook/dinov2-small]",
)
@click.option(
    "--run", default="baseline", show_default=True, metavar="NAME", help="What to call the new run."
)
@click.option(
    "--seed",
    type=click.IntRange(0),
    default=0,
    show_default=True,
    help="For the random split of the pictures.",
)
@click.option(
    "--open/--no-open",
    "show",
    default=None,
    help="Then open the app to tag its errors. [default: open, unless output is piped]",
)
@with_project
@with_output
def baseline(
    project: Project, source: Path, model: str | None, run: str, seed: int, show: bool | None, out: Output
) -> None:
    """Train a first classifier and import its predictions.

    FOLDER has a subfolder of pictures for each class, or train, dev and test folders that each have those.
    """
    imported = project.baseline(source, run, model=model, seed=seed)
    out.show(imported, *indented(imported.notes), project.diagnostics.curve().headline)
    if sys.stdout.isatty() and not out.as_json if show is None else show:
        from mlstrat.ui.server.launch import serve

        serve(project.path, host="127.0.0.1", port=None, browser=True, run=imported.run)
