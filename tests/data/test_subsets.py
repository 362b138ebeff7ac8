"""A fixed sample of a dataset's rows."""

import numpy as np
import pytest

from lapweave.data.loading import load
from lapweave.data.spec import DatasetSpec


@pytest.fixture
def sampled(in_tmp, rng):
    labels = rng.permutation(np.repeat(["", "a", "b", "c"], [100, 2, 298, 600]))
    rows = "".join(f"{x},{label}\n" for x, label in zip(rng.normal(size=1000), labels, strict=True))
    (in_tmp / "t.csv").write_text("x,label\n" + rows)
    return lambda **keys: load(DatasetSpec(table="t.csv", **keys))[0]


@pytest.mark.parametrize(
    ("keys", "counts"),
    [
        ({"sample": 500}, [50, 1, 149, 300]),
        ({"sample": 51}, [5, 1, 15, 30]),
        ({"sample": 5000}, [100, 2, 298, 600]),
        ({"sample": 70, "classes": ["c"]}, [10, 60]),
    ],
)
def test_a_sample_keeps_the_shares_and_a_row_of_every_class(sampled, keys, counts):
    assert np.bincount(sampled(**keys).y + 1).tolist() == counts


def test_a_sample_is_always_the_same_and_part_of_any_larger_one(sampled):
    assert sampled(sample=50).ids == sampled(sample=50).ids != sampled().ids[:50]
    assert set(sampled(sample=50).ids) < set(sampled(sample=200).ids)
