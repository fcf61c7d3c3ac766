"""Whatever a predictions file holds, reading it gives a consistent result or an MlstratError."""

import json
from contextlib import suppress

import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from mlstrat import MlstratError
from mlstrat.api.runs.reading import read_runs
from mlstrat.inputs.predictions.options import ImportOptions
from mlstrat.inputs.tables.formats import Upload
from tests.fuzzing import CELLS, FUZZ
from tests.layouts import ANY_CLASSES, TWO_CLASSES, Model

HEADERS = [
    "id",
    "image",
    "text",
    "split",
    "label",
    "true_x",
    "pred",
    "pred_b",
    "top1",
    "top2",
    "score",
    "conf",
    "logit",
    "logprob",
    "p_a",
    "p_b",
    "prob_0",
    "prob_1",
    "0",
    "1",
    "index",
    "index_0",
    "index_1",
    "labels",
    "scores",
    "output",
    "camera",
    "model",
    "true_a",
    "true_b",
    "category",
]
ODD = [
    *CELLS,
    "a",
    "b",
    "a.png",
    "dev",
    "test",
    "0.9",
    "[]",
    "[0.1, 0.9]",
    "['a', 'b']",
    "{'a': 0.5, 'b': 0.5}",
    "{",
]
ODD += [
    "[{'label': 'a', 'score': 0.9}]",
    "[('a', 1e999)]",
    "[[0.5, 0.5], 1]",
    "{1: 0.5, '1': 0.5}",
    "[0.5, 0.5, 0.5]",
]
VALUES = st.recursive(
    st.sampled_from([None, True, 0, 1, -1, 0.5, 1e300, 10**25, "a", "b", ""]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["label", "score", "a"]), inner, max_size=2)
    ),
    max_leaves=6,
)
COLUMN = st.integers(1, 4)
OPTIONS = st.just({}) | st.one_of(
    st.fixed_dictionaries({name: values})
    for name, values in {
        **dict.fromkeys(["label", "split_column", "run_column", "image"], COLUMN),
        **dict.fromkeys(["id", "prediction", "score"], COLUMN | st.lists(COLUMN, max_size=2)),
        "classes": st.lists(st.sampled_from(["a", "b", "0", "1"]), max_size=3),
        "threshold": st.just(0.3),
        "positive": st.sampled_from(["a", "1"]),
        "split": st.just("test"),
    }.items()
)


def check(source, options):
    with suppress(MlstratError):
        for file in read_runs(source, ImportOptions(**options), every_model=True):
            assert (
                len(file.ids)
                == len(file.labels)
                == len(file.outputs)
                == len(file.confidence)
                == len(file.kept)
                > 0
            )
            assert file.ids.is_unique and min(file.labels.codes.min(), file.outputs.codes.min()) >= 0
            assert not ((file.confidence < 0) | (file.confidence > 1.06)).any()


def csv(frame):
    return Upload("run.csv", frame.to_csv(index=False).encode())


@st.composite
def tables(draw, cells):
    rows = draw(st.integers(1, 9))
    headers = draw(st.lists(st.sampled_from(HEADERS), min_size=1, max_size=5, unique=True))
    headers += [
        name for name in draw(st.sampled_from([[], ["label"], ["label", "pred"]])) if name not in headers
    ]
    pools = {name: draw(st.lists(cells, min_size=1, max_size=3)) for name in headers}
    return {name: [draw(st.sampled_from(pool)) for _ in range(rows)] for name, pool in pools.items()}


@FUZZ
@given(tables(st.sampled_from(ODD)), OPTIONS, st.none() | tables(st.sampled_from(ODD)))
def test_any_cells(columns, options, labels):
    check(csv(pd.DataFrame(columns)), options | {"labels": labels and csv(pd.DataFrame(labels))})


@FUZZ
@given(tables(VALUES), OPTIONS)
def test_any_json(columns, options):
    records = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    check(Upload("run.json", json.dumps(records).encode()), options)


@FUZZ
@given(
    st.sampled_from([*ANY_CLASSES.values(), *TWO_CLASSES.values()]),
    st.sampled_from([("owls", "bats"), ("fern", "moss", "reed")]),
    st.sampled_from([1, 3, 12]),
    st.lists(st.tuples(st.integers(0, 12), st.integers(0, 9), st.sampled_from(ODD)), max_size=3),
    OPTIONS,
)
def test_a_good_file_with_a_few_cells_or_columns_spoiled(layout, names, rows, spoiled, options):
    frame = pd.DataFrame(layout(Model(rows, names))).astype(object)
    for row, column, cell in spoiled:
        frame.iloc[slice(None) if row == 12 else row % rows, column % frame.shape[1]] = cell
    check(csv(frame), options)
