"""What every command prints and writes."""

import json
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from mlstrat.analysis.slices import levels
from mlstrat.cli import main
from mlstrat.formatting import number, percent
from tests.helpers import animals

COMMANDS = [
    "summary",
    "runs list",
    "history",
    "tally",
    "causes",
    "slices",
    "scores",
    "choose",
    "compare small large",
    "diagnose",
    "soundness",
    "curve",
    "labels check",
    "labels worth",
    "labels log",
    "labels reject --all",
    "spill --runs small,large --costs 1,9",
]


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.filterwarnings("ignore:The default load_merged_cells")
def test_a_file_has_the_format_that_its_ending_says(demo, cli, command):
    for name in ("out.csv", "out.XLSX", "out.parquet", "out.JSON"):
        cli(*shlex.split(command), "--project", demo.path, "-o", name)
    columns = list(pd.read_csv("out.csv"))
    assert len(columns) > 1 and columns == list(pd.read_parquet("out.parquet"))
    assert columns == CalamineWorkbook.from_path("out.XLSX").get_sheet_by_index(0).to_python()[0]
    assert json.loads(Path("out.JSON").read_text())


def test_json_goes_to_standard_output_where_the_file_is_a_table(project, cli):
    assert cli("tally", "--json", "-o", "tally.csv")["errors"] == 100 == pd.read_csv("tally.csv").errors[0]


@pytest.mark.parametrize("name", ["done.pdf", "done.xls", "nowhere/done.csv"])
def test_a_name_that_cannot_be_used_changes_nothing(project, cli, name):
    project.labels.propose({"e0000": "dog"})
    assert name in cli("labels", "accept", "--all", "-o", name, code=2)
    assert project.labels.counts()["pending"] == 1 and not Path(name).exists()


@pytest.mark.parametrize("encoding", ["cp1252", "cp437", "latin-1"])
def test_output_in_a_narrow_encoding(empty, encoding):
    empty.import_run(animals(), "猫")
    empty.import_run(animals(wrong=lambda i: i % 6 == 0), "größer")
    runner = CliRunner(charset=encoding)
    said = runner.invoke(main, ["compare", "猫", "größer"], catch_exceptions=False).output
    assert "-16.7" in said and "größer" in said and "\\u732b" in said
    for command in (["diagnose"], ["labels", "check"], ["runs", "list"], ["--help"]):
        assert runner.invoke(main, command, catch_exceptions=False).exit_code == 0
    assert runner.invoke(main, ["tally", "--run", "犬"], catch_exceptions=False).exit_code == 2


@given(st.integers(-(10**15) + 1, 10**15 - 1), st.integers(0, 12))
def test_a_number_reads_back_and_has_no_exponent(digits, decimals):
    value = digits / 10**decimals
    assert float(number(value)) == value and "e" not in number(value)


def test_numbers_of_other_types():
    values = [np.float32(0.1), np.float32(12345678), np.int64(2**62 + 1), -0.0, 100.0, np.inf, 1e300]
    assert list(map(number, values)) == ["0.1", "12345678", str(2**62 + 1), "0", "100", "inf", "1e+300"]
    assert percent(1e-7) == "0.00001%"


def test_users_numbers_are_shown_whole(empty, cli):
    empty.import_run(animals().assign(shop=np.where(np.arange(400) % 6 < 2, 12345678.0, 0.5)), "a")
    empty.runs.attach("a", {"weights": 12345678901234, "rate": 0.00001})
    assert "12345678" in cli("slices")
    for command in (["runs", "list"], ["choose", "--optimize", "weights", "--limit", "rate<=1"]):
        assert "12345678901234" in cli(*command).replace(",", "") and "0.00001" in cli(*command)


def test_slices_of_awkward_numbers():
    assert list(levels(pd.Series([0.3, 0.1 + 0.2, np.nan, 2e16]))) == [
        "0.3",
        "0.3",
        "(empty)",
        "2" + "0" * 16,
    ]
    assert list(levels(pd.Series([2**60, 2**60 + 1]))) == [str(2**60), str(2**60 + 1)]
    assert levels(pd.Series([*np.arange(16) * 1e-6, *[np.inf] * 20]))[0] == "under 0.000003"


def test_commands_keep_and_use_what_the_pages_save(demo, cli):
    where = "--project", demo.path
    assert "test" not in cli("diagnose", "--without", "test", *where, "--json")["ladder"]
    assert cli("diagnose", "--train-dev", "20%", *where, "--json")["ladder"]["train-dev"]["error"] == 0.2
    demo.diagnostics.assume("wanted", 0.05)
    assert cli("soundness", *where, "--json")["wanted"] == 0.05
    chosen = cli(
        "spill", "--runs", "small,large", "--costs", "1,9", "--budget", 7, "--name", "two", *where, "--json"
    )
    assert demo.spills.get("two").headline == chosen["headline"]
    cli("report", "--assisted", *where)
    assert "as precise as" in Path("mlstrat-report.html").read_text("utf-8")
