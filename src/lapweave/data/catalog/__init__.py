"""The datasets known by name: their entries in `data/catalog.toml`, downloads and readers.

To add a dataset, write its entry. If its files have a new layout, add a module to `readers` too.
"""
