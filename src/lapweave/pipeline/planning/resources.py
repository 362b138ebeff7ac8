"""What a job asks a cluster for on its first attempt."""

from typing import NamedTuple

from lapweave.pipeline.plan import Cost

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
