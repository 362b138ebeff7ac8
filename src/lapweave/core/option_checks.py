"""Checking options against the annotations of the functions that take them."""

import inspect
from collections.abc import Mapping
from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from lapweave._utils.errors import InputError, unknown
from lapweave.core.options import Options, Share


def checked(options: Mapping[str, Any], known: Mapping[str, inspect.Parameter]) -> Options:
    if extra := options.keys() - known.keys():
        raise InputError(unknown("option", min(extra), known))
    return {name: checked_value(known[name], value) for name, value in options.items()}


def checked_value(option: inspect.Parameter, value: Any) -> Any:
    if option.annotation is option.empty:
        return value
    is_share = option.annotation in (Share, Share | None)
    if is_share and isinstance(value, str) and value.endswith("%"):
        value = checked_value(option.replace(annotation=float), value[:-1]) / 100
    try:
        result = _adapter(option.annotation).validate_python(value)
    except ValidationError as error:
        reason = error.errors()[0]["msg"].replace("Input should", "must", 1)
        raise InputError(f"{option.name} {reason}; got {value!r}") from None
    if isinstance(value, bool) and not isinstance(result, bool):
        raise InputError(f"{option.name} must be a number; got {value!r}")
    return result


_adapter = cache(TypeAdapter)
