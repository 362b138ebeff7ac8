"""Regularizers turn features and neighbors into a matrix that penalizes rough scores.

They never see labels.
"""
