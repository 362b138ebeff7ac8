"""From a config to jobs."""

from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from lapweave._utils.errors import InputError
from lapweave._utils.locations import PACKAGE
from lapweave.config.formatting import as_text
from lapweave.config.schema import Config, Experiment
from lapweave.config.validation import at, resolved_dataset, validated
from lapweave.core.method import only
from lapweave.core.registry import Part, load_plugins
from lapweave.data.catalog.entries import entry
from lapweave.data.dataset import feature_names
from lapweave.data.scaling import SCALING_KEYS
from lapweave.data.spec import PATHS
from lapweave.numerics.neighbors.search import DEFAULT_K
from lapweave.pipeline.jobs.plugin_reads import ReadFiles
from lapweave.pipeline.plan import Plan
from lapweave.pipeline.planning.curves import Curve, curves_of, repeats_of
from lapweave.pipeline.planning.figures import figures_of
from lapweave.pipeline.planning.hashing import Jobs, Recipe, plugins_of, users_files
from lapweave.pipeline.planning.references import check_scopes

TEMPLATE = PACKAGE / "report" / "page.html"
TABLES = (
    "scores.csv",
    "summary.csv",
    "comparisons.csv",
    "ranks.csv",
    "timing.csv",
    "table.tex",
    "manifest.json",
)
CATALOG_PROSE = ("about", "terms", "credit")


def make_plan(settings: dict[str, Any]) -> Plan:
    config = validated(settings)
    jobs = Jobs()
    planner = Planner(config, jobs)
    if config.plugins:
        watched = ReadFiles()  # since a helper module can define a method's options
        try:
            with at("plugins"):
                load_plugins(config.plugins)
        finally:
            jobs.plan.digests |= watched.close()
    for name, experiment in sorted(config.experiments.items()):
        with at(f"experiments.{name}"):
            planner.add_experiment(name, experiment)
    for number in set(range(len(config.only or ()))) - planner.matched:
        raise InputError(f"only.{number}: no cell matches")
    return jobs.plan


@dataclass
class Planner:
    config: Config
    jobs: Jobs
    matched: set[int] = field(default_factory=set)  # the entries of `only` that chose a cell

    def add_experiment(self, name: str, experiment: Experiment) -> None:
        curves = curves_of(self.config, experiment)
        check_scopes(experiment, curves)
        curves = [curve for curve in (self._wanted(name, curve) for curve in curves) if curve.cells]
        if not curves:
            return
        listed = [self._curve(curve, experiment) for curve in curves]
        recipe = {"experiment": name, "config": self._config_of(name, curves), "curves": listed}
        inputs = {f"curve{i}": curve["file"] for i, curve in enumerate(listed)}
        # The summary, its figures and its archive also read what the curves were made of.
        inputs |= {
            curve[kind]: curve[kind]
            for curve in listed
            for kind in ("features", "splits", "matrices")
            if kind in curve
        }
        specs = figures_of(experiment, curves)
        recipe["figures"] = list(specs)
        tables = [*TABLES, *(["verdicts.csv"] if experiment.claims else [])]
        tables += ["published.csv"] if experiment.published else []
        pictures = [f"figures/{figure}.{suffix}" for figure in specs for suffix in ("png", "pdf")]
        add, folder = self.jobs.add, f"results/{name}"
        summary = add("summarize", f"{folder}/.summary", "", recipe, inputs, files=tables)
        figures = add("plot", f"{folder}/.figures", "", specs, {"summary": summary}, files=pictures)
        report = add(
            "report",
            f"{folder}/.report",
            "",
            {},
            {"summary": summary, "figures": figures},
            [TEMPLATE],
            files=["report.html"],
        )
        cells = repeats_of(experiment) * sum(len(curve.cells) for curve in curves)
        self.jobs.plan.experiments[name] = {
            "curves": listed,
            "summary": summary,
            "figures": figures,
            "report": report,
            "cells": cells,
        }

    def _wanted(self, experiment: str, curve: Curve) -> Curve:
        if self.config.only is None:
            return curve
        filters = [cells.model_dump(exclude_none=True).items() for cells in self.config.only]
        common = {
            "experiment": experiment,
            "dataset": curve.dataset,
            "method": curve.name,
            "sweep": curve.sweep,
        }
        keys = [
            (common | {"value": c.value, "labeled": as_text(c.labeled)}).items()
            for c in curve.cells
        ]
        cells = [
            cell
            for cell, key in zip(curve.cells, keys, strict=True)
            if any(f <= key for f in filters)
        ]
        self.matched |= {i for i, f in enumerate(filters) if any(f <= key for key in keys)}
        return replace(curve, cells=cells)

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
        own = experiment["datasets"].keys() & self.config.datasets.keys()
        return {
            "experiments": {name: experiment},
            "datasets": {dataset: resolved_dataset(self.config, dataset) for dataset in own},
            "methods": variants,
            "plugins": plugins_of([part for curve in curves for part in curve.method.parts]),
        } | ({"only": dumped["only"]} if "only" in dumped else {})

    def _curve(self, curve: Curve, experiment: Experiment) -> Recipe:
        with at("datasets"):
            features = self._features(curve.dataset, held_out=curve.train is not None)
        protocol = {
            "seed": experiment.seed,
            "repeats": repeats_of(experiment),
            "train": curve.train,
            "kind": experiment.splits,
        }
        splits = self.jobs.stored("splits", [curve.dataset], protocol, {"features": features})
        graph = {"features": features} | ({"splits": splits} if curve.train else {})
        method, inputs = curve.method, {"features": features, "splits": splits}
        if method.regularizer:
            inputs |= self._graph_inputs(curve, method.regularizer, graph)
        recipe: Recipe = {
            "method": "+".join(part.name for part in method.parts),
            "plugins": plugins_of(method.parts),
            "users_code": bool(users_files(method.parts)),
            "cells": [asdict(cell) for cell in curve.cells],
            "metrics": experiment.metrics,
            "seed": experiment.seed,
        }
        if curve.tune:
            recipe |= {
                "tune": curve.tune,
                "select": curve.select,
                "search": experiment.search,
                "tune_at": experiment.tune_at,
            }
        words = [curve.dataset, recipe["method"], curve.sweep]
        sources = self.jobs.sources(method.parts)
        file = self.jobs.stored(
            "evaluate", words, recipe, inputs, sources, users_files(method.parts)
        )
        names = {"dataset": curve.dataset, "method": curve.name, "sweep": curve.sweep}
        return names | {"file": file} | inputs

    def _features(self, name: str, held_out: bool) -> str:
        spec = resolved_dataset(self.config, name)
        # With held-out points, scaling is fitted repeat by repeat, on the others.
        later = {key: spec.pop(key) for key in SCALING_KEYS if held_out and key in spec}
        models = [] if "table" in spec else feature_names(spec)
        paths = [spec[key] for key in PATHS if key in spec]
        paths += [model for model in models if Path(model).is_dir()]
        for path in paths:
            if not Path(path).exists():
                raise InputError(f"{name}: {Path(path).resolve()} does not exist")
        recipe = {
            "spec": spec,
            "scale_later": later,
            "cnn": bool(set(models) - {"pixels", "d2", "sensors"}),
        }
        inputs, reader = {}, []
        if "base" in spec:
            source = {k: v for k, v in entry(spec["base"]).items() if k not in CATALOG_PROSE}
            recipe["source"], reader = (
                source,
                [PACKAGE / "data" / "catalog" / "readers" / f"{source['reader']}.py"],
            )
            if "files" in source:
                inputs["download"] = self.jobs.add(
                    "fetch", f"data/{spec['base']}/.fetched", "", {"source": source}, {}, code=False
                )
        return self.jobs.stored("featurize", [name], recipe, inputs, reader, paths)

    def _graph_inputs(
        self, curve: Curve, regularizer: Part, graph: dict[str, str]
    ) -> dict[str, str]:
        """The matrices, where they are known beforehand, or else the neighbors to build them of."""
        method = curve.method
        settings = [only(cell.options, method.graph_options) for cell in curve.cells]
        settings = list({as_text(options): options for options in settings}.values())
        inputs = {}
        plain = [s for s in settings if s.get("metric") != "cosine" and not s.get("within_groups")]
        if plain and "graph" not in resolved_dataset(self.config, curve.dataset):
            ks = [k or DEFAULT_K for k in curve.tune.get("k") or [s.get("k") for s in plain]]
            recipe: Recipe = {"k": _width(max(ks)), "exact": bool(plain[0].get("exact"))}
            inputs["neighbors"] = self.jobs.stored("neighbors", [curve.dataset], recipe, graph)
        is_ensemble = method.modifier and not method.modifier.takes_pairs
        if is_ensemble or curve.tune.keys() & method.graph_options.keys():
            return inputs
        recipe = {
            "regularizer": regularizer.name,
            "settings": settings,
            "plugins": plugins_of([regularizer]),
            "users_code": regularizer.plugin is not None,
        }
        words, sources = [curve.dataset, regularizer.name], self.jobs.sources([regularizer])
        inputs = graph | inputs
        file = self.jobs.stored("matrices", words, recipe, inputs, sources, recipe["plugins"])
        return {"matrices": file}


def _width(k: int) -> int:
    """Neighbors are stored in a few widths, so that most values of k share a file."""
    width = 16
    while width < k:
        width *= 4
    return width
