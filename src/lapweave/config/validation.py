"""Validating a config, and explaining its first mistake in one line."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from lapweave._utils.errors import InputError, unknown
from lapweave.config.plugin_options import with_checked_plugins
from lapweave.config.schema import Config
from lapweave.data.catalog.entries import catalog
from lapweave.data.dataset_plugins import PLUGIN_DATASETS
from lapweave.data.spec import DatasetSpec

FOR_OWN_FILES = {
    "labels",
    "label",
    "id",
    "group",
    "ignore",
    "sheet",
    "header",
    "unlabeled",
    "decimal",
    "columns",
}
# pydantic adds these to an error's location, though they are types and not keys of the config.
UNION_BRANCHES = ("str", "int", "constrained-float")


def validated(settings: Mapping[str, Any]) -> Config:
    try:
        return Config.model_validate(settings)
    except ValidationError as error:
        raise InputError(_explained(min(error.errors(), key=_priority))) from None


def _priority(problem: Mapping[str, Any]) -> tuple[bool, bool]:
    """Sort the most helpful error first.

    A misspelled key also leaves the right one missing, but is the cause. And of the errors that a
    union gives for a wrong word, the best lists the valid words.
    """
    is_word = problem["type"] == "literal_error" and isinstance(problem["input"], str)
    return problem["type"] != "extra_forbidden", not is_word


def _explained(problem: Mapping[str, Any]) -> str:
    path = [
        str(step)
        for step in problem["loc"]
        if not set(str(step)) & set("[(") and step not in UNION_BRANCHES
    ]
    if problem["type"] == "extra_forbidden":
        message = unknown("key", path.pop(), _keys_at(Config, path))
    elif problem["type"] == "literal_error":
        choices = problem["ctx"]["expected"].replace(" or ", ", ").replace("'", "").split(", ")
        message = unknown("value", problem["input"], choices)
    elif problem["type"] == "missing":
        message = "this key is required"
    elif problem["type"] == "value_error":
        message = str(problem["ctx"]["error"])
    else:
        wanted = "must be a mapping" if problem["type"] == "model_type" else problem["msg"]
        message = f"{wanted.replace('Input should', 'must')}; got {problem['input']!r}"
    return f"{'.'.join(path)}: {message}" if path else message


def _keys_at(model: type[BaseModel], path: list[str]) -> list[str]:
    """The valid keys at a path. After a field with several models comes a name or an index."""
    steps = iter(path)
    for step in steps:
        annotation = model.model_fields[step].annotation
        model = next(_models_in(annotation))
        if annotation not in (model, model | None):
            next(steps, None)
    return list(model.model_fields)


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type(BaseModel)):
        yield annotation
    for inner in get_args(annotation):
        yield from _models_in(inner)


@contextmanager
def at(key: str) -> Iterator[None]:
    """Prefix any `InputError` from the block with the config key that it is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{key}: {error}") from None


def resolved_dataset(config: Config, name: str) -> DatasetSpec:
    """A dataset's spec with all that it inherits through `base`."""
    spec = _inherited(config, name)
    with at(name):
        return with_checked_plugins(spec)


def _inherited(config: Config, name: str, seen: tuple[str, ...] = ()) -> DatasetSpec:
    if name not in config.datasets or name in seen:
        if name in catalog():
            return DatasetSpec(base=name)
        if name in PLUGIN_DATASETS.found:
            return DatasetSpec(plugin=name)
        if name in seen:
            raise InputError(f"the dataset {name!r} is its own base")
        others = [*PLUGIN_DATASETS.found, *config.datasets]
        raise InputError(unknown("dataset", name, [*catalog(), *others]))
    spec = config.datasets[name]
    if spec.base:
        own = spec.model_dump(include=spec.model_fields_set - {"base"})
        spec = _inherited(config, spec.base, (*seen, name)).model_copy(update=own)
    misplaced = FOR_OWN_FILES & spec.model_dump(exclude_defaults=True).keys()
    if spec.plugin:
        misplaced -= {"unlabeled"}
    if (source := spec.base or spec.plugin) and misplaced:
        raise InputError(f"{name}: `{min(misplaced)}` is for your own files, not for {source}")
    return spec
