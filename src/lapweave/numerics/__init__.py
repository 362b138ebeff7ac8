"""Arrays in, arrays out: distances, edge weights, neighbor search and linear solvers.

Also here are the transforms of features, the bookkeeping of repeated rows, and the support for
compiled loops. Nothing in this package knows of methods, files or configs.
"""
