"""A reader per layout of published files. A catalog entry's `reader` names its module."""
