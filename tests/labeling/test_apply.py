"""`predict --save` and `apply`, and models that pass between the command and Python."""

import re
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from helpers import blobs
from PIL import Image
from typer.testing import CliRunner

from lapweave import AutoClassifier, TransductiveClassifier, load_model
from lapweave._utils.errors import InputError
from lapweave.cli import app
from lapweave.cli.example import create
from lapweave.data.features import cnn
from lapweave.data.sentences import embedding

X, TRUTH = blobs(80, spread=1.5)
NAMES = np.array(["=1+1", "NO", "007"], object)
Y = np.where(np.arange(80) < 21, NAMES[TRUTH], None)


def lapweave(arguments):
    result = CliRunner().invoke(app, arguments.split(), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def read(path):
    return pd.read_csv(path, dtype={"predicted": str})


def predicted(path):
    return read(path)["predicted"].str.removeprefix("'").tolist()


@pytest.fixture
def frame(in_tmp):
    frame = pd.DataFrame(X.round(3), columns=list("abcd"))
    frame["color"] = np.array(["red", "green", "blue", "red"])[TRUTH + (X[:, 0] > 2)]
    frame.loc[::9, "b"] = np.nan
    rows = frame.assign(kind=Y, id=[f"r{row}" for row in range(80)])
    rows[:60].to_csv("old.csv", index=False)
    rows.iloc[60:, ::-1].drop(columns="kind").to_csv("new.csv", index=False)
    return frame


def test_apply_in_a_new_process_gives_what_new_gives_and_takes_its_own_output(frame):
    flags = "--balanced --probabilities --save model --new new.csv"
    said = lapweave(f"predict old.csv --label kind -o out.csv {flags}")
    command = "-m lapweave apply model new.csv -o applied.csv --probabilities"
    done = subprocess.run([sys.executable, *command.split()], capture_output=True, text=True)
    assert done.stdout.replace("applied", "out-new") in said and "20 new rows" in done.stdout
    assert Path("applied.csv").read_bytes() == Path("out-new.csv").read_bytes()
    lapweave("apply model applied.csv -o again.csv --probabilities")
    assert Path("again.csv").read_bytes() == Path("applied.csv").read_bytes()

    model = load_model("model")
    columns = [f"probability_{name}" for name in model.classes_]
    for rows in pd.read_csv("new.csv"), read("applied.csv"), frame[60:].to_numpy():
        assert model.predict(rows).tolist() == predicted("applied.csv")
        assert (model.predict_proba(rows).round(4) == read("applied.csv")[columns]).all(axis=None)
    with pytest.raises(InputError, match="unknown column 'color'"):
        model.predict(frame.drop(columns="color"))


@pytest.mark.parametrize("model", [AutoClassifier(), TransductiveClassifier()], ids=str)
def test_a_model_from_a_data_frame_applies_to_a_file(frame, model):
    model.fit(frame[:60], np.where(np.arange(60) < 21, TRUTH[:60], np.nan)).save("model")
    said = lapweave("apply model new.csv -o out.csv")
    assert predicted("out.csv") == [f"{label:.0f}" for label in model.predict(frame[60:])]
    confidence = model.predict_proba(frame[60:]).max(axis=1).round(4)
    assert read("out.csv")["confidence"].tolist() == confidence.tolist()
    assert ("not a calibrated" in said) == ("novel" not in read("out.csv"))


@pytest.mark.parametrize("container", [np.asarray, pd.DataFrame])
def test_a_model_without_names_takes_columns_in_order(in_tmp, container):
    model = TransductiveClassifier().fit(container(X), Y)
    model.save("model")
    np.save("new.npy", new := X[:9] + 0.5)
    np.savetxt("bare.csv", new, delimiter=",")
    pd.DataFrame(new, columns=list("wxyz")).assign(id=list("abcdefghi")).to_csv("named.csv")
    pd.DataFrame(new).assign(truth=1.5).to_csv("wide.csv", index=False)
    sources = ["new.npy", "named.csv", "wide.csv --ignore truth", "bare.csv", "3.csv"]
    for number, source in enumerate(sources):
        lapweave(f"apply model {source} -o {number}.csv")
        assert predicted(f"{number}.csv") == model.predict(new).tolist()
    with pytest.raises(InputError, match="has 5 columns of features, and the model takes 4"):
        lapweave("apply model wide.csv -o out.csv")


def test_arrays_are_found_under_their_fitted_names_or_under_given_ones(in_tmp):
    np.savez("old.npz", raw=X[:, :2], embedding=X, y=TRUTH, names=np.arange(80) + 100)
    np.savez("new.npz", other=X, keys=np.arange(80) + 100)
    np.save("new.npy", X)
    lapweave("predict old.npz --features embedding --id names -o out.csv --save model")
    for number, source in enumerate(["old.npz", "new.npz --features other --id keys", "new.npy"]):
        lapweave(f"apply model {source} -o {number}.csv")
        assert list(map(int, predicted(f"{number}.csv"))) == load_model("model").predict(X).tolist()
        assert read(f"{number}.csv")["id"][0] == (0 if source == "new.npy" else 100)


def test_columns_without_a_header_cannot_move_up_unnoticed(in_tmp):
    rows = pd.DataFrame(X.round(2)).assign(label=TRUTH)[["label", 0, 1, 2, 3]]
    rows.to_csv("old.csv", index=False, header=False)
    rows.drop(columns="label").to_csv("new.csv", index=False, header=False)
    lapweave("predict old.csv --label 1 --ignore 5 -o out.csv --save model")
    with pytest.raises(InputError, match="keep the column of labels"):
        lapweave("apply model new.csv -o out.csv")
    lapweave("apply model old.csv -o out.csv")
    rows = pd.read_csv("old.csv", header=None)
    assert load_model("model").predict(rows).tolist() == list(map(int, predicted("out.csv")))


def test_apply_takes_the_reading_flags_and_names_the_columns_that_say_nothing(frame):
    lapweave("predict old.csv --label kind -o out.csv --save model --new new.csv")
    with pd.ExcelWriter("new.xlsx") as book:
        frame[60:].assign(c=None, color="rot").to_excel(book, sheet_name="first", index=False)
        frame[60:].to_excel(book, sheet_name="second", index=False)
    said = lapweave("apply model new.xlsx --sheet first -o out.csv")
    assert "only gaps, or categories new to the model: 'c', 'color'." in said
    lapweave("apply model new.xlsx --sheet second -o out.csv")
    assert predicted("out.csv") == predicted("out-new.csv")


def test_the_model_is_one_of_the_outputs_that_are_all_written_or_none(frame, in_tmp):
    Path("notes.txt").write_text("mine")
    before = set(in_tmp.iterdir())
    for flags, cause in [
        ("--save old.csv", "would change the input"),
        ("--save out.csv", "two of the outputs"),
        ("--save notes.txt", "not a saved model"),
        ("--save old.csv/model", r"old\.csv"),
        ("--save model --map old.csv/map.png", r"old\.csv"),
        ("--column a=foo", "must be NAME=KIND"),
        ("--new-output more.csv", "needs --new"),
    ]:
        with pytest.raises((InputError, OSError), match=cause):
            lapweave(f"predict old.csv --label kind -o out.csv {flags}")
    assert set(in_tmp.iterdir()) == before
    TransductiveClassifier().fit(frame, Y).save("model.csv")
    for output in "model.csv", "new.csv":
        with pytest.raises(InputError, match="would change the input"):
            lapweave(f"apply model.csv new.csv -o {output}")


@pytest.fixture
def pictures(in_tmp):
    for folder, level in ("old/dark", 900), ("old/light", 4000), ("new", 1000):
        Path(folder).mkdir(parents=True)
        for number in range(3):
            Image.fromarray(np.full((8, 8), level + number, np.uint16)).save(
                f"{folder}/{number}.png"
            )


def test_new_images_get_the_fitted_brightness_scale(pictures):
    lapweave("predict old -o out.csv --features pixels --save model")
    shutil.rmtree("old")
    lapweave("apply model new -o out.csv")  # by their own scale, of 10 bits, they would be light
    assert predicted("out.csv") == ["dark"] * 3
    with pytest.raises(InputError, match="holds rows, and the model was fitted on images"):
        lapweave("apply model out.csv -o more.csv")


def test_a_network_that_has_moved_is_found_and_one_that_differs_is_refused(pictures, monkeypatch):
    def describe(files, reader, *, model, cache):
        return np.array([reader.open(file, "L")[0] for file in files])

    monkeypatch.setattr(cnn, "describe", describe)
    monkeypatch.setattr(cnn, "model_digest", lambda name: Path(name, "weights").read_text())
    Path("net").mkdir()
    Path("net/weights").write_text("first")
    lapweave("predict old -o out.csv --features net --save model")
    Path("net").rename("moved")
    with pytest.raises(InputError, match="net, which is not there"):
        lapweave("apply model new -o out.csv")
    lapweave("apply model new -o out.csv --pretrained moved")
    assert predicted("out.csv") == ["dark"] * 3
    Path("moved/weights").write_text("second")
    with pytest.raises(InputError, match="has changed since the fit"):
        lapweave("apply model new -o out.csv --pretrained moved")


def test_the_manuals_examples_run(in_tmp):
    create(in_tmp)
    page = (Path(__file__).parents[2] / "docs/saved-models.md").read_text()
    commands, program = re.findall(r"```\w+\n(.*?)```", page, re.DOTALL)
    for line in commands.splitlines():
        lapweave(line.removeprefix("lapweave"))
    exec(program, names := {})
    assert names["labels"].tolist() == predicted("applied.csv")


def test_a_sentence_encoder_is_found_from_another_folder_and_must_be_the_same(in_tmp, monkeypatch):
    def load_encoder(name):
        return SimpleNamespace(digest=Path(name, "weights").read_text())

    monkeypatch.setattr(embedding, "load_model", load_encoder)
    monkeypatch.setattr(embedding, "embed", lambda texts, _: np.c_[[[len(t), 1] for t in texts]])
    Path("encoder").mkdir()
    Path("encoder/weights").write_text("first")
    texts = [f"this is sentence {i} of many" + " long ones" * (i % 2) for i in range(20)]
    TransductiveClassifier(encoder="encoder").fit(texts, [0, 1] + [-1] * 18).save("model")
    monkeypatch.chdir("encoder")
    pd.DataFrame({"message": texts}).to_csv("../new.csv", index=False)
    lapweave("apply ../model ../new.csv -o ../out.csv --header")
    assert predicted("../out.csv") == ["0", "1"] * 10
    Path("weights").write_text("second")
    with pytest.raises(InputError, match="has changed since the fit"):
        load_model("../model").predict(texts)
