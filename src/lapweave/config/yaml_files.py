"""Reading config files into plain dictionaries.

Snakemake's own reader is not used, since it takes `no` for false and allows repeated keys.
"""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from lapweave._utils.errors import InputError


def read_settings(
    files: Iterable[Path], overrides: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """Merge the files and then `overrides`. For each key, the last value wins."""
    settings: dict[str, Any] = {}
    for layer in [*map(_read, files), overrides or {}]:
        try:
            settings = _merged(settings, layer)
            json.dumps(settings, default=str, skipkeys=True)  # raises if there is a cycle
        except (RecursionError, ValueError):
            raise InputError("the config contains itself, through a YAML anchor") from None
    return settings


def _read(path: Path) -> dict[str, Any]:
    try:
        settings = YAML(typ="safe", pure=True).load(Path(path))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", error)
        line = f", line {mark.line + 1}" if mark else ""
        raise InputError(f"{path}{line}: {str(problem).split(' with value')[0]}") from None
    if not isinstance(settings, dict):
        raise InputError(f"{path} must be a mapping with the key `experiments`")
    return settings


def _merged(base: Any, over: Any) -> Any:
    if isinstance(over, list):  # so that its mappings' keys become text too
        return [_merged(None, item) for item in over]
    if not isinstance(over, Mapping):
        return over
    base = base if isinstance(base, dict) else {}
    return base | {str(key): _merged(base.get(str(key)), value) for key, value in over.items()}
