"""Time lapweave beside its peers, and print the tables of docs/performance.md.

    python benchmarks/speed.py [--threads N] [CASE ...]

Each case runs in a fresh process. It needs the image sets and Fashion-MNIST, from LAPWEAVE_MIRROR
or by download, and a machine with nothing else running.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

CASES = ["pipeline", "solves", "fashion", "million", "alternatives", "auto", "sweep", "mbo"]
CASES += ["grids", "estimators", "startup", "reading", "rounds", "suggest"]
THREADS = ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"]
HEADER = ["work", "against", "target", "ours, s", "theirs, s", "ratio", "elapsed", "peak, GB"]
HEADER += ["agreement"]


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


def cells(row):
    ours, theirs = row["ours"], row["theirs"]
    seconds = [f"{ours['cpu']:.3g}", f"{theirs['cpu']:.3g}" if theirs else ""]
    ratios = [ratio(row, "cpu"), ratio(row, "elapsed")]
    peak = f"{ours['peak'] / 1e9:.1f}" if ours["peak"] else ""
    return [row["work"], row["against"], row["target"], *seconds, *ratios, peak, row["agreement"]]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=CASES)
    parser.add_argument("--threads", type=int, default=1, help="also Snakemake's --cores")
    arguments = parser.parse_args()
    print("| " + " | ".join(HEADER) + " |\n" + "|---" * len(HEADER) + "|", flush=True)
    for case in arguments.cases:
        for row in rows_of(case, arguments.threads):
            print("| " + " | ".join(cells(row)) + " |", flush=True)


if __name__ == "__main__":
    main()
