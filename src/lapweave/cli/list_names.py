from collections.abc import Iterable, Mapping
from inspect import Parameter
from textwrap import fill
from typing import TYPE_CHECKING

from lapweave.cli.arguments import DEFAULT_CONFIG, ConfigFile
from lapweave.config.formatting import as_text

if TYPE_CHECKING:
    from lapweave.core.namespaces import Registered


def list_names(config: ConfigFile = DEFAULT_CONFIG) -> None:
    """List the methods, acquisitions, metrics and datasets, including a config's plugins."""
    from lapweave.config.validation import validated
    from lapweave.config.yaml_files import read_settings
    from lapweave.core.graph import GRAPH_OPTIONS
    from lapweave.core.plugins import load_plugins
    from lapweave.core.registry import ACQUISITIONS, METHODS
    from lapweave.data.catalog.entries import catalog
    from lapweave.data.dataset_plugins import PLUGIN_DATASETS
    from lapweave.data.features.descriptor_plugins import DESCRIPTORS
    from lapweave.selection.metric_descriptions import BUILT_IN
    from lapweave.selection.metric_plugins import PLUGIN_METRICS

    if config != DEFAULT_CONFIG or config.exists():
        load_plugins(validated(read_settings([config])).plugins)
    print("A method is a regularizer, a learner, or regularizer+[modifier+]learner.")
    parts = list(map(METHODS.find, METHODS.names()))
    for kind in ("regularizer", "modifier", "learner"):
        print(f"\n{kind.capitalize()}s")
        _print_functions(part for part in parts if part.kind == kind)
        if kind == "regularizer":
            _print_entry("(each also has)", ", ".join(_with_defaults(GRAPH_OPTIONS)))
    print("\nAcquisitions")
    _print_functions(map(ACQUISITIONS.find, ACQUISITIONS.names()))
    print("\nMetrics")
    for name, metric in BUILT_IN.items():
        _print_entry(name, f"{metric.title}; {'higher' if metric.sign > 0 else 'lower'} is better")
    _print_entry("ap", "each class's average precision")
    _print_functions(PLUGIN_METRICS.found.values())
    print("\nDatasets")
    for name, entry in catalog().items():
        sizes = f"{entry['points']:,} points, {entry['classes']} classes"
        _print_entry(name, f"{entry['about']}. {sizes}. {entry['terms']}. {entry['credit']}.")
    _print_functions(PLUGIN_DATASETS.found.values())
    if DESCRIPTORS.found:
        print("\nDescriptors")
        _print_functions(DESCRIPTORS.found.values())


def _print_functions(functions: Iterable["Registered"]) -> None:
    for each in functions:
        _print_entry(each.name, each.summary or "(no docstring)")
        side = ["side"] if getattr(each, "takes_pairs", False) else []
        if options := _with_defaults(each.options) + side:
            _print_entry("", f"Options: {', '.join(options)}")


def _with_defaults(options: Mapping[str, Parameter]) -> list[str]:
    return [
        name if option.default in (None, option.empty) else f"{name}={as_text(option.default)}"
        for name, option in options.items()
    ]


def _print_entry(name: str, text: str) -> None:
    print(fill(text, 100, initial_indent=f"  {name:<18} ", subsequent_indent=" " * 21))
