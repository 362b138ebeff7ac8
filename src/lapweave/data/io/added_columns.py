"""Recognizing the columns that `lapweave predict` added to a table, which are never features.

A user may delete some, move them, or have columns of the same names. In that case `predict` added
"_new" to the name of its own, so of two with one name, the later is the added one.
"""

import re
from collections.abc import Sequence

from lapweave._utils.text import normalized
from lapweave.data.columns.notes import listed
from lapweave.data.table import Table

# In the order in which they are written. A probability's name goes on with that of its class.
ADDED = (
    "predicted",
    "confidence",
    "unreached",
    "suspect",
    "label next",
    "novelty",
    "novel",
    "probability",
)
RENAMED = "_new"
NAME = re.compile(rf"({'|'.join(ADDED[:-1])})(?: new)*|(probability)(?: .*)")


def added_name(name: str) -> str | None:
    """The one of `ADDED` that this could be the name of."""
    match = NAME.fullmatch(normalized(name))
    return match and (match[1] or match[2])


def added_columns(names: Sequence[str]) -> list[int]:
    """Their positions. A name that a user might well choose does not count if it stands alone."""
    found = _last_added(names)
    rest = sorted(set(range(len(names))) - set(found))
    # Those of an earlier run are still there if it was not certain that they could be replaced.
    earlier = added_columns([names[i] for i in rest]) if found else []
    return sorted([*found, *(rest[i] for i in earlier)])


def added_columns_of(table: Table) -> list[int]:
    """The same, with the probability of a predicted class wherever that was moved."""
    found, latest = added_columns(table.names), latest_columns(table.names)
    if not {"label next", "predicted"} <= latest.keys():
        return found
    classes = set(table.strings(latest["predicted"])) - {""}
    names = [normalized(name) for name in table.names]
    wanted = {normalized(f"probability_{name}") for name in classes}
    # Where the name was taken, it is the user's, and the added column has a suffix.
    wanted = {name for name in wanted if normalized(name + RENAMED) not in names}
    return sorted({*found, *(i for i, name in enumerate(names) if name in wanted)})


def latest_columns(names: Sequence[str]) -> dict[str, int]:
    """The position of the latest run's column of each kind."""
    return {str(added_name(names[i])): i for i in added_columns(names)}


def _last_added(names: Sequence[str]) -> list[int]:
    kinds = {i: kind for i, name in enumerate(names) if (kind := added_name(name))}
    last = {kind: i for i, kind in kinds.items()}
    runs: list[list[int]] = []  # of neighboring columns that are in the order of `ADDED`
    for i, kind in kinds.items():
        if i == last[kind] or kind == "probability":
            follows = runs and runs[-1][-1] == i - 1
            if follows and ADDED.index(kinds[i - 1]) <= ADDED.index(kind):
                runs[-1].append(i)
            else:
                runs.append([i])

    def is_evident(run: list[int]) -> bool:
        present = {kinds[i] for i in run}
        after = len(names) - 1 - run[-1]
        is_lone_prediction = present == {"predicted"} and not after
        is_pair = len(present) == 2 and not present.isdisjoint(["predicted", "unreached", "novel"])
        is_final_pair = is_pair and after <= 1  # the user may have added a column for labels
        return "label next" in present or len(present) > 2 or is_final_pair or is_lone_prediction

    found = {i for run in runs if is_evident(run) for i in run}
    if (found or "unreached" in last) and "predicted" in last:  # columns were put in between
        found |= {i for run in runs for i in run if i >= last["predicted"]}
    if "label next" in last:  # which no user's column is called, so the others were only moved
        found |= {i for kind, i in last.items() if kind != "probability"}
    return sorted(found)


def on_added_columns(names: Sequence[str]) -> list[str]:
    """A sentence that names these added columns, since one of them might be the user's own."""
    opening = "Taken for the results of an earlier run, and not used as features"
    remedy = "To use one, rename it."
    return [f"{opening}: {listed([repr(name) for name in names])}. {remedy}"] if names else []
