"""Options' values as text: as tables show them, and in the order that axes run."""

import json
from typing import Any

NO_SWEEP = "none"


def as_text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:.12g}"
    return value if isinstance(value, str) else json.dumps(value, sort_keys=True)


def as_position(value: Any) -> float | None:
    """Where a value lies on a numeric axis; a share lies at its percentage."""
    try:
        return float(as_text(value).removesuffix("%"))
    except ValueError:
        return None


def sort_key(value: Any) -> tuple[bool, float, str]:
    position = as_position(value)
    return position is None, position or 0, as_text(value)
