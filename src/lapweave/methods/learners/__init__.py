"""Learners turn a matrix and a few labels into class scores for every point."""
