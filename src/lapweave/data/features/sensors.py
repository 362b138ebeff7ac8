"""Statistics of a window of sensor readings, in time and in frequency."""

from collections.abc import Sequence

import numpy as np

from lapweave._utils.progress import progress
from lapweave.data.io.damage import reading
from lapweave.data.io.listing import DataFile

BANDS = 5
PER_CHANNEL = 11 + BANDS


def describe(files: Sequence[DataFile]) -> np.ndarray:
    """Each file is a comma-separated window with a column per channel."""
    return np.array([statistics(read_window(file)).ravel() for file in progress(files, "windows")])


def statistics(window: np.ndarray) -> np.ndarray:
    """A row per channel: moments, quartiles, and the spectrum's peak, center and bands."""
    mean, spread = window.mean(axis=0), window.std(axis=0)
    z = (window - mean) / np.where(spread > 1e-12 * np.abs(mean), spread, np.inf)
    power = np.abs(np.fft.rfft(z, axis=0)[1:]) ** 2
    share = power / np.maximum(power.sum(axis=0), 1e-300)
    frequency = np.fft.rfftfreq(len(window))[1:]
    moments = [mean, spread, (z**3).mean(axis=0), (z**4).mean(axis=0)]
    quartiles = np.quantile(window, [0, 0.25, 0.5, 0.75, 1], axis=0)
    spectrum = [frequency[share.argmax(axis=0)], frequency @ share]
    bands = [band.sum(axis=0) for band in np.array_split(share, BANDS)]
    return np.column_stack([*moments, *quartiles, *spectrum, *bands])


def read_window(file: DataFile) -> np.ndarray:
    with reading(f"the window {file.path}"):
        return np.loadtxt(file.read().splitlines(), delimiter=",", ndmin=2)
