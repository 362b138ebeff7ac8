"""The config as typed models. docs/config.md is generated from their descriptions."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, JsonValue, model_validator

from lapweave.config.active import AcquisitionVariant, Active
from lapweave.config.claims import Claim
from lapweave.config.figures import Figure
from lapweave.config.formatting import as_text
from lapweave.config.numbers import Amount, Names, Value, Values, as_list, as_value
from lapweave.config.presentation import DisplayName, Table
from lapweave.core.options import Count, Positive
from lapweave.data.spec import DatasetSpec, Model
from lapweave.selection.metric_descriptions import BUILT_IN

Text = Annotated[str, BeforeValidator(lambda value: as_text(as_value(value)))]
RESERVED = ("store", "archive", "logs")  # folders of results/


class Variant(Model, extra="allow"):
    """A method under your own name. Any other key fixes an option, overriding the experiment."""

    base: str = Field(description="A method, such as `plap+kls` or `sklearn.svm.SVC`.")
    tune: dict[str, Values] = Field({}, description="Values to tune over, for this method.")
    select: Literal["validation", "oracle"] | None = Field(
        None, description="Overrides the experiment's."
    )
    __pydantic_extra__: dict[str, Value]


class Settings(Model):
    """What an experiment sets for all datasets, and what each dataset may set for itself."""

    set: dict[str, Value] = Field(
        {},
        description="Options for every method that has them; `labeled`: a number per class (5 by "
        "default), a share such as `10%`, a mapping from classes to either, or a list to run every "
        "sweep at; and `label_noise`: the share of the labels that are wrong.",
    )
    sweep: dict[str, Values] = Field(
        {},
        description="Options to vary, one at a time; each is an axis. Give a list, `{from, to, "
        "times}` or `{from, to, step}`. `t/mu` means whichever of the two a method has.",
    )
    joint: dict[str, Values] = Field(
        {}, description="Two options to vary together, over all pairs of their values."
    )
    tune: dict[str, Values] = Field(
        {}, description="Values to tune over, on each split, by the first metric."
    )
    methods: Names | None = Field(None, description="The methods to compare.")
    train: Amount | None = Field(
        None,
        description="Points per class, or a share, to put in the graph; the rest are held out.",
    )


class Defaults(Model):
    """The keys that an experiment inherits from the top of the file, unless it has its own."""

    seed: Annotated[int, Field(ge=0, lt=2**32)] = Field(
        0, description="The seed of the splits, and of all else that a repeat draws."
    )
    metrics: Annotated[list[str], Field(min_length=1)] = Field(
        ["accuracy"],
        description=f"Any of the [metrics](results.md#metrics) `{'`, `'.join(BUILT_IN)}` and `ap`, "
        "or a plugin's. Methods are compared and tuned by the first.",
    )
    metric_options: dict[str, dict[str, JsonValue]] = Field(
        {}, description="The options of [plugins' metrics](plugins.md#metrics), by metric."
    )
    figures: list[Figure] | None = Field(
        None, description="By default, curves or a heat map for each axis, or else a box plot."
    )
    tables: list[Table] = Field([], description="Tables for a paper, beside `table.tex`.")
    claims: list[Claim] = Field([], description="Statements to test.")


def _as_mapping(names: Any) -> Any:
    if isinstance(names, dict):
        return {name: settings or {} for name, settings in names.items()}
    names = as_list(names)
    if any(isinstance(name, dict | list) for name in names):
        raise ValueError("give a list of names, or a mapping from each name to its own settings")
    return {name: {} for name in names}


class Experiment(Defaults, Settings):
    """Methods compared on the same splits of some datasets."""

    datasets: Annotated[dict[str, Settings], BeforeValidator(_as_mapping)] = Field(
        min_length=1,
        description="Names, or a mapping from each to its own "
        "`set`, `sweep`, `joint`, `tune`, `methods` and `train`.",
    )
    about: str | None = Field(None, description="A line for the report.")
    repeats: Count | None = Field(
        None, description="The number of splits: 10, or 12 official ones."
    )
    splits: Literal["random", "unstratified", "official", "group"] = Field(
        "random",
        description="With `unstratified`, labels are drawn without regard to class, and `labeled` "
        "is their total or their share of all rows. "
        "With `official`, it is the total, as the dataset publishes it. "
        "With `group`, `train` counts groups.",
    )
    select: Literal["validation", "oracle"] = Field(
        "validation",
        description="`oracle` tunes on the hidden labels, and all results say so.",
    )
    search: Literal["grid", "axes"] = Field(
        "grid",
        description="`axes` tunes the learner's options together, and each other option alone.",
    )
    tune_at: Amount | None = Field(
        None, description="Tune once per repeat, at this amount of labels."
    )
    active: Active | None = Field(None, description="Choose the labels by active learning.")
    reseed: bool = Field(
        False,
        description="Give each repeat its own `seed` or `random_state`, even where a method has a "
        "fixed default.",
    )
    time_limit: Positive | None = Field(None, description="The seconds that one cell may take.")
    store_scores: bool = Field(
        False, description="Keep each cell's class scores, for `lapweave.load_scores`."
    )
    published: dict[str, dict[str, float]] = Field(
        {},
        description="Error rates (%) from the literature, by method and dataset, for the amount of "
        "labels in `set`.",
    )

    @property
    def repeat_count(self) -> int:
        return self.repeats or (12 if self.splits == "official" else 10)


class Cells(Model):
    """A filter on cells: the runs of one method on one split. A missing key matches all."""

    experiment: str | None = Field(None, description="An experiment's name.")
    dataset: str | None = Field(None, description="A dataset's name.")
    method: str | None = Field(None, description="A method's name.")
    sweep: str | None = Field(None, description="An axis, or `none`.")
    value: Text | None = Field(None, description="A value of that axis.")
    labeled: Text | None = Field(None, description="An amount of labels.")


class Config(Defaults):
    """The whole file. Its `seed`, `metrics`, `figures`, `tables` and `claims` are defaults."""

    experiments: Annotated[dict[str, Experiment], Field(min_length=1)] = Field(
        description="Each writes `results/<name>/`."
    )
    datasets: dict[str, DatasetSpec] = Field(
        {}, description="Your own data, and variants of the catalog's."
    )
    methods: dict[str, Variant] = Field({}, description="Named variants of methods.")
    acquisitions: dict[str, AcquisitionVariant] = Field(
        {}, description="Named variants of acquisitions."
    )
    plugins: Names = Field([], description="Python files that add [methods and more](plugins.md).")
    names: dict[str, DisplayName] = Field(
        {},
        description="What tables, figures and the report call methods, datasets, axes and "
        "metrics. A name may hold [formulas](paper.md#names-order-and-highlight).",
    )
    highlight: Names = Field([], description="The method, or methods, to make stand out.")
    only: Annotated[list[Cells], Field(min_length=1)] | None = Field(
        None, description="Run just these cells."
    )

    @model_validator(mode="after")
    def _check_names_and_apply_defaults(self) -> Self:
        defaults = Defaults.model_fields.keys() & self.model_fields_set
        for name, experiment in self.experiments.items():
            if not re.fullmatch(r"\w[\w .%+-]{0,99}", name) or name.lower() in RESERVED:
                raise ValueError(
                    f"experiments: {name!r} cannot name a folder of results; use letters, digits, "
                    f"spaces and . % + - _, and none of {', '.join(RESERVED)}"
                )
            for key in defaults - experiment.model_fields_set:
                setattr(experiment, key, getattr(self, key))
        if len({name.lower() for name in self.experiments}) < len(self.experiments):
            raise ValueError("experiments: two names differ only in letter case")
        return self
