"""Model selection: metrics, folds, cross-validation, and tuning on the labeled points alone.

A new metric is a function in `metrics.py`, described in `metric_descriptions.py`.
"""
