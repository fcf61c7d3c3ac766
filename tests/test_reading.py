"""Predictions files as people really save them."""

import csv
import io
import json
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlstrat import MlstratError, limits
from mlstrat.cli.wording import as_flags
from mlstrat.inputs.predictions.options import ImportOptions
from mlstrat.inputs.tables.formats import Upload
from mlstrat.messages import worded
from tests.layouts import read_run

LABELS = ["owl", "owl", "bee", "bee", "elk", "elk", "owl", "bee"]
GUESSES = ["owl", "bee", "bee", "owl", "elk", "elk", "owl", "bee"]
CLASSES = ["bee", "elk", "owl"]
Y, P = (np.array([CLASSES.index(name) for name in names]) for names in (LABELS, GUESSES))
PROBS = np.where(np.eye(3)[P] == 1, 0.8, 0.1)
IDS = [f"x{i}" for i in range(8)]
CLEAN = pd.DataFrame({"id": IDS, "label": LABELS, "prediction": GUESSES, "confidence": 0.8})
WRONG = [False, True, False, True, False, False, False, False]


def read(source, **options):
    if isinstance(source, dict):
        source = pd.DataFrame(source).to_csv(index=False)
    if isinstance(source, str):
        source = Upload("run.csv", source.encode())
    return read_run(source, ImportOptions(**options))


@given(
    delimiter=st.sampled_from(",;\t|"),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    title=st.sampled_from(
        [[], [["Predictions"]], [["Model:", "resnet"], []], [["Run of 3 May, final", "", "", ""], [""] * 4]]
    ),
    case=st.sampled_from([str, str.upper, str.title]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    gaps=st.booleans(),
)
def test_resaved_files_read_the_same(delimiter, ending, encoding, title, case, quoting, gaps):
    frame = CLEAN.replace("owl", "chouette dorée").astype(str)
    rows = frame.assign(confidence="0,8" if delimiter == ";" else "0.8").to_numpy().tolist()
    text = io.StringIO()
    body = [*rows[:3], [], *rows[3:], [""] * 4] if gaps else rows
    csv.writer(text, delimiter=delimiter, lineterminator=ending, quoting=quoting).writerows(
        [*title, map(case, frame), *body]
    )
    file = read(Upload("run.csv", text.getvalue().encode(encoding)))
    assert (file.ids.tolist(), list(file.labels), file.wrong.tolist()) == (IDS, frame.label.tolist(), WRONG)
    assert file.confidence == pytest.approx(0.8)


KINDS = {
    "other names": {"Image ID": IDS, " Ground Truth": LABELS, "predictedClass": GUESSES, "Conf %": "80%"},
    "one and one point zero": {"y_true": Y, "y_pred": P.astype(float), "score": 80},
    "printed tensors": {
        "target": [f"tensor({y})" for y in Y],
        "pred": [f"tensor([{p}], device='cuda:0')" for p in P],
        "p": "tensor(0.8000)",
    },
    "case and spaces": {
        "label": [f"{name.title()} " for name in LABELS],
        "prediction": GUESSES,
        "confidence": 0.8,
    },
    "a column a class": {"actual": LABELS, **dict(zip(CLASSES, PROBS.T, strict=True))},
    "numbered probabilities": {"gt": Y, **{f"prob_{i}": PROBS[:, i] for i in range(3)}},
    "numbered beside names": {"label": LABELS, "pred": GUESSES, **{f"p{i}": PROBS[:, i] for i in range(3)}},
    "logits": {
        "label": LABELS,
        **{f"logit_{name}": np.log(PROBS[:, i]) + 3 for i, name in enumerate(CLASSES)},
    },
    "printed vectors": {"label": Y, "probs": [str(row).replace(" ", "\n ") for row in PROBS]},
    "one-hot labels": {
        "label": [str(row.tolist()) for row in np.eye(3)[Y]],
        "output": [str(row.tolist()) for row in PROBS],
    },
    "labels in folders": {
        "file": [f"{y}\\{i}.png" for i, y in enumerate(LABELS)],
        "pred": GUESSES,
        "conf": 0.8,
    },
    "index and name": {"label_id": Y, "label_name": LABELS, "pred_id": P, "pred_name": GUESSES, "conf": 0.8},
    "lookalike metadata": {
        "label": LABELS,
        "category": "wild",
        "pred": GUESSES,
        "pred_time": 0.3,
        "blur_score": 0.1,
        "conf": 0.8,
    },
}


@pytest.mark.parametrize("kind", KINDS)
def test_kinds_of_columns(kind):
    file = read(KINDS[kind])
    assert file.wrong.tolist() == WRONG
    assert file.confidence == pytest.approx(0.8)


def test_formats(tmp_path):
    CLEAN.to_parquet("a.parquet")
    CLEAN.assign(split="dev").to_parquet("spark", partition_cols=["split"])
    Path("spark/_SUCCESS").touch()
    CLEAN.to_excel("a.xlsx", startrow=2, index=False)
    CLEAN.to_json("a.jsonl", orient="records", lines=True)
    for orient in ("records", "columns", "split"):
        CLEAN.to_json(f"{orient}.json", orient=orient)
    CLEAN.set_index("id").to_json("index.json", orient="index")
    Path("wrapped.json").write_text(json.dumps({"model": "m", "results": CLEAN.to_dict("records")}))
    for source in [
        *tmp_path.iterdir(),
        CLEAN,
        CLEAN.set_index("id"),
        CLEAN.to_dict("records"),
        CLEAN.to_records(index=False),
    ]:
        file = read_run(source)
        assert (file.ids.tolist(), file.wrong.tolist()) == (IDS, WRONG), source


def test_arrays_and_tensors():
    class Tensor:
        def __init__(self, values):
            self.values = values

        def __array__(self, dtype=None, copy=None):
            return self.values

    for wrap in (np.asarray, Tensor, np.ndarray.tolist):
        file = read_run({"label": wrap(Y), "logits": wrap(np.log(PROBS))}, ImportOptions(classes=CLASSES))
        assert list(file.outputs) == GUESSES and file.confidence == pytest.approx(0.8)


def test_awkward_names_stay_what_they_are():
    file = read("id,label,prediction\n007,None,None\n7,NA,None\n7.0,null,null\n1.10,a,A\n1.1,A,a\n")
    assert file.ids.tolist() == ["007", "7", "7.0", "1.10", "1.1"]
    assert file.wrong.tolist() == [False, True, False, True, True]


def test_a_lone_score_is_a_confidence_or_a_probability():
    labels, guesses = ["ham", "spam", "spam", "ham"], ["ham", "spam", "ham", "spam"]
    for score in ([0.9, 0.8, 0.7, 0.6], [0.1, 0.8, 0.3, 0.6], [0.9, 0.2, 0.7, 0.4]):
        assert read({"label": labels, "pred": guesses, "score": score}).confidence == pytest.approx(
            [0.9, 0.8, 0.7, 0.6]
        )
    alone = {"label": labels, "score": [0.1, 0.8, 0.3, 0.6]}
    assert list(read(alone, positive="spam").outputs) == guesses
    assert list(read(alone, positive="spam", threshold=0.2).outputs) == ["ham", "spam", "spam", "spam"]
    assert list(read({"label": [0, 1, 1, 0], "logit": [-2.0, 1.5, -0.1, 0.1]}).outputs) == list("0101")


def test_positions_class_names_and_a_second_file():
    bare = CLEAN.to_csv(index=False, header=False)
    assert read(bare, id=1, label=2, prediction=3).wrong.tolist() == WRONG
    assert read({"label": LABELS, "pred": P}, classes=CLASSES).wrong.tolist() == WRONG
    assert read(CLEAN.drop(columns="label"), labels=CLEAN[["id", "label"]][::-1]).wrong.tolist() == WRONG


def test_repeats_and_footers_are_left_out():
    text = CLEAN.to_csv(index=False)
    assert read(text + text + "Total,,,\n").ids.tolist() == IDS
    assert (
        len(read("text,label,pred,topic\nFine,good,bad,film\nDull,bad,good,film\nTotal waste,bad,bad,\n").ids)
        == 3
    )


@pytest.mark.parametrize(
    "source, message",
    [
        (CLEAN.to_csv(index=False, header=False), "--label 2 --prediction 3"),
        (
            {"label": LABELS, "a_pred": GUESSES, "b_pred": LABELS},
            '"a_pred" and "b_pred".\nChoose one with --prediction a_pred',
        ),
        ({"label": LABELS, "pred": P}, "--classes bee,elk,owl"),
        ({"label": Y + 1, "pred": P}, "labels count from 1 to 3 and predictions from 0 to 2"),
        ({"label": [-1, 1] * 5, "pred": [0, 1] * 5}, "numbered alike"),
        ({"label": [0, 4] * 5, "probs": ["[0.9 0.1]", "[0.2 0.8]"] * 5}, "numbered alike"),
        ({"label": [0, 1] * 5, "score": [2.5, 8] * 5}, "no probability"),
        ("id,text,label,pred\n1,good,a,a\n1,bad,a,a\n", "also on line 2"),
        ('id,label,pred\n\na,x,x\n"b\nb",y,y\na,y,x\n', 'line 6: the id "a" is also on line 3'),
        ({"id": IDS, "pred": GUESSES}, "--labels FILE"),
        ({"id": IDS, "label": LABELS}, "--prediction COLUMN"),
        ({"label": ["ham", "spam"], "score": [0.2, 0.9]}, "--positive CLASS"),
        ({"label": list("abc"), "pred": ["[a, b]", "[b, c]", "[a, c]"]}, "--task multilabel"),
        ("id,label,pred\na,x,x\nb,y,y,z\n", "line 3: more cells than the header"),
        ('id,label,pred\na,x,x\n"b,y,y\n', "a quote is never closed"),
        ('text\tlabel\tpred\n"Oh\tx\tx\nno"\ty\ty\n', "line 2: a quote is never closed"),
        (
            {
                "label": list("ab") * 10,
                "pred": list("ab") * 10,
                "p_a": [0.1, 0.9] * 10,
                "p_b": [0.9, 0.1] * 10,
            },
            "right order",
        ),
        ("id,label,pred\n", "no rows"),
        ("", "empty"),
        (Upload("a.csv", bytes(range(256)) * 9), "not a table"),
        (Upload("a.xlsx", b"text"), "not a readable workbook"),
        (Upload("a.parquet", b"PAR1 cut short"), "not readable as Parquet"),
        (Upload("a.jsonl", b'{"label": 1}\n{"label": '), "line 2: not valid JSON"),
        (Path("nowhere.csv"), "cannot be read"),
    ],
)
def test_refusals_name_the_cause(source, message):
    with pytest.raises(MlstratError) as error:
        read(source)
    assert message in worded(error.value.message, as_flags)


def test_hyphens_and_underscores_spell_one_class():
    assert not read({"label": ["non-cat", "cat"], "pred": ["Non_Cat", "cat"]}).wrong.any()


def test_class_names_with_commas_are_not_multi_label():
    names = ["tench, Tinca tinca", "crane", "crane, bird", "hot dog", "dog", "A", "A+", "B", "B+"]
    assert not read({"label": names, "pred": names}).wrong.any()


@pytest.mark.parametrize("limit", ["ROWS", "CLASSES", "FILE_BYTES"])
def test_limits(monkeypatch, limit):
    CLEAN.to_csv("a.csv")
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(MlstratError, match=r"more than|limit is|larger than"):
        read(Path("a.csv"))


def test_the_sampled_public_kinds(shared, cli):
    for number, case in pd.read_csv(shared / "inputs/expected.csv", dtype=str).fillna("").iterrows():
        options = [option.replace("../", f"{shared}/") for option in shlex.split(case.options)]
        result = cli(
            "import",
            shared / "inputs" / case.file,
            *options,
            "--project",
            number,
            "--json",
            code=0 if case.examples else 2,
        )
        if case.examples:
            assert (result["examples"], result["errors"]) == (int(case.examples), int(case.errors)), case.file
            assert "--images" not in options or result["missing_images"] == 0
        else:
            assert not Path(str(number)).exists()
