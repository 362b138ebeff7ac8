"""Gathering an experiment's curves into one long table, and building its manifest."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lapweave._utils.environment import combined
from lapweave._utils.locations import PACKAGE, SCRIPTS
from lapweave.config.formatting import as_text, sort_key
from lapweave.data.splits import HELD_OUT
from lapweave.pipeline.jobs.job import Job
from lapweave.pipeline.plan import Plan
from lapweave.pipeline.recipes import SummaryRecipe
from lapweave.pipeline.store import hdf5
from lapweave.pipeline.store.datasets import read_splits
from lapweave.pipeline.store.digests import digest, digest_meaning
from lapweave.pipeline.store.validity import Validity
from lapweave.report.manifest import CurveFiles, DatasetRecord, Manifest
from lapweave.report.results import CELL, Results, is_failed, is_skipped

OUTCOME = ["unreached", "status", "marks", "tuned"]  # the columns after the metrics


def collect(job: Job) -> Results:
    recipe = job.recipe(SummaryRecipe)
    rows, timing = [], []
    options: set[str] = set()
    for curve in recipe.curves:
        names = {"dataset": curve.dataset, "method": curve.method, "sweep": curve.sweep}
        own = hdf5.get(job.root / curve.file, "rows")
        builds = hdf5.get(job.root / curve.matrices, "seconds") if curve.matrices else {}
        matrix = sum(builds.values(), 0.0)
        fit = sum(row.pop("seconds") for row in own)
        counts = {"cells": len(own), "matrices": len(builds)}
        timing.append(names | counts | {"matrix_seconds": matrix, "fit_seconds": fit})
        own.sort(key=lambda row: (sort_key(row["value"]), sort_key(row["labeled"]), row["repeat"]))
        for row in own:
            row.pop("asked", None)  # which `load_questions` reads
            values = row.pop("options")
            taken = {*CELL, "n_labeled", *OUTCOME, *recipe.metrics, *row}  # then it gets a prefix
            given = {f"option:{k}" if k in taken else k: as_text(v) for k, v in values.items()}
            options |= given.keys()
            rows.append(row | given | names)

    scores = pd.DataFrame(rows)
    first = [*CELL, "n_labeled", *sorted(options), *recipe.metrics, *OUTCOME]
    scores = scores.reindex(columns=[*first, *sorted(set(scores.columns) - set(first))])
    stored = sorted(job.plan.lineage(job.key) - {job.key})
    by_dataset = {curve.dataset: curve for curve in recipe.curves}
    headers = [hdf5.get(job.root / source, "header") for source in set(job.planned.sources)]
    manifest = Manifest(
        format=Manifest.FORMAT,
        cells=len(scores),
        failed=int(is_failed(scores).sum()),
        skipped=int(is_skipped(scores).sum()),
        datasets={name: _dataset_record(job.root, curve) for name, curve in by_dataset.items()},
        store=stored,
        **recipe.model_dump(exclude_defaults=True),
        **_sources(job.plan, stored),
        **combined([header["made_with"] for header in headers]),
    )
    return Results(scores, manifest, pd.DataFrame(timing))


def _dataset_record(root: Path, curve: CurveFiles) -> DatasetRecord:
    (n, d), classes, fingerprint, header = hdf5.get_all(
        root / curve.features, ["shape", "classes", "fingerprint", "header"]
    )
    splits = read_splits(root / curve.splits)
    sets = len({(turn == HELD_OUT).tobytes() for turn in splits.turn})
    return DatasetRecord(
        base=header["recipe"]["spec"].get("base"),
        points=n,
        features=d,
        classes=classes,
        fingerprint=fingerprint,
        held_out=float(np.mean(splits.turn == HELD_OUT)),
        splits=[digest(turn.tolist()) for turn in splits.turn],
        held_out_sets=sets if splits.holds_out and sets < len(splits.turn) else None,
    )


def _sources(plan: Plan, stored: list[str]) -> dict[str, Any]:
    """The digest of each source file, data file and plugin file behind the scores."""
    jobs = [plan.jobs[key] for key in stored if plan.jobs[key].rule != "fetch"]
    code = {path for key in {job.code for job in jobs} for path in plan.code[key]}
    data = {path for job in jobs if job.rule == "featurize" for path in job.users_files}
    data -= {str(Path(path)) for job in jobs for path in job.recipe.get("plugins", ())}
    plugins = {path for job in jobs for path in job.users_files} - data
    plugins.update(*(Validity.of(key).reads for key in stored))
    features = (key for key in stored if plan.jobs[key].rule == "featurize")
    read_as_data = {p for key in features for p in Validity.of(key).reads if not p.endswith(".py")}
    return {
        "plugin_data": sorted(filter(os.path.exists, read_as_data)),
        "code": {_in_package(Path(path)): plan.meanings[path] for path in code},
        "data_files": {path: plan.digests[path] for path in data},
        # A plugin may have looked for a file that does not exist.
        "plugin_files": {path: found for path in plugins if (found := digest_meaning(Path(path)))},
    }


def _in_package(path: Path) -> str:
    """A source file's path without the part that depends on where lapweave is installed."""
    return path.relative_to(SCRIPTS.parent if path.parent == SCRIPTS else PACKAGE).as_posix()
