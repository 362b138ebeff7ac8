"""The datasets known by name: their entries in `data/catalog.toml`, downloads and readers."""
