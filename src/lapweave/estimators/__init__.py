"""The Python interface: scikit-learn estimators, plain functions, and advice on labels.

This package checks and converts a user's input. The work is done by the same methods that the
pipeline runs.
"""
