"""The jobs behind one curve: its splits, neighbors, matrices and evaluation."""

import inspect
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from lapweave._utils.locations import PACKAGE
from lapweave.config.formatting import as_text
from lapweave.config.schema import Experiment
from lapweave.core.method import only
from lapweave.core.namespaces import Registered
from lapweave.core.registry import Part
from lapweave.numerics.neighbors.search import DEFAULT_K
from lapweave.pipeline import recipes
from lapweave.pipeline.plan import Cost
from lapweave.pipeline.planning.curves import Curve
from lapweave.pipeline.planning.hashing import PlanBuilder
from lapweave.pipeline.planning.plugins import metric_options, numerical_code, plugin_metrics
from lapweave.pipeline.planning.seeds import seeded_options
from lapweave.report.manifest import CurveFiles


@dataclass
class CurveJobs:
    jobs: PlanBuilder
    experiment: Experiment
    curve: Curve

    def add(self, features: str) -> CurveFiles:
        """Add the jobs to the plan, and return their outputs."""
        curve, experiment = self.curve, self.experiment
        inputs = {"features": [features]}
        protocol = recipes.SplitRecipe(
            seed=experiment.seed,
            repeats=experiment.repeat_count,
            train=curve.train,
            kind=experiment.splits,
            may_recur=bool(experiment.active and experiment.splits == "official"),
        )
        splits = self.jobs.add("splits", stored_name("splits", curve.dataset), protocol, inputs)
        seeded = seeded_options(curve, experiment.reseed)
        if curve.method.regularizer:
            # With held-out points, each repeat has a graph of its own.
            points = inputs | ({"splits": [splits]} if curve.train else {})
            inputs = inputs | self._graph_inputs(curve.method.regularizer, points, seeded or [])
        inputs = inputs | {"splits": [splits]}
        functions = [*curve.parts, *plugin_metrics(experiment)]
        recipe = recipes.CurveRecipe(
            method="+".join(part.name for part in curve.method.parts),
            **self._shared_fields(functions),
            conditions=curve.conditions,
            metrics=list(experiment.metrics),
            metric_options=metric_options(experiment),
            seed=experiment.seed,
            tuning=curve.tuning,
            questions=curve.questions,
            seeded=seeded,
            store_scores=experiment.store_scores,
        )
        axis = curve.questions.acquisition if curve.questions else curve.sweep
        output = stored_name("curves", curve.dataset, recipe.method, axis)
        fits = len(curve.conditions) * (10 if curve.tuning else 1)
        file = self._method_job("evaluate", output, recipe, inputs, curve.parts, fits)
        sources = {role: source for role, (source,) in inputs.items()}
        return CurveFiles(
            dataset=curve.dataset, method=curve.name, sweep=curve.sweep, file=file, **sources
        )

    def _shared_fields(self, parts: Sequence[Registered]) -> dict[str, Any]:
        return {
            "plugins": plugins_of(parts),
            "runs_users_code": bool(_users_files(parts)),
            "time_limit": self.experiment.time_limit,
        }

    def _graph_inputs(
        self, regularizer: Part, points: dict[str, list[str]], seeded: list[str]
    ) -> dict[str, list[str]]:
        """Stored matrices if their options are known before the run, or else stored neighbors."""
        curve = self.curve
        method, grid = curve.method, curve.tuning.grid if curve.tuning else {}
        settings = [only(condition.options, method.graph_options) for condition in curve.conditions]
        settings = list({as_text(options): options for options in settings}.values())
        inputs = {}
        plain = [s for s in settings if s.get("metric") != "cosine" and not s.get("within_groups")]
        if plain and not curve.has_given_graph:
            k = max(k or DEFAULT_K for k in grid.get("k") or [s.get("k") for s in plain])
            search = recipes.NeighborRecipe(k=_stored_k(k), exact=bool(plain[0].get("exact")))
            output = stored_name("neighbors", curve.dataset)
            inputs["neighbors"] = [self.jobs.add("neighbors", output, search, points)]
        is_varied = method.graph_options.keys() & {*grid, *seeded}
        if is_varied or any(part.builds_matrices for part in method.parts):
            return inputs
        recipe = recipes.MatrixRecipe(
            method=regularizer.name, **self._shared_fields([regularizer]), settings=settings
        )
        output, inputs = stored_name("matrices", curve.dataset, regularizer.name), points | inputs
        file = self._method_job("matrices", output, recipe, inputs, [regularizer], len(settings))
        return {"matrices": [file]}

    def _method_job(
        self,
        rule: str,
        output: str,
        recipe: recipes.MethodRecipe,
        inputs: dict[str, list[str]],
        parts: list[Part],
        fits: int,
    ) -> str:
        code = [Path(part.source).resolve() for part in parts if part.plugin is None]
        if recipe.runs_users_code:  # which can call any of it
            code += numerical_code()
        dense_up_to = max(part.dense_up_to for part in parts)
        cost = Cost(0, fits, dense_up_to, sum(part.bytes_per_point for part in parts))
        users = list(dict.fromkeys([*recipe.plugins, *_users_files(parts)]))
        entries = "conditions" if rule == "evaluate" else "settings"
        return self.jobs.add(
            rule,
            output,
            recipe,
            inputs,
            code=code,
            users_files=users,
            cost=cost,
            # Users' code may keep state from one call to the next, such as a random generator's.
            divisible_by=None if recipe.runs_users_code else entries,
        )


def stored_name(folder: str, *words: str, suffix: str = ".h5") -> str:
    prefix = "-".join(re.sub(r"[^A-Za-z0-9_+]+", "_", word)[:40] for word in words)
    return f"results/store/{folder}/{prefix}-*{suffix}"


def plugins_of(parts: Iterable[Registered]) -> list[str]:
    return sorted({part.plugin for part in parts if part.plugin})


def _users_files(parts: Sequence[Registered]) -> list[str]:
    """The plugins that hold these parts, and the modules of estimators that are not installed."""
    modules = [Path(inspect.getfile(resolve_name(part.name))) for part in parts if "." in part.name]
    return plugins_of(parts) + [
        os.path.relpath(module)
        for module in modules
        if "site-packages" not in module.parts and PACKAGE not in module.resolve().parents
    ]


def _stored_k(k: int) -> int:
    """Round k up to 16, 64, 256 and so on, so that most values of k share one search."""
    width = 16
    while width < k:
        width *= 4
    return width
