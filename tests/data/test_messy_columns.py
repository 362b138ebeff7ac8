"""Cells and columns that are easily misread without a word."""

from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest

from lapweave import AutoClassifier
from lapweave._utils.errors import InputError
from lapweave.data import loading
from lapweave.data.spec import DatasetSpec
from lapweave.estimators.inputs import features_of

pytestmark = pytest.mark.usefixtures("in_tmp")
N = 60
NOISE = np.random.default_rng(0).normal(size=N).round(3)
LABELS = np.repeat(["a", "b"], N // 2)


def encoder_of(cells, **keys):
    pd.DataFrame(cells).to_csv("t.csv", index=False)
    return loading.load(DatasetSpec(table="t.csv", **keys))[1]


def read(cells, **keys):
    """The kind and values of a column in which these cells repeat, and the notes."""
    encoder = encoder_of({"x": np.resize(cells, N), "z": NOISE, "label": LABELS}, **keys)
    parsed = encoder.items.content
    return parsed.columns[0].kind, parsed.values[0][: len(cells)].tolist(), " ".join(encoder.notes)


def kinds(encoder):
    return {column.name: column.kind for column in encoder.items.content.columns}


@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        (["red", "red.", "Red", "blue"], "category", ["red", "red", "red", "blue"]),
        (["M", "M.", "Ｍ", "OK", "ok"], "category", ["M", "M", "M", "ok", "ok"]),
        (["yes", "Yes.", "0", "N", "TRUE"], "boolean", [1, 1, 0, 0, 1]),
        (["１２", "３．５", "7"], "number", [12, 3.5, 7]),
        (["1_12", "11_2"], "category", ["1 12", "11 2"]),
        (["1", "2", "2a", "3"], "category", ["1", "2", "2a", "3"]),
        (["(0, 1.5]", "[2, 3)"], "category", ["(0, 1.5]", "[2, 3)"]),
        (["0", "1", "2", "3+"], "category", ["0", "1", "2", "3+"]),
        (["1.5k", "", "", "", "0", "2k"], "number", [1.5, np.nan, np.nan, np.nan, 0, 2]),
        (["１９７０／０１／０３", "1970-01-02"], "date", [2, 1]),
        (["2 Jan 70", "Dec 31, 69", "3 Jan 1970", "4 Jan 70 12:00"], "date", [1, -1, 2, 3.5]),
    ],
)
def test_cells_are_read_as_they_were_meant(cells, kind, values):
    np.testing.assert_equal(read(cells)[:2], (kind, values))


def test_codes_that_differ_in_letter_case_stay_apart_and_are_named():
    _, values, notes = read(["AA", "Aa", "aa"])
    assert values == ["AA", "Aa", "aa"] and "'AA' and 'Aa' in 'x'" in notes


def test_a_bare_number_among_percentages_is_not_taken_for_a_hundred_times_as_much():
    cells = [f"{i}%" for i in range(N - 1)]
    _, values, notes = read(["20", *cells])
    assert np.isnan(values[0]) and values[21] == 0.2 and "'20' in row 1" in notes
    with pytest.raises(InputError, match="not in the same unit"):
        read([*map(str, range(20, 30)), *cells[:-9]])


@pytest.mark.parametrize(("unit", "new"), [("", "1.2k"), ("k", "1200"), ("%", "20")])
def test_new_rows_on_another_scale_count_as_missing(unit, new):
    encoder = encoder_of({"x": [f"{i / 2}{unit}" for i in range(N)], "label": LABELS})
    Path("new.csv").write_text(f"x\n{new}\n{new}\n")
    assert np.isnan(encoder.load_new(Path("new.csv"))[0].content.values[0]).all()


def test_a_column_of_the_kind_date_may_hold_serial_numbers_and_compact_dates():
    _, values, _ = read(["45292", "45292.75", "20240101", "2024-01-01"], columns={"x": "date"})
    assert values == [19723, 19723.75, 19723, 19723]


@pytest.mark.parametrize("name", ["Unnamed: 0.1", "level_0", "userid"])
def test_an_index_under_any_usual_name_is_no_feature(name):
    encoder = encoder_of({"z": NOISE, name: 3 * np.arange(N), "paid": NOISE**2, "label": LABELS})
    assert list(kinds(encoder)) == ["z", "paid"]


def test_a_counter_behind_labels_and_ids_is_no_feature():
    columns = {"label": LABELS, "id": np.arange(N), "row": 1 + np.arange(N), "z": NOISE}
    assert list(kinds(encoder_of(columns | {"rank": NOISE.argsort()}))) == ["z", "rank"]


def test_a_tables_own_copy_of_the_labels_in_a_second_file_is_no_feature():
    names = [f"s{i}" for i in range(N)]
    pd.DataFrame({"id": names, "species": LABELS}).to_csv("labels.csv", index=False)
    encoder = encoder_of({"id": names, "z": NOISE, "species": LABELS}, labels="labels.csv")
    assert list(kinds(encoder)) == ["z"] and list(encoder.items.labels) == list(LABELS)


def test_numbers_that_arff_declares_nominal_are_categories():
    attributes = ["z numeric", "region {1,2,3}", "flag {0,1}", "label {a,b}"]
    lines = [f"@attribute {attribute}" for attribute in attributes] + ["@data"]
    lines += [f"{NOISE[i]},{i % 3 + 1},{i % 2},{LABELS[i]}" for i in range(N)]
    Path("t.arff").write_text("\n".join(lines))
    _, encoder = loading.load(DatasetSpec(table="t.arff"))
    assert kinds(encoder) == {"z": "number", "region": "category", "flag": "number"}
    _, encoder = loading.load(DatasetSpec(table="t.arff", columns={"region": "number"}))
    assert kinds(encoder)["region"] == "number"


def test_numbers_that_pandas_saved_in_parquet_as_categorical_are_categories():
    frame = pd.DataFrame({"region": np.arange(N) % 3, "z": NOISE, "label": LABELS})
    metadata = '{"columns": [{"name": "region", "pandas_type": "categorical"}]}'
    with duckdb.connect() as database:
        database.register("frame", frame)
        database.execute(f"COPY frame TO 't.parquet' (KV_METADATA {{pandas: '{metadata}'}})")
    _, encoder = loading.load(DatasetSpec(table="t.parquet"))
    assert kinds(encoder) == {"region": "category", "z": "number"}


def test_texts_that_share_no_term_are_left_out():
    cells = {"x": [chr(0x4E00 + i) for i in range(2 * N)], "z": np.tile(NOISE, 2)}
    encoder = encoder_of(
        cells | {"label": np.tile(LABELS, 2)}, columns={"x": "text"}, encoder="tfidf"
    )
    assert encoder.width == 1 and "Left out" in encoder.notes[-1]


@pytest.mark.parametrize(
    ("cells", "names"),
    [
        (pd.Categorical(["1", "2"] * 30), ("1", "2")),
        (pd.cut(np.arange(N) % 2, [-0.5, 0.5, 1.5]), ("(-0.5, 0.5]", "(0.5, 1.5]")),
        ([[1, "a"], [2, "b"]] * 30, ("[1, 'a']", "[2, 'b']")),
        ([set("fedcba"), set("zy")] * 30, ("a, b, c, d, e, f", "y, z")),
    ],
)
def test_a_frames_codes_bins_and_collections_are_categories(cells, names):
    features_of(model := AutoClassifier(), pd.DataFrame({"x": cells, "z": NOISE}), fit=True)
    assert model.encoder_.columns.steps[0].names == names


def test_a_new_number_that_is_neither_yes_nor_no_counts_as_missing():
    features_of(model := AutoClassifier(), pd.DataFrame({"x": NOISE > 0, "z": NOISE}), fit=True)
    with pytest.warns(UserWarning, match="1 in 'x'"):
        X = features_of(model, pd.DataFrame({"x": [1, 0, 7], "z": 0.0}), fit=False)
    assert X[:2, 0].tolist() == [1, 0] and 0 <= X[2, 0] <= 1
