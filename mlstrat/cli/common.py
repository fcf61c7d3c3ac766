"""The root command, the options that commands share, and how results are printed."""

import codecs
import functools
import io
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mlstrat.cli.wording import as_flags
from mlstrat.errors import MlstratError
from mlstrat.formatting import number
from mlstrat.locations import default_project
from mlstrat.messages import worded
from mlstrat.rates import parse_rate

if TYPE_CHECKING:
    import pandas as pd

Command = Callable[..., Any]


_ENDINGS = (".csv", ".tsv", ".xlsx", ".parquet", ".json")
_PLAIN_ENDINGS = ("", ".txt")
"""These name no format, so the file gets CSV, or JSON where that is asked for."""
_STAND_INS = {"−": "-", "→": "->", "×": "x", "·": "|", "…": "...", "≤": "<=", "≥": ">="}


def _stand_in(error: UnicodeError) -> tuple[str, int]:
    """For a character that the output's encoding lacks: our signs in ASCII, and any other as an escape."""
    assert isinstance(error, UnicodeEncodeError)
    character = error.object[error.start]
    return _STAND_INS.get(character, ascii(character)[1:-1]), error.start + 1


class _Root(click.Group):
    def main(self, *args: Any, **options: Any) -> Any:
        # A pipe on Windows has an encoding such as cp1252.
        codecs.register_error("mlstrat", _stand_in)
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="mlstrat")
        return super().main(*args, **options)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except MlstratError as error:
            echo(error.message, err=True)
            ctx.exit(2)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    "mlstrat", cls=_Root, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(package_name="mlstrat")
def main() -> None:
    """Find out what to fix next in a model. Start with `mlstrat demo`, or `mlstrat open FILE`."""


def _printable(text: str) -> str:
    """With remedies as flags. Users' text must not steer the terminal."""
    return worded(text, as_flags).translate(
        {code: "?" for code in (*range(32), *range(127, 160)) if code != 10}
    )


def echo(*lines: str, err: bool = False) -> None:
    for line in filter(None, lines):
        click.echo(_printable(line), err=err)


folder_option = click.option(
    "--project",
    "folder",
    type=Path,
    metavar="DIR",
    help="The project's folder. [default: $MLSTRAT_PROJECT, else ./mlstrat-project]",
)
run_option = click.option(
    "--run", metavar="NAME", help="Which run, that is, which model's predictions. [default: the newest]"
)
split_option = click.option("--split", metavar="NAME", help="Which split. [default: dev]")


def with_project(command: Command) -> Command:
    """Adds --project and --reviewer, and passes the `Project` first."""

    @folder_option
    @click.option(
        "--reviewer",
        metavar="NAME",
        help="The name that your changes are stored under. [default: $MLSTRAT_USER, else the OS user]",
    )
    @functools.wraps(command)
    def wrapper(*args: Any, folder: Path | None, reviewer: str | None, **options: Any) -> Any:
        from mlstrat.project import Project

        project = Project(folder or default_project(), reviewer=reviewer)
        try:
            command(project, *args, **options)
            if project.exists and (label := project.judging.only_label()):  # it changes every figure
                echo(
                    f'Only errors in "{label}" count. To count all: mlstrat judging --only-label ""', err=True
                )
        finally:
            project.close()

    return wrapper


@dataclass(frozen=True)
class Output:
    """Where a command's result goes."""

    as_json: bool
    file: Path | None

    def show(self, result: Any, *lines: str) -> None:
        """Print a result's headline, `lines` and table; or write its frame; or give all of it as JSON."""
        frame = getattr(result, "frame", None)
        table = getattr(result, "table", frame)
        said = [worded(line, as_flags) for line in (getattr(result, "headline", ""), *lines) if line]
        self._emit(result, frame, "\n".join(said), table)

    def rows(self, key: str, frame: "pd.DataFrame", *, as_csv: bool = False) -> None:
        """A plain table: for reading, or as CSV on standard output."""
        from mlstrat import export

        if as_csv and not self.as_json and not self.file:
            click.echo(export.to_csv(frame), nl=False)
        else:
            self._emit({key: frame}, lambda: frame, "", lambda: frame)

    def _emit(
        self, result: Any, frame: Callable[[], Any] | None, text: str, table: Callable[[], Any] | None
    ) -> None:
        import json

        from mlstrat import export

        def as_json() -> str:
            return json.dumps(export.plain(result, as_flags), indent=2)

        if self.file and self._file_is_json:
            export.write(self.file, as_json().encode() + b"\n")
        elif self.file:
            if hasattr(
                result, "to_bytes"
            ):  # a table that goes back to the user's code, with its cells as they came
                export.write(self.file, result.to_bytes(self.file))
            else:
                export.write(self.file, frame() if frame else _one_row(export.plain(result, as_flags)))
            click.echo(as_json()) if self.as_json else echo(text)
        elif self.as_json:
            click.echo(as_json())
        else:
            shown = table() if table else None
            if shown is None or shown.empty:
                echo(text or ("" if shown is None else "There are none."))
            else:
                echo(f"{text}\n" if text else "", as_text(shown))
        if self.file:
            echo(f"Wrote {self.file}", err=True)

    @property
    def _file_is_json(self) -> bool:
        ending = self.file.suffix.lower() if self.file else None
        return ending == ".json" or (self.as_json and ending in _PLAIN_ENDINGS)


def as_text(table: "pd.DataFrame", most_rows: int | None = None) -> str:
    return table.to_string(index=False, na_rep="", float_format=number, max_rows=most_rows)


def _one_row(result: dict[str, Any]) -> "pd.DataFrame":
    """A result that is no table, such as an import's counts."""
    import pandas as pd

    row = pd.json_normalize(result)
    return row.map(lambda cell: "; ".join(map(str, cell)) if isinstance(cell, list) else cell)


def with_output(command: Command) -> Command:
    """Adds --json and -o, and passes them as `out`."""

    @click.option("--json", "as_json", is_flag=True, help="Give the result as JSON.")
    @click.option(
        "-o",
        "--output",
        type=Path,
        metavar="FILE",
        help="Write the result to a .csv, .tsv, .xlsx, .parquet or .json file.",
    )
    @functools.wraps(command)
    def wrapper(*args: Any, as_json: bool, output: Path | None, **options: Any) -> Any:
        if output:
            _check_output(output)
            keep_inputs(output, [*args, *options.values()])
        return command(*args, out=Output(as_json, output), **options)

    return wrapper


def _check_output(output: Path) -> None:
    """Before the command runs, so that a name that cannot be used changes nothing."""
    if output.suffix.lower() not in (*_ENDINGS, *_PLAIN_ENDINGS):
        raise MlstratError(
            f"{output}: mlstrat does not write {output.suffix} files. "
            f"End the name with {', '.join(_ENDINGS[:-1])} or {_ENDINGS[-1]}."
        )
    if output.is_dir() or not output.parent.is_dir():
        cause = "it is a folder" if output.is_dir() else "its folder does not exist"
        raise MlstratError(f"{output}: cannot be written ({cause}). Choose another place.")


def keep_inputs(output: Path, given: list[Any]) -> None:
    """Refuse to write over a file that was read, now or by an import, or over the project itself."""
    inputs = [value for value in given if isinstance(value, Path)]
    for project in (value for value in given if hasattr(value, "runs")):
        inputs += project.runs.files()
    if output.exists() and any(path.exists() and path.samefile(output) for path in inputs):
        raise MlstratError(
            f"{output}: mlstrat reads this file, and never writes to it. Give -o another name."
        )


class Rate(click.ParamType[float]):
    """`1.5%` or `0.015`."""

    name = "rate"
    most_bare = 1.0

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        try:
            return parse_rate(str(value), largest_bare=self.most_bare)
        except MlstratError as error:
            self.fail(str(error), param, ctx)


def indented(notes: list[str]) -> list[str]:
    return [f"  {worded(note, as_flags)}" for note in notes]


def pairs(values: tuple[str, ...], example: str) -> dict[str, float]:
    """Arguments of the form NAME=NUMBER."""
    try:
        return {name: float(number) for name, number in (value.rsplit("=", 1) for value in values)}
    except ValueError as error:
        raise MlstratError(f"{' '.join(values)}: write each as NAME=NUMBER, such as {example}.") from error
