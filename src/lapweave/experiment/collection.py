"""Gathering an experiment's curves into one long table, and recording what made it."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lapweave.experiment import store
from lapweave.experiment.identity import digest
from lapweave.experiment.job import Job
from lapweave.experiment.splits import HELD_OUT, Splits
from lapweave.experiment.text import as_text, sort_key
from lapweave.home import PACKAGE, PIPELINE
from lapweave.report.manifest import FORMAT, environment
from lapweave.report.results import CELL, NOT_OPTIONS, Results


def collect(job: Job) -> Results:
    rows, options, timing, curves = [], set[str](), [], job.recipe["curves"]
    for number, curve in enumerate(curves):
        evaluation = job.upstream(f"curve{number}")
        names = {key: curve[key] for key in ("dataset", "method", "sweep")}
        own = store.get(evaluation.output, "rows")

        matrices = evaluation.inputs.get("matrices")
        timing.append(
            names
            | {
                "cells": len(own),
                "matrix_seconds": store.get(matrices, "seconds") if matrices else 0.0,
                "fit_seconds": sum(row.pop("seconds") for row in own),
            }
        )
        for row in sorted(
            own, key=lambda row: (sort_key(row["value"]), sort_key(row["labeled"]), row["repeat"])
        ):
            given = {
                f"option:{k}" if k in NOT_OPTIONS or k in row else k: as_text(v)
                for k, v in row.pop("options").items()
            }
            options |= given.keys()
            rows.append(row | given | names)

    (experiment,) = job.recipe["config"]["experiments"].values()
    metrics = [name for name in experiment.get("metrics", ["accuracy"]) if name != "ap"]
    scores = pd.DataFrame(rows)
    first = [
        *CELL,
        "n_labeled",
        *sorted(options),
        *metrics,
        "unreached",
        "status",
        "marks",
        "tuned",
    ]
    scores = scores.reindex(columns=[*first, *sorted(set(scores.columns) - set(first))])
    manifest = {
        "format": FORMAT,
        "experiment": job.recipe["experiment"],
        "config": _finite(job.recipe["config"]),
        "metrics": metrics,
        "cells": len(scores),
        "failed": int((scores["status"] != "ok").sum()),
        "datasets": {
            name: _described(job.root, curve)
            for name, curve in {c["dataset"]: c for c in curves}.items()
        },
        "curves": curves,
        "store": sorted(job.lineage() - {job.key}),
        **_code(job),
    }
    return Results(scores, manifest | environment(), pd.DataFrame(timing))


def _described(root: Path, curve: dict[str, str]) -> dict[str, Any]:
    (n, d), classes, fingerprint, header = store.get_all(
        root / curve["features"], ["shape", "classes", "fingerprint", "header"]
    )
    splits = Splits.read(root / curve["splits"])
    return {
        "base": header["recipe"]["spec"].get("base"),
        "points": n,
        "features": d,
        "classes": classes,
        "fingerprint": fingerprint,
        "held_out": float(np.mean(splits.turn == HELD_OUT)),
        "splits": [digest(turn.tolist()) for turn in splits.turn],
    }


def _code(job: Job) -> dict[str, dict[str, str]]:
    """The digest of each source file behind the scores, named without this machine's paths."""
    reads = {path for key in job.lineage() - {job.key} for path in job.plan.jobs[key]["reads"]}
    homes = {PACKAGE: "", PIPELINE / "workflow" / "scripts": "scripts"}
    beside = {Path(p).resolve().parent: Path(p).parent for p in job.recipe["config"]["plugins"]}

    def named(folders: dict[Path, Any], paths: set[str]) -> dict[str, tuple[str, str]]:
        return {
            path: (Path(name, Path(path).relative_to(folder)).as_posix(), job.plan.digests[path])
            for folder, name in folders.items()
            for path in paths
            if path.endswith(".py") and folder in Path(path).parents
        }

    ours = named(homes, reads)
    return {
        "code": dict(ours.values()),
        "data_files": {path: job.plan.digests[path] for path in reads if not path.endswith(".py")},
        "plugin_files": dict(named(beside, reads - ours.keys()).values()),
    }


def _finite(value: Any) -> Any:
    """JSON has no infinity; a config reads the text back as one."""
    if isinstance(value, dict):
        return {key: _finite(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_finite(inner) for inner in value]
    return "inf" if value == np.inf else value
