"""`split` hands the user's table back as it came, and says why a split is small."""

import csv
import io
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mlstrat
from mlstrat import MlstratError, export
from mlstrat.inputs.tables.formats import Upload
from mlstrat.split_names import split_name

AWKWARD = [
    "007",
    "1.0",
    "@name",
    "-5 degrees",
    "=1+1",
    "'@x",
    " padded ",
    "NA",
    "",
    'a "b", c',
    "two\nlines",
    "piña",
    "1e5",
]


def as_csv(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n", delimiter=delimiter).writerows(rows)
    return text.getvalue().encode()


@pytest.mark.parametrize("name, delimiter", [("all.csv", ","), ("all.tsv", "\t")])
def test_every_line_comes_back_with_only_its_split_added(name, delimiter):
    rows = [
        ["", "label", " Free  text", "@who"],
        *([i, i % 2, cell, "x"] for i, cell in enumerate(AWKWARD * 3)),
    ]
    result = mlstrat.split(Upload(name, as_csv(rows, delimiter)))
    splits = ["split", *result.frame()["split"]]
    assert result.to_bytes(name) == as_csv(
        [[*row, split] for row, split in zip(rows, splits, strict=True)], delimiter
    )


def test_the_command_writes_the_cells_as_they_came(cli):
    Path("all.csv").write_bytes(as_csv([["text", "label"], *([cell, "a"] for cell in AWKWARD)]))
    cli("split", "all.csv", "-o", "out.csv")
    assert pd.read_csv("out.csv", dtype=str, keep_default_na=False).text.tolist() == AWKWARD


@given(st.lists(st.lists(st.text(",\"\n\r\t'=@ aé1", max_size=4), min_size=2, max_size=2), max_size=4))
def test_csv_is_written_as_the_csv_module_reads_it(rows):
    written = export.to_csv(pd.DataFrame(rows, columns=["a", "b,"], dtype="str"), guard=False)
    assert list(csv.reader(io.StringIO(written.decode(), newline=""))) == [["a", "b,"], *rows]


def test_exports_for_spreadsheets_keep_their_guard():
    frame = pd.DataFrame(
        {
            "=a": ["@name", "-5 degrees", "-5"],
            "kind": pd.Categorical(["+x", None, "a,b"]),
            "n": [1, 2.5, None],
        }
    )
    assert export.to_bytes(frame, "a.csv") == b"'=a,kind,n\n'@name,'+x,1\n'-5 degrees,,2.5\n-5,\"a,b\",\n"


def test_parquet_keeps_its_pictures_and_lists():
    frame = pd.DataFrame(
        {
            "image": [{"bytes": b"\x89PNG", "path": f"{i}.png"} for i in range(20)],
            "label": [0, 1] * 10,
            "v": [[0.5] * 2000] * 20,
        }
    )
    result = mlstrat.split(Upload("all.parquet", frame.to_parquet()))
    assert pd.read_parquet(io.BytesIO(result.to_bytes("a.parquet"))).image.tolist() == frame.image.tolist()
    with pytest.raises(MlstratError, match="only Parquet"):
        result.to_bytes("a.csv")
    written = mlstrat.split(Upload("all.parquet", frame.drop(columns="image").to_parquet())).to_bytes("a.csv")
    assert pd.read_csv(io.BytesIO(written)).v[0] == str([0.5] * 2000)


def test_splitting_again_keeps_each_earlier_split():
    first = mlstrat.split({"label": [0, 1] * 20, "split": ["mine"] * 40}).frame()
    second = mlstrat.split(first, seed=1).frame()
    assert set(second.previous_split) == {"mine"} and second.previous_split_2.equals(first.split)


def test_spellings_of_one_group_stay_together():
    spellings = ["José {}", "José\u00a0{}", "Jose\u0301 {}", "JOSÉ  {}", "José\u202f{}\u200b"]
    people = [spelling.format(person) for person in range(60) for spelling in spellings]
    result = mlstrat.split({"who": people, "person": sorted(list(range(60)) * 5)}, group="who").frame()
    assert result.groupby("person").split.nunique().max() == 1 and result.who.tolist() == people


def test_a_scarce_target_is_named_as_the_cause():
    def table(targets):
        return {"site": ["app"] * targets + ["web"] * (1000 - targets), "user": [*range(4), *[9] * 996]}

    with pytest.raises(MlstratError, match=r'1 example each.*: 5 of the 1,000 rows have "app" in "site"'):
        mlstrat.split(table(5), source="site", target="app")
    with pytest.raises(MlstratError, match='496 of those share their "user" with rows from another source'):
        mlstrat.split(table(500), source="site", target="app", group="user")
    smaller = mlstrat.split(table(200), source="site", target="app")
    assert smaller.sizes["dev"] == 50 and "smaller than the usual 200: 200 of the 1,000" in " ".join(
        smaller.notes
    )
    assert mlstrat.split(table(5), source="site", target="app", dev=3, test=2).sizes["dev"] == 3


def test_a_split_has_one_name_however_its_accents_and_spaces_are_encoded():
    assert split_name("e\u0301te\u0301\u00a02") == split_name("été 2") == "été 2"
