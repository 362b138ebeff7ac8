"""Learners that use no regularizer, for the graph methods to be compared with."""
