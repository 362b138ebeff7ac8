"""Solvers for (L + U) F = B, many splits at a time.

`solve.py` is the way in, and chooses among them. A new solver is a file here, and a branch there.
"""
