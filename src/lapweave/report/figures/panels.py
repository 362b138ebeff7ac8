"""Dividing a figure into panels, sized so that it can span a page without shrinking much."""

from itertools import groupby

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

PAGE_WIDTH = 7.0  # in inches, as are all sizes here
NARROWEST, WIDEST = 1.9, 3.5
MAX_COLUMNS = 5


def panels(
    count: int, columns: int | None = None, size: tuple[float | None, float | None] = (None, None)
) -> tuple[Figure, list[Axes]]:
    """Panels that fill the rows one after the other."""
    columns = columns or (2 if count == 4 else min(count, 3 if count <= 9 else 4))
    return _figure([divmod(number, columns) for number in range(count)], *size)


def panel_rows(
    datasets: list[str], width: float | None = None, height: float | None = None
) -> tuple[Figure, list[Axes]]:
    """A panel for each entry. If a dataset has several, every dataset starts a row of its own."""
    counts = [len(list(run)) for _, run in groupby(datasets)]
    if max(counts) == 1 or (len(counts) == 1 and counts[0] == 4):
        return panels(len(datasets), size=(width, height))
    columns = -(-max(counts) // -(-max(counts) // MAX_COLUMNS))  # so that long rows wrap evenly
    places, top = [], 0
    for count in counts:
        places += [(top + number // columns, number % columns) for number in range(count)]
        top = places[-1][0] + 1
    return _figure(places, width, height)


def _figure(
    places: list[tuple[int, int]], width: float | None, height: float | None
) -> tuple[Figure, list[Axes]]:
    rows, columns = (max(indices) + 1 for indices in zip(*places, strict=True))
    width = width or min(max(PAGE_WIDTH / columns, NARROWEST), WIDEST)
    height = height or max(0.72 * width, NARROWEST)
    figure = Figure(
        (max(width * columns, WIDEST), height * rows),
        layout=ConstrainedLayoutEngine(w_pad=0.07, h_pad=0.06),
    )
    grid = figure.add_gridspec(rows, columns)
    return figure, [figure.add_subplot(grid[place]) for place in places]


def unclutter(figure: Figure) -> None:
    """After the layout, shrink titles that are too wide, and hide tick labels that would touch."""
    for ax in figure.axes:
        room = ax.bbox.width + 0.2 * figure.dpi
        if (excess := ax.title.get_window_extent().width / room) > 1:
            ax.title.set_fontsize(float(ax.title.get_fontsize()) / excess)
        left, right = sorted(ax.get_xlim())
        ticks = [
            tick
            for tick in ax.xaxis.get_major_ticks(len(ax.get_xticklabels()))
            if not tick.label1.get_rotation() and left <= tick.get_loc() <= right
        ]
        boxes = [tick.label1.get_window_extent() for tick in ticks]
        # With one spacing for all, evenly spaced ticks keep their labels at even steps.
        spacing = max((box.width for box in boxes), default=0) + 0.03 * figure.dpi
        last = -spacing
        for tick, box in zip(ticks, boxes, strict=True):
            center = (box.x0 + box.x1) / 2
            if center - last >= spacing:
                last = center
            else:
                tick.label1.set_visible(False)
                tick.tick1line.set_markersize(tick.tick1line.get_markersize() / 2)
