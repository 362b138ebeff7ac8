"""Short hashes of values, of users' files and of code."""

import ast
import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from lapweave._utils.files import digest_file
from lapweave._utils.source_cache import kept_by_source
from lapweave._utils.sources import statements
from lapweave.data.io.listing import files_under

DOCUMENTED = ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:16]


def digest_path(path: Path) -> str:
    """The content of a file, or the names and contents of a folder's files; empty if missing."""
    if not path.is_dir():
        return digest_file(path)[:16] if path.exists() else ""
    return digest([(str(f.relative_to(path)), digest_file(f)) for f in files_under(path)])


def digest_meaning(path: Path) -> str:
    """Like `digest_path`, but blind to Python's comments, docstrings, layout and fields' help."""
    if path.suffix == ".py":
        with suppress(OSError, SyntaxError, ValueError):
            return _digest_source(path, path.read_bytes())
    return digest_path(path)


@kept_by_source
def _digest_source(source: bytes) -> str:
    tree = ast.parse(source)
    for node in list(ast.walk(tree) if b"Field(" in source else statements(tree)):
        if isinstance(node, DOCUMENTED) and ast.get_docstring(node, False) is not None:
            del node.body[0]
        elif isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Field":
            node.keywords = [word for word in node.keywords if word.arg != "description"]
    return digest(ast.unparse(tree))


def digest_listing(folder: Path) -> str:
    """A folder's entries, and its files' contents, which compiled code may have read unseen.

    The working folder has the config too, so only the names count there.
    """
    entries = sorted(folder.glob("[!.]*"))
    if Path.cwd().is_relative_to(folder.resolve()):
        return digest([entry.name for entry in entries])
    entries = [entry for entry in entries if entry.name != "__pycache__"]
    return digest([(entry.name, entry.is_file() and digest_meaning(entry)) for entry in entries])
