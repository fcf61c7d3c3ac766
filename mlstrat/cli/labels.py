"""Commands for correcting labels."""

from __future__ import annotations

import functools
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mlstrat import formatting
from mlstrat.cli.common import (
    Command,
    Output,
    Rate,
    echo,
    main,
    run_option,
    split_option,
    with_output,
    with_project,
)
from mlstrat.errors import MlstratError

if TYPE_CHECKING:
    from mlstrat.project import Project

_label_option = click.option(
    "--label", metavar="CLASS", help='Only the proposal for this class, or "exclude".'
)


@main.group()
def labels() -> None:
    """Propose, review, audit and export label corrections."""


def _for_run(command: Command) -> Command:
    """Like `with_project`, with --run for a project of grades. The project's `labels` and `audit` are then that run's."""

    @click.option("--run", metavar="NAME", help="Where labels are grades: whose. [default: the newest run's]")
    @with_project
    @functools.wraps(command)
    def wrapper(project: Project, *args: Any, run: str | None, **options: Any) -> Any:
        project.labels, project.audit = project.labels.of(run), project.audit.of(run)
        return command(project, *args, **options)

    return wrapper


def _with_ids(command: Command) -> Command:
    command = click.option("--all", "everything", is_flag=True, help="All of them, instead of some ids.")(
        command
    )
    return click.argument("ids", nargs=-1, metavar="[ID]...")(command)


def _chosen(ids: tuple[str, ...], everything: bool) -> tuple[str, ...] | None:
    if bool(ids) == everything:
        raise MlstratError("Name the examples by their ids, or pass --all.")
    return ids or None


@labels.command()
@click.argument("file", type=Path)
@_for_run
@with_output
def propose(project: Project, file: Path, out: Output) -> None:
    """Propose corrections from a table of id,label[,reason]."""
    added = project.labels.propose(file)
    why = (
        "They change nothing until accepted."
        if added
        else "Each row has the current label, or one that you proposed before."
    )
    out.show({"proposed": added}, f"Added {formatting.count(added, 'proposal')}. {why}")


@labels.command()
@_with_ids
@_label_option
@_for_run
@with_output
def accept(project: Project, ids: tuple[str, ...], everything: bool, label: str | None, out: Output) -> None:
    """Accept pending proposals."""
    decided, status = project.labels.accept(_chosen(ids, everything), label=label), project.labels.check()
    out.show(decided, "" if status.consistent else status.headline)


@labels.command()
@_with_ids
@_label_option
@_for_run
@with_output
def reject(project: Project, ids: tuple[str, ...], everything: bool, label: str | None, out: Output) -> None:
    """Reject pending proposals."""
    out.show(project.labels.reject(_chosen(ids, everything), label=label))


@labels.command()
@_with_ids
@_for_run
@with_output
def revert(project: Project, ids: tuple[str, ...], everything: bool, out: Output) -> None:
    """Take back some examples' latest corrections, or all."""
    out.show(project.labels.revert(_chosen(ids, everything)))


@labels.command()
@_for_run
@with_output
def waiting(project: Project, out: Output) -> None:
    """List the mislabeled examples that have no new label yet.

    Fill in the column new_label, and give the file to `labels propose`.
    """
    out.rows("examples", project.labels.waiting(), as_csv=True)


@labels.command()
@_for_run
@with_output
def log(project: Project, out: Output) -> None:
    """List every proposal and what became of it."""
    out.rows("corrections", project.labels.log())


@labels.command()
@_for_run
@with_output
def export(project: Project, out: Output) -> None:
    """Write every example's current label as CSV."""
    out.rows("labels", project.labels.export(), as_csv=True)
    echo(project.labels.check().headline, err=True)


@labels.command()
@run_option
@split_option
@click.option("--limit", type=click.IntRange(1), default=50, show_default=True, help="How many to list.")
@with_project
@with_output
def suspects(project: Project, run: str | None, split: str | None, limit: int, out: Output) -> None:
    """List likely label errors, likeliest first.

    `--split all` takes every split.
    """
    out.rows("suspects", project.labels.suspects(run, split, limit=limit))


@labels.command()
@_for_run
@with_output
def check(project: Project, out: Output) -> None:
    """Say whether the labels of dev and test were checked alike. Exits with 1 if not."""
    status = project.labels.check()
    out.show(status)
    if not status.consistent:
        raise SystemExit(1)


@labels.command()
@run_option
@split_option
@with_project
@with_output
def worth(project: Project, run: str | None, split: str | None, out: Output) -> None:
    """Say how much wrong labels matter, and estimate the true error."""
    result = project.audit.worth(run, split)
    out.show(result, result.ranking, *result.notes, result.answer_notes())


@labels.command()
@with_project
def twins(project: Project) -> None:
    """Propose each correction for its picture's copies too."""
    echo(f"Added {formatting.count(project.labels.twins(), 'proposal')}.")


@labels.command("rename-class")
@click.argument("old")
@click.argument("new")
@with_project
def rename_class(project: Project, old: str, new: str) -> None:
    """Rename a class, or merge it into another, everywhere."""
    project.labels.rename_class(old, new)
    echo(f'"{old}" is now "{new}".')


@labels.group()
def audit() -> None:
    """Check random labels of dev and test, predictions hidden."""


@audit.command()
@run_option
@click.option(
    "--wrong",
    type=Rate(),
    help="How much to check of what the model got wrong. [default: 100%; for grades, about 50]",
)
@click.option(
    "--right",
    type=Rate(),
    help="How much to check of what the model got right. [default: 10%, or for grades about 50; "
    "or more if you have checked more in one split]",
)
@click.option(
    "--suspects",
    type=click.IntRange(0),
    default=0,
    help="Also check this many of the labels that the model doubts most, in each split.",
)
@with_project
@with_output
def start(
    project: Project, run: str | None, wrong: float | None, right: float | None, suspects: int, out: Output
) -> None:
    """Pick the examples to check.

    Then check them on the Labels page, or with `labels audit sheet` and `labels audit answer`.
    """
    status = project.audit.start(run, wrong=wrong, right=right, suspects=suspects)
    out.show(status, f"The audit has {formatting.count(status.audit_left or 0, 'example')} to check.")


@audit.command()
@_for_run
@with_output
def sheet(project: Project, out: Output) -> None:
    """Write the examples left to audit, with an empty true_label column."""
    out.rows("examples", project.audit.sheet(), as_csv=True)


@audit.command()
@click.argument("file", type=Path)
@_for_run
@with_output
def answer(project: Project, file: Path, out: Output) -> None:
    """Answer the audit from a table of id,true_label."""
    status = project.audit.answer(file)
    found = sum(cell.wrong_labels for cell in status.cells)
    out.show(
        status,
        f"The audit has found {formatting.count(found, 'wrong ' + status.noun)}, and proposed a correction for each.",
        f"A row with an empty true_{status.noun} counts as not checked." if status.audit_left else "",
    )
