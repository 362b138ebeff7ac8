"""From an experiment's table of scores to statistics, verdicts, tables, figures and a web page.

`results.py` holds the input: the scores and the manifest. `writing.py` writes the tables,
`figures/drawing.py` the figures, and `page.py` the HTML report. Nothing here opens the store.
`display.py` gives all of them their names and order. A table goes from `tables.py` through
`layout.py` to `latex.py` or `html_tables.py`.

A *cell* is a row of the scores: one method on one split, under one *condition*. A condition is a
dataset, a value of the swept option and an amount of labels; reports call the last two a setting.
"""
