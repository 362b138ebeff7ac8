"""Gathering an experiment's curves into one long table, and recording what made it."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lapweave._utils.locations import PACKAGE, PIPELINE
from lapweave.config.formatting import as_text, sort_key
from lapweave.data.splits import HELD_OUT, Splits
from lapweave.pipeline.jobs.job import Job
from lapweave.pipeline.store import hdf5
from lapweave.pipeline.store.digests import digest
from lapweave.pipeline.store.validity import Validity
from lapweave.report.manifest import FORMAT, combined
from lapweave.report.results import CELL, NOT_OPTIONS, Results


def collect(job: Job) -> Results:
    rows, options, timing, curves = [], set[str](), [], job.recipe["curves"]
    for number, curve in enumerate(curves):
        evaluation = job.upstream(f"curve{number}")
        names = {key: curve[key] for key in ("dataset", "method", "sweep")}
        own = hdf5.get(evaluation.output, "rows")

        matrices = evaluation.inputs.get("matrices")
        timing.append(
            names
            | {
                "cells": len(own),
                "matrix_seconds": hdf5.get(matrices, "seconds") if matrices else 0.0,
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
    stored = sorted(job.lineage() - {job.key})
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
        "figures": job.recipe["figures"],
        "store": stored,
        **_code(job, stored),
    }
    headers = [hdf5.get(file, "header") for file in set(job.inputs.values())]
    made_with = combined([header["made_with"] for header in headers])
    return Results(scores, manifest | made_with, pd.DataFrame(timing))


def _described(root: Path, curve: dict[str, str]) -> dict[str, Any]:
    (n, d), classes, fingerprint, header = hdf5.get_all(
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


def _code(job: Job, stored: list[str]) -> dict[str, dict[str, str]]:
    """The digest of each file behind the scores; the package's are named from its folder."""
    homes = {PIPELINE / "workflow" / "scripts": "scripts", PACKAGE: ""}
    code, data_files = {}, {}
    plugin_files: dict[str, str] = {}
    for key in stored:
        planned = job.plan.jobs[key]
        plugin_files |= Validity.of(key).reads
        for path in planned["reads"]:
            home = next(filter(Path(path).is_relative_to, homes), None)
            if home:
                name = Path(homes[home], Path(path).relative_to(home)).as_posix()
                code[name] = job.plan.digests[path]
            elif planned["rule"] == "featurize":
                data_files[path] = job.plan.digests[path]
            else:
                plugin_files[path] = job.plan.digests[path]
    return {
        "code": code,
        "data_files": data_files,
        # A plugin may have looked for a file that does not exist.
        "plugin_files": {path: digest for path, digest in plugin_files.items() if digest},
    }


def _finite(value: Any) -> Any:
    """JSON has no infinity; a config reads the text back as one."""
    if isinstance(value, dict):
        return {key: _finite(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_finite(inner) for inner in value]
    return "inf" if value == np.inf else value
