"""Whole runs of `snakemake`, from an empty folder to the report, with all child processes."""

import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import yaml

from cases.measuring import labelings, measure, report
from lapweave._utils.locations import PIPELINE
from lapweave.data.loading import load
from lapweave.data.spec import DatasetSpec

RELEASE = "929cb09"  # version 0.1.0
DATASETS = ["digits", "coil20", "yale_b"]
K, LABELED = 10, 5
SWEEP = {"k": [5, 10, 15, 20], "labeled": [1, 3, 5, 10]}


def snakemake(checkout, config, folder):
    folder.mkdir(exist_ok=True)
    (folder / "config.yaml").write_text(json.dumps(config))
    command = [sys.executable, "-m", "snakemake", "--snakefile", checkout / "Snakefile"]
    command += ["--configfile", "config.yaml", "--cores", os.environ["NUMBA_NUM_THREADS"]]
    _, cost = measure(lambda: subprocess.run(command, cwd=folder, capture_output=True, check=True))
    return replace(cost, peak=0)


def graphlearning_loop(datasets, repeats):
    """The mean accuracy of the same cells, with one search per dataset and one graph per k."""
    from graphlearning import ssl, weightmatrix
    from sklearn.neighbors import NearestNeighbors

    accuracies = []
    for data in datasets:
        distances, indices = NearestNeighbors().fit(data.X).kneighbors(data.X, max(SWEEP["k"]) + 1)
        graphs = {k: weightmatrix.knn(None, k, knn_data=(indices, distances)) for k in SWEEP["k"]}
        splits = {amount: labelings(data, amount, repeats) for amount in SWEEP["labeled"]}
        settings = [(k, LABELED) for k in graphs] + [(K, amount) for amount in splits]
        for k, amount in settings:
            for normalization in ("combinatorial", "normalized"):
                model = ssl.laplace(graphs[k], normalization=normalization)
                for y in splits[amount]:
                    with np.errstate(invalid="ignore"):
                        found = model.fit_predict(np.flatnonzero(y >= 0), y[y >= 0])
                    accuracies.append(np.mean((found == data.y)[y < 0]))
    return np.mean(accuracies)


def compare_with_release(scratch):
    release = scratch / "release"
    release.mkdir()
    subprocess.run(["git", "archive", "-o", scratch / "tar", RELEASE], cwd=PIPELINE, check=True)
    subprocess.run(["tar", "xf", scratch / "tar"], cwd=release, check=True)
    costs = []
    for checkout in (PIPELINE, release):
        config = yaml.safe_load((release / "config.yaml").read_text())
        snakemake(checkout, config, scratch / f"compiles-{len(costs)}")
        folder = scratch / f"default-{len(costs)}"
        whole = snakemake(checkout, config, folder)
        config["experiments"]["first-look"]["sweep"]["k"].append(25)
        costs.append((whole, snakemake(checkout, config, folder)))
    whole, one_more = zip(*costs, strict=True)
    report("`snakemake` on the default config", "version 0.1.0", "4×", *whole)
    report("again, with one more value of k", "version 0.1.0", "3×", *one_more)


def compare_with_graphlearning(scratch):
    datasets = [load(DatasetSpec(base=name))[0] for name in DATASETS]
    study = {"datasets": DATASETS, "methods": ["lap", "nlap"], "sweep": SWEEP}
    for repeats, target in ((20, "2×"), (100, "5×")):
        experiment = study | {"repeats": repeats, "set": {"k": K, "labeled": LABELED}}
        folder = scratch / f"study-{repeats}"
        ours = snakemake(PIPELINE, {"experiments": {"study": experiment}}, folder)
        their_accuracy, theirs = measure(lambda n=repeats: graphlearning_loop(datasets, n))
        our_accuracy = pd.read_csv(folder / "results/study/scores.csv")["accuracy"].mean()
        report(
            f"`snakemake` on a study with {repeats} splits, figures included",
            "a bare GraphLearning loop",
            target,
            ours,
            theirs,
            f"accuracy {our_accuracy:.1%}, theirs {their_accuracy:.1%}",
        )


with TemporaryDirectory() as name:
    compare_with_release(Path(name))
    compare_with_graphlearning(Path(name))
