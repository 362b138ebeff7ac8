"""Recognizing the columns that name or number the rows.

They must not become features: in a table that is sorted by class, they give the class away.
"""

import re

import numpy as np

from lapweave._utils.text import normalized
from lapweave.numerics.arrays import Array

# Without a space, only known words may stand before "id": "paid" and "acid" are features.
ID_NAME = re.compile(
    r"|id|.* id|id .*|(user|customer|patient|sample|subject|record|row|uu|gu)id"
    r"|index|unnamed: 0( \d+)*|(index )?level 0"  # as pandas names an index
)
SERIAL_NAME = re.compile(r"(.* )?(number|num|no|nr|code|key|serial|#)")


def words_of(name: str) -> str:
    """A column's name in lower case, with `SampleID` and `sample.id` as `sample id`."""
    return normalized(re.sub(r"(?<=[a-z])(?=(I[Dd]|No|Number)$)|[-.]", " ", name))


def is_named_like_id(name: str, position: int) -> bool:
    return bool((name or position == 0) and ID_NAME.fullmatch(words_of(name)))


def counts_rows(values: Array) -> bool:
    """Whether the values, in any order, go up in steps of one."""
    return len(values) >= 10 and bool((np.diff(np.sort(values)) == 1).all())


def counts_in_runs(values: Array) -> bool:
    """Whether the values look like a few long counts from 1, such as one for each source file."""
    distinct = np.unique(values)
    is_long = np.array_equal(distinct[:100] - distinct[0], np.arange(100)) and distinct[0] in (0, 1)
    return bool(is_long and 5 * len(distinct) >= len(values))


def are_serial_numbers(values: Array) -> bool:
    """Whether the values are long whole numbers that hardly repeat, yet lie close together.

    Amounts such as prices also hardly repeat, but they differ by far more than a tenth.
    """
    if len(values) < 30 or not values.min() >= 10_000 or (values % 1).any():
        return False
    low, middle, high = np.quantile(values, [0.25, 0.5, 0.75])
    return bool(high - low < middle / 10 and len(np.unique(values)) >= 0.9 * len(values))
