"""The plugins' metrics, datasets and descriptors that an experiment uses."""

from functools import cache
from pathlib import Path

from lapweave._utils.errors import InputError, require_known
from lapweave._utils.locations import NUMERICAL, PACKAGE
from lapweave.config.plugin_options import given_options
from lapweave.config.schema import Experiment
from lapweave.config.validation import at
from lapweave.core.options import Options
from lapweave.selection.metric_descriptions import BUILT_IN, MetricDescription
from lapweave.selection.metric_plugins import PLUGIN_METRICS, PluginMetric


def check_metrics(experiment: Experiment) -> None:
    with at("metrics"):
        require_known("metric", experiment.metrics, [*BUILT_IN, "ap", *PLUGIN_METRICS.names()])
        if experiment.metrics[0] == "ap":
            raise InputError("the first must be a single number, such as `map`")
        if len(set(experiment.metrics)) < len(experiment.metrics):
            raise InputError("a metric is listed twice")
    with at("metric_options"):
        require_known("plugin metric", experiment.metric_options, PLUGIN_METRICS.names())
        metric_options(experiment)


def plugin_metrics(experiment: Experiment) -> list[PluginMetric]:
    return [PLUGIN_METRICS.found[m] for m in experiment.metrics if m in PLUGIN_METRICS.found]


def metric_descriptions(experiment: Experiment) -> dict[str, MetricDescription]:
    return {plugin.name: plugin.description for plugin in plugin_metrics(experiment)}


def metric_options(experiment: Experiment) -> dict[str, Options]:
    """Those of the listed metrics only, so that another's cannot cause a rerun."""
    return {
        plugin.name: options
        for plugin in plugin_metrics(experiment)
        if (options := given_options(plugin, experiment.metric_options.get(plugin.name, {})))
    }


@cache
def numerical_code() -> list[Path]:
    """What users' code can call, and so depends on."""
    folders = (PACKAGE / name for name in (*NUMERICAL, "estimators"))
    return sorted(file for folder in folders for file in folder.rglob("[!_]*.py"))
