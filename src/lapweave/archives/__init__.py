"""Archives: results packed for others, with all that is needed to compute them again.

`packing.py` writes an archive, in the layout that `format.py` describes. `verification.py` checks
one: its checksums, that its tables follow from its scores (`consistency.py`), and that a new run
gives the same scores (`rerun.py`).
"""
