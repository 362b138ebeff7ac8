"""Tables as they are published, and as other programs write them."""

import bz2
import gzip
import lzma
import tracemalloc
import zipfile
from pathlib import Path

import duckdb
import numpy as np
import openpyxl
import pandas as pd
import pytest
from helpers import load

from lapweave._utils.errors import InputError, MachineError
from lapweave.data.io.dispatch import source_of
from lapweave.data.io.table_files import read_table

pytestmark = [pytest.mark.usefixtures("in_tmp"), pytest.mark.filterwarnings("error")]

NAMES = ["width", "height", "label"]
ROWS = [["1.5", "-2", "cat"], ["3", "4.25", ""], ["0.125", "6", "big dog"], ["7", "8", "cat"]]
BODY = "".join(",".join(row) + "\n" for row in ROWS)
CLEAN = "width,height,label\n" + BODY
FRAME = pd.DataFrame(
    {"width": [1.5, 3, 0.125, 7], "height": [-2, 4.25, 6, 8], "label": [r[2] or None for r in ROWS]}
)
R_TABLE = '"width" "height" "label"\n"1" 1.5 -2 "cat"\n"2" 3 4.25 NA\n"3" 0.125 6 "big dog"\n'
R_TABLE += '"4" 7 8 "cat"\n'
R_CSV = '"",' + R_TABLE.replace(" ", ",").replace("big,", "big ")
ARFF = """% Pets, with a comment
@RELATION 'our pets'
@attribute 'width' REAL % in cm
@ATTRIBUTE\t"height" numeric
@attribute label {cat, 'big dog'}

@DATA
"""
WRITTEN = {
    "write.table.txt": R_TABLE,
    "write.table with tabs.tsv": R_TABLE.replace(" ", "\t").replace("big\t", "big "),
    "write.csv.csv": R_CSV,
    "write.csv2.csv": R_CSV.replace(",", ";").replace(".", ","),
    "aligned.dat": 'width height\tlabel\n 1.5  -2 cat \n3 \t4.25 ?\n.125 6 "big dog"\n7 8 cat',
    "savetxt.txt": '# Pets\n# width height label\n1.5 -2 cat\n3 4.25 ?\n.125 6 "big dog"\n7 8 cat',
    "comments.csv": "# By Ann, Bob, Cy and Di\n" + CLEAN.replace("7,8", "# later\n7,8"),
    "units.csv": "width,height,label\ncm,(m),-\n" + BODY,
    "bars.txt": CLEAN.replace(",", "|"),
    "ends of rows.csv": "width,height,label\n" + BODY.replace("\n", ",\n"),
    "index.csv": FRAME.to_csv(),
    "lines.jsonl": FRAME.to_json(orient="records", lines=True),
    "lines.json": FRAME.to_json(orient="records", lines=True),
    **{f"{way}.json": FRAME.to_json(orient=way) for way in ("records", "columns", "split")},
    "table.json": FRAME.to_json(orient="table", indent=2),
    "dense.arff": ARFF + "1.5,-2,cat\n% here too\n3, 4.25, ?\n.125 6 'big dog'\n7,8,cat,{2}\n",
    "sparse.arff": ARFF + "{0 1.5,1 -2}\n{0 3, 1 4.25, 2 ?}\n{0 .125,1 6,2 'big dog'}\n{0 7,1 8}",
}


def saved(text, name="t.csv"):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return Path(name)


def assert_is_clean(path, **keys):
    data = load(**source_of(path), **keys)
    np.testing.assert_array_equal(data.X, FRAME[["width", "height"]])
    assert (data.classes, data.y.tolist()) == (["big dog", "cat"], [1, -1, 0, 1])


@pytest.mark.parametrize("name", WRITTEN)
def test_a_table_that_another_program_wrote_equals_the_clean_one(name):
    assert_is_clean(saved(WRITTEN[name], name))


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_a_compressed_table_is_read_by_its_inner_suffix_and_only_if_whole(suffix, module):
    packed = module.compress(WRITTEN["lines.jsonl"].encode())
    assert_is_clean(saved(packed, f"t.jsonl.{suffix}"))
    with pytest.raises(InputError, match="cannot read"):
        read_table(saved(packed[:-5], f"t.jsonl.{suffix}"), ["label"])


def test_a_zip_stands_for_its_one_table():
    with zipfile.ZipFile("t.zip", "w") as archive:
        for name in ("pets/t.csv", "__MACOSX/pets/._t.csv", "README.txt"):
            archive.writestr(name, CLEAN)
    assert_is_clean(Path("t.zip"))
    with zipfile.ZipFile("t.zip", "a") as archive:
        archive.writestr("more.csv", CLEAN)
    with pytest.raises(InputError, match=r"must hold one table.*more\.csv"):
        load(table="t.zip")


@pytest.mark.parametrize("name", ["t.csv.gz", "t.zip"])
def test_the_size_limit_is_on_what_a_file_unpacks_to(name, monkeypatch):
    saved(gzip.compress(BODY.encode() * 10**5), "t.csv.gz")
    with zipfile.ZipFile("t.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("t.csv", BODY * 10**5)
    monkeypatch.setenv("SLURM_MEM_PER_NODE", "10")
    with pytest.raises(MachineError, match=f"reading {name} would need"):
        read_table(Path(name), ["last"])


def test_lists_in_json_and_parquet_become_json_text():
    query = "SELECT [0.5, 2]::DOUBLE[] AS v, ['a b'] AS w, 'x' AS label, NULL AS gap"
    duckdb.sql(query).write_parquet("t.parquet")
    saved('{"v": [0.5,2.0], "w": ["a b"], "label": "x", "gap": null}', "t.jsonl")
    for name in ("t.parquet", "t.jsonl"):
        (row,) = read_table(Path(name), ["label"]).cells.tolist()
        assert [row[0].replace(" ", ""), *row[1:]] == ["[0.5,2.0]", '["a b"]', "x", ""]


@pytest.mark.parametrize(
    ("name", "text", "cell"),
    [
        ("t.csv", 'text,label\n"a ""b"",\n\n# c",x\n', 'a "b",\n\n# c'),
        ("t.txt", '"text" "label"\n"a \\"b\\" c" "x"\n', 'a "b" c'),
        ("t.tsv", 'text\tlabel\n"a" b, c\tx\n', '"a" b, c'),
        ("t.csv", "text,label\nC:\\a; b; c,x\n", "C:\\a; b; c"),
        ("t.csv", "text,label\n#ff0000,x\n", "#ff0000"),
        ("t.csv", "label\nbig dog\nbig cat\n", "big dog"),
        ("t.txt", "label\nbig dog\nbig cat\n", "big dog"),
        ("t.arff", "@attribute label string\n@data\n'it\\'s 5%, {ok}'\n", "it's 5%, {ok}"),
    ],
)
def test_text_keeps_its_quotes_and_separators(name, text, cell):
    assert read_table(saved(text, name), ["label"]).cells[0, 0] == cell


@pytest.mark.parametrize("label", ["3", "last"])
@pytest.mark.parametrize("first", range(4))
def test_a_table_without_a_header_keeps_all_rows_whichever_is_first(label, first):
    rows = np.roll(ROWS, first, axis=0).tolist()
    table = read_table(saved("\n".join(map(",".join, rows))), [label])
    assert table.cells.tolist() == rows and table.index(label) == 2
    assert "has no header" in table.notes[0]


def test_a_label_that_equals_the_columns_number_is_not_a_header():
    data = load(table=str(saved("?,0.5,3\n?,1.5,2\n1,2.5,1\n2,3.5,7\n")), label="1")
    assert data.y.tolist() == [-1, -1, 0, 1]


def test_columns_keep_their_numbers_beside_an_empty_one():
    assert read_table(saved("0.5,,a,\n1.5,,a,\n"), ["3"]).names == ["1", "3"]


def test_a_workbook_may_have_a_title_and_no_header():
    book = openpyxl.Workbook()
    for row in [["Pets"], [], *ROWS]:
        book.active.append(row)
    book.active.merge_cells("A1:C1")
    book.save("t.xlsx")
    assert_is_clean(Path("t.xlsx"), label="last")
    assert "Skipped the row above" in read_table(Path("t.xlsx"), ["last"]).notes[0]


@pytest.mark.parametrize("index", [False, True])
def test_the_numbers_that_pandas_gives_to_columns_are_a_header(index):
    assert_is_clean(saved(FRAME.set_axis(range(3), axis=1).to_csv(index=index)), label="2")


def test_numbered_columns_are_a_header_beside_columns_that_were_added():
    rows = "0.5,2,cat,cat\n1.5,2,,cat\n"
    assert read_table(saved("1,2,3,predicted\n" + rows), ["3"]).names[-1] == "predicted"
    assert not read_table(saved("1,2,3,cat\n" + rows), ["3"]).has_header


@pytest.mark.parametrize("label", ["3", "last"])
def test_a_position_also_names_the_label_column_under_a_header(label):
    assert_is_clean(saved(CLEAN), label=label)
    assert read_table(saved(CLEAN), [label]).notes == [f"Took {label!r} for the column 'label'."]
    output = saved("x,z,kind,predicted,confidence\n1,2,a,a,1\n2,3,,b,0.5\n")
    assert read_table(output, [label]).index(label) == 2


def test_files_that_were_joined_end_to_end_lose_their_repeated_header():
    lines = CLEAN.splitlines(keepends=True)
    assert_is_clean(saved("".join(lines[:3] + lines[:1] + lines[3:])))
    assert len(read_table(saved("a,x\nb,y\na,x\nb,x\na,y\n"), ["last"]).cells) == 5


def test_a_column_may_be_named_last_or_by_a_year():
    assert_is_clean(saved("width,height,last\n" + BODY), label="last")
    assert_is_clean(saved("2019,2020,2021\n" + BODY), label="2021")


def test_a_row_that_may_be_a_header_is_asked_about():
    path = saved("0,1,2\n5,1,0\n3,3,1\n")
    with pytest.raises(InputError, match=r"could be a header or data.*--no-header"):
        read_table(path, ["2"])
    assert [len(read_table(path, ["2"], has_header=h).cells) for h in (True, False)] == [2, 3]


@pytest.mark.parametrize(
    ("name", "text", "label", "message"),
    [
        ("t.csv", BODY, "label", "has no header.*by its number"),
        ("t.csv", "p,x,s\ne,x,y\np,b,y\ne,b,s\np,x,s\n", "y", "has no header"),
        ("t.csv", BODY, "0", "numbered from 1"),
        ("t.csv", BODY, "4", "has no header"),
        ("t.csv", CLEAN, "0", "has a header"),
        ("t.csv", R_CSV, "3", "has a header.*such as 'height'"),
        ("t.csv", "1.5,2\n" + BODY, "last", "same number of cells; line 2 has 3"),
        ("t.csv", CLEAN.replace("3,4.25,", "\n3,4.25"), "label", "line 4 has 2"),
        ("t.csv", CLEAN.replace("width,", ""), "label", "same number of cells"),
        ("t.csv", CLEAN.replace("big", '"big'), "label", "starts in line 4 is not closed"),
        ("t.csv", " \n\n", "label", "is empty"),
        ("t.jsonl", '{"label": 1}\n{"label"\n', "label", "line 2 is not JSON"),
        ("t.json", "[1, 2]", "label", "an object for each row"),
        ("t.arff", ARFF + "1,2\n", "label", "line 8 has 2 values for 3"),
        ("t.arff", CLEAN, "label", "no @data line"),
        ("t.rds", b"\x1f\x8b\x08", "label", r"reads tables \(.csv .*\.h5ad"),
        ("t.xml", "<rows>\n<row/>\n</rows>", "label", r"reads tables \(.csv .*\.h5ad"),
    ],
)
def test_a_file_that_cannot_be_read_safely_gets_a_message(name, text, label, message):
    with pytest.raises(InputError, match=message):
        read_table(saved(text, name), [label])


@pytest.mark.parametrize("shape", [(20, 4000), (8000, 10)])
def test_reading_takes_memory_in_proportion_to_the_file(rng, shape):
    np.savetxt("t.csv", rng.random(shape), "%.2f", ",")
    tracemalloc.start()
    try:
        assert read_table(Path("t.csv"), ["last"]).cells.shape == shape
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 30 * Path("t.csv").stat().st_size
