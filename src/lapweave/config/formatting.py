"""Option values as the text that tables show, and their order along an axis."""

import json
from typing import Any

NO_SWEEP = "none"  # in the column `sweep`, for a method that ran in a single setting
ROUND = "round"  # the axis of active learning
LABEL_NOISE = "label_noise"
JOINT = " x "  # between the two options of a joint sweep, and between their values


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


def joint_parts(text: str) -> list[str]:
    """The two options of a joint sweep's axis, or the two values of one of its cells."""
    return text.split(JOINT)


def is_joint(sweep: str) -> bool:
    return JOINT in sweep


def sort_key(value: Any) -> tuple[tuple[bool, float, str], ...]:
    """Numbers in increasing order, then text in alphabetical order; joint values part by part."""
    parts = [(as_position(part), part) for part in joint_parts(as_text(value))]
    return tuple((position is None, position or 0, part) for position, part in parts)
