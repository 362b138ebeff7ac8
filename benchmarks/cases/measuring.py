"""What the cases share: clocks, splits and the rows that they print."""

import json
import os
import re
import time
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from scipy import sparse

from lapweave.data.splits import draw_splits


@dataclass
class Cost:
    cpu: float
    elapsed: float
    peak: float = 0  # bytes of the whole process, its data included

    def __add__(self, other):
        return Cost(self.cpu + other.cpu, self.elapsed + other.elapsed, max(self.peak, other.peak))

    def __mul__(self, factor):
        return Cost(self.cpu * factor, self.elapsed * factor, self.peak)


def measure(work, repeats=1):
    """The result, and the cheapest of a few runs. Child processes count."""
    costs = []
    for _ in range(repeats):
        Path("/proc/self/clear_refs").write_text("5")  # resets the peak
        cpu, elapsed = _cpu(), time.perf_counter()
        result = work()
        cpu, elapsed = _cpu() - cpu, time.perf_counter() - elapsed
        peak = int(re.search(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[1])
        costs.append(Cost(cpu, elapsed, 1024 * peak))
    return result, min(costs, key=lambda cost: cost.elapsed)


def _cpu():
    return time.process_time() + os.times().children_user + os.times().children_system


def geometric_mean(costs):
    cpu, elapsed = np.exp(np.log([(cost.cpu, cost.elapsed) for cost in costs]).mean(axis=0))
    return Cost(cpu, elapsed, max(cost.peak for cost in costs))


def report(work, against, target, ours, theirs=None, agreement=""):
    costs = {"ours": asdict(ours), "theirs": theirs and asdict(theirs)}
    print(
        json.dumps(
            {"work": work, "against": against, "target": target, "agreement": agreement} | costs
        ),
        flush=True,
    )


def labelings(data, per_class, repeats):
    splits = draw_splits(data, 0, repeats, None, "random")
    return np.array([splits.labels(repeat, per_class) for repeat in range(repeats)])


def graphlearning(method, L, Y):
    """A peer's labels for each split, on the same graph."""
    from graphlearning import ssl

    model = getattr(ssl, method)(sparse.csr_matrix(sparse.diags_array(L.diagonal()) - L))
    with np.errstate(invalid="ignore"):
        return np.array([model.fit_predict(np.flatnonzero(y >= 0), y[y >= 0]) for y in Y])
