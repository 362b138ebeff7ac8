"""Recipes: all that a job needs to know besides its input files. Each is part of its job's hash."""

from typing import Any, Literal

from pydantic import Field

from lapweave.config.figures import Figure
from lapweave.core.options import Options
from lapweave.data.spec import DatasetSpec, Model
from lapweave.data.splits import Amount, Labeled
from lapweave.report.manifest import CurveFiles
from lapweave.selection.metric_descriptions import MetricDescription


class DownloadRecipe(Model):
    entry: dict[str, Any]  # of the catalog


class FeatureRecipe(Model):
    spec: DatasetSpec
    entry: dict[str, Any] | None
    scale_later: bool  # with held-out points, scaling is fitted on each repeat's training points
    plugins: list[str] = Field(default=[])  # the files of its dataset and its descriptor


class SplitRecipe(Model):
    seed: int
    repeats: int
    train: Amount | None
    kind: str
    may_recur: bool = False  # whether more repeats than official splits use those in turn


class NeighborRecipe(Model):
    k: int
    exact: bool


class MethodRecipe(Model):
    method: str
    plugins: list[str]
    runs_users_code: bool
    time_limit: float | None = None  # seconds, for each matrix or cell


class MatrixRecipe(MethodRecipe):
    settings: list[Options]


class Condition(Model):
    """One point on a curve. Running it on one repeat's split gives a cell."""

    value: str  # on the curve's axis
    labeled: Labeled
    options: Options
    label_noise: float | None = None


class Tuning(Model):
    grid: dict[str, list[Any]]
    select: Literal["validation", "oracle"]
    search: Literal["grid", "axes"]
    labeled: Amount | None  # the amount of labels to tune at, if not each condition's own


class Questions(Model):
    """How active learning chooses labels. A condition is then a round, and `labeled` the start."""

    acquisition: str
    options: Options
    batch: int | Literal["classes"]
    pool: str


class CurveRecipe(MethodRecipe):
    conditions: list[Condition]
    metrics: list[str]
    metric_options: dict[str, Options] = Field(default={})
    seed: int
    tuning: Tuning | None
    questions: Questions | None = None
    # If not None, each repeat has a seed, for these options and for the global random generators.
    seeded: list[str] | None = None
    store_scores: bool = False


class SummaryRecipe(Model):
    experiment: str
    config: dict[str, Any]  # a config file with this experiment alone, for the manifest
    metrics: list[str]
    plugin_metrics: dict[str, MetricDescription] = Field(default={})
    curves: list[CurveFiles]
    figures: list[str]
    order: dict[str, list[str]]


class PlotRecipe(Model):
    figures: dict[str, Figure]  # by file name
