"""Keeping Snakemake's Slurm executor from missing the end of a job."""

import asyncio
from typing import Any


def poll_before_slurm_forgets(executor: Any) -> None:
    """`squeue` lists a finished job for MinJobAge seconds, and the executor pauses for up to 180.

    A job that it misses counts as running forever.
    """
    if not type(executor).__module__.startswith("snakemake_executor_plugin_slurm"):
        return
    from snakemake_executor_plugin_slurm.job_status_query import get_min_job_age

    if age := get_min_job_age():
        executor.sleep = lambda: asyncio.sleep(
            min(executor.next_seconds_between_status_checks, age / 3)
        )
