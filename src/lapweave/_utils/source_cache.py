"""Keeping what is derived from the package's source files beside their bytecode.

Parsing them all would otherwise take most of the time of making a plan.
"""

import hashlib
import inspect
import json
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar, cast

from lapweave._utils.files import write_text
from lapweave._utils.locations import IS_INSTALLED, PACKAGE

T = TypeVar("T")


def kept_by_source(derive: Callable[[bytes], T]) -> Callable[[Path, bytes], T]:
    """Cache a function of a file's bytes whose result is JSON, on disk only in a checkout."""
    # A result is also out of date if Python or the code that derives it has changed.
    code = Path(inspect.getfile(derive)), Path(__file__).with_name("sources.py")
    version = b"".join([sys.version.encode(), *map(Path.read_bytes, code)])

    @cache
    def kept(file: Path, source: bytes) -> T:
        if IS_INSTALLED or not file.is_relative_to(PACKAGE):
            return derive(source)
        entry = file.parent / "__pycache__" / f"{file.stem}.{derive.__name__}.json"
        key = hashlib.sha256(version + source).hexdigest()
        with suppress(OSError, ValueError, KeyError):
            return cast(T, json.loads(entry.read_bytes())[key])
        result = derive(source)
        with suppress(OSError):  # the folder may be read-only
            write_text(entry, json.dumps({key: result}))
        return result

    return kept
