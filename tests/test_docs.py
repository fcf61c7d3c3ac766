"""The manual's examples run, and it names every command and limit."""

import copy
import re
import shlex
import subprocess
import sys

import click
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.dummy import DummyClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.utils import shuffle

from mlstrat import limits
from mlstrat.cli import main
from tests.helpers import ROOT

MANUAL = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These serve until stopped, or take long, and have tests of their own.
ONLY_PARSED = ("demo", "open", "ocr", "embed", "baseline")


def blocks(path):
    return re.findall(r"```(\w+)\n(.*?)```", path.read_text("utf-8"), re.DOTALL)


def readers_own():
    """What the README's snippets assume that the reader has."""
    names = {"paths": ["a.jpg", "b.jpg"], "X_dev": np.zeros((2, 1)), "y_dev": ["cat", "dog"]}
    return names | {"model": DummyClassifier().fit(names["X_dev"], names["y_dev"])}


@pytest.mark.parametrize("path", MANUAL, ids=lambda path: path.name)
def test_examples_run(path, cli, tmp_path):
    (tmp_path / "demo_images").symlink_to(ROOT / "demo_images")
    names = readers_own()
    for language, code in blocks(path):
        if language == "python" and "torch" not in code:
            exec(code, names)
        elif language == "csv":
            name = re.search(r"`([\w.-]+)`[^`]*```csv\n" + re.escape(code), path.read_text("utf-8"))[1]
            (tmp_path / name).write_text(code)
        for line in code.splitlines() if language == "sh" else ():
            program, *args = shlex.split(line, comments=True) or [""]
            if program == "mlstrat" and args[0] in ONLY_PARSED:
                main.commands[args[0]].make_context(args[0], args[1:])
            elif program == "mlstrat":
                cli(*args, code=int("exits with 1" in line))
    for target in re.findall(r"\]\(([^)#]+)", path.read_text("utf-8")):
        assert (path.parent / target).exists(), target


def snippet(word):
    (code,) = (code for language, code in blocks(MANUAL[0]) if language == "python" and word in code)
    return code


def test_the_pytorch_example_gives_the_error_of_a_model_with_batch_norm(unavailable, cli):
    try:
        import torch
    except ImportError:
        unavailable("the vision extra is not installed")
    torch.manual_seed(0)
    labels = torch.arange(3).repeat_interleave(128)  # sorted by class, as an ImageFolder is
    inputs = torch.eye(3)[labels] + 0.3 * torch.randn(384, 3)
    model = torch.nn.BatchNorm1d(3, momentum=1)
    model(inputs)  # it learns the statistics, and stays in training mode
    expected = int((copy.deepcopy(model).eval()(inputs).argmax(1) != labels).sum())
    dataset = torch.utils.data.TensorDataset(inputs, labels)
    dataset.classes, dataset.samples = (
        ["cat", "dog", "fox"],
        [(f"{i}.jpg", int(y)) for i, y in enumerate(labels)],
    )
    exec(snippet("torch"), {"model": model, "dataset": dataset})
    assert 0 < cli("import", "predictions.csv", "--json")["errors"] == expected < 30


def test_the_scikit_learn_example_keeps_a_shuffled_series_in_step(cli):
    iris = load_iris(as_frame=True)
    names = iris.target.map(dict(enumerate(iris.target_names)))
    x, y, paths = shuffle(iris.data, names, names.index.to_series().map("{}.jpg".format), random_state=0)
    model = GaussianNB().fit(x, y)
    exec(snippet("predict_proba"), {"model": model, "X_dev": x, "y_dev": y, "paths": paths})
    assert cli("import", "predictions.csv", "--json")["errors"] == (model.predict(x) != y).sum() == 6
    assert pd.read_csv("predictions.csv").image.tolist() == paths.tolist()


def leaves(group, prefix=""):
    for name, command in group.commands.items():
        yield from (
            leaves(command, f"{prefix}{name} ")
            if isinstance(command, click.Group)
            else [(prefix + name, command)]
        )


def test_every_command_and_option_is_documented():
    text = (ROOT / "docs/commands.md").read_text("utf-8")
    for name, command in leaves(main):
        assert f"`{name}" in text, name
        assert all(option.opts[0] in text for option in command.params if isinstance(option, click.Option)), (
            name
        )


def test_every_limit_is_documented():
    text = (ROOT / "docs/inputs.md").read_text("utf-8")
    stated = {name: f"{value:,}" for name, value in vars(limits).items() if name.isupper()} | {
        "FILE_BYTES": f"{limits.FILE_BYTES >> 30} GB",
        "MEDIA_BYTES": f"{limits.MEDIA_BYTES >> 20} MB",
        "WORKBOOK_BYTES": f"{limits.WORKBOOK_BYTES >> 20} MB",
    }
    assert [name for name, figure in stated.items() if figure not in text] == []


def test_help_and_the_first_picture_wait_for_no_heavy_library():
    check = "import sys, {}; sys.exit(bool({{{}}} & set(sys.modules)))"
    assert (
        subprocess.call(
            [sys.executable, "-c", check.format("mlstrat.cli", "'pandas', 'numpy', 'streamlit'")], cwd=ROOT
        )
        == 0
    )
    assert (
        subprocess.call(
            [
                sys.executable,
                "-c",
                check.format("mlstrat.ui.navigation", "'altair', 'scipy', 'sklearn', 'torch'"),
            ],
            cwd=ROOT,
        )
        == 0
    )
