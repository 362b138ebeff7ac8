"""Acquisitions choose the rows to label next.

Those that use a graph see it through `_nodes`, as a Gaussian random field. `_influence` works on
its whole covariance, and `_spectral` on its leading eigenvectors. `_cells` makes a large graph
small enough for both.
"""
