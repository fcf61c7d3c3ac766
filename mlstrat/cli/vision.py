"""Commands that use a pretrained model. They need the `vision` extra."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mlstrat.cli.common import Output, indented, main, with_output, with_project

if TYPE_CHECKING:
    from mlstrat.project import Project

_model_option = click.option(
    "--model", help="A Hugging Face name or a local folder. [default: facebook/dinov2-small]"
)


@main.command()
@_model_option
@with_project
@with_output
def embed(project: Project, model: str | None, out: Output) -> None:
    """Compute embeddings, for suggestions and the assisted tally."""
    out.show(project.embed(model))


@main.command()
@click.argument("source", type=Path, metavar="FOLDER")
@_model_option
@click.option("--run", default="baseline", show_default=True, metavar="NAME")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@click.option(
    "--open/--no-open", "show", default=None, help="Go on to tag its errors. [default: in a terminal]"
)
@with_project
@with_output
def baseline(
    project: Project, source: Path, model: str | None, run: str, seed: int, show: bool | None, out: Output
) -> None:
    """Train a first model on a folder of class folders, and import it."""
    imported = project.baseline(source, run, model=model, seed=seed)
    out.show(imported, *indented(imported.notes), project.diagnostics.curve().headline)
    if sys.stdout.isatty() and not out.as_json if show is None else show:
        from mlstrat.ui.server.launch import serve

        serve(project.path, host="127.0.0.1", port=None, browser=True, run=imported.run)
