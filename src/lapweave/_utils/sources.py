"""The source files that a piece of the package depends on."""

import ast
import os
from collections.abc import Container, Iterable, Iterator
from functools import cache
from pathlib import Path

from lapweave._utils.locations import PACKAGE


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
        f"{folder}/{'/'.join(parts[:depth])}.py"
        for folder, parts in _imports(file, ast.parse(source))
        for depth in range(1, len(parts) + 1)
    }
    return list(map(Path, filter(os.path.isfile, modules)))


def _imports(file: Path, tree: ast.AST) -> Iterator[tuple[Path, list[str]]]:
    """Each import from this package, as the folder that it starts in and its dotted name."""
    for node in statements(tree):
        if not isinstance(node, ast.Import | ast.ImportFrom):
            continue
        level, module = getattr(node, "level", 0), getattr(node, "module", None)
        for alias in node.names:
            parts = f"{module}.{alias.name}".split(".") if module else alias.name.split(".")
            if level:
                yield file.parents[level - 1], parts
            elif parts[0] == "lapweave":
                yield PACKAGE, parts[1:]
