"""Loading what a run stored, by dataset, method and options."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lapweave.arrays import Matrix
from lapweave.errors import InputError
from lapweave.experiment import store
from lapweave.experiment.plan import Plan
from lapweave.experiment.stages import matrix_name
from lapweave.experiment.text import as_text
from lapweave.report.manifest import read_manifest

Candidate = tuple[dict[str, Any], Any]


def load_matrix(
    dataset: str,
    method: str,
    *,
    results: str | Path = "results",
    repeat: int | None = None,
    **options: Any,
) -> Matrix:
    """The stored matrix of the latest run that has it. With held-out points, name the `repeat`."""
    results = Path(results)

    def candidates(plan: Plan) -> Iterator[Candidate]:
        for key in plan.outputs("matrices"):
            job = plan.jobs[key]
            names = {
                method in (name, job["recipe"]["regularizer"])
                for data, name in job["known_as"]
                if data == dataset
            }
            held_out = "splits" in job["inputs"]
            for setting in job["recipe"]["settings"] if any(names) else ():
                name = matrix_name((repeat or 0) if held_out else 0, setting)
                yield setting | ({"repeat": repeat} if held_out else {}), (key, name, held_out)

    for path in sorted(
        (results / "store" / "plans").glob("*.json"), key=lambda p: -p.stat().st_mtime_ns
    ):
        found = sorted(candidates(Plan.read(path)), key=lambda c: c[1][2] != (repeat is not None))
        found = [c for c in found if c[1][2] == found[0][1][2]]
        if match := _one(found, options | ({"repeat": repeat} if found and found[0][1][2] else {})):
            key, name, _ = match
            if (file := results / Path(key).relative_to("results")).exists() and (
                L := store.get(file, name)
            ) is not None:
                return L
            break
    raise InputError(f"no matrix of {method} on {dataset} with {options} is stored in {results}")


def load_predictions(
    dataset: str,
    method: str,
    *,
    results: str | Path = "results",
    experiment: str | None = None,
    repeat: int = 0,
    **options: Any,
) -> pd.DataFrame:
    """One cell's row per point: `id`, `label`, `predicted` (missing if unreached) and `scored`.

    `options` may include `labeled`, and need only tell the cell from the others.
    """
    results, found = Path(results), list[Candidate]()
    for path in sorted(results.glob("*/manifest.json")):
        curves = (
            read_manifest(path.parent)["curves"] if experiment in (None, path.parent.name) else []
        )
        for curve in curves:
            if (curve["dataset"], curve["method"]) == (dataset, method):
                file, features = (
                    results / Path(curve[k]).relative_to("results") for k in ("file", "features")
                )
                for place, row in enumerate(store.get(file, "rows")):
                    if row["repeat"] == repeat and row["status"] == "ok":
                        keys = row["options"] | {
                            "labeled": row["labeled"],
                            "experiment": path.parent.name,
                        }
                        found.append((keys, (file, features, place)))
    if not (match := _one(found, options)):
        raise InputError(f"no cell of {method} on {dataset} with {options} is stored in {results}")
    file, features, place = match
    predicted, scored = store.get_all(file, ["predicted", "scored"])
    ids, y, classes = store.get_all(features, ["ids", "y", "classes"])
    names = np.array([*classes, None], object)
    return pd.DataFrame(
        {
            "id": ids,
            "label": names[y],
            "predicted": names[predicted[place]],
            "scored": scored[place],
        }
    )


def _one(candidates: list[Candidate], wanted: dict[str, Any]) -> Any:
    def shown(keys: dict[str, Any]) -> dict[str, str]:
        return {name: as_text(value) for name, value in sorted(keys.items())}

    matches = {
        str(shown(keys)): (keys, found)
        for keys, found in candidates
        if shown(wanted).items() <= shown(keys).items()
    }
    exact = [
        found for keys, found in matches.values() if keys.keys() - {"experiment"} == wanted.keys()
    ]
    if len(matches) > 1 and len(exact) != 1:
        raise InputError(f"several match; say which: {', '.join(list(matches)[:6])}")
    return exact[0] if exact else next((found for _, found in matches.values()), None)
