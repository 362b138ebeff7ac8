"""What a job asks a cluster for on its first attempt, and how long it is likely to take."""

from pathlib import Path
from typing import NamedTuple

from lapweave.data.io.listing import files_under
from lapweave.pipeline.plan import Cost, Plan, PlannedJob

THREADED_FROM = 20_000  # points


class Request(NamedTuple):
    threads: int
    mem_mb: int
    runtime: int  # minutes


def request_for_features(cost: Cost, runs_network: bool) -> Request:
    megabytes = 1500 + min(cost.input_bytes // 10**6, 8000)
    return Request(8, megabytes + 2500, 240) if runs_network else Request(1, megabytes, 30)


def request_for_points(cost: Cost, n: int, d: int) -> Request:
    side = int(min(n, cost.dense_up_to))
    size = n * (24 * min(d, 5000) + 5000 + cost.bytes_per_point) + 64 * side**2
    minutes = 10 + cost.fits * (n / 20_000 + (side / 4000) ** 3)
    return Request(4 if n > THREADED_FROM else 1, 1000 + size // 10**6, int(min(minutes, 1440)))


def guess_points(path: Path) -> int:
    """A point for each file of a folder, or for each 100 bytes of a file."""
    return len(files_under(path)) if path.is_dir() else path.stat().st_size // 100


def estimated_seconds(plan: Plan, job: PlannedJob) -> float:
    """The order of magnitude of a job's time on one core, before any data is read."""
    if job.rule == "featurize":
        return job.cost.points / 1000
    (features,) = job.inputs["features"]
    n = plan.jobs[features].cost.points
    splits = [plan.jobs[source].recipe for source in job.inputs.get("splits", [])]
    repeats = splits[0]["repeats"] if splits else 1
    graphs = repeats if splits and splits[0]["train"] else 1
    per_graph = n / 20_000 + 10 * (min(n, job.cost.dense_up_to) / 4000) ** 3
    if job.rule == "neighbors":
        per_graph += (n / 10_000) ** 2
    return job.cost.fits * (graphs * per_graph + repeats * n / 200_000)
