"""Checking how a config uses plugins' metrics, datasets and descriptors."""

from lapweave._utils.errors import InputError
from lapweave.config.numbers import as_value
from lapweave.core.namespaces import Registered
from lapweave.core.option_checks import checked
from lapweave.core.options import Options
from lapweave.data.dataset_plugins import PLUGIN_DATASETS
from lapweave.data.features.descriptor_plugins import DESCRIPTORS
from lapweave.data.spec import DatasetSpec


def given_options(plugin: Registered, given: Options) -> Options:
    """The options as plain values, for a recipe. A job converts them to their annotated types."""
    with plugin.explaining_errors():
        checked(given, known := plugin.options)
        for name, option in known.items():
            if option.default is option.empty and name not in given:
                raise InputError(f"its option `{name}` has no default, so the config must set it")
    return {
        name: as_value(value) if known[name].annotation is known[name].empty else value
        for name, value in sorted(given.items())
    }


def data_functions(spec: DatasetSpec) -> list[tuple[Registered, Options]]:
    """The functions that make a dataset and its features, each with its options."""
    plugins: list[tuple[Registered, Options]] = []
    if spec.plugin:
        plugins.append((PLUGIN_DATASETS.find(spec.plugin), spec.plugin_options))
    if spec.descriptor:
        plugins.append((DESCRIPTORS.find(spec.descriptor), spec.descriptor_options))
    return plugins


def with_checked_plugins(spec: DatasetSpec) -> DatasetSpec:
    for key in ("plugin", "descriptor"):
        if getattr(spec, f"{key}_options") and not getattr(spec, key):
            raise InputError(f"`{key}_options` needs a `{key}`")
    if mistaken := [name for name in spec.networks if name in DESCRIPTORS.found]:
        raise InputError(f"{mistaken[0]!r} is a plugin; give it as `descriptor`, not as `features`")
    if spec.descriptor and (spec.views or (spec.features and not spec.table)):
        raise InputError("a `descriptor` cannot be combined with `views` or other `features`")
    keys = {"dataset": "plugin_options", "descriptor": "descriptor_options"}
    options = {keys[each.kind]: given_options(each, given) for each, given in data_functions(spec)}
    return spec.model_copy(update=options)
