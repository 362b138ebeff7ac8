import re
import shutil
import sys

import pytest
from project import ROOT, run

pytestmark = pytest.mark.system


def test_the_example_study_makes_a_paper_by_the_commands_in_the_manual(tmp_path):
    shutil.copytree(ROOT / "workflow/studies", tmp_path / "workflow/studies")
    commands = re.search(r"```sh\n(.*?)```", (ROOT / "docs/paper.md").read_text(), re.DOTALL)[1]
    study, typesetting = map(str.split, commands.splitlines())
    said = run([sys.executable, "-m", *study, "--snakefile", ROOT / "Snakefile"], tmp_path).stdout
    assert re.search(r"\b0 of \d+ cells failed", said)
    log = run([typesetting[0], "-halt-on-error", *typesetting[1:]], tmp_path).stdout
    assert "Overfull" not in log
    text = run(["pdftotext", "results/example/example.pdf", "-"], tmp_path).stdout
    for words in ("standard deviation", "label noise (%)", "width", "CPU seconds per run"):
        assert words in text
    assert text.count("Shared-neighbor") >= 5  # in both tables and all three figures
