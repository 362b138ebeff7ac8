"""`lapweave list`: the methods with their options, and the datasets with their terms."""

import inspect
from collections.abc import Iterator, Mapping
from textwrap import fill

from lapweave.config.formatting import as_text
from lapweave.core.graph import GRAPH_OPTIONS
from lapweave.core.registry import find, names
from lapweave.data.catalog.entries import catalog


def listing() -> Iterator[str]:
    yield "A method is a regularizer, a learner, or regularizer+[modifier+]learner."
    parts = [find(name) for name in names()]
    for kind in ("regularizer", "modifier", "learner"):
        yield f"\n{kind.capitalize()}s"
        for part in (part for part in parts if part.kind == kind):
            yield _entry(part.name, part.summary)
            if options := _options(part.options) + ["side"] * part.takes_pairs:
                yield _entry("", f"Options: {', '.join(options)}")
        if kind == "regularizer":
            yield _entry("(each also has)", ", ".join(_options(GRAPH_OPTIONS)))
    yield "\nDatasets"
    for name, entry in catalog().items():
        sizes = f"{entry['points']:,} points, {entry['classes']} classes"
        yield _entry(name, f"{entry['about']}. {sizes}. {entry['terms']}. {entry['credit']}.")


def _options(options: Mapping[str, inspect.Parameter]) -> list[str]:
    return [
        name if o.default in (None, o.empty) else f"{name}={as_text(o.default)}"
        for name, o in options.items()
    ]


def _entry(name: str, text: str) -> str:
    return fill(text, 100, initial_indent=f"  {name:<18} ", subsequent_indent=" " * 21)
