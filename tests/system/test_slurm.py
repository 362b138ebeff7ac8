import re
import tempfile

import pandas as pd
import pytest
from project import ROOT, Project, run

pytestmark = pytest.mark.system

# Cancels the first job that runs, while it runs; then becomes the command.
CANCEL_ONE = """
(until job=$(squeue -h -t running -o %i | grep -m 1 .); do sleep 0.1; done; scancel "$job") &
"$@" && squeue -h -t all -o 'state %T'
"""


def test_slurm_gives_the_local_scores_redoes_a_canceled_job_and_leaves_nothing_to_do(
    finished, tmp_path
):
    project = Project(tmp_path)
    flags = [
        "--printshellcmds",
        "--profile",
        ROOT / "workflow/profiles/slurm",
        "--seconds-between-status-checks",
        "1",
        "--slurm-init-seconds-before-status-checks",
        "1",
        "scores",
    ]
    with tempfile.TemporaryDirectory() as cluster:  # a socket's path must be short
        command = [
            "bash",
            ROOT / "tests/system/slurm.sh",
            cluster,
            "bash",
            "-c",
            CANCEL_ONE,
            "-",
            *project.command(*flags),
        ]
        output = run(command, tmp_path).stdout
    states = re.findall(r"^state (\w+)", output, re.MULTILINE)
    assert (
        states.count("CANCELLED") == 1 and states.count("COMPLETED") == 7
    )  # the two matrices as one
    first, second = map(int, re.findall(r"rule featurize:.*?mem_mb=(\d+)", output, re.DOTALL)[:2])
    assert second == 2 * first
    pd.testing.assert_frame_equal(project.scores(), finished.scores())
    assert project.run("scores") == []
