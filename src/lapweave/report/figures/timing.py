"""Each method's score against the time that it takes."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from lapweave.config.formatting import NO_SWEEP
from lapweave.report.figures.figure_data import FigureData
from lapweave.report.figures.panels import panels
from lapweave.report.figures.style import add_legend
from lapweave.report.results import on_shared_splits

SHORTEST = 0.0005  # timing.csv rounds less to zero, which a logarithmic axis cannot show


def time(data: FigureData) -> Figure:
    """A panel per dataset, and in it a point per method, with the interval of its mean score."""
    figure, axes = panels(len(data.datasets))
    for ax, (dataset, title, rows) in zip(axes, data.by_dataset(), strict=True):
        seconds = _seconds_per_run(data, dataset)
        table = on_shared_splits(rows).pivot(
            index=["repeat", "value", "labeled"], columns="method", values=data.metric
        )
        # A mean over fewer settings than the other methods' would not be comparable with theirs.
        samples = table.loc[:, table.count() == table.count().max()].groupby("repeat").mean()
        for method in samples:
            found = data.interval(samples[method].to_numpy(float), dataset, data.metric)
            style = data.styles[method]
            ax.vlines(seconds[method], found.low, found.high, style["color"], linewidth=0.9)
            size = 8 if data.display.is_highlighted(method) else 5.5
            ax.plot(seconds[method], found.mean, linestyle="", markersize=size, alpha=0.85, **style)
        _mark_seconds(ax, seconds[samples.columns] if len(samples.columns) else seconds)
        ax.set(title=title, xlabel="CPU seconds per run", ylabel=data.metric_label())
        ax.grid(color="0.92")
    add_legend(figure, data.legend(), line="")
    return figure


def _seconds_per_run(data: FigureData, dataset: str) -> pd.Series:
    """By method, the mean time to build one matrix plus that to fit one split.

    The cells share their matrices, but a user who ran the method once would have to build one.
    """
    timing = data.results.timing
    timing = timing[(timing["dataset"] == dataset) & timing["sweep"].isin([data.axis, NO_SWEEP])]
    # A method that has the axis may also have run without it, for the sake of another axis.
    own = timing.sort_values("sweep", key=lambda sweep: sweep == NO_SWEEP).groupby("method").first()
    fit = np.maximum(own["fit_seconds"], SHORTEST) / own["cells"]
    return fit + own["matrix_seconds"] / np.maximum(own["matrices"], 1)


def _mark_seconds(ax: Axes, seconds: pd.Series) -> None:
    """A logarithmic axis that spans at least a factor of ten, so that noise does not look large."""
    margin = max(1.6, np.sqrt(10 * seconds.min() / seconds.max()))
    ax.set(xscale="log", xlim=(seconds.min() / margin, seconds.max() * margin))
    is_narrow = seconds.max() < 30 * seconds.min()
    ax.xaxis.set_major_locator(LogLocator(subs=(1, 3) if is_narrow else (1,)))
    ax.xaxis.set_major_formatter(lambda x, _: np.format_float_positional(x, 9, trim="-"))
    ax.xaxis.set_minor_formatter(NullFormatter())
