"""Nearest-neighbor search. `search.py` is the way in, and chooses between exact and approximate."""
