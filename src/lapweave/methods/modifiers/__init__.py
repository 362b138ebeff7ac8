"""Modifiers edit a regularizer's matrix for each split, by constraints or by an ensemble."""
