"""Commands for rules and imported verdicts that guess a category."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mlstrat.cli.common import Output, echo, main, run_option, split_option, with_output, with_project
from mlstrat.cli.tags import about_option
from mlstrat.formatting import quoted

if TYPE_CHECKING:
    from mlstrat.project import Project
    from mlstrat.store.events import About


@main.group()
def guesses() -> None:
    """Guess categories by a rule, or by a judge model's verdicts."""


@guesses.command()
@click.argument("category")
@click.option("--field", required=True, metavar="NAME", help="The text or column to look at, such as output.")
@click.option("--contains", metavar="TEXT", help="Yes if it has this text, in any case.")
@click.option("--matches", metavar="PATTERN", help="Yes if this regular expression is found in it.")
@click.option("--equals", metavar="TEXT", help="Yes if it is this text, in any case.")
@click.option(
    "--at-least",
    type=float,
    metavar="X",
    help="Yes if a column is at least X, or a text has that many words.",
)
@click.option(
    "--at-most", type=float, metavar="X", help="Yes if a column is at most X, or a text has no more words."
)
@about_option
@run_option
@with_project
@with_output
def add(project: Project, category: str, field: str, run: str | None, out: Output, **rule: Any) -> None:
    """Guess CATEGORY by a rule.

    With no test, the field is a column of yes and no, or of probabilities.
    """
    project.guesses.add(category, field, run=run, **rule)
    out.show(project.guesses.agreement(run))


@guesses.command("import")
@click.argument("file", type=Path)
@about_option
@run_option
@with_project
@with_output
def import_guesses(project: Project, file: Path, about: About | None, run: str | None, out: Output) -> None:
    """Take guesses from a table with an id and a column for each category."""
    names = project.guesses.import_table(file, run, about=about)
    out.show(project.guesses.agreement(run), f"Took guesses for {quoted(names)}.")


@guesses.command("list")
@run_option
@split_option
@with_project
@with_output
def list_guesses(project: Project, run: str | None, split: str | None, out: Output) -> None:
    """Show how often the guesses agree with people."""
    out.show(project.guesses.agreement(run, split))


@guesses.command()
@click.argument("category")
@with_project
def remove(project: Project, category: str) -> None:
    """Stop guessing CATEGORY."""
    project.guesses.remove(category)
    echo(f'"{category}" has no guesses now. To bring them back: mlstrat undo')
