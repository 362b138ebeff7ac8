"""A function per kind of figure. `drawing.py` lists them."""
