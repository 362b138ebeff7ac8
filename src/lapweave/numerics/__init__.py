"""Arrays in, arrays out: distances, edge weights, neighbor search and linear solvers.

Nothing here knows of methods, files or configs.
"""
