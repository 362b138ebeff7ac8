"""How a config describes a dataset."""

import os
from collections.abc import Iterable
from typing import Annotated, ClassVar, Literal, Self, get_args

from pydantic import BaseModel, ConfigDict, Field, JsonValue, model_validator

from lapweave._utils.errors import InputError
from lapweave.core.options import Count, Positive

SOURCES = ("base", "table", "images", "meshes", "plugin")
PATHS = ("table", "images", "meshes", "labels", "graph", "pairs")
TFIDF = "tfidf"
DEFAULT_ENCODER = "all-MiniLM-L6-v2"

StatedKind = Literal[
    "number", "boolean", "category", "date", "date-dmy", "date-mdy", "text", "vector", "id"
]


def stated_kinds(pairs: Iterable[str]) -> dict[str, str]:
    """The spec's `columns`, from the NAME=KIND pairs of a command line."""
    kinds = {}
    for pair in pairs:
        name, equals, kind = pair.rpartition("=")
        if not equals or kind not in get_args(StatedKind):
            valid = ", ".join(get_args(StatedKind))
            raise InputError(f"--column {pair!r} must be NAME=KIND, with one of the kinds {valid}")
        kinds[name] = kind
    return kinds


class Model(BaseModel):
    """The base of specs, configs and recipes. An unknown key is an error."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, defer_build=True)


class DatasetSpec(Model):
    """Your own data, or a variant of another dataset."""

    may_lack_labels: ClassVar[bool] = False  # for `predict --next`, which asks for the first ones

    base: str | None = Field(None, description="The dataset that this one is a variant of.")
    table: str | None = Field(None, description="A CSV, TSV, xlsx, Parquet, npz, mat or HDF5 file.")
    images: str | None = Field(None, description="A folder, zip or tar file of images.")
    meshes: str | None = Field(
        None, description="A folder, zip or tar file of OFF, OBJ, STL or PLY files."
    )
    plugin: str | None = Field(
        None, description="A [plugin's dataset](plugins.md#datasets). `base` can name one too."
    )
    plugin_options: dict[str, JsonValue] = Field({}, description="That dataset's options.")
    labels: str | None = Field(
        None,
        description="A table that labels a table's rows, images, meshes or a graph's nodes by "
        "name. Without it, a file's class is its subfolder.",
    )
    label: str | None = Field(
        None, description="The column or array of labels; `label` or `y` by default."
    )
    minus_one: Literal["class", "unlabeled"] | None = Field(
        None, description="What the label -1 means, if the labels leave that ambiguous."
    )
    unlabeled: list[str] | Literal["guess"] | None = Field(
        None,
        description="Labels that mean no label, such as `[Unknown]`. With `[]` every word is a "
        "class, and `guess` decides as `predict` does.",
    )
    id: str | None = Field(None, description="The column that names the rows.")
    group: str | None = Field(None, description="The column of groups, for `splits: group`.")
    ignore: list[str] = Field([], description="Columns that are not features.")
    sheet: str | None = Field(
        None, description="A workbook's sheet, if several have the label column."
    )
    header: bool | None = Field(
        None, description="Whether the table has a row of column names, if that is ambiguous."
    )
    decimal: Literal[".", ","] | None = Field(
        None, description="The decimal mark, if the table is ambiguous."
    )
    features: str | list[str] | None = Field(
        None,
        description="For images, `pixels` (the default), `dinov2-small`, a timm model's name or "
        "folder, or a list of these, which become views. For a table, the columns or the array to "
        "use.",
    )
    descriptor: str | None = Field(
        None, description="A [plugin's function](plugins.md#features) that computes the features."
    )
    descriptor_options: dict[str, JsonValue] = Field({}, description="That function's options.")
    columns: dict[str, StatedKind] = Field(
        {}, description="The kinds of the columns that would otherwise be misread, by name."
    )
    encoder: str | None = Field(
        None,
        description="For free text, a sentence encoder's name or folder, or `tfidf`. "
        f"In a config, the default is `{DEFAULT_ENCODER}`, which needs the `text` extra.",
    )
    size: Annotated[int, Field(ge=1, le=512)] = Field(
        32, description="The side of an image as `pixels`."
    )
    scale: Positive | Literal["standard", "unit"] | None = Field(
        None,
        description="A factor, `standard` columns or `unit` rows. Held-out points never affect it.",
    )
    components: Count | None = Field(None, description="Keep this many principal components.")
    classes: list[str] | None = Field(None, description="Keep only these classes.")
    per_class: Count | dict[str, Count] | None = Field(
        None, description="Keep a fixed random sample of each class, or of each that is named."
    )
    imbalance: Annotated[float, Field(ge=1, allow_inf_nan=False)] | None = Field(
        None,
        description="Thin the classes to a long tail, in which the largest has this many times the "
        "rows of the smallest.",
    )
    sample: Count | None = Field(
        None, description="Keep a fixed random sample of this many rows, with the classes' shares."
    )
    exclude: list[str] = Field(
        [], description="Leave out the rows, files or subfolders with these names."
    )
    views: list[str] | dict[str, list[str]] | None = Field(
        None, description="The views to keep, or for a table each view's columns."
    )
    class_groups: list[list[str]] | None = Field(
        None, description="Groups of classes for `within_groups`, which leaks hidden labels."
    )
    graph: str | None = Field(
        None,
        description="Your own graph: a matrix, or a table of `source`, `target` and `weight`.",
    )
    pairs: str | None = Field(
        None,
        description="Constraints: a table of `source`, `target` and `link` (`must` or `cannot`).",
    )

    @property
    def feature_names(self) -> list[str]:
        """`features` as a list, though a config may give a single name."""
        return [self.features] if isinstance(self.features, str) else self.features or []

    @property
    def networks(self) -> list[str]:
        """The pretrained networks, by name or folder, that describe the images."""
        built_in = ("pixels", "d2", "sensors")
        return [] if self.table else [name for name in self.feature_names if name not in built_in]

    @property
    def models(self) -> list[str]:
        """The networks and the sentence encoder, any of which may be a folder."""
        return self.networks + ([] if self.encoder in (None, TFIDF) else [str(self.encoder)])

    @property
    def paths(self) -> list[str]:
        """The user's files and folders that the dataset is read from."""
        given = [getattr(self, key) for key in PATHS]
        return [*filter(None, given), *filter(os.path.isdir, self.models)]

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        given = [key for key in SOURCES if getattr(self, key) is not None]
        if len(given) > 1 or not (given or (self.graph and (self.labels or self.may_lack_labels))):
            raise ValueError(f"give one of {', '.join(SOURCES)}, or a graph with labels")
        return self
