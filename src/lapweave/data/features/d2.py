"""The D2 shape distribution of a mesh.

Osada, Funkhouser, Chazelle and Dobkin, "Matching 3D models with shape distributions", 2001.
"""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.distance import pdist

from lapweave._utils.progress import progress
from lapweave.data.features.meshes import surface_points
from lapweave.data.io.listing import DataFile

POINTS = 1024
BINS = 500
LONGEST = 3  # the histogram's upper end, in mean distances


def describe(files: Sequence[DataFile]) -> np.ndarray:
    """Histograms of distances between surface points, in units of their mean; each sums to 1."""
    return np.array([_histogram(file) for file in progress(files, "meshes")])


def _histogram(file: DataFile) -> np.ndarray:
    distances = pdist(surface_points(file, POINTS))
    bins = (distances * (BINS / LONGEST / distances.mean())).astype(np.intp)
    return np.bincount(np.minimum(bins, BINS - 1), minlength=BINS) / len(bins)
