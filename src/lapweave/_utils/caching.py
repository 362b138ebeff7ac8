"""Least-recently-used caches for the work that many splits or settings share."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")


def remember(recent: dict[Any, T], key: Hashable, make: Callable[[], T], keep: int) -> T:
    """Return `recent[key]`, making it if need be and dropping the least recently used."""
    if key in recent:
        value = recent.pop(key)
    else:
        while len(recent) >= keep:
            del recent[next(iter(recent))]
        value = make()
    recent[key] = value
    return value


def shared(keep: int = 1) -> Callable[[F], F]:
    """Cache a function's last `keep` results on its first argument, so they are freed with it."""

    def decorate(function: F) -> F:
        @wraps(function)
        def sharing(owner: Any, *key: Hashable) -> Any:
            recent = vars(owner).setdefault(f"{function.__module__}.{function.__name__}", {})
            return remember(recent, key, lambda: function(owner, *key), keep)

        return cast(F, sharing)

    return decorate
