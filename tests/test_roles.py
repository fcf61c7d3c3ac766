"""Headers only nominate a column, and the data decides: what is read, what is asked, and what is left as written."""

import shlex

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom
from sklearn.metrics import cohen_kappa_score

from mlstrat import MlstratError, UseOption
from mlstrat.api.runs.reading import read_runs
from mlstrat.cli.wording import as_flags
from mlstrat.inputs.predictions.options import ImportOptions
from mlstrat.inputs.tables.formats import Upload
from mlstrat.messages import worded
from mlstrat.tasks.classification.evidence import agreement
from tests.layouts import ANY_CLASSES, TWO_CLASSES, Model, as_csv, printed, read_run

THREE, TWO = Model(), Model(names=("owls", "bats"))


def upload(columns, name="run.csv"):
    return Upload(name, as_csv(columns).encode())


def read(columns, **options):
    return read_run(upload(columns), ImportOptions(**options))


def refusal(columns, **options):
    with pytest.raises(MlstratError) as error:
        read(columns, **options)
    return error.value


def advice(error):
    """The options that a refusal spells out, the first for each question."""
    found = {}
    for remedy in error.remedies:
        found = {k: v for k, v in remedy.options.items() if v is not None} | found
    return found


def is_model(file, model):
    return file.wrong.tolist() == model.wrong.tolist() and np.allclose(file.confidence, model.conf, atol=1e-3)


@pytest.mark.parametrize("layout", ANY_CLASSES)
@pytest.mark.parametrize("model", [THREE, TWO], ids=["three", "two"])
def test_layouts(layout, model):
    file = read(ANY_CLASSES[layout](model))
    assert is_model(file, model), file.said
    assert (pd.factorize(file.labels)[0] == pd.factorize(model.y)[0]).all(), file.said


@pytest.mark.parametrize("layout", TWO_CLASSES)
def test_layouts_of_two_classes(layout):
    file = read(TWO_CLASSES[layout](TWO))
    assert is_model(file, TWO), file.said


def test_lists_of_records_in_json_and_parquet(tmp_path):
    frame = pd.DataFrame({"label": THREE.label, "predictions": THREE.records(), "tags": [["a", "b"]] * 48})
    frame["embedding"] = [[0.5] * 64] * 48
    frame.to_json("a.jsonl", orient="records", lines=True), frame.to_parquet("a.parquet")
    for source in ("a.jsonl", "a.parquet", frame):
        file = read_run(source)
        assert is_model(file, THREE) and file.metadata["tags"][0] == "['a', 'b']"
        assert pd.DataFrame(file.probabilities, columns=file.probability_classes)[
            THREE.names
        ].to_numpy() == pytest.approx(THREE.probs, abs=1e-6)
        assert 'left out, as lists of over 20 items: "embedding"' in file.said


def test_the_measures_of_fit():
    model = Model(200, wrong=lambda i: i % 2 == 0)
    fit = agreement(pd.Categorical(model.label), pd.Categorical(model.guess))
    assert fit.skill == pytest.approx(cohen_kappa_score(model.label, model.guess))
    assert (
        0.02 * np.exp(-fit.surprise) < binom.sf(fit.hits - 1, fit.rows, fit.chance) <= np.exp(-fit.surprise)
    )


WRITTEN = [
    lambda m: {"label": m.label, "prediction": m.guess, "confidence": m.conf},
    lambda m: {"label": m.y, "prediction": m.p, **m.by_class("prob_{n}")},
    lambda m: {"label": m.label, **m.by_class("p_{}")},
    lambda m: {"label": m.y, "probs": printed(m.probs.tolist())},
    lambda m: {"label": m.label, "pred": m.guess, "score": m.conf, "background": m.guess, "bert": m.label},
]


@pytest.mark.parametrize("rows", [1, 2, 5, 60])
@pytest.mark.parametrize(
    "wrong", [lambda i: True, lambda i: i % 2 == 0, lambda i: i % 3 != 0, lambda i: False]
)
def test_weak_models_tiny_files_and_errors_only_are_read_as_written(rows, wrong):
    for names in (TWO.names, THREE.names, [f"kind {chr(97 + n)}" for n in range(20)]):
        model = Model(rows, names, seed=rows, wrong=wrong)
        for layout in WRITTEN:
            assert is_model(read(layout(model)), model), list(layout(model))


def test_predictions_that_are_spelled_out_are_kept_with_a_warning():
    file = read({"label": THREE.label, "pred": THREE.names[(THREE.p + 1) % 3]})
    assert file.wrong.mean() > 0.8 and "but would in 36 of 48 rows" in " ".join(file.said)


def test_a_column_of_verdicts_that_disagrees_is_pointed_out():
    columns = {"label": THREE.label, "pred": THREE.guess}
    assert "line" not in " ".join(read(columns | {"correct": ~THREE.wrong}).said)
    assert "as on line 3" in " ".join(read(columns | {"correct": True}).said)


def test_columns_are_judged_by_their_filled_cells_wherever_those_lie(demo):
    assert demo.picture_file(demo.browse.ids()[0])
    early = pd.DataFrame({"id": range(100, 2200), "label": "fern", "pred": "fern"})
    for scores in ({"conf": THREE.conf}, THREE.by_class("p_{}"), {"probs": printed(THREE.probs.tolist())}):
        late = pd.DataFrame(
            {"id": range(48), "label": THREE.label, "pred": THREE.guess, "shot": THREE.files, **scores}
        )
        file = read(pd.concat([early, late]))
        assert file.images[2100:].tolist() == THREE.files and file.confidence[2100:] == pytest.approx(
            THREE.conf
        )


def test_a_ranking_outlasts_a_missing_score_or_a_total():
    columns = pd.DataFrame(
        {"file": THREE.files, "label": THREE.y, **THREE.by_rank("index_{}", "prob_{}", names=False)}
    )
    assert is_model(read(columns.drop(columns="prob_2")), THREE)
    assert is_model(read(pd.concat([columns, columns.sum().to_frame().T.assign(file="Total")])), THREE)
    columns.loc[0, "prob_0"] = None
    records = [[guess | {"score": str(guess["score"])} for guess in row] for row in THREE.records()]
    records[0][0]["score"] = None
    for file in (read(columns), read_run({"label": THREE.label, "output": records})):
        assert file.wrong.tolist() == THREE.wrong.tolist() and np.isnan(file.confidence).sum() == 1


def test_a_model_that_always_favours_one_class_is_no_ranking():
    low = TWO.noise(0.4)
    for columns in ({"p_0": 1 - low, "p_1": low}, {"score": low}, {"probs": "[0.5, 0.3, 0.2]"}):
        assert set(read({"label": TWO.y, **columns}).outputs) == {"0"}


SHUFFLED = Model(names=("moss", "reed", "fern"))
ASKED = {
    "names against numbers": (SHUFFLED, {"label": SHUFFLED.label, "pred": SHUFFLED.p}, {}),
    "numbers against names": (SHUFFLED, {"label": SHUFFLED.y, "pred": SHUFFLED.guess}, {}),
    "numbers from one": (SHUFFLED, {"label": SHUFFLED.label, "pred": SHUFFLED.p + 1}, {}),
    "minus one and one": (TWO, {"label": TWO.y * 2 - 1, "pred": TWO.p}, {}),
    "labels from one": (THREE, {"label": THREE.y + 1, **THREE.by_class("prob_{n}")}, {}),
    "numbered scores": (SHUFFLED, {"label": SHUFFLED.label, **SHUFFLED.by_class("{n}")}, {}),
    "named scores": (SHUFFLED, {"label": SHUFFLED.y, **SHUFFLED.by_class("p_{}")}, {}),
    "a vector in another order": (
        THREE,
        {"label": THREE.y, "probs": printed(THREE.probs[:, [2, 0, 1]].tolist())},
        {},
    ),
    "the user's wrong order": (
        SHUFFLED,
        {"label": SHUFFLED.label, "pred": SHUFFLED.p},
        {"classes": sorted(THREE.names)},
    ),
    "the same, for the labels": (
        SHUFFLED,
        {"label": SHUFFLED.y, "pred": SHUFFLED.guess},
        {"classes": sorted(THREE.names)},
    ),
    "which class": (TWO, {"label": TWO.label, "score": TWO.probs[:, 0]}, {}),
    "the probability of 0": (TWO, {"label": TWO.y, "prob": TWO.probs[:, 0]}, {}),
    "an unnamed probability": (TWO, {"label": TWO.y, "toxicity": TWO.probs[:, 1]}, {}),
    "a pipeline beside numbers": (TWO, {"sentiment": TWO.y, "label": TWO.guess, "score": TWO.conf}, {}),
    "no known header": (THREE, {"Wahr": THREE.label, "Vorhersage": THREE.guess}, {}),
    "either way round": (THREE, {"topic": THREE.label, "confidence": THREE.conf, "label": THREE.guess}, {}),
    "names within a class": (
        THREE,
        {
            "file": pd.Series(THREE.y).groupby(THREE.y).cumcount().map("{}.jpg".format),
            "label": THREE.label,
            "pred": THREE.guess,
        },
        {},
    ),
    "two flags": (TWO, {"wet": TWO.noise() > 0.5, "survived": TWO.y, "prediction": TWO.p}, {}),
    "three questions": (
        SHUFFLED,
        {
            "review": THREE.texts,
            "tweet": "x",
            "truth": SHUFFLED.label,
            "target": SHUFFLED.other().guess,
            "a_pred": SHUFFLED.p,
            "b_pred": SHUFFLED.other().p,
        },
        {},
    ),
}


@pytest.mark.parametrize("case", ASKED)
def test_following_one_refusal_gives_the_right_figures(case):
    model, columns, options = ASKED[case]
    file = read(columns, **options | advice(refusal(columns, **options)))
    assert file.wrong.tolist() == model.wrong.tolist()


def test_no_order_is_suggested_where_the_data_shows_none():
    chance = Model(300, wrong=lambda i: i % 3 != 0)
    assert advice(refusal({"label": chance.label, "pred": chance.p})) == {}
    assert read({"label": chance.label, "pred": chance.p}, classes=list(chance.names)).wrong.sum() == 200


@pytest.mark.parametrize(
    "columns, cause",
    [
        ({"label": -1, "pred": THREE.p}, "placeholder"),
        ({"label": "unknown", "pred": THREE.guess}, "placeholder"),
        ({"label": "new_batch", "pred": THREE.guess}, "placeholder"),
        ({"label": 0, "pred": THREE.p}, "placeholder"),
        ({"label": 0, "pred": THREE.guess}, "placeholder"),
        ({"label": 0, **THREE.by_class("prob_{n}")}, "placeholder"),
        ({"target": -1, "prob": TWO.probs[:, 1]}, "placeholder"),
        ({"reference": [f"R{row}" for row in range(48)], "pred": THREE.guess}, "is among the labels"),
        ({"annotation": np.arange(48) // 2, "pred": THREE.p}, "it is no label"),
        (
            {"reference": [text * 4 for text in THREE.texts], "output": [f"So {t}!" for t in THREE.texts]},
            "--task graded",
        ),
        ({"label": THREE.noise(5), "score": THREE.noise(5)}, "no predicted numbers"),
        (
            {"y": np.arange(200), "y_pred": np.arange(200) // 3 + np.arange(200) * 37 % 90},
            "--task regression",
        ),
        ({"label": "", "pred": THREE.guess}, "no labels"),
        ({"annotation_id": range(48), "pred": THREE.guess}, "no labels"),
        ({"category": ["indoor", "outdoor"] * 24, "pred": THREE.guess}, "--labels FILE"),
        ({"text": TWO.texts, "label": TWO.p, "score": TWO.conf}, "0.5 or more in every row"),
        ({"label": THREE.y, **THREE.by_rank("", "prob_{}")}, "order of their rank"),
        (
            {"label": THREE.label, "pred": THREE.guess, **THREE.by_class("p_{}", THREE.probs[:, [1, 0, 2]])},
            "right order",
        ),
        (
            {"actual": range(20, 68), "predicted": np.arange(17, 65) + THREE.noise(7).astype(int)},
            "--task class",
        ),
    ],
)
def test_readings_that_the_data_contradicts_are_refused(columns, cause):
    assert cause in worded(refusal(columns).message, as_flags)


def test_one_real_class_is_no_placeholder():
    mostly, never = ["fern"] * 40 + ["moss"] * 8, ["moss", "reed"] * 24
    assert read({"label": "fern", "pred": mostly}).wrong.sum() == 8
    assert read({"label": 1, "pred": [0] * 20}).wrong.all()
    assert read({"label": "fern", "pred": never}, errors_only=True).wrong.all()
    assert read(
        {"label": "fern", "pred": never}, **advice(refusal({"label": "fern", "pred": never}))
    ).wrong.all()


@pytest.mark.parametrize("model", [THREE, TWO], ids=["three", "two"])
@pytest.mark.parametrize("header", ["prob", "true_class_prob", "p_gt", "confidence"])
def test_the_true_classs_probability_is_never_the_confidence(model, header):
    file = read({"label": model.label, "pred": model.guess, header: model.of_truth})
    assert np.isnan(file.confidence).all() and "probability of the true class" in " ".join(file.said)


OTHER = THREE.other()
SEVERAL = [
    {
        "pred_small": THREE.guess,
        "pred_large": OTHER.guess,
        "prob_large": OTHER.conf,
        "prob_small": THREE.conf,
    },
    {
        "vgg class prediction": THREE.guess,
        "vgg score": THREE.conf,
        "vit class prediction": OTHER.guess,
        "vit score": OTHER.conf,
    },
    {"pred_1": THREE.guess, "score_1": THREE.conf, "pred_2": OTHER.guess, "score_2": OTHER.conf},
    {"pred": THREE.guess, "conf": THREE.conf, "pred.1": OTHER.guess, "conf.1": OTHER.conf},
    {"cnn_label": THREE.guess, "cnn_conf": THREE.conf, "vit_label": OTHER.guess, "vit_conf": OTHER.conf},
    {"svm": THREE.guess, "svm_conf": THREE.conf, "knn": OTHER.guess, "knn_conf": OTHER.conf},
    {"a_pred": THREE.guess, "b_pred": OTHER.guess, **OTHER.by_class("b_p_{}"), **THREE.by_class("a_p_{}")},
    {**THREE.by_class("small_p_{}"), **OTHER.by_class("large_p_{}")},
    {"small_output": printed(THREE.records()), "large_output": printed(OTHER.records())},
]


@pytest.mark.parametrize("columns", SEVERAL, ids=lambda columns: next(iter(columns)))
def test_each_of_several_models_gets_its_own_score(columns):
    first, second = read_runs(upload({"label": THREE.label, **columns}), every_model=True)
    assert is_model(first, THREE) and is_model(second, OTHER) and first.model != second.model


def test_another_models_score_is_never_taken():
    columns = {"label": THREE.label, "pred_a": THREE.guess, "pred_b": OTHER.guess, "prob_b": OTHER.conf}
    for mine in (THREE.guess, "fern"):
        assert np.isnan(read(columns | {"pred_a": mine}, prediction="pred_a").confidence).all()
    first, second = read_runs(
        upload({"y": TWO.y, "p_lr": TWO.probs[:, 1], "p_rf": TWO.other().probs[:, 1]}), every_model=True
    )
    assert (
        is_model(first, TWO) and is_model(second, TWO.other()) and (first.model, second.model) == ("lr", "rf")
    )


def test_several_models_are_imported_in_one_step(empty, cli):
    pd.DataFrame({"label": THREE.label, **SEVERAL[0]}).to_csv("both.csv", index=False)
    flags = cli("import", "both.csv", "--run", "mine", code=2).rpartition(" with ")[2].strip(".\n")
    assert "mine large" in cli(
        "import", "both.csv", "--run", "mine", *shlex.split(flags), "--project", "named"
    )
    result = cli("import", "both.csv", "--json")
    assert [(run["run"], run["errors"]) for run in (*result["others"], result)] == [
        ("small", 12),
        ("large", 16),
    ]
    assert empty.import_runs("both.csv").unchanged and empty.runs.names() == ["small", "large"]
    empty.runs.remove("small")
    with pytest.raises(MlstratError, match='different run named "large"'):
        empty.import_runs(pd.read_csv("both.csv").assign(prob_large=0.9))
    assert empty.runs.names() == ["large"]


def test_stacked_models_are_runs_and_not_more_examples(empty):
    frames = [
        pd.DataFrame({"model": name, "image": THREE.files, "label": THREE.label, "pred": model.guess})
        for name, model in (("small", THREE), ("large", OTHER))
    ]
    assert advice(refusal(pd.concat(frames))) == {"run_column": "model"}
    empty.import_run(pd.concat(frames))
    assert (empty.compare("small", "large").fixed, empty.view().state.dataset.size) == (8, 48)


def in_groups(header, name="file"):
    names = [f"frame_{i % 16}.jpg" for i in range(48)]
    return {
        header: np.repeat(["north", "south", "gate"], 16),
        name: names,
        "label": THREE.label,
        "pred": THREE.guess,
    }


@pytest.mark.parametrize(
    "header, name", [("Camera", "file"), ("pond", "file"), ("video", "id"), ("split", "id")]
)
def test_names_that_are_unique_within_a_group(header, name):
    for options in ({}, {"id": [header, name]}):
        file = read(in_groups(header, name) | {"correct": ~THREE.wrong}, **options)
        assert file.ids[17] == file.images[17] == "south/frame_1.jpg" and file.wrong.sum() == 12


def test_a_later_file_joins_by_group_though_its_own_names_are_unique(empty):
    frame = pd.DataFrame(in_groups("camera"))
    empty.import_run(frame, "all")
    empty.import_run(frame[16:32], "south")
    assert empty.view().state.dataset.size == 48


def test_several_annotators_of_one_picture_are_no_group():
    rows = {
        "image": THREE.files * 2,
        "who": np.repeat(["ann", "bo"], 48),
        "label": [*THREE.label, *OTHER.guess],
    }
    assert "repeat" in str(refusal(rows | {"pred": [*THREE.guess] * 2}))


PLAIN = {"prediction": THREE.guess}
BACKWARDS = slice(None, None, -1)


@pytest.mark.parametrize(
    "mine, theirs",
    [
        (PLAIN, {"label": THREE.label}),
        (PLAIN, {"text": THREE.texts, "plant": THREE.label, "width": THREE.noise()}),
        (
            {"id": range(48), "label": THREE.guess},
            {"id": range(48)[BACKWARDS], "label": THREE.label[BACKWARDS]},
        ),
        ({"index": range(48), **PLAIN}, {"idx": range(48)[BACKWARDS], "label": THREE.label[BACKWARDS]}),
        ({"index": range(1, 49), **PLAIN}, {"label": THREE.label}),
        ({"index": range(1, 49), **PLAIN}, {"idx": range(48), "label": THREE.label}),
        ({"index": range(48), **PLAIN}, {"index": THREE.rng.permutation(48), "label": THREE.label}),
        ({"index": range(48)[BACKWARDS], **PLAIN}, {"label": THREE.label[BACKWARDS]}),
        ({"image": THREE.files, **PLAIN}, {"target": THREE.label}),
        (
            {"text": THREE.texts, **PLAIN},
            {"sentence": THREE.texts[BACKWARDS], "label": THREE.label[BACKWARDS]},
        ),
        ({"sku": THREE.texts, **PLAIN}, {"sku": THREE.texts[BACKWARDS], "label": THREE.label[BACKWARDS]}),
        (
            {"index": range(48), "image": THREE.files, **PLAIN},
            {"index": range(48), "file": THREE.files[BACKWARDS], "y": THREE.label[BACKWARDS]},
        ),
        (
            {"filename": THREE.files, "index": THREE.p, "prob": THREE.conf},
            {"filename": THREE.files, "label": THREE.y},
        ),
        (
            {"filename": THREE.files, **THREE.by_rank("label_{}", "prob_{}")},
            {"file": THREE.files, "label": THREE.label},
        ),
        (
            {k: v for k, v in in_groups("camera").items() if k != "label"},
            pd.DataFrame(in_groups("camera")).drop(columns="pred")[BACKWARDS],
        ),
    ],
)
def test_labels_from_a_second_file(mine, theirs):
    assert read(mine, labels=upload(theirs, "labels.csv")).wrong.tolist() == THREE.wrong.tolist()


@pytest.mark.parametrize(
    "mine, theirs, cause",
    [
        (PLAIN, {"label": THREE.label[1:]}, "no ids in common"),
        ({"id": THREE.texts, **PLAIN}, {"id": THREE.files, "label": THREE.label}, "are not those of"),
        ({"id": range(1000, 1048), **PLAIN}, {"id": range(48), "label": THREE.label}, "are not those of"),
        (
            {"site": THREE.y, **PLAIN},
            {"site": THREE.y[BACKWARDS], "label": THREE.label[BACKWARDS]},
            "another order",
        ),
    ],
)
def test_labels_are_not_joined_by_row_against_the_evidence(mine, theirs, cause):
    assert cause in str(refusal(mine, labels=upload(theirs, "labels.csv")))


def test_submissions_and_bare_matrices_beside_their_labels():
    solution = upload({"PassengerId": range(892, 940)[BACKWARDS], "Survived": TWO.y[BACKWARDS]})
    for answers in (TWO.p, TWO.probs[:, 1]):
        file = read({"PassengerId": range(892, 940), "Survived": answers}, labels=solution)
        assert file.wrong.tolist() == TWO.wrong.tolist()
    matrix = Upload(
        "results.tsv", pd.DataFrame(THREE.probs).to_csv(sep="\t", header=False, index=False).encode()
    )
    assert is_model(read_run(matrix, ImportOptions(labels=upload({"label": THREE.y}))), THREE)


def with_gaps(cells, gap, rows):
    return [gap if row in rows else cell for row, cell in enumerate(cells)]


@pytest.mark.parametrize("gap", ["", "nan", "NA", "?", "#N/A"])
@pytest.mark.parametrize("form", [("label", "guess"), ("y", "p")])
def test_rows_without_a_label_or_a_prediction_are_counted_and_left_out(gap, form):
    label, guess = (getattr(THREE, name) for name in form)
    file = read(
        {
            "id": range(48),
            "label": with_gaps(label, gap, [0, 1]),
            "pred": with_gaps(guess, gap, [5]),
            "conf": THREE.conf,
        }
    )
    assert file.ids.tolist() == [str(row) for row in range(48) if row not in (0, 1, 5)]
    assert file.wrong.sum() == 10 and file.confidence == pytest.approx(THREE.conf[file.kept])
    assert {
        "left out, with no label: 2 rows, from line 2",
        "left out, with no prediction: 1 row, from line 7",
    } <= set(file.said)


def test_rows_without_scores_and_hidden_labels_are_left_out():
    scores = {name: with_gaps(cells, None, [1]) for name, cells in THREE.by_class("p_{}").items()}
    assert read({"label": THREE.label, **scores}).wrong.sum() == 11
    assert read({"label": TWO.y, "score": with_gaps(TWO.probs[:, 1], None, [1])}).wrong.sum() == 11
    hidden = read(
        {"split": ["dev"] * 24 + ["test"] * 24, "label": with_gaps(TWO.y, -1, range(24, 48)), "pred": TWO.p}
    )
    assert (list(hidden.splits.categories), hidden.wrong.sum()) == (["dev"], 6)
    assert len(read({"label": with_gaps(THREE.y, -1, [3]), "pred": THREE.p}).ids) == 47
    assert (
        len(read({"label": THREE.y - 1, "pred": np.maximum(THREE.p - 1, 0)}).ids) == 48
    )  # -1 is a class here


def test_class_names_in_a_parquet_file_are_used():
    table = read({"label": THREE.y, "pred": THREE.p, **THREE.by_class("p{n}")}).table
    file = read_run(type(table)(table.frame, "hub", class_names={"label": list(THREE.names)}))
    assert list(file.outputs) == list(THREE.guess) and file.probability_classes == list(THREE.names)


@pytest.mark.parametrize("ids", [{}, {"id": range(100, 148)}])
def test_runs_with_other_gaps_join_by_row(empty, ids):
    empty.import_run(
        {**ids, "label": THREE.label, "pred": with_gaps(THREE.guess, "", [] if ids else [2, 3])}, "one"
    )
    empty.import_run({"label": THREE.label, "pred": with_gaps(THREE.guess, "", [4, 8])}, "two")
    comparison = empty.compare("one", "two")
    assert (comparison.fixed, comparison.broken, empty.view().state.dataset.size) == (0, 0, 48)


def sorted_by_label(**others):
    frame = pd.DataFrame({"label": THREE.label, "pred": THREE.guess, **others}).sort_values("label")
    return frame, frame.sample(frac=1, random_state=0).sort_values("label", kind="stable")


def test_shuffled_rows_are_joined_by_their_other_columns_or_refused(empty):
    first, shuffled = sorted_by_label(width=THREE.noise(99), site=np.arange(48) % 5)
    empty.import_run(first, "one")
    assert 'joined by "width" and "site"' in " ".join(empty.import_run(shuffled, "two").notes)
    assert (empty.compare("one", "two").fixed, empty.compare("one", "two").broken) == (0, 0)
    with pytest.raises(MlstratError, match='another order than the project\'s, as "site" shows'):
        empty.import_run(shuffled.drop(columns="width"), "three")


def test_a_models_own_columns_do_not_stop_a_join_by_row(empty):
    first, moved = sorted_by_label(correct=~THREE.wrong)
    empty.import_run(first.assign(latency=THREE.noise()), "one")
    assert 'although "correct" and "latency" differ' in " ".join(
        empty.import_run(moved.assign(latency=THREE.noise()), "two").notes
    )


def test_a_run_by_numbers_is_told_the_projects_names(empty):
    empty.import_run({"id": range(48), "label": SHUFFLED.label, "pred": SHUFFLED.guess}, "names")
    with pytest.raises(MlstratError) as error:
        empty.import_run({"id": range(48), "label": SHUFFLED.y, "pred": SHUFFLED.p}, "numbers")
    assert error.value.remedies == [
        UseOption(error.value.remedies[0].purpose, {"classes": list(SHUFFLED.names)})
    ]


def test_the_sampled_tools(shared, cli):
    folder = shared / "inputs/tools"
    for number, case in pd.read_csv(folder / "expected.csv", dtype=str).fillna("").iterrows():
        options = [folder / word if word.endswith(".csv") else word for word in shlex.split(case.options)]
        is_read = case.outcome.startswith("read")
        result = cli(
            "import", folder / case.file, *options, "--project", number, "--json", code=0 if is_read else 2
        )
        if is_read:
            assert (result["examples"], result["errors"]) == (int(case.examples), int(case.errors)), case.file


@pytest.mark.parametrize("form", ["${:,.2f}", "{:.1f} kg", "{:.0f} €", "{:.0f}ms", "USD {:.0f}"])
def test_measurements_with_a_unit_are_no_classes(form):
    values = THREE.noise(5000)
    columns = {"actual": map(form.format, values), "predicted": map(form.format, values * 1.1 + 3)}
    assert read({k: list(v) for k, v in columns.items()}).task == "regression"


@pytest.mark.parametrize(
    "sizes", [["0.5 mg", "1.5 mg", "10 mg"], ["$5", "$10", "$20"], ["2nd", "3rd", "4th"]]
)
def test_classes_with_a_unit_stay_classes(sizes):
    model = Model(names=sizes)
    file = read({"label": model.label, "pred": model.guess, "conf": model.conf})
    assert is_model(file, model) and set(file.labels) == set(sizes)


@pytest.mark.parametrize(("mine", "theirs"), [("clip", "fname"), ("qid", "question"), ("row", None)])
def test_labels_join_by_any_column_that_names_the_rows(mine, theirs):
    names = [f"c{i}.wav" for i in range(48)] if theirs else range(48)
    run = pd.DataFrame({mine: names, "pred": THREE.guess}).sample(frac=1, random_state=0)
    labels = {"label": THREE.label} | ({theirs: names} if theirs else {})
    assert read(run, labels=upload(labels)).wrong.tolist() == THREE.wrong[run.index].tolist()


def test_labels_that_were_shuffled_with_their_row_numbers():
    labels = pd.DataFrame({"position": range(48), "label": THREE.label}).sample(frac=1, random_state=0)
    assert read({"pred": THREE.guess}, labels=upload(labels)).wrong.tolist() == THREE.wrong.tolist()


def test_a_submission_needs_no_good_model():
    labels = upload({"Id": range(12), "Label": [0, 1] * 6})
    assert read({"Id": range(12), "Label": [0, 0, 1, 1] * 3}, labels=labels).wrong.sum() == 6


@pytest.mark.parametrize(("label", "guesses"), [("spam", ["spam", "ham", "ham"]), (1, [0, 1, 0])])
def test_one_class_that_a_weak_model_often_misses(label, guesses):
    assert read({"label": label, "pred": guesses * 10}).wrong.sum() == 20


def test_a_label_that_comes_second_may_be_the_models():
    error = refusal({"kind": THREE.label, "label": THREE.guess})
    assert error.remedies[0].options == {"label": "kind", "prediction": "label"}


def test_names_for_both_columns_do_not_put_a_bad_model_in_doubt():
    assert read({"label": TWO.y, "pred": 1 - TWO.p}, classes=["owls", "bats"]).wrong.sum() == 36


def test_a_wrong_list_of_classes_shows_in_a_dozen_rows():
    model = Model(12, TWO.names)
    error = refusal({"label": model.label, "pred": model.p}, classes=["bats", "owls"])
    assert advice(error)["classes"] == ["owls", "bats"]


def test_words_for_nothing_in_a_dozen_rows():
    model = Model(12)
    file = read({"label": ["N/A", *model.label[1:]], "pred": [*model.guess[:-1], "null"]})
    assert (len(file.ids), file.incomplete) == (10, 2)


def test_two_cameras_that_share_a_few_file_names():
    files = ["a.png", "a.png", *THREE.files[2:]]
    file = read({"camera": ["north", "south"] * 24, "file": files, "label": THREE.label, "pred": THREE.guess})
    assert file.ids.tolist()[:2] == ["north/a.png", "south/a.png"]


@pytest.mark.parametrize("header", ["y", "class"])
def test_a_bare_class_outranks_lookalikes_and_ties_with_other_labels(header):
    plain = {"sentiment_score": THREE.noise(), "choice": TWO.y, header: THREE.y, "pred": THREE.p}
    assert read(plain).columns["label"] == header
    for rival in ("annotator_label", "original_label"):
        assert "could hold the label" in str(refusal(plain | {rival: [*THREE.y[:-3], 0, 0, 0]}))


def test_a_constant_model_or_label_does_not_make_way_for_a_flag():
    low = TWO.noise(0.4)
    file = read({"label": TWO.y, "p_0": 1 - low, "p_1": low, "choice": TWO.noise() > 0.5})
    assert file.wrong.tolist() == (TWO.y == 1).tolist()
    file = read({"label": 0, "p_0": 1 - low, "p_1": low, "target_group": TWO.label})
    assert file.columns["label"] == "label" and not file.wrong.any()
