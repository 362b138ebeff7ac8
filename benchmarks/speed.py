"""Time lapweave beside its peers, and print the table of docs/performance.md.

    python benchmarks/speed.py [CASE ...]

Each case runs in a fresh process, on one thread for CPU time and on two for elapsed time. It needs
the image sets and Fashion-MNIST, from LAPWEAVE_MIRROR or by download, and a machine with nothing
else running.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

CASES = ["solves", "sweep", "fashion", "grids", "million", "estimators", "startup", "pipeline"]
CASES += ["alternatives", "mbo", "reading"]
THREADS = ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"]
HEADER = [
    "work",
    "against",
    "target",
    "ours, s",
    "theirs, s",
    "ratio",
    "two threads",
    "peak, GB",
    "agreement",
]


def rows_of(case, threads):
    environment = (
        os.environ
        | dict.fromkeys(THREADS, str(threads))
        | {"PYTHONPATH": str(Path(__file__).parent)}
    )
    done = subprocess.run(
        [sys.executable, "-m", f"cases.{case}"], env=environment, stdout=subprocess.PIPE, check=True
    )
    return [json.loads(line) for line in done.stdout.splitlines()]


def ratio(row, clock):
    if not row["theirs"]:
        return f"{row['ours'][clock]:.3g} s" if clock == "elapsed" else ""
    faster = row["theirs"][clock] / row["ours"][clock]
    return f"{1 / faster:.2f} of it" if row["target"].startswith("≤") else f"{faster:.1f}×"


def main(cases):
    print("| " + " | ".join(HEADER) + " |\n" + "|---" * len(HEADER) + "|", flush=True)
    for case in cases:
        for one, two in zip(rows_of(case, 1), rows_of(case, 2), strict=True):
            ours, theirs = one["ours"], one["theirs"]
            times = [
                f"{ours['cpu']:.3g}",
                f"{theirs['cpu']:.3g}" if theirs else "",
                ratio(one, "cpu"),
                ratio(two, "elapsed"),
            ]
            peak = f"{ours['peak'] / 1e9:.1f}" if ours["peak"] else ""
            print(
                "| "
                + " | ".join(
                    [one["work"], one["against"], one["target"], *times, peak, one["agreement"]]
                )
                + " |",
                flush=True,
            )


if __name__ == "__main__":
    main(sys.argv[1:] or CASES)
