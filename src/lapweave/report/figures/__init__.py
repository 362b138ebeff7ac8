"""A function for each kind of figure, from a `FigureData` to a Matplotlib figure.

To add a kind, write its function, and list it in `drawing.KINDS` and in `config.figures.Figure`.
"""
