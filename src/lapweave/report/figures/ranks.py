"""The critical-difference diagram."""

import numpy as np
from matplotlib.figure import Figure

from lapweave.report.comparisons import mean_ranks
from lapweave.report.figures.style import literal, panels
from lapweave.report.figures.subject import Subject


def ranks(subject: Subject) -> Figure:
    """Mean ranks across datasets. A bar spans methods that Nemenyi's test cannot tell apart."""
    table = mean_ranks(subject.results, subject.rows)
    methods = {shown: method for method, shown in subject.results.names.items()}
    figure, (ax,) = panels(1, size=(6.5, 0.9 + 0.22 * len(table)))
    if table.empty:
        return figure
    rank, difference = table["mean_rank"].to_numpy(), table["critical_difference"].iloc[0]
    for place, name in enumerate(table["method"]):
        look = subject.looks[methods[name]]
        ax.plot(rank[place], place, look.marker, color=look.color, zorder=3)
    last = np.searchsorted(rank, rank + np.nan_to_num(difference), side="right") - 1
    groups = [(first, end) for first, end in enumerate(last) if end > max(first, *last[:first], 0)]
    for number, (first, end) in enumerate(groups):
        ax.plot(
            [rank[first], rank[end]], [len(table) + 0.5 * number] * 2, color="0.4", linewidth=2.5
        )
        ax.vlines(
            rank[[first, end]], [first, end], len(table) + 0.5 * number, color="0.8", linewidth=0.6
        )
    ax.set_yticks(
        range(len(table)), [literal(subject.label(methods[name])) for name in table["method"]]
    )
    ax.set(
        xlabel="mean rank (1 is best)",
        xlim=(0.7, len(table) + 0.3),
        ylim=(len(table) + 0.5 * len(groups), -1),
    )
    told = (
        f"; bars join ranks within the critical difference, {difference:.2f}"
        if difference > 0
        else ""
    )
    ax.set_title(f"{table['datasets'].iloc[0]} datasets{told}", fontsize=8)
    ax.grid(axis="y", color="0.92")
    figure.set_figheight(figure.get_figheight() + 0.1 * len(groups))
    return figure
