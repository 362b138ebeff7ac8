"""The datasets known by name."""

import tomllib
from functools import cache
from typing import Any

from lapweave._utils.errors import InputError, unknown
from lapweave._utils.locations import PIPELINE

Entry = dict[str, Any]
CATALOG = PIPELINE / "data" / "catalog.toml"


@cache
def catalog() -> dict[str, Entry]:
    return tomllib.loads(CATALOG.read_text(encoding="utf-8"))


def entry(name: str) -> Entry:
    if name not in catalog():
        raise InputError(unknown("dataset", name, catalog()))
    return {"name": name} | catalog()[name]
