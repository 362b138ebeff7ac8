"""Columns of every kind: how they are recognized, parsed and encoded."""

import dataclasses
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import dense

from lapweave import AutoClassifier, ManifoldClassifier, TransductiveClassifier
from lapweave._utils.errors import InputError
from lapweave.config.validation import validated
from lapweave.data import loading
from lapweave.data.sentences import embedding
from lapweave.data.spec import DatasetSpec, stated_kinds
from lapweave.data.splits import draw_splits
from lapweave.estimators.inputs import features_of
from lapweave.pipeline.jobs.training_sets import training_sets
from lapweave.pipeline.store import hdf5
from lapweave.pipeline.store.datasets import read_dataset, write_dataset, write_splits

pytestmark = pytest.mark.usefixtures("in_tmp")
N = 60
NAN = np.nan
WORDS = ["late", "parcel", "refund", "card", "broken", "thanks", "again", "where", "never", "fine"]


@pytest.fixture(autouse=True)
def without_the_text_extra(monkeypatch):
    monkeypatch.setattr(embedding, "is_installed", lambda: False)


def load(frame, sep=",", scale=True, **keys):
    frame = pd.DataFrame(frame)
    if "label" not in frame and "labels" not in keys:
        frame = frame.assign(label=np.resize(["a", "b"], len(frame)))
    frame.to_csv("t.csv", sep=sep, index=False)
    return loading.load(DatasetSpec(table="t.csv", **keys), scale=scale)


def parsed(cells, **keys):
    """The kind and values of one column."""
    content = load({"x": cells}, **keys)[1].items.content
    return content.columns[0].kind, content.values[0]


def mixed(seed=0):
    rng = np.random.default_rng(seed)
    y = np.arange(N) % 2
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 1500, N), "D")
    return pd.DataFrame(
        {
            "customer": [f"C{seed}-{i}" for i in range(N)],
            "amount": np.where(np.arange(N) % 7, (np.exp(rng.normal(7, 0.5, N) + y)).round(2), NAN),
            "city": rng.choice(["Oslo", "New York", "Lima"], N),
            "member": rng.random(N) < 0.2 + 0.6 * y,
            "joined": days,
            "vector": (rng.normal(size=(N, 6)) + 3 * y[:, None]).round(3).tolist(),
            "message": [" ".join(rng.choice(WORDS, 6)) for _ in range(N)],
            "label": np.array(["stay", "leave"])[y],
        }
    )


@pytest.mark.parametrize(
    ("cells", "sep", "expected"),
    [
        (["1,234.5", "12", "1,000"], ",", [1234.5, 12, 1000]),
        (["1.234,5", "12", "1.000"], ";", [1234.5, 12, 1000]),
        (["1,234,567", "2,000", "12,34,567"], ",", [1234567, 2000, 1234567]),
        (["1 234,5", "2\u202f000", "3'000"], ";", [1234.5, 2000, 3000]),
        (["$1,200", "-$5", "($30)", "$-2"], ",", [1200, -5, -30, -2]),
        (["1,5 €", "2 €", "−3 €"], ";", [1.5, 2, -3]),
        (["5%", "12.5 %", "0.5"], ",", [0.05, 0.125, 0.5]),
        (["1.37 mg/dL", "2 mg/dL", "3"], ",", [1.37, 2, 3]),
        (["1 year", "2 years", "5 years"], ",", [1, 2, 5]),
        (["1e3", "1.5E-2", "１２．５"], ",", [1000, 0.015, 12.5]),
        (["1.5", "", "NA", "?", "-", "2"], ",", [1.5, NAN, NAN, NAN, NAN, 2]),
        (["1.5", "not measured", "2", "#DIV/0!", "3"], ",", [1.5, NAN, 2, NAN, 3]),
        (["900", "1.2k", "800", "700"], ",", [900, NAN, 800, 700]),
    ],
)
def test_numbers_are_read_as_people_write_them(cells, sep, expected):
    kind, values = parsed(cells, sep=sep)
    assert kind == "number"
    np.testing.assert_array_equal(values, expected)


def test_another_column_can_show_what_a_mark_means():
    data, _ = load({"a": ["1,234", "12"], "b": ["0.5", "2.25"]})
    assert data.X.tolist() == [[1234, 0.5], [12, 2.25]]


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%d/%m/%Y",
        "%m/%d/%Y",
        "%d.%m.%y",
        "%-m-%-d-%Y %I:%M %p",
        "%d %b %Y",
        "%d-%b-%y",
        "%A, %B %d, %Y",
        "%Y-%m-%dT01:00:00+01:00",
    ],
)
def test_each_spelling_of_a_date_gives_the_same_day(spelling):
    dates = pd.to_datetime(["1999-01-02", "2024-12-31", "2024-03-04"])
    kind, values = parsed([*dates.strftime(spelling), "unknown"])
    assert kind == "date"
    np.testing.assert_array_equal(values, [10593, 20088, 19786, NAN])


def test_an_ambiguous_date_needs_its_order_stated_and_new_rows_keep_that_order():
    cells = ["01/02/1970", "03/01/1970"]
    with pytest.raises(InputError, match=r"row 1 .* day or the month first.*'x=date-dmy'"):
        parsed(cells)
    assert parsed(cells, columns={"x": "date-mdy"})[1].tolist() == [1, 59]
    assert parsed(cells, columns={"x": "date-dmy"})[1].tolist() == [31, 2]
    data, encoder = load({"x": [*cells, "13/01/1970"]})
    Path("new.csv").write_text("x\n01/02/1970\n")
    np.testing.assert_array_equal(encoder.load_new(Path("new.csv"))[1], data.X[:1])


@pytest.mark.parametrize(
    "form",
    [
        "[{}, {}, {}]",
        "[ {}  {}\n {}]",
        "{} {} {}",
        "{};{};{}",
        "array([{}, {}, {}], dtype=float32)",
        "[np.float64({}), np.float64({}), np.float64({})]",
    ],
)
def test_a_vector_in_a_cell_gives_its_numbers(form):
    rows = [[0.5, -1e-05, 3], [2, 0.25, 1]]
    assert load({"x": [form.format(*row) for row in rows]})[0].X.tolist() == rows


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["[1, 2]", "[1, 2, 3]"], "row 2 .* has 3 numbers, and others have 2"),
        (["[1. 2. ... 3.]", "[4. 5. ... 6.]"], "saved with `...`"),
        (["13/01/2020", "01/13/2020"], "has the day first, but '01/13/2020'"),
        ([f"{i} {'kg' if i % 3 else 'lb'}" for i in range(30)], "'0 lb' is not in the same unit"),
        (["same", "same"], "no features: the values of 'x' are all alike"),
    ],
)
def test_a_column_that_cannot_be_read_safely_gets_a_message(cells, message):
    with pytest.raises(InputError, match=message):
        parsed(cells)


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["Yes", "no", "", "YES"], "boolean"),
        (["t", "f"], "boolean"),
        (["t", "f", "n", "y"], "category"),
        (["6 months", "1 year", "2 years"], "category"),
        (["< 0 DM", "1 - 200 DM", "unknown"], "category"),
        (["would not buy it again", "works as it should"], "category"),
        ([f"the parcel came {i} days late" for i in range(N)], "text"),
        ([f"这个包裹晚了{i}天才送到" for i in range(N)], "text"),
        ([f"A Study Of Graphs With {i} Many Edges" for i in range(N)], "text"),
        ([f"Smith{i}, Mr. John Paul" for i in range(N)], "id"),
        ([f"my {WORDS[i % 10]} scans/page {i}.png" for i in range(N)], "id"),
        ([f"test sample {i}" for i in range(N)], "id"),
        ([f"{WORDS[i % 10].title()} {WORDS[i // 10]}" for i in range(N)], "text"),
        (["0", "0", "0", "low", "high"], "category"),
        ([f"(555) 123-{1000 + i}" for i in range(N)], "id"),
        ([f"T{i // 2}" if i % 3 == 0 else str(i // 2) for i in range(N)], "category"),
    ],
)
def test_a_columns_kind_is_told_from_its_cells(cells, kind, rng):
    _, encoder = load({"n": rng.normal(size=N), "x": np.resize(cells, N)})
    kinds = {column.name: column.kind for column in encoder.columns.columns}
    assert (kinds | dict.fromkeys(encoder.items.id_columns, "id"))["x"] == kind


def test_a_stated_kind_wins_and_a_wrong_one_is_explained():
    table = {"zip": np.resize([10115, 75001, 28013], N), "sample_id": np.arange(N) % 4}
    data, _ = load(table, columns=stated_kinds(["ZIP=category", "sample_id=number"]))
    assert [(b.kind, b.start, b.stop) for b in data.blocks] == [
        ("category", 0, 3),
        ("number", 3, 4),
    ]
    with pytest.raises(InputError, match="'zip=factor' must be NAME=KIND, with one of the kinds"):
        stated_kinds(["zip=factor"])
    with pytest.raises(InputError, match=r"columns\.zip: unknown value 'categry'; did you mean"):
        validated(
            {"experiments": {}, "datasets": {"d": {"table": "t", "columns": {"zip": "categry"}}}}
        )


def test_counters_and_serial_numbers_without_a_name_are_ids_but_amounts_are_not(rng):
    counter = rng.permutation([*range(1, 151), *range(1, 51)])
    serial, price = 528_000 + rng.permutation(3000)[:200], rng.integers(10**5, 10**6, 200)
    np.savetxt("t.csv", np.c_[counter, serial, price, counter % 2], "%d", ",")
    data, encoder = loading.load(DatasetSpec(table="t.csv", label="last"))
    assert set(encoder.items.id_columns) == {"1", "2"} and data.X.ravel().tolist() == list(price)


@pytest.mark.parametrize(
    ("name", "cells", "note"),
    [
        ("Remarks", ["checked", "see Ann"], "Left out as occasional remarks: 'Remarks'"),
        ("other", ["call them back about it"] + [""] * N, "Left out as occasional remarks"),
        ("source", ["web"], "all alike or all rare: 'source'"),
        ("spare", [""], "Left out as empty: 'spare'"),
    ],
)
def test_a_useless_column_is_named_and_leaves_numbers_as_they_are(X, name, cells, note):
    data, encoder = load(pd.DataFrame(X).add_prefix("x").assign(**{name: np.resize(cells, N)}))
    np.testing.assert_array_equal(data.X, X)
    assert note in " ".join(encoder.notes)


def test_rare_categories_share_a_place_and_are_mentioned_if_they_are_most_rows():
    data, encoder = load({"x": ["common"] * 20 + [f"T{i // 2}" for i in range(40)]})
    assert data.X.ravel().tolist() == [1] * 20 + [0] * 40
    assert "Most values are rare" in encoder.notes[-1]


def test_a_stray_remark_among_numbers_is_named_and_changes_only_its_cell(X):
    frame = pd.DataFrame(X).add_prefix("x").astype(object)
    frame.loc[4, "x1"] = "broken"
    data, encoder = load(frame)
    X[4, 1] = np.median(np.delete(X[:, 1], 4))
    np.testing.assert_array_equal(data.X, X)
    assert "1 in 'x1' ('broken' in row 5)" in encoder.notes[-1]


def test_no_column_of_a_mixed_table_drowns_the_others():
    frame = mixed()
    frame.loc[1, "amount"] = 1e9
    data, _ = load(frame)
    kinds = ["number", "category", "boolean", "date", "vector", "text"]
    assert [block.kind for block in data.blocks] == kinds
    variances = {block.kind: data.X[:, block.features].var(axis=0).sum() for block in data.blocks}
    assert variances["vector"] == pytest.approx(4)
    assert all(0.4 < variance < 4.01 for variance in variances.values())


def test_the_order_of_rows_changes_no_bit_of_the_features(rng):
    order = rng.permutation(N)
    np.testing.assert_array_equal(load(mixed().iloc[order])[0].X, load(mixed())[0].X[order])


def test_new_rows_may_bring_new_categories_remarks_and_gaps():
    data, encoder = load(mixed())
    new = mixed()[:3].astype(object).drop(columns=["label", "customer"]).iloc[:, ::-1]
    new.loc[1, ["city", "amount"]] = "Quito", "ask"
    new.loc[2] = None
    new.loc[2, "city"] = "OSLO"
    new.to_csv("new.csv", index=False)
    items, X = encoder.load_new(Path("new.csv"))
    amount, city = (block.features for block in data.blocks[:2])
    np.testing.assert_array_equal(X[0], data.X[0])
    assert X[1, amount].tolist() == [0, 0.5] and not X[1, city].any() and X[2, city].sum() == 1
    assert "new.csv" in items.notes[0] and "'ask' in row 2" in items.notes[0]


def test_the_fitted_encoder_is_plain_data():
    def is_plain(value):
        if dataclasses.is_dataclass(value):
            return value.__dataclass_params__.frozen and all(map(is_plain, vars(value).values()))
        if isinstance(value, tuple):
            return all(map(is_plain, value))
        if isinstance(value, np.ndarray):
            return value.dtype == float
        return type(value) in (str, int, float, bool, type(None))

    assert is_plain(load(mixed())[1].columns)


def test_held_out_rows_do_not_change_the_features_of_the_graphs_rows():
    views = {"b": ["message", "vector"], "a": ["city", "amount", "joined"]}

    def training(frame):
        data, encoder = load(frame, scale=False, views=views)
        inputs = {"features": Path("features.h5"), "splits": Path("splits.h5")}
        recipe = {"spec": encoder.spec.model_dump(), "entry": None, "scale_later": True}
        with hdf5.writing(inputs["features"], recipe) as file:
            write_dataset(file, data)
        with hdf5.writing(inputs["splits"], {}) as file:
            write_splits(file, draw_splits(data, 0, 1, 20, "random"))
        return next(training_sets(read_dataset(inputs["features"]), inputs))

    before = training(mixed())
    other = mixed(1).assign(city="Quito", amount=1e6, message=lambda f: f.message + " zebra")
    after = training(pd.concat([mixed()[before.inside], other[~before.inside]]).sort_index())
    alone, _ = load(mixed()[before.inside], views=views)
    for points in (before.points, after.points):
        np.testing.assert_array_equal(dense(points.X), alone.X)
        assert points.views == alone.views
    assert not np.array_equal(before.held_out, after.held_out)


@pytest.mark.filterwarnings("ignore:Taken for ids", "ignore:Described the text")
def test_a_data_frame_gives_the_features_of_its_file():
    frame = mixed().drop(columns="label")
    typed = frame.astype({"city": "category", "amount": "Float64", "member": "boolean"})
    typed["vector"] = list(np.array(frame["vector"].tolist()))
    expected, model = load(mixed())[0].X, AutoClassifier()
    for X in (frame, typed, pd.read_csv("t.csv").drop(columns="label")):
        np.testing.assert_array_equal(features_of(model, X, fit=True), expected)
        without_ids = X.drop(columns="customer")[:5]
        np.testing.assert_array_equal(features_of(model, without_ids, fit=False), expected[:5])


@pytest.mark.parametrize("estimator", [AutoClassifier, ManifoldClassifier, TransductiveClassifier])
def test_each_estimator_takes_a_raw_frame_and_says_what_it_left_out(estimator):
    frame, new = mixed(), mixed(1)
    y = frame.pop("label").where(frame.index < 10)
    with pytest.warns(UserWarning) as said:
        model = estimator().fit(frame, y)
    assert "'customer'" in str(said[0].message) and "`text` extra" in str(said[1].message)
    assert model.score(new.drop(columns="label"), new["label"]) > 0.85


@pytest.mark.filterwarnings("ignore:Described the text")
@pytest.mark.parametrize("container", [list, pd.Series, np.array])
def test_an_estimator_takes_sentences(container):
    texts = [f"{topic} on day {day}" for topic in ("lost card", "late parcel") for day in range(6)]
    y = ["card", *[None] * 5, "parcel", *[None] * 5]
    model = TransductiveClassifier(k=3).fit(container(texts), y)
    assert model.predict(container(["lost my cards", "a parcel"])).tolist() == ["card", "parcel"]


def test_a_numeric_frame_keeps_its_values_but_not_its_id(X):
    frame = pd.DataFrame(X).add_prefix("x").assign(flag=X[:, 0] > 0, id=range(N))
    with pytest.warns(UserWarning, match="Taken for ids, and not used as features: 'id'"):
        features = features_of(AutoClassifier(), frame, fit=True)
    np.testing.assert_array_equal(features, np.c_[X, X[:, 0] > 0])


@pytest.mark.parametrize(
    "labels",
    [
        "sample,label\n40,b\n17,a\n",
        "label,sample\nb,40\n,23\na,17\n",
        "label\na\n\nb\n",
        "a\n?\nb\n",
    ],
)
def test_labels_in_a_second_file_are_matched_by_id_or_by_order(labels):
    Path("labels.csv").write_text(labels)
    keys = {} if "sample" in labels else {"id": "sample"}
    data, _ = load({"x": [0.5, 1.5, 4], "sample": [17, 23, 40]}, labels="labels.csv", **keys)
    assert (data.y.tolist(), data.X.tolist()) == ([0, -1, 1], [[0.5], [1.5], [4]])


def test_a_second_file_of_labels_must_match_and_replaces_the_tables_own():
    table = {"name": ["p", "q", "r"], "x": [0.5, 1.5, 4], "label": ["a", "b", "a"]}
    Path("labels.csv").write_text("name,label\nr,u\np,v\n")
    data, _ = load(table, labels="labels.csv")
    assert (data.y.tolist(), data.classes, data.X.shape) == ([1, -1, 0], ["u", "v"], (3, 1))
    np.save("labels.npy", [5, -1, 3])
    assert load(table, labels="labels.npy")[0].y.tolist() == [1, -1, 0]
    Path("labels.csv").write_text("name,label\nr,u\nz,v\n")
    with pytest.raises(InputError, match="labels 'z', but no row has that id"):
        load(table, labels="labels.csv")


def test_the_notes_stay_short_for_a_wide_table(rng):
    _, encoder = load(pd.DataFrame(rng.random((4, 2000))).add_prefix("gene"))
    assert encoder.notes == ["Read as numbers 'gene0', 'gene1', 'gene2', 'gene3' and 1,996 more."]
