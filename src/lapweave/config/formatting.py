"""Option values as the text that tables show, and their order along an axis."""

import json
from typing import Any

NO_SWEEP = "none"  # in the column `sweep`, for a method that ran in a single setting


def as_text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:.12g}"
    return value if isinstance(value, str) else json.dumps(value, sort_keys=True)


def as_position(value: Any) -> float | None:
    """A value as a number, such as 10 for "10%"; None if it is not one."""
    try:
        return float(as_text(value).removesuffix("%"))
    except ValueError:
        return None


def sort_key(value: Any) -> tuple[bool, float, str]:
    """Numbers in increasing order, then text in alphabetical order."""
    position = as_position(value)
    return position is None, position or 0, as_text(value)
