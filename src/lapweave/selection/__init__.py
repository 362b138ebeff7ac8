"""Judging and choosing: metrics, folds, cross-validation and tuning.

A new metric is a function in `metrics.py`, listed in its `METRICS`.
"""
