"""Three concentric circles, which neighbor graphs at k = 5 nearly separate."""

from pathlib import Path

import numpy as np

from lapweave.data.catalog.entries import Entry
from lapweave.data.dataset import Items

RADII = (1.0, 2.0, 3.0)
NOISE = 0.14


def read(folder: Path, entry: Entry) -> Items:
    # Unlike default_rng, RandomState draws the same points in every NumPy version.
    rng = np.random.RandomState(0)
    ring = np.repeat(range(len(RADII)), 500)
    angle = rng.uniform(0, 2 * np.pi, len(ring))
    radius = np.take(RADII, ring) + rng.normal(0, NOISE, len(ring))
    X = radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
    return Items("rows", X.round(6), [("inner", "middle", "outer")[r] for r in ring])
