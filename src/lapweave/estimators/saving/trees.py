"""Between a tree of fitted objects and plain JSON, with its arrays set apart.

Text, finite numbers, booleans, None and lists are themselves. Anything else is a JSON object, whose
`type` says what it is.
"""

import dataclasses
import datetime
import hashlib
import math
from collections.abc import Callable, Mapping
from decimal import Decimal
from inspect import isroutine
from pathlib import Path
from typing import Any
from uuid import UUID

import numpy as np
import pandas as pd
from scipy import sparse

from lapweave._utils.errors import InputError
from lapweave.estimators.saving.bounds import SEARCHES, CheckedSearch, checked_sparse
from lapweave.estimators.saving.catalog import CLASSES, FUNCTIONS, name_of, named
from lapweave.numerics.arrays import Array

ARRAY_KINDS = "biufSUMm"  # numbers, text of a fixed width, and times
LARGEST_COUNT = 2**25  # a whole number in a field may become the length of an array
# Values that are saved as their text, and how each is read back. Most are names of classes.
SPELLED: dict[str, tuple[type, Callable[[str], Any]]] = {
    "float": (float, float),
    "decimal": (Decimal, Decimal),
    "path": (type(Path()), Path),
    "uuid": (UUID, UUID),
    "date": (datetime.date, datetime.date.fromisoformat),
    "time": (datetime.time, datetime.time.fromisoformat),
    "datetime": (datetime.datetime, datetime.datetime.fromisoformat),
    "timestamp": (pd.Timestamp, pd.Timestamp),
    "timedelta": (pd.Timedelta, pd.Timedelta),
}


def flattened(value: Any, arrays: dict[str, Array]) -> Any:
    """The value as JSON. Its arrays are added to `arrays` by their content, so each only once."""

    def flat(part: Any) -> Any:
        return flattened(part, arrays)

    kind = type(value)
    if value is None or kind in (str, int, bool) or (kind is float and math.isfinite(value)):
        return value
    if kind is list:
        return list(map(flat, value))
    if kind is tuple:
        return {"type": "tuple", "items": flat(list(value))}
    if isinstance(value, Mapping):
        return {"type": "dict", "items": [[flat(key), flat(part)] for key, part in value.items()]}
    if isinstance(value, np.ndarray) and value.dtype.kind in ARRAY_KINDS:
        arrays.setdefault(name := _name_by_content(value), value)
        return {"type": "array", "name": name}
    if isinstance(value, np.ndarray) and value.ndim == 1:
        name = "string array" if value.dtype.kind == "T" else "object array"
        return {"type": name, "items": flat(value.tolist())}
    if isinstance(value, np.generic):  # a Python float would not promote single precision
        return {"type": "scalar", "dtype": value.dtype.str, "value": flat(value.item())}
    if kind is sparse.csr_array:
        parts = [value.data, value.indices, value.indptr, list(map(int, value.shape))]
        return {"type": "sparse", "parts": flat(parts)}
    if kind is pd.Interval:
        return {"type": "interval", "parts": flat([value.left, value.right, value.closed])}
    if kind is pd.Period:
        return {"type": "period", "parts": [str(value), value.freqstr]}
    for name, (spelled, _) in SPELLED.items():
        if kind is spelled:
            return {"type": name, "text": str(value)}
    if kind is CheckedSearch:
        return flat(value.step)
    if isroutine(value) and (function := name_of(value, FUNCTIONS)):
        return {"type": "function", "name": function}
    if listed := name_of(kind, CLASSES):
        fields = {name: getattr(value, name) for name in field_names(kind)}
        _require_modest(listed, fields)
        return {"type": listed, "fields": {name: flat(part) for name, part in fields.items()}}
    raise InputError(_why_not_saved(value))


def rebuilt(node: Any, arrays: Mapping[str, Array]) -> Any:
    """The inverse of `flattened`."""

    def whole(part: Any) -> Any:
        return rebuilt(part, arrays)

    match node:
        case list():
            return list(map(whole, node))
        case {"type": "tuple", "items": list(items)}:
            return tuple(whole(items))
        case {"type": "dict", "items": list(items)}:
            return dict(whole(items))
        case {"type": "array", "name": name} if name in arrays:
            return arrays[name]
        case {"type": "object array", "items": list(items)}:
            return np.fromiter(whole(items), object)
        case {"type": "string array", "items": list(items)}:
            return np.array(items, "T")
        case {"type": "scalar", "dtype": str(dtype), "value": value}:
            return _scalar(np.dtype(dtype), whole(value))
        case {"type": "sparse", "parts": list(parts)}:
            return checked_sparse(*whole(parts))
        case {"type": "interval", "parts": list(parts)}:
            return pd.Interval(*whole(parts))
        case {"type": "period", "parts": [str(text), str(frequency)]}:
            return pd.Period(text, frequency)
        case {"type": name, "text": str(text)} if name in SPELLED:
            return SPELLED[name][1](text)
        case {"type": "function", "name": name}:
            return named(name, FUNCTIONS)
        case {"type": name, "fields": dict(flat)}:
            kind, fields = named(name, CLASSES), {key: whole(part) for key, part in flat.items()}
            if sorted(fields) != sorted(field_names(kind)):
                raise ValueError(f"a {name} has the fields {sorted(fields)}")
            _require_modest(name, fields)
            return CheckedSearch(name, kind(**fields)) if name in SEARCHES else kind(**fields)
        case dict():
            raise ValueError(f"an entry of the type {node.get('type')!r} is incomplete")
    return node


def field_names(kind: type) -> list[str]:
    return [field.name for field in dataclasses.fields(kind)]


def _name_by_content(array: Array) -> str:
    # The memory order is part of it, since it decides how products are rounded.
    digest = hashlib.sha256(repr((array.dtype.str, array.shape, np.isfortran(array))).encode())
    digest.update(array.ravel("A").view(np.uint8).data)
    return f"{digest.hexdigest()[:24]}.npy"


def _scalar(dtype: np.dtype, value: Any) -> Any:
    if dtype.kind not in ARRAY_KINDS or dtype.itemsize > LARGEST_COUNT:
        raise ValueError(f"it holds a value of the type {dtype}")
    return np.array(value, dtype)[()]


def _require_modest(name: str, fields: dict[str, Any]) -> None:
    for field, value in fields.items():
        value = value[()] if isinstance(value, np.ndarray) else value  # an array may be one number
        if isinstance(value, int | np.integer) and value > LARGEST_COUNT:
            raise ValueError(f"a {name} has {value:,} as `{field}`; the most is {LARGEST_COUNT:,}")


def _why_not_saved(value: Any) -> str:
    definition = value if isroutine(value) else type(value)
    what = f"the model cannot be saved, since it holds {definition.__qualname__}"
    if callable(value):
        return (
            f"{what}, and a saved model holds no code. A plugin's own `extend` function cannot be "
            "saved; a plugin that returns only scores can"
        )
    return f"{what} values; use text, numbers or dates for its classes and options"
