import re
import tempfile

import pandas as pd
import pytest
import yaml
from project import ROOT, Project, run

pytestmark = pytest.mark.system

# Cancels the first job that runs, while it runs; then becomes the command.
CANCEL_ONE = """
(until job=$(squeue -h -t running -o %i | grep -m 1 .); do sleep 0.1; done; scancel "$job") &
"$@" && squeue -h -t all -o 'state %T'
"""


def on_slurm(project, script, *flags):
    """Run the project beside a cluster, through a shell script that is given its command."""
    flags = [
        "--printshellcmds",
        "--profile",
        ROOT / "workflow/profiles/slurm",
        "--seconds-between-status-checks",
        "1",
        "--slurm-init-seconds-before-status-checks",
        "1",
        *flags,
    ]
    with tempfile.TemporaryDirectory() as cluster:  # a socket's path must be short
        command = [
            "bash",
            ROOT / "tests/system/slurm.sh",
            cluster,
            "bash",
            "-c",
            script,
            "-",
            *project.command(*flags),
        ]
        return run(command, project.folder).stdout


def test_slurm_gives_the_local_scores_redoes_a_canceled_job_and_leaves_nothing_to_do(
    finished, tmp_path
):
    project = Project(tmp_path)
    output = on_slurm(project, CANCEL_ONE, "scores")
    states = re.findall(r"^state (\w+)", output, re.MULTILINE)
    assert (
        states.count("CANCELLED") == 1 and states.count("COMPLETED") == 7
    )  # the two matrices as one
    first, second = map(int, re.findall(r"rule featurize:.*?mem_mb=(\d+)", output, re.DOTALL)[:2])
    assert second == 2 * first
    pd.testing.assert_frame_equal(project.scores(), finished.scores())
    assert project.run("scores") == []


def test_the_default_config_needs_at_most_ten_submissions_of_at_most_four_cores(tmp_path):
    project = Project(tmp_path, yaml.safe_load((ROOT / "config.yaml").read_text()))
    script = "\"$@\" && squeue -h -t all -o 'job %T %C'"
    jobs = re.findall(r"^job (\w+) (\d+)", on_slurm(project, script, "--cores", "64"), re.MULTILINE)
    assert 0 < len(jobs) <= 10 and {state for state, _ in jobs} == {"COMPLETED"}
    assert max(int(cores) for _, cores in jobs) == 4
    assert (tmp_path / "results/first-look/report.html").exists() and project.run() == []
