"""Tag sheets, label lists, curves, ceilings and traces, as people write them."""

import json
from contextlib import suppress

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mlstrat
from mlstrat import MlstratError
from mlstrat.api.labels.values import read_label_list
from mlstrat.inputs.analyses.cascades import read_cascade
from mlstrat.inputs.analyses.curves import read_curve
from mlstrat.inputs.analyses.stages import read_stages
from mlstrat.inputs.tables.formats import Upload
from tests.fuzzing import CELLS, FUZZ
from tests.helpers import sheet

IDS = ["a.png", "b.png", "c.png", "d.png"]
TAGGED = {"glare": [1, 1, 0, 0], "motion blur": [0, 1, 1, 0]}


def file(text):
    return Upload("sheet.json" if text[0] in "{[" else "sheet.csv", text.encode())


@pytest.fixture
def small(empty):
    """Four errors, and four examples that are right."""
    images = [*IDS, *(f"{i}.png" for i in range(4))]
    guesses = ["bee", "owl"] * 2 + ["owl", "bee"] * 2
    empty.import_run(
        {"image": images, "label": ["owl", "bee"] * 4, "prediction": guesses, "type": list("wwwwzzzz")}
    )
    return empty


def tags(project):
    names = project.categories.names()[1:]
    return sheet(project).loc[IDS, names].astype(object).fillna("").to_dict("list")


@pytest.mark.parametrize(
    "text",
    [
        "image,Root cause\na.png,glare\nb.png,Glare; motion blur\nc.png,motion_blur\nd.png,\nTotal,\n",
        'id,label,error_type,source\na,owl,glare,web\nb,bee,"glare, motion blur",web\nc,owl,motion blur,app\nd,bee,none,app\n',
        "file,category\na.png,glare\nb.png,glare\nb.png,motion blur\nc.png,motion blur\nd.png,\n",
        "id,label\na.png,glare\nb.png,glare\nb.png,motion blur\nc.png,motion blur\nd.png,n/a\n",
        "Bild,Ursache\na.png,glare\nb.png,glare|motion blur\nc.png,motion blur\nd.png,-\n",
        "id,type,category,reviewer\na,web,glare,Ann\nb,web,glare + motion blur,Bo\nc,app,motion blur,Ann\nd,app,,Bo\n",
        "id,issue 1,issue 2\na.png,glare,\nb.png,glare,motion blur\nc.png,motion blur,\nd.png,,\n",
        "id,glare,cause\na.png,x,\nb.png,,glare; motion blur\nc.png,,motion blur\nd.png,,\n",
        pd.DataFrame({"id": IDS, **TAGGED}).melt("id").to_csv(index=False),
        pd.DataFrame({"id": IDS, **TAGGED})
        .melt("id", var_name="what", value_name="seen")
        .to_csv(index=False),
        json.dumps(
            {"a.png": "glare", "b.png": ["glare", "motion blur"], "c.png": "motion blur", "d.png": None}
        ),
        json.dumps(
            {"a.png": ["glare"], "b.png": ["glare", "motion blur"], "c.png": ["motion blur"], "d.png": []}
        ),
        json.dumps({id: {"failure mode": [n for n in TAGGED if TAGGED[n][i]]} for i, id in enumerate(IDS)}),
        pd.DataFrame(TAGGED, IDS).to_json(),
    ],
)
def test_every_layout_of_a_tag_sheet_gives_the_same_tags(small, text):
    small.tags.import_sheet(file(text))
    assert tags(small) == TAGGED
    assert {
        row.name: (row.count, row.checked) for row in small.tally().categories if row.count
    } == dict.fromkeys(TAGGED, (2, 4))
    assert not small.tags.import_sheet(file(text)).has_effect


def test_a_row_without_a_cause_is_unchecked_where_others_say_none(small):
    imported = small.tags.import_sheet(file("id,cause\na.png,glare\nb.png,none\nc.png,\nd.png,?\n"))
    assert tags(small) == {"glare": [1, 0, "", ""]} and "not checked" in imported.headline
    assert sheet(small).loc["d.png", "can't tell"] == 1


def test_a_list_of_examples_for_each_cause(small):
    small.tags.import_sheet(file(json.dumps({"glare": IDS[:2], "motion blur": IDS[1:3], "rain": []})))
    assert tags(small) == {name: [*ticks[:3], ""] for name, ticks in TAGGED.items()}


def test_causes_go_by_the_names_that_the_project_has(small):
    small.categories.add("Dark, or dim")
    small.tags.import_sheet(file('id,cause\na.png,"dark, or dim"\nb.png,wrong label\nc.png,Mislabeled\n'))
    assert tags(small) == {"Dark, or dim": [1, 0, 0, ""]}
    assert sheet(small).loc[IDS[:3], "mislabeled"].tolist() == [0, 1, 1]


def test_sentences_and_other_columns_are_no_causes(small):
    why = "the bird is mostly hidden behind a large branch"
    imported = small.tags.import_sheet(file(f"id,category,source,reason,glare\na.png,bird,web,{why},1\n"))
    assert (imported.categories, imported.ignored) == (["glare"], ["category", "source"])
    assert sheet(small).note["a.png"] == why and 'If "category" names the causes' in imported.headline
    assert small.tags.import_sheet(file("id,my comments\nc.png,odd\n")).notes_changed == 1
    assert small.tags.import_sheet(file("id,class,source,note\nb.png,bee,web,odd\n")).categories == []


@pytest.mark.parametrize(
    "text, message",
    [
        ("id,place,weather\na.png,park,rain\n", '"place" or "weather" could name the cause'),
        ('[{"id": "a.png", "tags": [{"name": "glare"}]}]', "no tags and no notes"),
        ("id,label\na.png,owl\n", "no tags and no notes"),
        (
            "id,tag,value\na.png,glare,1\na.png,glare,0\n",
            'line 2: this example has both a yes and a no for "glare"',
        ),
        ("id,cause\n" + "".join(f"a.png,cause {i}\n" for i in range(300)), "more than 200 causes"),
    ],
)
def test_an_unclear_sheet_is_refused(small, text, message):
    with pytest.raises(MlstratError, match=message):
        small.tags.import_sheet(file(text))


@pytest.mark.parametrize(
    "text",
    [
        "size,train_error,dev_error\n100,,0.3\n200,,0.2\n",
        "size,train_error,dev_error,test_error,notes\n100,n/a,30%,,first try\n200,n/a,20%,,\nAverage,,25%,,\n",
        "train_size,n_params,train_time,val_loss,val_acc,val_acc_std\n100,5,3,0.9,0.7,0.1\n200,5,6,0.8,0.8,0.1\n",
        "n,cv_score\n100,0.7\n200,0.8\nFive folds each,\n",
    ],
)
def test_a_curve_needs_only_sizes_and_dev_figures(text):
    assert read_curve(file(text)).round(6).to_dict("list") == {"size": [100, 200], "dev_error": [0.3, 0.2]}


@pytest.mark.parametrize(
    "foot",
    ["", "Total,dev,1,2,,\n", "% right,,33%,67%,,\nChecked by Ann,,,,,\n", ",,1,2,,\n", "Sum,,1,1,,\n"],
)
def test_remarks_and_totals_are_no_part_of_a_ceiling(foot):
    text = "image_id,split,as is,detector,Remarks,seen\na,dev,1,1,x,\nb,dev,0,0,,too dark\nCount the apples,dev,0,1,,\n"
    read = read_stages(file(text + foot))
    assert (read.names, read.right.tolist()) == (["as is", "detector"], [[1, 1], [0, 0], [0, 1]])


@pytest.mark.parametrize("column", [[1, 0, "maybe"], [0.9, 0.4, 0.7], ["good", "bad", "good"], [1, 0, None]])
def test_a_stage_that_cannot_be_read_is_not_dropped(column):
    with pytest.raises(MlstratError, match='"second" needs 1 or 0'):
        read_stages({"id": list("abc"), "as is": [0, 0, 1], "first": [0, 1, 1], "second": column})


def test_words_about_each_example_are_no_stage():
    columns = {
        "id": list("abc"),
        "as is": [0, 0, 1],
        "who": ["Ann", "Bo", "Ann"],
        "first": [0, 1, 1],
        "my notes": ["ok"] * 3,
    }
    assert read_stages(columns).names == ["as is", "first"]


@pytest.mark.parametrize("last, stages", [("Total,2.2", 3), ("Average,0.733", 3), ("total,1", 4)])
def test_a_total_under_the_stages_is_told_from_a_stage(last, stages):
    read = read_stages(file(f"stage,accuracy\nas is,0.5\ndate,0.8\nitems,0.9\n{last}\n"))
    assert read.metrics == [0.5, 0.8, 0.9, 1][:stages]


def test_stages_in_alphabetical_order_are_refused():
    with pytest.raises(MlstratError, match='"baseline" comes after "align"'):
        read_stages({"id": ["a", "b"], "align": [1, 1], "baseline": [0, 1]})


def trace(splits):
    rows = [
        (
            f"e{i}",
            splits[i % len(splits)],
            level,
            node,
            None if level else i / 40,
            int(i % 5 > level),
            1,
            9 - 8 * level,
        )
        for i in range(36)
        for level, node in ((0, "1"), (1, "2"))
    ]
    return pd.DataFrame(
        rows, columns=["id", "split", "level", "node", "score", "correct", "branch_cost", "stop_cost"]
    )


@pytest.mark.parametrize(
    "written, meant",
    [
        (["calib", "test"], ["dev", "test"]),
        (["Test", "tuning set"], ["test", "dev"]),
        (["val", "held-out"], ["dev", "test"]),
        (["train", "calibration", "test_2024"], ["train", "dev", "test"]),
        (["mine"], ["dev"]),
    ],
)
def test_a_trace_is_tuned_on_the_split_that_is_not_for_testing(written, meant):
    assert mlstrat.spill(trace(written)).frame().equals(mlstrat.spill(trace(meant)).frame())
    assert read_cascade(trace(written)).rows.split[::2].tolist()[: len(meant)] == meant


@pytest.mark.parametrize("splits", [["a", "b"], ["calib", "tune", "test"], ["dev", "test A", "test B"]])
def test_a_trace_with_unclear_splits_is_asked_about(splits):
    with pytest.raises(MlstratError, match="which of the splits"):
        mlstrat.spill(trace(splits))


def test_nodes_may_be_written_as_floats():
    plain = trace(["dev", "test"])
    floats = plain.assign(node=plain.node.mask(plain.index % 4 < 2, plain.node + ".0"))
    floats = pd.concat([floats, pd.DataFrame({"id": ["Total"], "correct": [50]})])
    assert read_cascade(floats).rows.equals(read_cascade(plain).rows)
    tree = read_cascade(file("node,parent,p,P,t,T\n1,,0.9,0.8,1,9\n2,1.0,,0.9,,2\n3,1.0,,0.9,,2\n"))
    assert tree.rows.parent.tolist() == ["", "1", "1"]


@st.composite
def slips(draw, *samples):
    """One of some good tables, with a few cells, rows or columns changed."""
    rows = [line.split(",") for line in draw(st.sampled_from(samples)).splitlines()]
    cells = st.sampled_from([*CELLS, *(cell for row in rows for cell in row)])
    for _ in range(draw(st.integers(1, 4))):
        row, column = draw(st.integers(0, len(rows) - 1)), draw(st.integers(0, len(rows[0]) - 1))
        match draw(st.sampled_from(["cell", "cell", "column", "repeat", "cut"])):
            case "cell":
                rows[row][column] = draw(cells)
            case "column":
                cell = draw(cells)
                rows[1:] = [[*cells[:column], cell, *cells[column + 1 :]] for cells in rows[1:]]
            case "repeat":
                rows.append(list(rows[row]))
            case "cut":
                del rows[max(1, row) :]
    return Upload("sheet.csv", pd.DataFrame(rows).to_csv(header=False, index=False).encode())


@FUZZ
@given(
    source=slips(
        "id,glare,can't tell,note\na.png,1,,odd\nb.png,0,,\nc.png,,x,",
        "image,cause,value\na.png,glare,1\na.png,tiny,0\nb.png,none,1",
        "id,label,reason\na.png,bee,wings\nb.png,exclude,",
        "id,label,mislabeled,reviewed_at,export_id\na.png,owl,1,2026,r1-1-00000000\nb.png,bee,0,,",
    )
)
def test_fuzzed_sheets(small, source):
    with suppress(MlstratError):
        small.tags.preview_sheet(source)
    with suppress(MlstratError):
        read_label_list(small.view().state, source)


@FUZZ
@given(
    slips(
        "size,train_error,dev_error\n10,0.1,0.4\n20,0.1,0.3\n40,0.15,0.25",
        "stage,accuracy,effort\nas is,72%,\nfirst,89%,5\nsecond,100%,2",
        "id,as is,first,failure\na,0,1,\nb,0,0,first: broke\nc,1,1,",
        "level,p,P,t,T\n0,0.9,0.88,1,20\n1,0.96,0.93,1,4\n2,,0.95,,1",
        "node,parent,share,p,P,t,T\n1,,,0.9,0.8,1,9\n2,1,1,,0.9,,2\n3,1,3,,0.9,,2",
        trace(["dev", "test"]).head(8).to_csv(index=False),
        "id,label,split\n" + "\n".join(f"e{i},{i % 2},dev" for i in range(6)),
    )
)
def test_fuzzed_analyses(source):
    for reader in (read_curve, read_stages, read_cascade, mlstrat.split):
        with suppress(MlstratError):
            reader(source)
