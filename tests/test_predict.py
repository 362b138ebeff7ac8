import numpy as np
import openpyxl
import pandas as pd
import pytest
from helpers import blobs
from typer.testing import CliRunner

from lapweave.cli import app
from lapweave.errors import InputError
from lapweave.example import create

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
    cell = openpyxl.load_workbook("out.xlsx").active.cell(2, out.shape[1] + 1)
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
