from collections.abc import Mapping
from inspect import Parameter
from textwrap import fill

from lapweave.cli.arguments import DEFAULT_CONFIG, ConfigFile
from lapweave.config.formatting import as_text


def list_names(config: ConfigFile = DEFAULT_CONFIG) -> None:
    """List the methods and datasets, including a config's plugins."""
    from lapweave.config.validation import validated
    from lapweave.config.yaml_files import read_settings
    from lapweave.core.graph import GRAPH_OPTIONS
    from lapweave.core.plugins import load_plugins
    from lapweave.core.registry import find, names
    from lapweave.data.catalog.entries import catalog

    if config != DEFAULT_CONFIG or config.exists():
        load_plugins(validated(read_settings([config])).plugins)
    print("A method is a regularizer, a learner, or regularizer+[modifier+]learner.")
    parts = [find(name) for name in names()]
    for kind in ("regularizer", "modifier", "learner"):
        print(f"\n{kind.capitalize()}s")
        for part in (part for part in parts if part.kind == kind):
            _print_entry(part.name, part.summary)
            if options := _with_defaults(part.options) + ["side"] * part.takes_pairs:
                _print_entry("", f"Options: {', '.join(options)}")
        if kind == "regularizer":
            _print_entry("(each also has)", ", ".join(_with_defaults(GRAPH_OPTIONS)))
    print("\nDatasets")
    for name, entry in catalog().items():
        sizes = f"{entry['points']:,} points, {entry['classes']} classes"
        _print_entry(name, f"{entry['about']}. {sizes}. {entry['terms']}. {entry['credit']}.")


def _with_defaults(options: Mapping[str, Parameter]) -> list[str]:
    return [
        name if option.default in (None, option.empty) else f"{name}={as_text(option.default)}"
        for name, option in options.items()
    ]


def _print_entry(name: str, text: str) -> None:
    print(fill(text, 100, initial_indent=f"  {name:<18} ", subsequent_indent=" " * 21))
