"""Files of label sets, transcripts and numbers, as people and tools write them, and the files that only look so."""

import io
import json
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from mlstrat import MlstratError, Project
from mlstrat.api.runs.reading import read_runs
from mlstrat.cli.wording import as_flags
from mlstrat.inputs.predictions.options import ImportOptions
from mlstrat.inputs.tables.formats import Upload
from mlstrat.messages import worded
from mlstrat.tasks.multilabel.sets import spelled
from tests.fuzzing import CELLS, FUZZ

RANDOM = np.random.default_rng(0)
ROWS = 60
IDS = [f"e{row}" for row in range(ROWS)]


def csv(columns, **options):
    return Upload("run.csv", pd.DataFrame(columns).to_csv(index=False, **options).encode())


def jsonl(columns):
    return Upload("run.jsonl", pd.DataFrame(columns).to_json(orient="records", lines=True).encode())


def parquet(columns):
    content = io.BytesIO()
    pd.DataFrame(columns).to_parquet(content)
    return Upload("run.parquet", content.getvalue())


def runs(source, **options):
    return read_runs(source, ImportOptions(**options), evident_models=True)


def read(source, **options):
    (file,) = runs(source, **options)
    return file


def refusal(source, **options):
    with pytest.raises(MlstratError) as error:
        runs(source, **options)
    return worded(error.value.message, as_flags)


NAMES = ["hail", "light rain", "snow", "wind"]
TRUE = RANDOM.random((ROWS, 4)) < 0.35
PROBS = np.round(0.35 * TRUE + 0.01 + 0.63 * RANDOM.random((ROWS, 4)), 4)
TRUE[-1], PROBS[-1] = False, 0.1
GUESSED = PROBS >= 0.5
LOGITS = np.log(PROBS / (1 - PROBS))


def lists(flags, names=NAMES):
    return [[name for name, has in zip(names, row, strict=True) if has] for row in flags]


def each(header, values):
    return {header.format(name): column for name, column in zip(NAMES, values.T, strict=True)}


def cells(write, names=NAMES, headers=("labels", "predicted")):
    columns = ([write(row) for row in lists(flags, names)] for flags in (TRUE, GUESSED))
    return {"id": IDS, **dict(zip(headers, columns, strict=True))}


ONES, ANSWERS = TRUE.astype(int), GUESSED.astype(int)
RECORDS = [dict(zip(NAMES, row, strict=True)) for row in PROBS.tolist()]
NUMBERED = {"classes": NAMES}
LABEL_SETS = {
    "semicolons": (csv(cells(";".join)), {}),
    "bars": (csv(cells("|".join, headers=("tags", "predicted_tags"))), {}),
    "commas": (csv(cells(", ".join, headers=("true_genres", "pred_genres"))), {}),
    "any header": (jsonl(cells(list, headers=("weather", "predicted"))), {}),
    "printed": (csv(cells(str, headers=("y_true", "y_pred"))), {}),
    "sets": (csv(cells(lambda row: str(set(row)))), {}),
    "tuples": (csv(cells(lambda row: str(tuple(row)))), {}),
    "numpy": (csv(cells(lambda row: str(np.array(row)))), {}),
    "numpy's repr": (csv(cells(lambda row: repr(np.array(row, object)))), {}),
    "numpy's strings": (csv(cells(lambda row: str(list(np.array(row))))), {}),
    "json in a cell": (csv(cells(json.dumps, headers=("gold", "pred")) | {"text": IDS}), {}),
    "json": (jsonl(cells(list)), {}),
    "parquet": (parquet(cells(list)), {}),
    "indexes": (cells(list, range(4)), NUMBERED),
    "printed indexes": (csv(cells(str, range(4))), NUMBERED),
    "indexes with spaces": (csv(cells(" ".join, "0123")), NUMBERED),
    "indexes with commas": (csv(cells(",".join, "0123")), NUMBERED),
    "suffixes": (csv(each("{}_true", ONES) | each("{}_pred", ANSWERS)), {}),
    "prefixes": (csv(each("true_{}", TRUE) | each("pred_{}", GUESSED) | each("prob_{}", PROBS)), {}),
    "bare": (csv({"id": IDS} | each("{}", ONES) | each("p_{}", PROBS)), {}),
    "decimal commas": (csv(each("{}", ONES * 1.0) | each("{}_prob", PROBS), sep=";", decimal=","), {}),
    "percentages": (csv(each("{}", ONES) | each("{} score", PROBS * 100)), {}),
    "logits": (csv(each("label_{}", ONES) | each("logit_{}", LOGITS)), {}),
    "arrays": ({"label": ONES, "prediction": ANSWERS}, NUMBERED),
    "arrays of flags": ({"label": TRUE, "prediction": GUESSED, "probs": PROBS}, NUMBERED),
    "array of logits": ({"labels": ONES.astype(np.float32), "logits": LOGITS}, NUMBERED),
    "scores as predictions": ({"y_true": ONES, "y_pred": PROBS}, NUMBERED),
    "printed arrays": (csv({"labels": list(map(str, ONES)), "probs": list(map(str, PROBS))}), NUMBERED),
    "lists and columns": (jsonl({"labels": lists(TRUE)} | each("p_{}", PROBS)), {}),
    "lists and a vector": (jsonl({"labels": lists(TRUE), "scores": PROBS.tolist()}), NUMBERED),
    "records": (jsonl({"labels": lists(TRUE), "scores": RECORDS}), {}),
    "printed records": (csv({"labels": lists(TRUE), "scores": RECORDS}), {}),
    "a pipeline's": (
        jsonl(
            {
                "labels": lists(TRUE),
                "output": [[{"label": name, "score": p} for name, p in one.items()] for one in RECORDS],
            }
        ),
        {},
    ),
    "a second file": (
        csv({"id": IDS, "predicted": lists(GUESSED)}),
        {"task": "multilabel", "labels": csv({"id": IDS[::-1], "tags": lists(TRUE)[::-1]})},
    ),
    "a submission": (
        csv({"id": IDS} | each("{}", PROBS)),
        {"task": "multilabel", "labels": csv({"id": IDS[::-1]} | each("{}", ONES[::-1]))},
    ),
}


@pytest.mark.parametrize("layout", LABEL_SETS)
def test_layouts_of_label_sets(layout):
    source, options = LABEL_SETS[layout]
    file = read(source, **options)
    assert file.task == "multilabel" and file.metadata.empty
    assert list(file.labels) == list(map(spelled, lists(TRUE)))
    assert list(file.outputs) == list(map(spelled, lists(GUESSED)))
    if file.probabilities is not None:
        assert file.probability_classes == NAMES and np.allclose(file.probabilities, PROBS, atol=1e-5)


def test_tensors_of_labels():
    torch = pytest.importorskip("torch")
    file = read(
        {"labels": torch.tensor(ONES), "logits": torch.tensor(LOGITS, requires_grad=True)}, **NUMBERED
    )
    assert list(file.outputs) == list(map(spelled, lists(GUESSED)))


def test_a_threshold_cuts_the_scores():
    file = read(LABEL_SETS["prefixes"][0], threshold=0.3)
    assert list(file.outputs) == list(map(spelled, lists(PROBS >= 0.3))) and "0.3 or more" in " ".join(
        file.said
    )


def test_unknown_labels_count_nowhere():
    columns = {
        "a": ["1", "?", "", "1", "0"],
        "b": ["1", "1", "", "", "0"],
        "p_a": 0.9,
        "p_b": [0.8] * 4 + [0.1],
    }
    file = read(csv(columns))
    assert list(file.labels) == ["a; b", "b; a (?)", "a; b (?)", "(none)"]
    assert file.wrong.tolist() == [False, False, False, True] and file.incomplete == 1


@pytest.mark.parametrize("hidden", [np.nan, -1, -100])
def test_hidden_labels_are_unknown(hidden):
    labels = np.where(np.arange(4) == 0, hidden, ONES)
    for columns in ({"labels": labels, "probs": PROBS}, each("{}", labels) | each("p_{}", PROBS)):
        file = read(columns, classes=NAMES)
        assert file.wrong.tolist() == (TRUE != GUESSED)[:, 1:].any(axis=1).tolist()


@pytest.mark.parametrize(("names", "given"), [(NAMES, None), (NAMES, NAMES[::-1]), (list("1234"), None)])
def test_the_data_shows_the_order_of_a_vector(names, given):
    columns = {"labels": lists(TRUE, names), "probs": 0.1 + 0.8 * TRUE}
    with pytest.raises(MlstratError) as error:
        read(columns, classes=given)
    assert error.value.remedies[0].options == {"classes": names}
    assert not read(columns, classes=names).wrong.any()


def test_names_are_spelled_alike_and_made_to_fit():
    file = read({"labels": [["Joy", "a;b"], ["so (?)"], ["Joy"]], "predicted": [["joy"], ["so (?)"], []]})
    assert list(file.labels) == ["Joy; a,b", "so?", "Joy"] and list(file.outputs) == ["Joy", "so?", "(none)"]
    assert '"a;b" as "a,b"' in " ".join(file.said)


def test_one_labels_columns_are_two_classes():
    assert read(LABEL_SETS["bare"][0], label="hail", score="p_hail").task == "class"


WORDS = [
    "river",
    "stone",
    "apple",
    "window",
    "garden",
    "seven",
    "yellow",
    "market",
    "travel",
    "engine",
    "paper",
    "cloud",
    "forest",
    "bridge",
]
SAID = [" ".join(RANDOM.choice(WORDS, 6)) for _ in range(ROWS)]
HEARD = [text.replace("e", "a", 1) if row % 2 else text.upper() for row, text in enumerate(SAID[:-1])] + [""]
OTHER = [" ".join(RANDOM.choice(WORDS, 6))[::-1] for _ in range(ROWS)]
PLATES = ["".join(RANDOM.choice(list("ABCDEFGHJKL2345678"), 7)) for _ in range(ROWS)]
SEEN = [plate[:-1] + "0" if row % 3 == 0 else plate for row, plate in enumerate(PLATES)]
CLIPS = {"audio_filepath": [f"clips/a b c d {row}.wav" for row in range(ROWS)]}


@pytest.mark.parametrize("write", [csv, jsonl])
@pytest.mark.parametrize(
    "headers",
    [
        ("reference", "hypothesis"),
        ("text", "pred_text"),
        ("sentence", "transcription"),
        ("transcription", "prediction"),
        ("ref", "hyp"),
        ("gt", "ocr"),
        ("ground_truth", "whisper_transcript"),
        ("label", "pred"),
    ],
)
@pytest.mark.parametrize("texts", [(SAID, HEARD), (PLATES, SEEN)], ids=["speech", "words"])
def test_spellings_of_transcripts(write, headers, texts):
    file = read(write(dict(zip(headers, texts, strict=True)) | {"duration": 1.5}))
    assert (file.task, list(file.labels), list(file.outputs)) == ("transcript", *texts)
    assert not file.inputs and list(file.metadata) == ["duration"]


def test_normalized_copies_and_paths_are_no_rivals():
    copies = {"hypothesis_clean": SAID, "reference_clean": SAID, "confidence": 0.25}
    file = read(csv(CLIPS | {"hypothesis": HEARD, "reference": SAID} | copies))
    assert list(file.outputs) == HEARD and (file.confidence == 0.25).all()


def test_every_cell_of_a_transcript_is_a_word():
    file = read(
        csv({"gt": ["NA", "null", "007", "nan", "", "1.0"], "ocr": ["NA", "nul", "07", "nan", "x", "1.0"]})
    )
    assert list(file.labels) == ["NA", "null", "007", "nan", "", "1.0"] and file.incomplete == 0
    assert file.wrong.tolist() == [False, True, True, False, True, False]


PRICES = np.round(RANDOM.uniform(900, 9000, ROWS), 2)
ESTIMATES = np.round(PRICES + RANDOM.normal(0, 200, ROWS), 2)
FEATURES = {"rooms": RANDOM.integers(1, 6, ROWS), "area": np.round(PRICES / 40, 1)}


@pytest.mark.parametrize(
    "headers",
    [
        ("y_true", "y_pred"),
        ("price", "predicted_price"),
        ("actual", "forecast"),
        ("SalePrice", "prediction"),
        ("score", "predicted_score"),
        ("time", "pred_time"),
        ("observed", "fitted"),
        ("y", "yhat"),
        ("target", "xgb"),
    ],
)
def test_headers_of_numbers(headers):
    file = read(csv(FEATURES | dict(zip(headers, (PRICES, ESTIMATES), strict=True)) | {"yhat_lower": 1.5}))
    assert file.task == "regression" and list(file.metadata) == [*FEATURES, "yhat_lower"]
    assert list(map(float, file.labels)) == list(PRICES) and list(map(float, file.outputs)) == list(ESTIMATES)


@pytest.mark.parametrize(
    "write",
    [
        "${:,.2f}".format,
        "{:.2f} kg".format,
        "tensor({:.2f})".format,
        "[{:.2f}]".format,
        lambda value: f"{value:,.2f} €".replace(",", " ").replace(".", ","),
    ],
)
def test_forms_of_numbers(write):
    file = read(csv({"actual": list(map(write, PRICES)), "predicted": list(map(write, ESTIMATES))}))
    assert list(map(float, file.labels)) == list(PRICES) and list(map(float, file.outputs)) == list(ESTIMATES)


def test_a_feature_is_not_taken_for_the_label_and_a_mean_is_no_example():
    columns = {"id": IDS, "class": FEATURES["rooms"], "y": 0.5, "price": PRICES, "predicted_price": ESTIMATES}
    file = read(Upload("run.csv", csv(columns).content + b"Mean,3.1,0.5,5000.5,5001.5\n"))
    assert list(map(float, file.labels)) == list(PRICES)


def test_numbers_that_ran_away_are_left_out_and_counted():
    guesses = np.array([np.nan, np.inf, -np.inf, *ESTIMATES[3:]], np.float32)
    file = read({"y_true": PRICES, "y_pred": guesses})
    assert file.incomplete == 3 and "infinite prediction: 3 rows" in " ".join(file.said)
    assert list(map(float, file.outputs)) == list(ESTIMATES[3:])


AGES = {"age": np.arange(20, 80), "predicted_age": np.arange(20, 80) + RANDOM.integers(-6, 7, ROWS)}


def test_whole_numbers_are_asked_about_unless_they_cannot_be_classes():
    assert "--task regression" in refusal(AGES) and "--task class" in refusal(AGES)
    assert [read(AGES, task=task).task for task in ("class", "regression")] == ["class", "regression"]
    assert read(AGES, tolerance=2).task == "regression"
    assert read({name: 10_000 * values for name, values in AGES.items()}).task == "regression"


@pytest.mark.parametrize(
    ("task", "header", "labels", "outputs"),
    [("regression", "SalePrice", PRICES, ESTIMATES), ("transcript", "transcription", SAID, HEARD)],
)
def test_labels_from_a_second_file(task, header, labels, outputs):
    second = csv({"id": IDS[:0:-1], header: labels[:0:-1]})
    file = read(csv({"id": IDS, header: outputs}), task=task, labels=second, prediction=header)
    assert list(map(type(labels[0]), file.labels)) == list(labels[1:]) and file.incomplete == 1


@pytest.mark.parametrize(
    ("task", "labels", "first", "second"),
    [
        ("multilabel", lists(TRUE), lists(GUESSED), lists(TRUE)),
        ("transcript", SAID, HEARD, SAID),
        ("regression", PRICES, ESTIMATES, PRICES),
    ],
)
def test_several_models_become_several_runs(task, labels, first, second):
    beside = {"id": IDS, "truth": labels, "pred_small": first, "pred_large": second}
    models = ["small"] * ROWS + ["large"] * ROWS
    stacked = {"id": IDS * 2, "model": models, "label": [*labels, *labels], "pred": [*first, *second]}
    for columns in (beside, stacked):
        files = runs(jsonl(columns))
        assert [(f.task, f.model, f.wrong.any()) for f in files] == [
            (task, "small", True),
            (task, "large", False),
        ]
    assert read(jsonl(beside), prediction="pred_large", task=task).metadata.empty


def test_the_first_of_several_models_sets_the_tolerance():
    files = runs(
        {"truth": PRICES, "pred_small": ESTIMATES, "pred_large": PRICES + (ESTIMATES - PRICES) / 100}
    )
    assert [file.wrong.sum() for file in files] == [6, 0]


def test_several_models_with_a_column_for_each_label():
    files = runs(csv(each("{}", ONES) | each("small_p_{}", PROBS) | each("large_p_{}", 0.1 + 0.8 * TRUE)))
    assert [(file.model, file.wrong.any()) for file in files] == [("small", True), ("large", False)]


CLASSES, GUESSES = RANDOM.integers(0, 4, ROWS), RANDOM.integers(0, 4, ROWS)
GUESSES[::2] = CLASSES[::2]
SOFTMAX = np.where(np.eye(4)[GUESSES], 0.7, 0.1)
FISH = np.array(["tench, Tinca tinca", "goldfish, Carassius auratus", "eel", "gar, garfish"])
CLASSIFIED = {"label": FISH[CLASSES], "pred": FISH[GUESSES]}


@pytest.mark.parametrize(
    ("columns", "task"),
    [
        (each("true_{}", np.eye(4, dtype=int)[CLASSES]) | each("p_{}", SOFTMAX), "class"),
        ({"label": np.eye(4)[CLASSES].tolist(), "probs": SOFTMAX.tolist()}, "class"),
        ({"label": CLASSES, "top3": [[g, (g + 1) % 4, (g + 2) % 4] for g in GUESSES.tolist()]}, "class"),
        (CLASSIFIED, "class"),
        (CLASSIFIED | {"text": SAID, "hypothesis": HEARD}, "class"),
        (CLASSIFIED | each("is_{}", ONES) | each("p_{}", PROBS) | {"conf": 0.9}, "class"),
        ({"label": CLASSES, "pred_id": GUESSES, "pred_logit": PRICES / 1000}, "class"),
        ({"label": CLASSES, "probs": SOFTMAX.tolist(), "pred_time": PRICES}, "class"),
        ({"label": PLATES, "pred": PLATES[1:] + PLATES[:1]}, "class"),
        ({"label": CLASSES / 2, "pred": GUESSES / 2}, "class"),
        ({"label": CLASSES % 2, "forecast": GUESSES % 2}, "class"),
        ({"question": OTHER, "reference": SAID, "prediction": HEARD}, "graded"),
        ({"question": OTHER, "answers": [[a, a[:9]] for a in SAID], "prediction": HEARD}, "graded"),
    ],
)
def test_files_that_only_look_so(columns, task):
    assert read(csv(columns)).task == task


NUMBERS, TRANSCRIPTS = {"y_true": PRICES, "y_pred": ESTIMATES}, {"ref": SAID, "hyp": HEARD}


@pytest.mark.parametrize(
    ("columns", "options", "cause"),
    [
        ({"source": OTHER, "reference": SAID, "hypothesis": HEARD}, {}, "--task graded"),
        ({"reference": SAID, "hypothesis": OTHER}, {}, "--task transcript"),
        (NUMBERS, {"task": "class", "task_is_inherited": True}, "--task regression"),
        (cells(";".join), {"task": "class", "task_is_inherited": True}, "--task multilabel"),
        (NUMBERS, {"threshold": 0.5}, '"threshold" means nothing'),
        (NUMBERS, {"strict": True}, 'no use for "strict"'),
        (TRANSCRIPTS, {"classes": NAMES}, '"classes" means nothing'),
        (cells(";".join), {"positive": "hail"}, '"positive" means nothing'),
        (cells(";".join), {"threshold": 0.4}, "needs a score for each label"),
        (cells(str, range(4)), {"classes": NAMES[:3]}, "there is a label 3"),
        ({"labels": lists(TRUE), "probs": PROBS.tolist()}, {}, "--classes"),
        ({"labels": ONES.tolist(), "probs": PROBS.tolist()}, {"classes": NAMES[:2]}, "4 numbers in a row"),
        (
            each("{}", ONES) | each("p_{}", PROBS) | {"hail": [2, *ONES[1:, 0]]},
            {},
            'line 2: "hail" needs 1, 0',
        ),
        (
            NUMBERS | {"y_pred": [*ESTIMATES[:9], "oops", *ESTIMATES[10:]]},
            {},
            'line 11: "y_pred" needs a number',
        ),
        ({"actual": [f"{p} kg" for p in PRICES], "pred": [f"{p} lb" for p in ESTIMATES]}, {}, "one unit"),
        ({"id": IDS, "ref": SAID}, {"task": "transcript"}, "--prediction"),
    ],
)
def test_refusals_name_the_cause_and_the_way_out(columns, options, cause):
    assert cause in refusal(csv(columns), **options)


def test_the_emotions_and_the_speech(shared, cli):
    def figures(project, run, *names):
        metrics = cli("scores", "--project", project, "--json")["metrics"][run]
        return [round(metrics[name]["value"], 4) for name in names]

    for name in ("few.jsonl", "all.csv"):
        cli("import", shared / "data/emotions" / name, "--project", "emotions")
    assert figures("emotions", "few", "error", "micro_f1", "macro_f1") == [0.6055, 0.5232, 0.2868]
    assert figures("emotions", "all", "error", "micro_f1", "macro_f1") == [0.5165, 0.6044, 0.4355]
    cli("import", shared / "data/speech/transcripts.csv", "--project", "speech")
    assert figures("speech", "transcripts", "error", "wer") == [0.6533, 0.4989]


SETS = st.lists(st.sampled_from(["a", "b c", "Größe", "it's", "7", "x-ray"]), max_size=4, unique=True)


@seed(19)
@FUZZ
@given(
    st.lists(st.tuples(SETS, SETS), min_size=1, max_size=12),
    st.sampled_from([";".join, " | ".join, ", ".join, str, json.dumps, lambda row: str(np.array(row))]),
)
def test_any_sets_read_back_however_they_are_written(rows, write):
    columns = {
        "id": range(len(rows)),
        "labels": [write(a) for a, _ in rows],
        "pred": [write(b) for _, b in rows],
    }
    shared = {"id": "last", "labels": write(["a", "b c"]), "pred": write(["a"])}
    file = read(csv({name: [*values, shared[name]] for name, values in columns.items()}), task="multilabel")
    assert list(zip(file.labels, file.outputs, strict=True))[:-1] == [
        (spelled(a), spelled(b)) for a, b in rows
    ]


HEADERS = [
    "id",
    "text",
    "labels",
    "predicted",
    "scores",
    "a",
    "b",
    "p_a",
    "p_b",
    "a_true",
    "b_true",
    "a_pred",
    "b_pred",
    "ref",
    "hyp",
    "y_true",
    "y_pred",
    "conf",
]
ODD = [
    *CELLS,
    "a;b",
    "a",
    "[]",
    "['a', 'b']",
    "[0, 1]",
    "[0.2, 0.9]",
    "{'a': 0.5}",
    "$5",
    "5 kg",
    "a b c",
    "2.5",
]


@seed(19)
@FUZZ
@given(
    st.data(),
    st.lists(st.sampled_from(HEADERS), min_size=2, max_size=7, unique=True),
    st.sampled_from([None, "multilabel", "transcript", "regression"]),
    st.sampled_from([{}, {"label": 1, "prediction": 2}, {"label": 1, "score": 2}, {"classes": ["a", "b"]}]),
)
def test_any_cells_give_a_whole_result_or_a_refusal(data, headers, task, options):
    rows = data.draw(st.integers(1, 7))
    pools = {name: data.draw(st.lists(st.sampled_from(ODD), min_size=1, max_size=3)) for name in headers}
    columns = {name: [data.draw(st.sampled_from(pool)) for _ in range(rows)] for name, pool in pools.items()}
    try:
        files = runs(csv(columns), task=task, **options)
    except MlstratError as error:
        assert str(error)
        return
    for file in files:
        assert len(file.ids) == len(file.labels) == len(file.outputs) == len(file.wrong) > 0
        assert min(file.labels.codes.min(), file.outputs.codes.min()) >= 0


def classified(names, rows=150, headers=("label", "prediction")):
    """A classifier that is right four times in five."""
    random = np.random.default_rng(1)
    labels, others = random.choice(names, (2, rows))
    outputs = np.where(random.random(rows) < 0.8, labels, others)
    return {"id": range(rows), **dict(zip(headers, (labels, outputs), strict=True))}


@pytest.mark.parametrize(
    "headers",
    [("ground_truth", "prediction"), ("gt", "pred"), ("actual", "predicted"), ("label", "recognized")],
)
def test_many_classes_with_long_names_are_no_transcripts(headers):
    cars = [f"{make} {model} Sedan {1995 + n % 18}" for n, (make, model) in enumerate(product(WORDS, WORDS))]
    columns = classified(cars, headers=headers)
    assert read(csv(columns)).task == "class"
    assert read(csv(columns | {headers[1]: columns[headers[0]]})).task == "class"


def test_fractions_that_are_mostly_equal_are_classes_or_a_question():
    codes = [f"{100 + n // 3}.{n % 9 + 1}" for n in range(900)]
    assert read(csv(classified(codes))).task == "class"
    is_dry = np.arange(ROWS) % 4 > 0
    rain = csv({"y_true": np.where(is_dry, 0, PRICES), "y_pred": np.where(is_dry, 0, ESTIMATES)})
    assert "--task regression" in refusal(rain)
    assert read(rain, task="regression").task == "regression"


def test_a_hierarchy_is_asked_about_once(empty):
    paths = csv(
        classified(["|".join(pair) for pair in product(["Men", "Women"], ["Shoes", "Tops"])] + ["Men"])
    )
    assert "--task class" in refusal(paths) and "--task multilabel" in refusal(paths)
    assert read(paths, task="multilabel").task == "multilabel"
    empty.import_run(paths, "first", task="class")
    empty.import_run(paths, "second")
    assert "Women|Shoes" in empty.labels.classes()


@pytest.mark.parametrize(
    "columns",
    [
        classified(["flight", "fare", "flight+fare"]),
        {"label": SAID[:-1], "pred": HEARD[:-1]},
        {"label": np.arange(20) + 0.5, "pred": np.arange(20) * 3 + 0.5},
    ],
)
def test_a_task_that_was_recognised_says_how_to_overrule_it(columns):
    def says_so(file):
        return any("--task class" in worded(line, as_flags) for line in file.said)

    file = read(csv(columns))
    assert says_so(file) and not says_so(read(csv(columns), task=file.task))
    assert read(csv(columns), task="class").task == "class"


def test_silence_counts_but_an_unlabelled_split_does_not(empty, cli):
    references = ["hello there friend", "", "good morning all", "", "see you soon", "nice day", "", ""]
    heard = ["hello there friend", "thanks for watching", "good morning al", "", "see you soon", "", "a", "b"]
    columns = {
        "id": IDS[:8],
        "split": ["dev"] * 6 + ["test"] * 2,
        "reference": references,
        "hypothesis": heard,
    }
    imported = empty.import_run(csv(columns))
    assert (imported.examples, imported.errors) == (6, 3) and "54.5%" in cli("scores")
    assert "no reference" in refusal(csv(columns | {"reference": ""}), task="transcript")


@pytest.mark.parametrize("ending", ["csv", "xlsx", "parquet"])
def test_exported_transcripts_come_back_as_they_are(empty, cli, ending):
    references = ["two  spaces", "two\nlines", "exclude", "excluded", "(nothing)", "", "a", "b", "c", "d"]
    table, name = {"id": IDS[:10], "reference": references, "hypothesis": SAID[:10]}, f"labels.{ending}"
    other = Project("other")
    for project in (empty, other):
        project.import_run(table, task="transcript")
    cli("labels", "export", "-o", name)
    assert empty.labels.propose(name) == 0
    empty.labels.propose({"e6": "(nothing)", "e7": "new  words", "e8": "exclude"})
    empty.labels.accept()
    cli("labels", "export", "-o", name)
    assert empty.labels.export()["change"][8] == "excluded"
    assert (empty.labels.propose(name), other.labels.propose(name)) == (0, 2)
    other.labels.accept()
    assert list(other.labels.export()["label"]) == [*references[:6], "", "new  words", "c", "d"]
    other.close()


def test_a_column_for_each_label_is_said_to_be_one():
    file = read(csv(each("{}", ONES) | each("p_{}", PROBS)))
    assert "label: a column for each label" in file.said[0] and file.by_label == ["label", "score"]


def test_further_files_of_a_project_with_several_labels(empty):
    def run(names):
        return {"id": IDS, "labels": lists(TRUE, names), "predicted": lists(GUESSED, names)}

    first = empty.import_run(run(NAMES), "first")
    second = empty.import_run(run(["Hail", "light_rain", "SNOW", "Wind"]), "second")
    assert second.errors == first.errors and not second.effects
    with pytest.raises(MlstratError, match='for the task "regression"'):
        empty.import_run(NUMBERS, "third")


def test_common_voice():
    clips = [f"common_voice_en_{row}.mp3" for row in range(ROWS)]
    about = {
        "client_id": ["ab12", "cd34"] * (ROWS // 2),
        "sentence_id": PLATES,
        "up_votes": 2,
        "locale": "en",
    }
    for more in ({}, {"client_id": about["client_id"]}, about):
        file = read(csv(more | {"path": clips, "sentence": SAID, "prediction": HEARD}, sep="\t"))
        assert (file.task, file.file_kind, list(file.images)) == ("transcript", "audio", clips)
        assert list(file.labels) == SAID


def test_a_markdown_fence_is_no_silent_clip():
    text = "```csv\nid,reference,hypothesis\na,one two,one too\nb,three,three\nc,,\n```\n"
    assert read(Upload("run.csv", text.encode())).ids.tolist() == ["a", "b", "c"]
