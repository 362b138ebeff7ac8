"""The API reference, as Markdown, from the NumPy-style docstrings."""

import inspect
import re
import textwrap
from collections.abc import Iterator
from typing import Any

import lapweave
from lapweave.core.graph import Graph
from lapweave.core.query import Query
from lapweave.core.registry import Facts
from lapweave.numerics.neighbors.search import Neighbors
from lapweave.patches import sum_patches

PUBLIC = {f"lapweave.{name}": getattr(lapweave, name) for name in lapweave.__all__}
PUBLIC["lapweave.patches.sum_patches"] = sum_patches
HANDED_TO_PLUGINS = {kind.__name__: kind for kind in (Neighbors, Graph, Query, Facts)}
LISTS = ("Parameters", "Attributes", "Returns", "Yields", "Raises")


def reference() -> str:
    return "\n\n".join(
        block
        for name, value in (PUBLIC | HANDED_TO_PLUGINS).items()
        for block in _entry(name, value)
    )


def _entry(name: str, value: Any) -> Iterator[str]:
    yield f"## `{name}`"
    yield from _markdown(inspect.getdoc(value) or "")
    if name in PUBLIC and inspect.isclass(value):
        for method, function in inspect.getmembers(value, inspect.isfunction):
            if not method.startswith("_") and function.__module__.startswith("lapweave"):
                yield f"### `{value.__name__}.{method}`"
                yield from _markdown(inspect.getdoc(function) or "")


def _markdown(docstring: str) -> Iterator[str]:
    summary, *sections = re.split(r"^(\w[\w ]*)\n-{3,}\n", docstring, flags=re.MULTILINE)
    yield summary.strip()
    for title, body in zip(sections[::2], sections[1::2], strict=True):
        yield f"**{title}**"
        if title in LISTS:
            yield "\n".join(map(_item, re.split(r"\n+(?=\S)", body.strip())))
        else:
            yield f"```pycon\n{body.strip()}\n```" if title == "Examples" else body.strip()


def _item(text: str) -> str:
    head, _, description = text.partition("\n")
    name, _, kind = head.partition(" : ")
    line = f"- `{name}`" + (f" ({kind})" if kind else "")
    return f"{line}: {' '.join(textwrap.dedent(description).split())}".removesuffix(": ")
