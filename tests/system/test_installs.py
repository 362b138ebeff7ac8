import sys
import sysconfig

import pandas as pd
import pytest
from project import copy_checkout, run

pytestmark = pytest.mark.system


def files_in(folder):
    return {file for file in folder.rglob("*") if file.is_file()}


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_runs_its_example_and_writes_only_in_the_working_folder(source, tmp_path):
    checkout, environment, home, work = (
        tmp_path / name for name in ("checkout", "env", "home", "work")
    )
    pip = [sys.executable, "-m", "pip"]
    copy_checkout(checkout)
    if source == "wheel":
        run([*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, checkout], tmp_path)
        (package,) = tmp_path.glob("*.whl")
    else:
        author = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
        for words in (["init"], ["add", "."], [*author, "commit", "-m", "Test"]):
            run(["git", *words], checkout)
        package = f"git+{checkout.as_uri()}"
    run([sys.executable, "-m", "venv", "--without-pip", environment], tmp_path)
    run([*pip, "--python", environment / "bin/python", "install", "--no-deps", package], tmp_path)
    # The dependencies are borrowed. Their path files are not read, so the checkout stays hidden.
    (packages,) = environment.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    checkout.rename(tmp_path / "gone")

    home.mkdir(), work.mkdir()
    before = files_in(environment)
    for words in (["init"], ["run"]):
        run([environment / "bin/lapweave", *words], work, HOME=str(home))
    assert files_in(environment) == before and files_in(home) == set()
    scores = pd.read_csv(work / "results/example/scores.csv")
    assert (scores["status"] == "ok").all() and (
        scores.groupby("dataset")["accuracy"].mean() > 0.6
    ).all()
    assert (work / "results/example/report.html").exists()
