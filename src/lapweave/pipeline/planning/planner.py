"""From a config to its plan: the jobs behind each curve, and each experiment's results."""

import inspect
import os
import re
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from lapweave._utils.errors import InputError
from lapweave._utils.locations import NUMERICAL, PACKAGE
from lapweave.config.formatting import as_text
from lapweave.config.schema import Config, Experiment
from lapweave.config.validation import at, resolved_dataset, validated
from lapweave.core.method import only
from lapweave.core.plugins import load_plugins
from lapweave.core.registry import Part
from lapweave.data.catalog.entries import entry
from lapweave.numerics.neighbors.search import DEFAULT_K
from lapweave.pipeline import recipes
from lapweave.pipeline.jobs.plugin_reads import ReadFiles
from lapweave.pipeline.plan import Cost, Plan
from lapweave.pipeline.planning.curves import Curve, chosen_curves, curves_of
from lapweave.pipeline.planning.figures import figures_of
from lapweave.pipeline.planning.hashing import PlanBuilder
from lapweave.pipeline.planning.references import check_references
from lapweave.pipeline.planning.resources import guess_points
from lapweave.report.manifest import CurveFiles

TABLES = (
    "scores.csv summary.csv comparisons.csv ranks.csv timing.csv table.tex manifest.json "
    "overview.txt"
)
CATALOG_PROSE = ("about", "terms", "credit")


def make_plan(settings: dict[str, Any]) -> Plan:
    planner = Planner(config := validated(settings))
    if config.plugins:
        # A plugin's helper module can define a method's options, so the plan depends on it.
        with at("plugins"), ReadFiles() as watched:
            load_plugins(config.plugins)
        for path in watched.digests:
            planner.jobs.watch(path)
    unmatched = set(range(len(config.only or ())))
    for name, experiment in sorted(config.experiments.items()):
        with at(f"experiments.{name}"):
            curves = curves_of(config, experiment)
            check_references(experiment, curves)
            if config.only:
                curves = chosen_curves(name, curves, config.only, unmatched)
            if curves:
                planner.add_experiment(name, experiment, curves)
    if unmatched:
        raise InputError(f"only.{min(unmatched)}: no cell matches")
    return planner.jobs.plan


@dataclass
class Planner:
    config: Config
    jobs: PlanBuilder = field(default_factory=PlanBuilder)
    _feature_files: dict[tuple[str, bool], str] = field(default_factory=dict)

    def add_experiment(self, name: str, experiment: Experiment, curves: list[Curve]) -> None:
        files = [self._curve(curve, experiment) for curve in curves]
        figures = figures_of(experiment, curves)
        folder = f"results/{name}"
        recipe = recipes.SummaryRecipe(
            experiment=name,
            config=self._config_of(name, curves),
            metrics=[metric for metric in experiment.metrics if metric != "ap"],
            curves=files,
            figures=list(figures),
        )
        # The summary, its figures and its archive also read what the curves were made of.
        inputs = {"curves": [curve.file for curve in files]} | {
            role: sorted({getattr(curve, role) for curve in files} - {None})
            for role in ("features", "splits", "matrices")
        }
        optional = {"verdicts.csv": experiment.claims, "published.csv": experiment.published}
        tables = TABLES.split() + [table for table, wanted in optional.items() if wanted]
        summary = self.jobs.add("summarize", f"{folder}/.summary-*", recipe, inputs, files=tables)
        plot = self.jobs.add(
            "plot",
            f"{folder}/.figures-*",
            recipes.PlotRecipe(figures=figures),
            {"tables": [summary]},
            files=[f"figures/{figure}.{suffix}" for figure in figures for suffix in ("png", "pdf")],
        )
        report = self.jobs.add(
            "report",
            f"{folder}/.report-*",
            None,
            {"tables": [summary], "figures": [plot]},
            code=[PACKAGE / "report" / "page.html"],
            files=["report.html"],
        )
        self.jobs.plan.jobs[summary].cost.fits = experiment.repeat_count * sum(
            len(curve.conditions) for curve in curves
        )
        self.jobs.plan.experiments[name] = {"summarize": summary, "plot": plot, "report": report}

    def _config_of(self, name: str, curves: list[Curve]) -> dict[str, Any]:
        """The part of the config that one experiment uses, in a fixed order."""
        dumped = self.config.model_dump(exclude_defaults=True)
        experiment = dumped["experiments"][name]
        variants, waiting = {}, []
        for settings in (experiment, *experiment["datasets"].values()):
            if "methods" in settings:
                settings["methods"] = sorted(set(settings["methods"]))
                waiting += settings["methods"]
        for method in waiting:
            if method in self.config.methods and method not in variants:
                variants[method] = dumped["methods"][method]
                waiting.append(variants[method]["base"])
        return {
            "experiments": {name: experiment},
            "datasets": {
                dataset: resolved_dataset(self.config, dataset).model_dump(exclude_defaults=True)
                for dataset in experiment["datasets"].keys() & self.config.datasets.keys()
            },
            "methods": variants,
            "plugins": _plugins([part for curve in curves for part in curve.method.parts]),
        } | ({"only": dumped["only"]} if "only" in dumped else {})

    def _curve(self, curve: Curve, experiment: Experiment) -> CurveFiles:
        key = curve.dataset, curve.train is not None
        if key not in self._feature_files:
            with at("datasets"):
                self._feature_files[key] = self._features(*key)
        inputs = {"features": [self._feature_files[key]]}
        protocol = recipes.SplitRecipe(
            seed=experiment.seed,
            repeats=experiment.repeat_count,
            train=curve.train,
            kind=experiment.splits,
        )
        splits = self.jobs.add("splits", _stored("splits", curve.dataset), protocol, inputs)
        if curve.method.regularizer:
            # With held-out points, each repeat has a graph of its own.
            points = inputs | ({"splits": [splits]} if curve.train else {})
            inputs = inputs | self._graph_inputs(curve, curve.method.regularizer, points)
        inputs = inputs | {"splits": [splits]}
        recipe = recipes.CurveRecipe(
            **_method_fields(curve.method.parts),
            conditions=curve.conditions,
            metrics=list(experiment.metrics),
            seed=experiment.seed,
            tuning=curve.tuning,
        )
        output = _stored("curves", curve.dataset, recipe.method, curve.sweep)
        fits = len(curve.conditions) * (10 if curve.tuning else 1)
        file = self._method_job("evaluate", output, recipe, inputs, curve.method.parts, fits)
        sources = {role: source for role, (source,) in inputs.items()}
        return CurveFiles(
            dataset=curve.dataset, method=curve.name, sweep=curve.sweep, file=file, **sources
        )

    def _features(self, name: str, scale_later: bool) -> str:
        spec = resolved_dataset(self.config, name)
        for path in map(Path, spec.paths):
            if not path.exists():
                raise InputError(f"{name}: {path.resolve()} does not exist")
        size = 10 * sum(map(os.path.getsize, spec.paths))
        points = max(map(guess_points, map(Path, spec.paths)), default=0)
        source, inputs, reader = None, {}, []
        if spec.base:
            source = {k: v for k, v in entry(spec.base).items() if k not in CATALOG_PROSE}
            size += 60_000 * source["points"]
            points = source["points"]
            reader = [PACKAGE / "data" / "catalog" / "readers" / f"{source['reader']}.py"]
            if "files" in source:
                download = recipes.DownloadRecipe(entry=source)
                stamp = f"data/{spec.base}/.fetched-*"
                inputs["download"] = [self.jobs.add("fetch", stamp, download, {})]
        return self.jobs.add(
            "featurize",
            # Networks have a rule of their own, which this ending selects.
            _stored("features", name, suffix=".cnn.h5" if spec.networks else ".h5"),
            recipes.FeatureRecipe(spec=spec, entry=source, scale_later=scale_later),
            inputs,
            code=reader,
            users_files=spec.paths,
            cost=Cost(input_bytes=size, points=points),
        )

    def _graph_inputs(
        self, curve: Curve, regularizer: Part, points: dict[str, list[str]]
    ) -> dict[str, list[str]]:
        """Stored matrices if their options are known before the run, or else stored neighbors."""
        method, grid = curve.method, curve.tuning.grid if curve.tuning else {}
        settings = [only(condition.options, method.graph_options) for condition in curve.conditions]
        settings = list({as_text(options): options for options in settings}.values())
        inputs = {}
        plain = [s for s in settings if s.get("metric") != "cosine" and not s.get("within_groups")]
        if plain and not curve.has_given_graph:
            k = max(k or DEFAULT_K for k in grid.get("k") or [s.get("k") for s in plain])
            search = recipes.NeighborRecipe(k=_stored_k(k), exact=bool(plain[0].get("exact")))
            output = _stored("neighbors", curve.dataset)
            inputs["neighbors"] = [self.jobs.add("neighbors", output, search, points)]
        if any(part.builds_matrices for part in method.parts) or only(grid, method.graph_options):
            return inputs
        recipe = recipes.MatrixRecipe(**_method_fields([regularizer]), settings=settings)
        output, inputs = _stored("matrices", curve.dataset, regularizer.name), points | inputs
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
            code += _numerical_code()
        dense_up_to = max(part.dense_up_to for part in parts)
        cost = Cost(0, fits, dense_up_to, sum(part.bytes_per_point for part in parts))
        users = _users_files(parts)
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


def _stored(folder: str, *words: str, suffix: str = ".h5") -> str:
    prefix = "-".join(re.sub(r"[^A-Za-z0-9_+]+", "_", word)[:40] for word in words)
    return f"results/store/{folder}/{prefix}-*{suffix}"


def _method_fields(parts: list[Part]) -> dict[str, Any]:
    return {
        "method": "+".join(part.name for part in parts),
        "plugins": _plugins(parts),
        "runs_users_code": bool(_users_files(parts)),
    }


def _plugins(parts: list[Part]) -> list[str]:
    return sorted({part.plugin for part in parts if part.plugin})


def _users_files(parts: list[Part]) -> list[str]:
    """The plugins that hold these parts, and the modules of estimators that are not installed."""
    modules = [Path(inspect.getfile(resolve_name(part.name))) for part in parts if "." in part.name]
    return _plugins(parts) + [
        os.path.relpath(module)
        for module in modules
        if "site-packages" not in module.parts and PACKAGE not in module.resolve().parents
    ]


@cache
def _numerical_code() -> list[Path]:
    folders = (PACKAGE / name for name in (*NUMERICAL, "estimators"))
    return sorted(file for folder in folders for file in folder.rglob("[!_]*.py"))


def _stored_k(k: int) -> int:
    """Round k up to 16, 64, 256 and so on, so that most values of k share one search."""
    width = 16
    while width < k:
        width *= 4
    return width
