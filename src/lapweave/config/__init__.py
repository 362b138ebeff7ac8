"""The config file: its schema, reading it, and explaining its mistakes.

`yaml_files.py` reads the YAML, and `validation.py` turns that into the typed models of `schema.py`.
To add a key, add a field there and run `python docs/generate.py`, which rewrites docs/config.md.
"""
