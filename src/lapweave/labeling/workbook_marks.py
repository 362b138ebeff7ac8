"""Making the rows to label easy to find in an xlsx output."""

from typing import Any

import numpy as np
import pandas as pd

# With the format for text, a spreadsheet turns neither 007 into 7 nor 1-2 into a date.
ANSWER_CELL = {"bg_color": "#FFF2A8", "border": 1, "num_format": "@"}
WIDTHS = 9, 60  # the least and the most of a column, in characters


def mark_questions(
    frame: pd.DataFrame, label: int, ranks: int, hides_others: bool, book: Any, sheet: Any
) -> None:
    """`label` and `ranks` are the positions of the column of labels and of `label_next`."""
    is_asked = frame.iloc[:, ranks].notna().to_numpy()
    style = book.add_format(ANSWER_CELL)
    for row in np.flatnonzero(is_asked).tolist():
        sheet.write_string(row + 1, label, frame.iat[row, label], style)
    for column, (name, cells) in enumerate(frame[is_asked].items()):
        longest = max(map(len, map(str, [f"{name} ▼ ", *cells])))
        sheet.set_column(column, column, int(np.clip(longest + 1, *WIDTHS)))
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(frame), frame.shape[1] - 1)
    if hides_others and is_asked.any():
        sheet.filter_column(ranks, "x == NonBlanks")
        for row in np.flatnonzero(~is_asked).tolist():
            sheet.set_row(row + 1, options={"hidden": True})
