"""What a job's result depends on besides its recipe: its code, and users' files."""

import ast
import hashlib
import json
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from lapweave.datasets.members import files_under
from lapweave.files import digest_file
from lapweave.home import PACKAGE


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:16]


def digest_path(path: Path) -> str:
    """The content of a file, or the names and contents of a folder's files."""
    if not path.is_dir():
        return digest_file(path)[:16] if path.exists() else ""
    return digest([(str(f.relative_to(path)), digest_file(f)) for f in files_under(path)])


def package_files() -> list[Path]:
    return sorted(file for file in PACKAGE.rglob("*.py") if file.parent.name != "scripts")


def with_imports(files: Iterable[Path], beside: Path | None = None) -> list[Path]:
    """The files, and all that they import from this package or from the folder `beside`."""
    found, waiting = set(), list(files)
    while waiting:
        if (file := waiting.pop()) not in found:
            found.add(file)
            waiting += _imported(file, beside, file.read_bytes()) if file.suffix == ".py" else []
    return sorted(found)


@cache
def _imported(file: Path, beside: Path | None, source: bytes) -> list[Path]:
    imported = []
    for level, parts in _imports(ast.parse(source)):
        root = (
            file.parents[level - 1]
            if level
            else PACKAGE.parent
            if parts[0] == "lapweave"
            else beside
        )
        if root is None:
            continue
        for depth in range(1, len(parts) + 1):
            module = root.joinpath(*parts[:depth])
            imported += [module.with_suffix(".py"), module / "__init__.py"]
    # The package's own __init__ files only export names, and one holds the version.
    own = [path for path in imported if path.name == "__init__.py" and PACKAGE in path.parents]
    return [path for path in set(imported) - set(own) if path.is_file()]


def _imports(tree: ast.AST) -> Iterator[tuple[int, list[str]]]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((0, alias.name.split(".")) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = node.module.split(".") if node.module else []
            yield from ((node.level, [*module, alias.name]) for alias in node.names)
