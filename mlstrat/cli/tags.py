"""Commands for tags, categories and the tally."""

from __future__ import annotations

import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mlstrat.cli.common import (
    Output,
    as_text,
    echo,
    main,
    run_option,
    split_option,
    with_output,
    with_project,
)
from mlstrat.formatting import count, quoted

if TYPE_CHECKING:
    from mlstrat.project import Project
    from mlstrat.store.events import About

_ABOUT = click.Choice(["input", "output"])
about_option = click.option(
    "--about",
    type=_ABOUT,
    help="Tags about the input (blurry) count for every run. Tags about the output (taken for a dog) count "
    "only for runs that make the same mistake. [default for a new category: output]",
)


@main.command()
@run_option
@split_option
@click.option(
    "--union",
    "together",
    multiple=True,
    metavar="CATEGORY",
    help="Give it for two or more categories, to see what fixing them all would gain.",
)
@click.option(
    "--assisted",
    is_flag=True,
    help="Narrow the intervals, with a small model that learns from your tags what the unreviewed errors are.",
)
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
    unchecked = [
        f"{late.headline} If the rest don't have it: mlstrat categories rest-are-no {shlex.quote(late.name)}"
        for late in result.unchecked
    ]
    out.show(
        result,
        result.verdict,
        result.scope,
        result.discovery.headline,
        result.answer_notes(),
        *unchecked,
        project.view(run, split).notice,
        project.judging.rule(),
    )
    if not out.as_json and not out.file:
        if result.loss and result.loss.categories:
            echo(f"\n{result.loss.headline}".rstrip(), as_text(result.loss.table()))
        if result.kinds:
            echo("\nKinds of error, counted exactly:", as_text(result.kinds_table()))


@main.command()
@run_option
@split_option
@with_project
@with_output
def causes(project: Project, run: str | None, split: str | None, out: Output) -> None:
    """Say whether each category makes errors likelier."""
    result = project.causes(run, split)
    out.show(result, result.answer_notes())


@main.group()
def tags() -> None:
    """Import or export the error-analysis spreadsheet."""


@tags.command("import")
@click.argument("file", type=Path)
@click.option(
    "--run",
    metavar="NAME",
    help="The run that the sheet describes. [default: the exported one, else the newest]",
)
@click.option(
    "--about",
    type=_ABOUT,
    help="What its new categories are about. [default: input if it answers correct examples too, else output]",
)
@click.option("--dry-run", is_flag=True, help="List what would change, and change nothing.")
@with_project
@with_output
def import_tags(
    project: Project, file: Path, run: str | None, about: About | None, dry_run: bool, out: Output
) -> None:
    """Take tags from a spreadsheet.

    It needs an id column and one column for each category, and can have notes. From a sheet that mlstrat
    exported, only your edits are taken.
    """
    if not dry_run:
        out.show(project.tags.import_sheet(file, run, about=about))
        return
    preview = project.tags.preview_sheet(file, run, about=about)
    out.show(preview, "" if preview.changes.empty else "\n" + as_text(preview.changes, 200))


@tags.command("export")
@run_option
@split_option
@with_project
@with_output
def export_tags(project: Project, run: str | None, split: str | None, out: Output) -> None:
    """Write the errors and their tags as a spreadsheet.

    With `--split all`, it has every tag of the project.
    """
    totals = out.file is not None and out.file.suffix.lower() == ".xlsx" and not out.as_json
    out.rows("examples", project.tags.export(run, split, totals=totals), as_csv=True)


@main.group()
def categories() -> None:
    """List, add, edit, merge and remove categories."""


@categories.command("list")
@with_project
def list_categories(project: Project) -> None:
    """List the categories, each with its key on the Tag page."""
    project.view()
    for key, category in enumerate(project.categories.all(), 1):
        echo(f"{key}. {category.name}  (about the {category.about})  {category.description}".rstrip())


@categories.command()
@click.argument("name")
@click.option("--description", default="", help="What counts as this category.")
@about_option
@with_project
def add(project: Project, name: str, description: str, about: About | None) -> None:
    """Add a category."""
    project.categories.add(name, description, about=about)
    echo(f'Added "{name}".')


@categories.command()
@click.argument("category")
@click.option("--name", help="A new name.")
@click.option("--description", help="What counts as this category.")
@about_option
@with_project
def edit(
    project: Project, category: str, name: str | None, description: str | None, about: About | None
) -> None:
    """Rename or describe a category, or say what it is about."""
    project.categories.edit(category, name=name, description=description, about=about)
    echo(f'Saved "{name or category}".')


@categories.command("rest-are-no")
@click.argument("names", metavar="CATEGORY...", nargs=-1, required=True)
@run_option
@split_option
@with_project
def rest_are_no(project: Project, names: tuple[str, ...], run: str | None, split: str | None) -> None:
    """Count the errors that you reviewed, and did not tag with CATEGORY, as not having it.

    This is for a category that you added late, and spares you going through those errors again.
    """
    checked = project.categories.rest_are_no(names, run, split)
    echo(f"{count(checked, 'more review now counts', 'more reviews now count')} for {quoted(names)}.")


@categories.command()
@click.argument("category")
@click.argument("into")
@click.option(
    "--rest-are-no", is_flag=True, help="Count the reviewed errors that have neither tag as checked for both."
)
@run_option
@split_option
@with_project
def merge(
    project: Project, category: str, into: str, rest_are_no: bool, run: str | None, split: str | None
) -> None:
    """Merge CATEGORY into another."""
    lost = 0 if rest_are_no else project.categories.lost_by_merging(category, into, run, split)
    unchecked = f"{count(lost, 'reviewed error was', 'reviewed errors were')} checked for only one of the two"
    if lost and sys.stdin.isatty() and click.confirm(f"{unchecked}. Count the rest as not having the other?"):
        rest_are_no, lost = True, 0
    project.categories.merge(category, into, rest_are_no=rest_are_no, run=run, split=split)
    echo(f'Merged "{category}" into "{into}".')
    if lost:
        echo(
            f"{unchecked}, so they no longer count towards its share. If the rest don't have it, this brings them back: "
            f"mlstrat categories rest-are-no {shlex.quote(into)}"
        )


@categories.command()
@click.argument("category")
@with_project
def remove(project: Project, category: str) -> None:
    """Remove a category."""
    project.categories.remove(category)
    echo(f'Removed "{category}". To bring it back: mlstrat undo')
