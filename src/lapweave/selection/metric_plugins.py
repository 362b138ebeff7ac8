"""Users' metrics: registering them, and calling them as the built-in ones are called."""

import math
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import Literal, get_args

import numpy as np

from lapweave._utils.errors import InputError, require_known
from lapweave.core.fit import decide
from lapweave.core.namespaces import F, Namespace, Registered
from lapweave.core.option_checks import checked
from lapweave.core.options import Options
from lapweave.numerics.arrays import Array, Labels
from lapweave.selection.metric_descriptions import BUILT_IN, MetricDescription, is_column_name
from lapweave.selection.metrics import METRICS, Metric

Takes = Literal["labels", "scores", "probabilities"]


@dataclass(frozen=True, eq=False, kw_only=True)
class PluginMetric(Registered):
    takes: Takes
    description: MetricDescription


PLUGIN_METRICS = Namespace("metric", PluginMetric, is_reserved=is_column_name)


def metric(
    name: str,
    *,
    higher_is_better: bool,
    takes: Takes = "labels",
    is_share: bool = False,
    title: str | None = None,
) -> Callable[[F], F]:
    """Register `function(truth, predicted, *, options)`, which returns a number for one split.

    Both are arrays of class names, for the scored points. An unreached point's prediction is "".
    NaN means that the metric is undefined on that split. The function's keyword-only parameters
    are its options, which a config sets in `metric_options`.

    Parameters
    ----------
    name : str
        Its name in a config's `metrics`, and its column in `scores.csv`.
    higher_is_better : bool
        The direction in which tuning, ranks and claims look for the best.
    takes : {"labels", "scores", "probabilities"}, default "labels"
        With the last two, it is called as `function(truth, values, classes, *, options)`. `values`
        has a column for each of the dataset's `classes`. One that the split has no label of gets
        the lowest score, or the probability 0.
    is_share : bool, default False
        Whether it lies in [0, 1], so that reports show it in percent.
    title : str, optional
        How reports print it, if not by its name.

    Returns
    -------
    callable
        A decorator that registers the function, and returns it unchanged.

    Examples
    --------
    >>> import numpy as np
    >>> from lapweave import metric
    >>> @metric("cost", higher_is_better=False, title="cost per case")
    ... def cost(truth, predicted, *, miss: float = 5.0):
    ...     return np.mean((truth != predicted) * np.where(truth == "ill", miss, 1))
    >>> float(cost(np.array(["ill", "well"]), np.array(["well", "well"])))
    2.5
    >>> from lapweave.core.registry import unregister
    >>> unregister("cost")
    """
    require_known("value of `takes`", [takes], get_args(Takes))
    description = MetricDescription(
        str(title or name), bool(higher_is_better), bool(is_share), takes == "probabilities"
    )
    return PLUGIN_METRICS.registering(name, takes=takes, description=description)


def find_metric(name: str, options: Options, class_names: Sequence[str]) -> Metric:
    """A built-in metric or a plugin's, for a dataset with these classes."""
    if name in BUILT_IN:
        return METRICS[name]
    plugin = PLUGIN_METRICS.find(name)
    options = checked(options, plugin.options)
    function = partial(_measured, plugin, options, np.array([*class_names, ""]))
    return Metric(function, plugin.description)


def _measured(
    plugin: PluginMetric,
    options: Options,
    names: Array,
    truth: Labels,
    scores: Array,
    classes: Array,
) -> float:
    """`names` ends with that of no class. The plugin gets copies, so it can change nothing."""
    if plugin.takes == "labels":
        given = [names[decide(scores, classes)]]
    else:
        values = np.zeros((len(truth), len(names) - 1))
        values[scores.any(axis=1)] = min(scores.min(), 0)
        values[:, classes] = scores
        given = [values, names[:-1].copy()]
    with plugin.explaining_errors():
        value = plugin.function(names[truth], *given, **deepcopy(options))
        if not isinstance(value, Real):
            raise InputError(f"it must return one number, not {type(value).__name__}")
        number = float(value)
        if math.isinf(number):
            raise InputError(f"it returned {number}; return NaN where it is undefined")
        if plugin.description.is_share and (number < -1e-9 or number > 1 + 1e-9):
            raise InputError(f"it is declared a share, but returned {number:g}, outside [0, 1]")
    return number
