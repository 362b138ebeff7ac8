"""From a config to its plan: the jobs behind each curve, and each experiment's results."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lapweave._utils.errors import InputError
from lapweave._utils.locations import PACKAGE
from lapweave.config.plugin_options import data_functions
from lapweave.config.schema import Config, Experiment
from lapweave.config.validation import at, resolved_dataset, validated
from lapweave.core.plugins import load_plugins
from lapweave.data.catalog.entries import entry
from lapweave.pipeline import recipes
from lapweave.pipeline.jobs.plugin_reads import ReadFiles
from lapweave.pipeline.plan import Cost, Plan
from lapweave.pipeline.planning.curve_jobs import CurveJobs, plugins_of, stored_name
from lapweave.pipeline.planning.curves import Curve, chosen_curves, curves_of
from lapweave.pipeline.planning.figures import figures_of
from lapweave.pipeline.planning.hashing import PlanBuilder
from lapweave.pipeline.planning.plugins import (
    check_metrics,
    metric_descriptions,
    metric_options,
    numerical_code,
    plugin_metrics,
)
from lapweave.pipeline.planning.presentation import NameCheck, order_of, presentation_of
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
    names = NameCheck(config)
    for name, experiment in sorted(config.experiments.items()):
        with at(f"experiments.{name}"):
            check_metrics(experiment)
            curves = curves_of(config, experiment)
            check_references(experiment, curves)
            names.add(experiment, curves)
            if config.only:
                curves = chosen_curves(name, curves, config.only, unmatched)
            if curves:
                planner.add_experiment(name, experiment, curves)
    names.finish()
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
            plugin_metrics=metric_descriptions(experiment),
            curves=files,
            figures=list(figures),
            order=order_of(experiment),
        )
        # The summary, its figures and its archive also read what the curves were made of.
        inputs = {"curves": [curve.file for curve in files]} | {
            role: sorted({getattr(curve, role) for curve in files} - {None})
            for role in ("features", "splits", "matrices")
        }
        optional = {
            "verdicts.csv": experiment.claims,
            "published.csv": experiment.published,
            "labels_needed.csv": experiment.active,
        }
        tables = TABLES.split() + [table for table, wanted in optional.items() if wanted]
        tables += [table.file for table in experiment.tables]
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
        methods = []
        for settings in (experiment, *experiment["datasets"].values()):
            if "methods" in settings:
                settings["methods"] = sorted(set(settings["methods"]))
                methods += settings["methods"]
        asking = {}
        if active := experiment.get("active"):
            active["acquisitions"] = sorted(set(active["acquisitions"]))
            asking["acquisitions"] = _variants(dumped.get("acquisitions"), active["acquisitions"])
        specs = {each: resolved_dataset(self.config, each) for each in experiment["datasets"]}
        functions = [
            *(part for curve in curves for part in curve.parts),
            *plugin_metrics(self.config.experiments[name]),
            *(function for spec in specs.values() for function, _ in data_functions(spec)),
        ]
        if experiment.pop("metric_options", None):
            experiment["metric_options"] = metric_options(self.config.experiments[name])
        return {
            "experiments": {name: experiment},
            "datasets": {
                dataset: specs[dataset].model_dump(exclude_defaults=True)
                for dataset in specs.keys() & self.config.datasets.keys()
            },
            "methods": _variants(dumped.get("methods"), methods),
            **asking,
            "plugins": plugins_of(functions),
            **presentation_of(self.config, self.config.experiments[name], curves),
        } | ({"only": dumped["only"]} if "only" in dumped else {})

    def _curve(self, curve: Curve, experiment: Experiment) -> CurveFiles:
        key = curve.dataset, curve.train is not None
        if key not in self._feature_files:
            with at("datasets"):
                self._feature_files[key] = self._features(*key)
        return CurveJobs(self.jobs, experiment, curve).add(self._feature_files[key])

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
        plugins = plugins_of(function for function, _ in data_functions(spec))
        return self.jobs.add(
            "featurize",
            # Networks have a rule of their own, which this ending selects.
            stored_name("features", name, suffix=".cnn.h5" if spec.networks else ".h5"),
            recipes.FeatureRecipe(
                spec=spec, entry=source, scale_later=scale_later, plugins=plugins
            ),
            inputs,
            code=reader + (numerical_code() if plugins else []),
            users_files=spec.paths + plugins,
            cost=Cost(input_bytes=size, points=points),
        )


def _variants(defined: dict[str, Any] | None, names: list[str]) -> dict[str, Any]:
    """The variants among the names, and those that they are based on."""
    variants, waiting = {}, list(names)
    for name in waiting:
        if defined and name in defined and name not in variants:
            variants[name] = defined[name]
            waiting.append(variants[name]["base"])
    return variants
