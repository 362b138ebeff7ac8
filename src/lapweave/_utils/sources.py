"""The source files that a piece of the package depends on."""

import ast
import os
from collections.abc import Container, Iterable, Iterator
from functools import cache
from pathlib import Path

from lapweave._utils.locations import PACKAGE
from lapweave._utils.source_cache import kept_by_source


def with_imports(files: Iterable[Path], without: Container[Path] = ()) -> list[Path]:
    """The files, and every module of this package that they import, directly or not."""
    found = set()
    waiting = list(files)
    while waiting:
        file = waiting.pop()
        if file not in found and file not in without:
            found.add(file)
            if file.suffix == ".py":
                waiting += _imported(file, file.read_bytes())
    return sorted(found)


def statements(node: ast.AST) -> Iterator[ast.AST]:
    """Like `ast.walk`, but much faster, since it does not enter expressions."""
    yield node
    for block in ("body", "orelse", "handlers", "finalbody", "cases"):
        for inner in getattr(node, block, ()):
            yield from statements(inner)


@cache
def _imported(file: Path, source: bytes) -> list[Path]:
    # A package's __init__ only describes it and exports names, so it is left out.
    modules = {
        f"{file.parents[level - 1] if level else PACKAGE}/{'/'.join(parts[:depth])}.py"
        for level, parts in _imports(file, source)
        for depth in range(1, len(parts) + 1)
    }
    return list(map(Path, filter(os.path.isfile, modules)))


@kept_by_source
def _imports(source: bytes) -> list[tuple[int, list[str]]]:
    """Each import from this package: its number of leading dots, and its name from there on."""
    found = []
    for node in statements(ast.parse(source)):
        if not isinstance(node, ast.Import | ast.ImportFrom):
            continue
        level, module = getattr(node, "level", 0), getattr(node, "module", None)
        for alias in node.names:
            parts = f"{module}.{alias.name}".split(".") if module else alias.name.split(".")
            if level or parts[0] == "lapweave":
                found.append((level, parts if level else parts[1:]))
    return found
