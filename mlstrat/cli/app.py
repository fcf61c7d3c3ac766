"""Commands that open the app."""

from pathlib import Path
from typing import Any

import click

from mlstrat.cli.common import Command, echo, folder_option, indented, main
from mlstrat.cli.importing import import_options, run_import
from mlstrat.errors import MlstratError
from mlstrat.locations import DEMO_PROJECT, USUAL_DEMO, default_project, demo_project


def server_options(command: Command) -> Command:
    command = click.option(
        "--host",
        default="127.0.0.1",
        help="The address to listen on. Give 0.0.0.0 to let a team in by the printed link.",
        show_default=True,
    )(command)
    command = click.option(
        "--allow-host",
        "proxies",
        multiple=True,
        metavar="NAME",
        help="The name of a proxy in front of mlstrat, such as JupyterHub's, as the browser shows it.",
    )(command)
    command = click.option("--no-browser", is_flag=True, help="Only print the address.")(command)
    return click.option(
        "--port", type=click.IntRange(1, 65535), help="[default: always the same for a project]"
    )(command)


@main.command()
@click.option(
    "--task",
    default=USUAL_DEMO,
    metavar="NAME",
    show_default=True,
    help="Which demo: class or multilabel, on drawings; graded, a language model's answers at a help desk; "
    "or transcript or regression, on a reader of signs.",
)
@click.option(
    "--project",
    "folder",
    type=Path,
    metavar="DIR",
    help=f"Where to keep the demo. [default: {DEMO_PROJECT}, or {DEMO_PROJECT}-TASK for another task]",
)
@server_options
def demo(
    task: str, folder: Path | None, port: int | None, no_browser: bool, host: str, proxies: tuple[str, ...]
) -> None:
    """Open a ready project, with some errors already reviewed."""
    from mlstrat.examples.demo import ensure_demo
    from mlstrat.ui.server.launch import serve

    folder = folder or demo_project(task)
    ensure_demo(folder, task)
    serve(folder, host=host, port=port, browser=not no_browser, proxies=proxies)


@main.command("open")
@click.argument("file", required=False)
@folder_option
@server_options
@import_options
def open_(
    file: str | None,
    folder: Path | None,
    port: int | None,
    no_browser: bool,
    host: str,
    proxies: tuple[str, ...],
    **options: Any,
) -> None:
    """Open the project in the browser, importing FILE first."""
    folder, run = folder or default_project(), options["run"]
    if file:
        from mlstrat.project import Project

        project = Project(folder)
        imported = run_import(project, file, options)
        project.close()
        echo(imported.headline, *indented(imported.notes))
        run = imported.run
    elif given := [name for name, value in options.items() if value and name != "run"]:
        advice = (
            "To re-point the pictures, use: mlstrat images DIR" if "images" in given else "Name the file too."
        )
        raise MlstratError(f"--{given[0]} describes a file to import. {advice}")
    from mlstrat.ui.server.launch import serve

    serve(folder, host=host, port=port, browser=not no_browser, proxies=proxies, run=run)
