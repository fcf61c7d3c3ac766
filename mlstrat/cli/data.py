"""Commands for getting predictions in, and for looking after a project."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mlstrat.cli.common import Output, echo, indented, main, pairs, run_option, with_output, with_project
from mlstrat.cli.importing import import_options, run_import
from mlstrat.formatting import count
from mlstrat.media.fields import NOUNS

if TYPE_CHECKING:
    from mlstrat.project import Project


@main.command("import")
@click.argument("file")
@import_options
@with_project
@with_output
def import_(project: Project, file: str, out: Output, **options: Any) -> None:
    """Import a file of one model's predictions. In the project it is called a run."""
    imported = run_import(project, file, options)
    out.show(imported, *indented(imported.notes))


@main.command()
@run_option
@with_project
@with_output
def summary(project: Project, run: str | None, out: Output) -> None:
    """Count a run's examples and errors in each split."""
    out.show(project.summary(run))


@main.group()
def runs() -> None:
    """List, rename and remove runs (imported predictions), or attach measurements to them."""


@runs.command("list")
@with_project
@with_output
def list_runs(project: Project, out: Output) -> None:
    """List the runs, oldest first."""
    out.rows("runs", project.runs.frame())


@runs.command("rename")
@click.argument("run")
@click.argument("name")
@with_project
def rename_run(project: Project, run: str, name: str) -> None:
    """Rename a run."""
    project.runs.rename(run, name)
    echo(f'"{run}" is now "{name}".')


@runs.command("remove")
@click.argument("run")
@with_project
def remove_run(project: Project, run: str) -> None:
    """Remove a run. Its examples and tags stay."""
    project.runs.remove(run)
    echo(f'Removed "{run}". To bring it back: mlstrat undo')


@runs.command()
@click.argument("run")
@click.argument("figures", nargs=-1, required=True, metavar="NAME=NUMBER...")
@with_project
def attach(project: Project, run: str, figures: tuple[str, ...]) -> None:
    """Attach measurements to a run, such as latency_ms=95 or train_size=5000."""
    project.runs.attach(run, pairs(figures, "latency_ms=95"))
    echo(f'Attached {count(len(figures), "figure")} to "{run}".')


@runs.command()
@click.argument("run")
@click.argument("examples", type=int)
@click.option("--split", metavar="NAME", help="The split that has this many. [default: dev]")
@with_project
def total(project: Project, run: str, examples: int, split: str | None) -> None:
    """Say how many examples there were in all, for a run whose file lists only its errors."""
    project.runs.set_total(run, examples, split)
    echo("The error rate is now known.")


@runs.command()
@run_option
@with_project
def rebase(project: Project, run: str | None) -> None:
    """Count a run's errors against the corrected labels, not those at its import."""
    project.runs.rebase(run)
    echo("The tally now uses the current labels.")


@main.command()
@click.argument("directory")
@with_project
def images(project: Project, directory: str) -> None:
    """Look for the pictures or clips in another folder, in a zip, or under an address."""
    located = project.runs.point_at(directory)
    echo(f"Found {count(int(located.found.sum()), NOUNS[located.kind])}.", *located.said)


@main.command()
@click.argument("example", required=False)
@with_project
@with_output
def history(project: Project, example: str | None, out: Output) -> None:
    """Show an example's tags, notes and corrections. Without one, show what undo and redo would do."""
    if example is not None:
        out.rows("history", project.history.of(example))
        return
    steps = {"undo": project.history.next_undo(), "redo": project.history.next_redo()}
    titles = {verb: step and step.title for verb, step in steps.items()}
    out.show(
        titles,
        *(f"To {verb}: the {title}." if title else f"Nothing to {verb}." for verb, title in titles.items()),
    )


@main.command()
@with_project
def undo(project: Project) -> None:
    """Take back your latest change, other than an import of predictions."""
    echo(f"Undid the {project.undo()}. To bring it back: mlstrat redo")


@main.command()
@with_project
def redo(project: Project) -> None:
    """Bring back the change that you undid last."""
    echo(f"Redid the {project.redo()}.")


@main.command()
@click.argument("target", type=Path)
@with_project
def backup(project: Project, target: Path) -> None:
    """Copy the project to a new folder, even while it is in use. A damaged project is refused."""
    project.backup(target)
    echo(f"Backed up to {target}. Open it with: mlstrat open --project {target}")
