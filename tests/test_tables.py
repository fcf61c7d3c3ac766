"""Bytes into cells: encodings, headers, workbooks, JSON and Parquet. Whatever comes in, only MlstratError comes out."""

import io
import json
import os
import subprocess
import sys
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from mlstrat import MlstratError
from mlstrat.inputs.headers import role_of
from mlstrat.inputs.tables.formats import Upload, read_names, read_table
from mlstrat.inputs.tables.layout import Layout
from mlstrat.paths import confined_to
from tests.fuzzing import CELLS, FUZZ
from tests.helpers import ROOT

ROWS = [["id", "label", "prediction"], ["a", "owl", "bee"], ["b", "owl", "owl"], ["c", "bee", "bee"]]


def read(source, name="run.csv", **options):
    if isinstance(source, str):
        source = source.encode()
    if isinstance(source, bytes):
        source = Upload(name, source)
    return read_table(source, Layout(lambda cell: role_of(cell) is not None, **options))


def cells(table):
    return [table.columns, *map(list, zip(*(table.text(column) for column in table.columns), strict=True))]


@pytest.mark.parametrize("word", ["Größe", "piña", "naïve", "æble", "20°C", "€5", "it’s", "São"])
@pytest.mark.parametrize("before", [0, 30_000])
def test_one_western_word_is_read_right_and_shown(word, before):
    table = read(("id,label\n" + "1,plain\n" * before + f"2,{word}\n").encode("cp1252"))
    assert table.text("label").iloc[-1] == word
    assert f'read as Windows-1252, which gives "{word}"' in table.remarks[0]


@pytest.mark.parametrize(
    "encoding, text",
    [
        ("cp1251", "кошка сидит на окне и смотрит на собаку"),
        ("cp1250", "Mały żółw siedzi przy oknie i patrzy na źrebię"),
        ("cp932", "猫が窓のそばに座って犬を見ています"),
        ("gb18030", "一只猫坐在窗户旁边看着外面的狗"),
        ("cp949", "고양이가 창가에 앉아서 개를 보고 있다"),
        ("cp1252", "così è più"),
        ("utf-16", "Größe"),
        ("utf-16-le", "Größe"),
    ],
)
def test_other_encodings_that_people_save_in(encoding, text):
    assert read(f"id,text\n1,{text}\n2,{text}\n".encode(encoding)).text("text").tolist() == [text] * 2


def test_ascii_and_utf8_need_no_remark():
    for cell in ("+AGEAYg-", "~{<:Ky~}", "Größe"):
        table = read(f"id,label\n1,{cell}\n")
        assert (table.text("label").iloc[0], table.remarks) == (cell, ())


def test_the_user_can_name_the_encoding():
    content = "id,label\n1,żółw\n".encode("cp1250")
    assert read(content, encoding="windows-1250").text("label").iloc[0] == "żółw"
    for encoding, message in (
        ("utf-8", "line 2: not valid UTF-8"),
        ("polish", "not the name"),
        ("zip", "not the name"),
    ):
        with pytest.raises(MlstratError, match=message):
            read(content, encoding=encoding)


def test_json_is_unicode():
    text = '{"id": 1, "label": "piña"}'
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        assert read(text.encode(encoding), "a.json").text("label").iloc[0] == "piña"
    with pytest.raises(MlstratError, match="line 1: not valid UTF-8"):
        read(text.encode("cp1252"), "a.json")


@pytest.mark.parametrize(
    "text, header",
    [
        ("title,label,pred\nplain,fake,fake\nthe final score,real,real\nodd,real,fake\n", "title,label,pred"),
        ("claim,gold,system\nthe score,true,prediction\nb,true,false\n", "claim,gold,system"),
        ("a,b,c\n1.png,real,target\n2.png,fake,fake\n", "a,b,c"),
        ("Model:,resnet,final\nid,label,pred\n1,a,b\n", "id,label,pred"),
        ("id,label,pred\n1,label,pred\n2,a,b\n", "id,label,pred"),
        (",0,1,2\nx.wav,0.7,0.2,0.1\ny.wav,0.1,0.1,0.8\n", "column 1,0,1,2"),
        (",0,1\n0,1,0\n1,0,1\n", "column 1,0,1"),
        ("0,1\n0.7,0.3\n1.0,0.0\n0.2,0.8\n", "0,1"),
        ("clip,3,5,8\nx_1.wav,0.7,0.2,0.1\nx_2.wav,1e-05,0.1,0.9\n", "clip,3,5,8"),
        ("0,1,2\nx,owl,bee\ny,bee,bee\n", "0,1,2"),
        ("who,owl,bee,what\nx,0.7,0.3,owl\ny,0.1,0.9,bee\n", "who,owl,bee,what"),
        ("0,1,2\n1,1,1\n2,0,2\n", None),
        ("x_0.wav,0,1\nx_1.wav,0.5,0.5\nx_2.wav,0.2,0.8\n", None),
        ("0.7,0.3\n0.2,0.8\n", None),
        ("x,real,real\ny,fake,real\nz,real,fake\n", None),
        ("the score was not what we had hoped,bad,good\nfine,good,good\ndull,bad,bad\n", None),
    ],
)
def test_the_header_is_told_from_the_data(text, header):
    table = read(text)
    if header is None:
        assert not table.headed and len(table) == text.count("\n")
    else:
        assert table.headed and table.columns == header.split(",")
        assert len(table) == text.count("\n") - 1 - text.startswith("Model")


def workbook(**sheets):
    """Each sheet is a mapping from a cell's address to its value, or to the rows that start there."""
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        for title, blocks in sheets.items():
            sheet = book.add_worksheet(title)
            if title == "hidden":
                sheet.hide()
            for address, block in blocks.items():
                top, left = xlsxwriter.utility.xl_cell_to_rowcol(address)
                for down, row in enumerate(block if isinstance(block, list) else [[block]]):
                    sheet.write_row(top + down, left, row)
    return buffer.getvalue()


DIAGONAL = {xlsxwriter.utility.xl_rowcol_to_cell(i, i): "x" for i in range(9000)}


def open_document(rows):
    buffer = io.BytesIO()
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content {spaces}><office:body><office:spreadsheet><table:table table:name="a">'
            f"{rows}</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    return buffer.getvalue()


def far_open_document():
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'.format
    gap = '<table:table-cell table:number-columns-repeated="16383"/>'
    table = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in ROWS)
    empty = f'<table:table-row table:number-rows-repeated="4995">{gap}</table:table-row>'
    return open_document(f"{table}{empty}<table:table-row>{gap}{cell('stray')}</table:table-row>")


CAPPED = """
import json, resource, sys
from mlstrat import MlstratError
from tests.test_tables import Path, cells, read
read(b"id,label\\n1,a\\n")  # Arrow reserves its pool
with open("/proc/self/statm") as sizes:
    now = int(sizes.read().split()[5]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_DATA, (now + 2**29,) * 2)
said = {}
for name in sys.argv[1:]:
    try:
        said[name] = cells(read(Path(name)))
    except MlstratError as error:
        said[name] = str(error)
print(json.dumps(said))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="measures memory")
def test_small_files_that_span_huge_tables_stay_small():
    good = {
        "space.xlsx": workbook(a={"A1": ROWS, "XFD5000": " "}),
        "corner.xlsx": workbook(a={"A1": ROWS, "XFD1048576": " "}),
        "moved.xlsx": workbook(a={"A1": "Results", "KQQ900000": ROWS}),
        "other.xlsx": workbook(notes={"A1": "x", "XFD1048576": "y"}, a={"A1": ROWS}, art=DIAGONAL),
        "far.ods": far_open_document(),
        "commas.csv": "".join(",".join(row) + "," * 16381 + "\n" for row in ROWS).encode(),
    }
    bad = {
        "diagonal.xlsx": workbook(art=DIAGONAL),
        "fields.json": json.dumps([{f"k{i}": 1} for i in range(30_000)]).encode(),
        "cells.json": json.dumps(
            {"label": {i: 1 for i in range(30_000)}, **{f"p_{i}": {i: 1} for i in range(30_000)}}
        ).encode(),
        "rows.json": json.dumps([[0] * 30_000, *[[0]] * 30_000]).encode(),
        "header.csv": (",".join(f"p_{i}" for i in range(30_000)) + "\n1" * 30_000).encode(),
        "wide.csv": ("id,label" + "," * 10**6 + "x\n1,a\n").encode(),
    }
    for name, content in (good | bad).items():
        Path(name).write_bytes(content)
    done = subprocess.run(
        [sys.executable, "-c", CAPPED, *good, *bad],
        capture_output=True,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        check=True,
    )
    said = json.loads(done.stdout)
    assert {name: said[name] for name in good} == dict.fromkeys(good, ROWS)
    assert all(said[name].startswith(f"{name}: ") for name in bad)


def test_a_workbook_with_german_numbers_as_text():
    rows = [["id", "count", "share"], ["a", "1.000", "0,25"]]
    assert read(workbook(a={"A1": rows}), "a.xlsx").numbers("count").tolist() == [1000]
    rows[1][1] = 1.234
    assert read(workbook(a={"A1": rows}), "a.xlsx").numbers("count").tolist() == [1.234]


def test_a_stray_word_and_a_hidden_copy_are_no_part_of_the_table():
    table = read(workbook(a={"A1": ROWS, "XFD5000": "oops"}, hidden={"A1": ROWS[:2]}), "a.xlsx")
    assert cells(table) == ROWS and '"oops" in row 5000' in table.remarks[0]


def test_a_row_keeps_its_number_when_a_workbook_is_closed_up():
    table = read(workbook(a={"C7": ROWS[:2], "C900000": ROWS[2:], "XFD5": " "}), "a.xlsx")
    assert cells(table) == ROWS and [table.place(i) for i in range(3)] == [
        "row 8",
        "row 900000",
        "row 900001",
    ]
    assert 'such as "stray"' in read(far_open_document(), "a.ods").remarks[0]


@pytest.mark.parametrize(
    "text, message",
    [
        ("[" * 100_000, "nested more than"),
        ('{"id": 1, "label": ' + "[" * 500 + "]" * 500 + "}", "nested more than"),
        ('{"columns": ["id", "label"], "data": [[1, "a"], [2]]}', 'row 2 of "data"'),
        ('{"id": [1, 2], "label": ["a"]}', '"id" has 2 values and "label" has 1'),
        ('[{"id": 1}, [2], 3]', "not a table"),
    ],
)
def test_json_that_is_no_table(text, message):
    with pytest.raises(MlstratError, match=message):
        read(text, "a.json")


def test_json_keeps_long_ids_uneven_lists_and_cut_emoji():
    ids = [str(2**53 + 1), "9" * 5000, ""]
    lines = [
        f'{{"id": {id or "null"}, "p": [[1], [2, 3]], "text": "\\\\ud83d \\ud83d\\ude00 \\ud83d"}}'
        for id in ids
    ]
    expected = [[id, "[[1], [2, 3]]", "\\ud83d 😀 \ufffd"] for id in ids]
    assert cells(read("\n".join(lines), "a.jsonl"))[1:] == expected


def test_json_by_column_keeps_the_names_of_its_rows():
    frame = pd.DataFrame({"truth": ["a", "b"], "mine": ["a", "a"]}, index=["u", "v"])
    for orient in ("columns", "index", "split"):
        assert cells(read(frame.to_json(orient=orient), "a.json"))[1:] == [["u", "a", "a"], ["v", "b", "a"]]
    assert cells(read(json.dumps(ROWS), "a.json")) == ROWS
    assert read(frame.to_json(orient="records", lines=True), "log.txt").columns == ["truth", "mine"]


def parquet(columns, **metadata):
    buffer = io.BytesIO()
    pq.write_table(pa.table(columns, metadata=metadata), buffer)
    return buffer.getvalue()


def test_bytes_become_text_or_are_left_out_with_a_remark():
    columns = {
        "image": [{"bytes": b"\x89PNG", "path": "a.png"}],
        "label": ["piña".encode()],
        "raw": [b"\0\1"],
    }
    for source in (
        parquet(columns),
        pa.table(columns).flatten(),
        pd.json_normalize(pa.table(columns).to_pylist()),
    ):
        table = read(source)
        assert sorted(zip(*cells(table), strict=True)) == [("image.path", "a.png"), ("label", "piña")]
        assert '"image.bytes"' in table.remarks[0] and '"raw"' in table.remarks[0]
    assert cells(read({"label": np.array([b"owl"]), "kind": pd.Categorical([b"bee"])}))[1] == ["owl", "bee"]


def test_pictures_inside_parquet_without_paths_do_not_stop_an_import(empty):
    columns = {
        "image": [{"bytes": b"\x89PNG", "path": None}] * 4,
        "label": [0, 1, 0, 1],
        "pred": [0, 1, 1, 1],
    }
    imported = empty.import_run(Upload("a.parquet", parquet(columns)))
    assert (imported.examples, imported.errors) == (4, 1)


def test_class_names_in_a_hugging_face_file():
    features = {
        "label": {"names": ["owl", "bee"], "_type": "ClassLabel"},
        "pred": {"dtype": "int64", "_type": "Value"},
    }
    columns = {"label": [0, 1], "pred": [1, 1]}
    assert read(parquet(columns, huggingface=json.dumps({"info": {"features": features}}))).class_names == {
        "label": ["owl", "bee"]
    }
    assert read(parquet(columns, huggingface="{")).class_names == {}


def test_a_guest_reads_nothing_outside_their_folder(tmp_path):
    Path("guest/parts").mkdir(parents=True)
    Path("secret.parquet").write_bytes(parquet({"id": [1]}))
    Path("names.txt").write_text("owl\nbee\n")
    Path("guest/parts/0.parquet").symlink_to(tmp_path / "secret.parquet")
    assert read_names("names.txt") == ["owl", "bee"] and len(read(Path("guest/parts"))) == 1
    with confined_to(tmp_path / "guest"):
        assert read_names("names.txt") == ["names.txt"]
        for path in ("secret.parquet", "guest/parts"):
            with pytest.raises(MlstratError, match="a guest"):
                read(Path(path))
    with pytest.raises(MlstratError, match="cannot be read"):
        read(Path("~no-such-user/x.csv"))


def use(source, name="run.csv"):
    """Reads a table in every way that the readers do. A refusal is fine, and any other exception is not."""
    with suppress(MlstratError):
        table = read(source, name, keeps_original=True, keyed_values="value")
        assert len(table) and len(set(table.columns)) == len(table.columns)
        assert table.place(len(table) - 1) and len(table.original) >= len(table)
        for column in table.columns:
            for reading in (table.text, table.is_numeric, table.numbers, table.flags):
                with suppress(MlstratError):
                    reading(column)


@FUZZ
@given(
    st.lists(st.sampled_from([*CELLS, *',,,;\t|""\n\n\n\r ']), max_size=40),
    st.sampled_from(["utf-8", "utf-16", "cp1252"]),
    st.binary(max_size=2),
)
def test_fuzzed_text(pieces, encoding, tail):
    use("".join(pieces).encode(encoding, "replace") + tail)


NAMES = st.sampled_from(["id", "label", "columns", "data", "index", "", "a", "0", "\ud800"])
LEAVES = (
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from([*CELLS, 10**400, "\udc00"])
)
VALUES = st.recursive(
    LEAVES,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=3),
    max_leaves=10,
)


@FUZZ
@given(st.lists(VALUES, max_size=2) | st.lists(st.dictionaries(NAMES, VALUES, max_size=3), max_size=3))
def test_fuzzed_json(values):
    use("\n".join(map(json.dumps, values)), "a.json")


def changed(content, edits):
    content = bytearray(content)
    for position, byte in edits:
        content[position % len(content)] = byte
    return bytes(content)


EDITS = st.lists(
    st.tuples(st.integers(0, 9999), st.integers(0, 255) | st.sampled_from(b'09AZ"<')), min_size=1, max_size=3
)
BOOK = workbook(a={"A1": ROWS, "A5": 0.5})
PARQUET = pd.DataFrame(ROWS[1:], columns=ROWS[0]).assign(p=[[0.5]] * 3).set_index("id").to_parquet()


@FUZZ
@given(
    EDITS,
    st.sampled_from(
        [
            "",
            "xl/workbook.xml",
            "xl/worksheets/sheet1.xml",
            "xl/sharedStrings.xml",
            "xl/_rels/workbook.xml.rels",
        ]
    ),
)
def test_fuzzed_workbooks(edits, part):
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(BOOK)) as book, zipfile.ZipFile(buffer, "w") as copy:
        for name in book.namelist():
            copy.writestr(name, changed(book.read(name), edits) if name == part else book.read(name))
    use(buffer.getvalue() if part else changed(BOOK, edits), "a.xlsx")


@FUZZ
@given(EDITS)
def test_fuzzed_parquet(edits):
    use(changed(PARQUET, edits), "a.parquet")
