"""The API explains itself, and each interface words a remedy its own way."""

import inspect
import pickle
import re
import subprocess
import sys
from typing import get_args

import click
import pandas as pd
import pytest

import mlstrat
from mlstrat import Filter, MlstratError, Source
from mlstrat.api.base import Capability
from mlstrat.cli import main
from mlstrat.cli.wording import as_flags
from mlstrat.messages import DoFirst, Message, Operation, UseOption, in_python, worded
from mlstrat.ui.wording import as_control
from tests.helpers import ROOT, animals

API_PAGE = (ROOT / "docs/api.md").read_text("utf-8")
TWO_LABELS = pd.DataFrame({"id": [1, 2], "target": ["a", "b"], "truth": ["b", "b"], "prediction": ["b", "a"]})


def documented(project):
    """Every function, class and method that the manual names."""
    named = set(re.findall(r"mlstrat\.(\w+)", API_PAGE + (ROOT / "docs/pipelines.md").read_text("utf-8")))
    assert named <= set(mlstrat.__all__) == set(dir(mlstrat))
    yield from (getattr(mlstrat, name) for name in mlstrat.__all__)
    for part, members in re.findall(r"^\| `\.?(\w+)` \| (.*) \|$", API_PAGE, re.MULTILINE):
        owner = project if part == "project" else getattr(project, part)
        for name in re.findall(r"`(\w+)`", members):
            assert name in dir(owner), f"{part}.{name}"
            yield getattr(owner, name)


def test_everything_documented_has_a_docstring_and_named_typed_options(project):
    everything = list(documented(project))
    assert len(everything) > 70
    for each in everything:
        doc = inspect.getdoc(each)
        assert doc and not doc.startswith(f"{each.__name__}("), each  # a dataclass makes one up
        for parameter in inspect.signature(each).parameters.values():
            assert parameter.kind != parameter.VAR_KEYWORD, each
            assert parameter.annotation is not parameter.empty, (each, parameter)


@pytest.mark.parametrize(
    ("mistake", "right"),
    [
        (lambda p: Filter(sort="most_confident"), '"most confident"'),
        (lambda p: Filter(sorted="most confident"), '"sort"'),
        (lambda p: Source("right"), '"errors"'),
        (lambda p: mlstrat.diagnose(trian=0.1, dev=0.2), '"train"'),
        (lambda p: p.diagnose(trian=0.1), '"train"'),
        (lambda p: p.import_run(TWO_LABELS, lable="truth"), '"label"'),
        (lambda p: p.categories.add("x", about="picture"), '"input"'),
        (lambda p: p.tally(runs="first"), '"run"'),
        (lambda p: p.tags.add("e0000", "blurry", "no"), "True or False"),
        (lambda p: p.tally(assisted="no"), "True or False"),
        (lambda p: mlstrat.diagnose(train="8%", dev=0.1), "a number"),
        (lambda p: p.diagnose(human="1%"), "a number"),
        (lambda p: p.queue.next("correct"), "a Source"),
        (lambda p: p.queue.next(want=-1), "a number of examples"),
        (lambda p: p.browse.ids("errors"), "a Filter"),
    ],
)
def test_a_wrong_option_gets_a_list_of_the_right_ones(project, mistake, right):
    with pytest.raises(MlstratError) as raised:
        mistake(project)
    assert right in str(raised.value)


def test_every_public_method_has_a_docstring(project):
    parts = [getattr(project, name) for name in dir(project) if not name.startswith("_")]
    for owner in [project, *(part for part in parts if isinstance(part, Capability))]:
        for name, method in inspect.getmembers(type(owner), inspect.isfunction):
            assert name.startswith("_") or inspect.getdoc(method), f"{type(owner).__name__}.{name}"


def test_an_import_option_that_cannot_apply_is_not_ignored(empty):
    with pytest.raises(MlstratError, match="a threshold needs the probability"):
        empty.import_run(animals().drop(columns="confidence"), threshold=0.9)
    notes = empty.import_run(animals().drop(columns="confidence"), positive="cat", classes=["a", "b"]).notes
    assert sum(note.startswith("not used:") for note in notes) == 2


def test_the_remedy_for_a_run_of_errors_only_works(empty, cli):
    empty.import_run(animals(40, wrong=lambda i: True).assign(split="dev"), "errors")
    assert "`mlstrat runs total RUN N`" in cli("tally")
    cli("runs", "total", "errors", 400)
    assert empty.summary().splits["dev"].error_rate == 0.1


def test_only_an_import_offers_to_choose_a_sheet(project):
    with pd.ExcelWriter("two.xlsx") as book:
        for title in "ab":
            animals().to_excel(book, sheet_name=title, index=False)
    for read, offered in ((project.import_run, True), (project.tags.import_sheet, False)):
        with pytest.raises(MlstratError, match='"a" or "b"') as raised:
            read("two.xlsx")
        assert bool(raised.value.asks_for("sheet")) == offered


def test_the_queue_needs_no_argument(project):
    cards = project.queue.next().cards
    assert cards and all(card.label != card.prediction for card in cards)


def test_one_remedy_in_three_interfaces(empty, cli):
    with pytest.raises(MlstratError) as raised:
        empty.import_run(TWO_LABELS)
    error = raised.value
    assert error.asks_for("label").choices == ["target", "truth"]
    assert str(error).endswith("Choose one with label='target'.")
    assert worded(error.message, as_control).endswith('Choose one under "Label".')
    TWO_LABELS.to_csv("two.csv", index=False)
    assert "Choose one with --label target." in cli("import", "two.csv", code=2)


def test_an_error_keeps_its_remedies_across_processes():
    error = MlstratError("Two columns fit.", UseOption("Choose one", {"label": "truth"}))
    copy = pickle.loads(pickle.dumps(error))
    assert (str(copy), copy.remedies) == (str(error), error.remedies)


@pytest.mark.parametrize("operation", get_args(Operation))
def test_every_interface_can_word_every_operation(operation, project):
    message = Message(DoFirst("Do it", operation))
    assert len({worded(message, wording) for wording in (in_python, as_flags, as_control)}) == 3
    command = main
    for word in re.search(r"`mlstrat ([a-z ]+)", worded(message, as_flags))[1].split():
        command = command.commands[word]
    assert not isinstance(command, click.Group)
    owner, path = re.search(r"(project|mlstrat)\.([\w.]+)\(", message).groups()
    call = project if owner == "project" else mlstrat
    for name in path.split("."):
        call = getattr(call, name)
    assert callable(call)


def test_the_core_names_no_flag():
    flags = {
        option.opts[0]
        for command in main.commands.values()
        for option in command.params
        if option.opts[0][0] == "-"
    }
    for package in ("analysis", "api", "inputs", "media", "store", "tasks", "report"):
        for path in (ROOT / "mlstrat" / package).rglob("*.py"):
            assert not flags & set(re.findall(r"--[a-z-]+", path.read_text("utf-8"))), path


def test_pages_do_not_reach_into_the_store():
    for path in [*(ROOT / "pages").glob("*.py"), *(ROOT / "mlstrat/ui").rglob("*.py")]:
        assert not re.search(r"view(\(\))?\.state\b|\._store\b", path.read_text("utf-8")), path


def test_importing_and_reading_change_no_global_state(tmp_path):
    (tmp_path / "long.csv").write_text(f"id,text,label,prediction\n1,{'word ' * 40_000},a,b\n2,short,b,b\n")
    script = """
import csv, os, sys, warnings, numpy, pandas, PIL.Image
def settings():
    return csv.field_size_limit(), dict(os.environ), numpy.geterr(), PIL.Image.MAX_IMAGE_PIXELS, sys.getrecursionlimit()
before = settings()
import mlstrat
[getattr(mlstrat, name) for name in mlstrat.__all__]
mlstrat.Project("project").import_run("long.csv")
assert settings() == before
"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=tmp_path)
