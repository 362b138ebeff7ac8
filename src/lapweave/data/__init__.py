"""Datasets: from a catalog name or a user's files to features, labels and splits.

`spec.DatasetSpec` describes a dataset, and `loading.load` loads it in three steps: `catalog` or
`io` reads the items, `features` turns them into vectors, and `scaling` rescales those.
"""
