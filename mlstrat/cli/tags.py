"""Commands for tags, categories and the tally."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from mlstrat.cli.common import Output, echo, main, run_option, split_option, with_output, with_project

if TYPE_CHECKING:
    from mlstrat.project import Project


@main.command()
@run_option
@split_option
@click.option(
    "--union",
    "together",
    multiple=True,
    metavar="CATEGORY",
    help="Repeat it, to add what fixing these together is worth.",
)
@click.option("--assisted", is_flag=True, help="Narrow the intervals with a model of the tags so far.")
@with_project
@with_output
def tally(
    project: Project,
    run: str | None,
    split: str | None,
    together: tuple[str, ...],
    assisted: bool,
    out: Output,
) -> None:
    """Show each category's share of the errors."""
    result = project.tally(run, split, assisted=assisted, union=together)
    out.show(result, result.verdict, result.scope, project.view(run, split).notice)


@main.command()
@run_option
@split_option
@with_project
@with_output
def causes(project: Project, run: str | None, split: str | None, out: Output) -> None:
    """Show the error rate with and without each category."""
    out.show(project.causes(run, split))


@main.group()
def tags() -> None:
    """Import or export the error-analysis spreadsheet."""


@tags.command("import")
@click.argument("file", type=Path)
@with_project
@with_output
def import_tags(project: Project, file: Path, out: Output) -> None:
    """Take tags from a sheet: an id column, a column a category, and notes."""
    out.show(project.tags.import_sheet(file))


@tags.command("export")
@run_option
@split_option
@with_project
@with_output
def export_tags(project: Project, run: str | None, split: str | None, out: Output) -> None:
    """Write the spreadsheet. `--split all` has every tag of the project."""
    totals = out.file is not None and out.file.suffix.lower() == ".xlsx" and not out.as_json
    out.rows("examples", project.tags.export(run, split, totals=totals), as_csv=True)


@main.group()
def categories() -> None:
    """List, add, edit, merge and remove categories."""


@categories.command("list")
@with_project
def list_categories(project: Project) -> None:
    """List the categories in the order of their keys."""
    project.view()
    echo(*(f"{key}. {c.name}  {c.description}".rstrip() for key, c in enumerate(project.categories.all(), 1)))


@categories.command()
@click.argument("name")
@click.option("--description", default="")
@with_project
def add(project: Project, name: str, description: str) -> None:
    """Add a category."""
    project.categories.add(name, description)
    echo(f'Added "{name}".')


@categories.command()
@click.argument("category")
@click.option("--name")
@click.option("--description")
@with_project
def edit(project: Project, category: str, name: str | None, description: str | None) -> None:
    """Rename or describe a category."""
    project.categories.edit(category, name=name, description=description)
    echo(f'Saved "{name or category}".')


@categories.command()
@click.argument("category")
@click.argument("into")
@with_project
def merge(project: Project, category: str, into: str) -> None:
    """Merge CATEGORY into another."""
    project.categories.merge(category, into)
    echo(f'Merged "{category}" into "{into}".')


@categories.command()
@click.argument("category")
@with_project
def remove(project: Project, category: str) -> None:
    """Remove a category."""
    project.categories.remove(category)
    echo(f'Removed "{category}". To bring it back: mlstrat undo')
