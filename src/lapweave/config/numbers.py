"""Parsing a config's values: numbers, ranges, and amounts of points."""

import math
import re
from typing import Annotated, Any

from pydantic import BeforeValidator

from lapweave._utils.errors import InputError, require_known
from lapweave.config.formatting import as_text, sort_key
from lapweave.data.splits import Labeled

BYTES_PER_CELL = 4000
MAX_CELLS = 5_000_000
NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|inf")


def as_value(value: Any) -> Any:
    """Convert text such as "1e-6" to a number. Snakemake's `--config` passes numbers as text."""
    if isinstance(value, dict):
        return {str(key): as_value(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [as_value(inner) for inner in value]
    if isinstance(value, str) and NUMBER.fullmatch(value):
        return int(value) if value.lstrip("+-").isdigit() else float(value)
    if not isinstance(value, str | int | float | None):
        raise InputError(f"{value} is not a number or text; put it in quotes")
    return value


def as_list(given: Any) -> list[Any]:
    return given if isinstance(given, list) else [given]


def as_values(given: Any) -> list[Any]:
    """A list or a range, sorted and without repeats, so that its order cannot cause a rerun."""
    given = as_value(given)
    values = _range(given) if isinstance(given, dict) else as_list(given)
    if not values:
        raise InputError("give at least one value")
    distinct = {as_text(value): value for value in values}
    return sorted(distinct.values(), key=sort_key)


def _range(given: dict[str, Any]) -> list[Any]:
    """From `from` to `to`, adding `step` or multiplying by `times`."""
    require_known("key", given, ["from", "to", "times", "step"])
    if len(given) != 3 or not {"from", "to"} <= given.keys():
        raise InputError("a range has `from`, `to`, and `times` or `step`")
    if not all(isinstance(x, int | float) and math.isfinite(x) for x in given.values()):
        raise InputError("a range takes finite numbers")
    first, last = given["from"], given["to"]
    step, times = given.get("step", 0), given.get("times")
    try:
        steps = (last - first) / step if times is None else math.log(last / first, times)
    except (ValueError, ZeroDivisionError):
        steps = -1
    if steps < 0:
        raise InputError(f"this range never gets from {first} to {last}")
    require_cells(steps + 1, "this range")
    places = range(int(steps + 1e-6) + 1)
    values = [first + i * step if times is None else first * times**i for i in places]
    if times is None:  # so that -0.3 + 3 * 0.1 is 0, and not 5.6e-17
        values = [round(value, 12 - int(math.log10(abs(step)))) for value in values]
    return [value if isinstance(value, int) else float(f"{value:.12g}") for value in values]


def as_amount(value: Any) -> int | str:
    """A number of points, or a share as text such as "10%"."""
    value = as_value(value)
    if type(value) in (int, float) and value >= 1 and value % 1 == 0:  # which excludes booleans
        return int(value)
    if isinstance(value, str) and value.endswith("%"):
        share = value.removesuffix("%").strip()
        if NUMBER.fullmatch(share) and 0 < float(share) <= 100:
            return f"{float(share):g}%"
    raise InputError(f"give a whole number, or a share such as 10%; got {value!r}")


def as_labeled(value: Any) -> Labeled:
    """An amount of labels: one for all classes, or a mapping from each class to its own."""
    if not isinstance(value, dict):
        return as_amount(value)
    amounts = {
        name: 0 if amount == 0 else as_amount(amount) for name, amount in as_value(value).items()
    }
    if not any(amounts.values()):
        raise InputError("give at least one class a label")
    return amounts


def as_share(value: Any) -> float:
    """A number from 0 to 1, which may be given in percent."""
    number = as_value(value)
    if isinstance(number, str) and NUMBER.fullmatch(percent := number.removesuffix("%").strip()):
        number = float(percent) / 100
    if type(number) not in (int, float) or not 0 <= number <= 1:
        raise InputError(f"give a share from 0 to 1, such as 0.1 or 10%; got {value!r}")
    return float(number)


def _as_score(value: Any) -> Any:
    return as_share(value) if str(value).endswith("%") else value


Score = Annotated[float, BeforeValidator(_as_score)]  # a metric's value; a share may be in percent
Value = Annotated[Any, BeforeValidator(as_value)]
Values = Annotated[list[Any], BeforeValidator(as_values)]
Amount = Annotated[int | str, BeforeValidator(as_amount)]
LabeledAmount = Annotated[Labeled, BeforeValidator(as_labeled)]


def require_cells(count: float, what: str) -> None:
    if count > MAX_CELLS:
        raise InputError(
            f"{what} makes {count:,.0f} cells, which would need "
            f"{count * BYTES_PER_CELL / 1e9:,.0f} GB of memory; the limit is {MAX_CELLS:,} cells. "
            "Use fewer values or repeats"
        )


Names = Annotated[list[str], BeforeValidator(as_list)]
