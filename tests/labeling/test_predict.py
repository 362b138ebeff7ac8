from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from helpers import blobs
from PIL import Image
from typer.testing import CliRunner

from lapweave._utils.errors import InputError
from lapweave.cli import app
from lapweave.cli.example import create
from lapweave.core.fit import Fit
from lapweave.core.points import Points
from lapweave.core.query import ask
from lapweave.data.io.table_files import read_table
from lapweave.estimators import advice
from lapweave.methods.learners._auto.model import fit_auto

NAMES = np.array(["=1+1", "NO", "007"])


def predict(arguments):
    return CliRunner().invoke(app, ["predict", *arguments.split()], catch_exceptions=False).output


def read(path, **dialect):
    return pd.read_csv(path, dtype=str, keep_default_na=False, **dialect)


@pytest.fixture
def cells(in_tmp):
    X, y = blobs(120, spread=0.3)
    frame = pd.DataFrame(X.round(3), columns=list("abcd")).assign(
        kind=np.where(np.arange(120) < 30, NAMES[y], "")
    )
    frame.insert(0, "id", [f"{999 - row:05}" for row in range(120)])
    frame.to_csv("cells.csv", index=False)
    return frame, NAMES[y]


def test_rows_come_back_in_order_with_their_ids_and_labels_stay_text(cells):
    frame, truth = cells
    frame.iloc[::-1, [4, 3, 2, 1, 0]].to_csv("more.csv", index=False)
    predict("cells.csv --label kind --output out.csv --new more.csv --map map.png")
    out, armored = read("out.csv"), np.char.replace(truth, "=", "'=").tolist()
    assert out.drop(columns="kind").iloc[:, :5].equals(read("cells.csv").drop(columns="kind"))
    assert (
        out["predicted"].tolist() == armored
        and out["confidence"].astype(float).between(0.5, 1).all()
    )
    assert read("out-new.csv")["predicted"].tolist() == armored[::-1]
    assert sorted(map(int, filter(None, out["label_next"][30:]))) == list(range(1, 11))
    predict("out.csv --label predicted --features a --features b --output out.xlsx")
    cell = openpyxl.load_workbook("out.xlsx").active.cell(2, 8)
    assert (cell.value, cell.data_type) == ("=1+1", "s")


def test_a_wrong_label_is_kept_and_listed_and_an_island_is_flagged(cells):
    frame, _ = cells
    frame.loc[4, "kind"] = "007"
    frame.loc[105:, list("abcd")] += 100
    frame.to_csv("cells.csv", index=False, sep=";", decimal=",")
    assert "look wrong: 00995 (007, looks like NO)\n" in predict(
        "cells.csv --label kind --output out.csv"
    )
    out = read("out.csv", sep=";")
    assert (
        out.loc[4, "predicted"] == "007"
        and (out["unreached"] == "True").tolist() == [False] * 105 + [True] * 15
    )


@pytest.mark.parametrize(
    "output", ["cells.csv", "./link.csv", "out.csv --new cells.csv --new-output cells.csv"]
)
def test_an_input_is_never_overwritten(cells, in_tmp, output):
    (in_tmp / "link.csv").symlink_to("cells.csv")
    before = (in_tmp / "cells.csv").read_bytes()
    with pytest.raises(InputError, match="would change the input"):
        predict(f"cells.csv --label kind --output {output}")
    assert (in_tmp / "cells.csv").read_bytes() == before


@pytest.mark.parametrize("folder", ["drawings", "solids"])
def test_a_folder_is_labeled_from_a_table(in_tmp, folder):
    create(in_tmp)
    files = sorted((in_tmp / "data/example" / folder).glob("*/*"))[::4]
    pd.DataFrame({"file": files, "label": [file.parent.name for file in files]}).to_csv(
        "labels.csv", index=False
    )
    predict(f"data/example/{folder} --labels labels.csv --output out.csv")
    out = read("out.csv")
    assert len(out) == 60 and np.mean(out["predicted"] == out["file"].str.split("/").str[0]) > 0.7


@pytest.fixture
def pictures(in_tmp):
    for shade, kind in (20, "dark"), (200, "light"):
        (in_tmp / "pictures" / kind).mkdir(parents=True)
        for number in range(3):
            Image.new("L", (8, 8), shade + number).save(f"pictures/{kind}/{number}.png")
    return in_tmp / "pictures"


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize(
    "arguments",
    [
        "cells.csv -o absent/../cells.csv",
        "cells.csv -o hard.CSV",
        "cells.csv -o more.csv --new more.csv",
        "cells.csv -o absent/../more.csv --graph more.csv",
        "pictures -o absent/../more.csv --labels more.csv",
        "pictures -o model/notes.txt --features model",
        "pictures -o out.csv --map pictures/dark/map.PNG",
        "pictures -o out.csv --map absent/../pictures/new/map.png",
        "pictures -o out.csv --map elsewhere/0.png",
        "pictures -o out.csv --map elsewhere/map.png",
        "cells.csv -o out.csv --new pictures --map pictures/map.png",
    ],
)
def test_no_spelling_of_an_output_changes_an_input(cells, pictures, in_tmp, arguments):
    (in_tmp / "hard.CSV").hardlink_to("cells.csv")
    (in_tmp / "model").mkdir()
    for name in "more.csv", "model/notes.txt":
        (in_tmp / name).write_text("mine")
    (pictures / "light").rename("elsewhere")
    (pictures / "light").symlink_to(in_tmp / "elsewhere")
    before = contents(in_tmp)
    with pytest.raises(InputError, match="would change the input"):
        predict(arguments)
    assert contents(in_tmp) == before


@pytest.mark.parametrize("output", ["old.csv", "new/folder/out.csv"])
def test_a_failure_in_the_last_output_leaves_everything_as_it_was(cells, in_tmp, output):
    (in_tmp / "old.csv").write_text("earlier results")
    before = contents(in_tmp)
    with pytest.raises(OSError, match=r"cells\.csv"):
        predict(f"cells.csv --label kind -o {output} --map cells.csv/map.png")
    assert contents(in_tmp) == before


@pytest.mark.parametrize("output", ["out.csv", "out.xlsx", "out.parquet"])
def test_names_that_are_not_utf8_are_spelled_out(pictures, output):
    (pictures / "dark/0.png").rename(pictures / "dark/caf\udce9.png")
    (pictures / "light").rename(pictures / "\udce9t\udce9")
    pictures.rename("caf\udce9")
    predict(f"caf\udce9 -o {output}")
    table = read_table(Path(output), ["file"])
    assert r"dark/caf\xe9.png" in table.text("file")
    assert set(table.text("predicted")) == {"dark", r"\xe9t\xe9"}


def test_advice_on_copies_names_each_row_once_and_ignores_their_order():
    X = np.repeat(np.arange(6.0), 30)[:, None]
    y = np.full(180, -1)
    y[[0, 150]] = 0, 1
    asked = []
    for order in np.arange(180), np.random.default_rng(0).permutation(180):
        points = Points(X[order])
        assert not advice.unreached(points, y[order]).any()
        rows = ask("default", points, y[order], Fit(np.tile([0.6, 0.4], (180, 1))), 10)
        assert (y[order][rows] < 0).all()
        asked.append(X[order][rows, 0].tolist())
    assert asked[0] == asked[1]
    assert (sorted(asked[0][:4]), sorted(asked[0][4:6])) == ([1, 2, 3, 4], [0, 5])


@pytest.mark.parametrize("counts", [(5, 5), (18, 2)])
@pytest.mark.parametrize("varying", [slice(0), slice(20, None), slice(None)], ids=str)
def test_features_that_say_nothing_make_no_label_look_wrong(varying, counts):
    X, y = np.ones((60, 2)), np.repeat([0, 1, -1], [*counts, 60 - sum(counts)])
    X[varying] = np.random.default_rng(0).normal(size=(60, 2))[varying]
    points = Points(X)
    fit = fit_auto(points, y)
    assert advice.suspects(points, y, fit.scores, fit.held_out) == {}


def test_a_model_that_misses_most_labels_accuses_none():
    y = np.arange(60) % 30
    held_out = np.eye(30)[np.where(y < 10, y, y - 1)]
    assert advice.suspects(Points(y[:, None] * 1.0), y, held_out, held_out) == {}
