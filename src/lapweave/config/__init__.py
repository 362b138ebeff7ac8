"""The config file: its schema as typed models, reading it, and explaining its mistakes."""
