"""What every method is made of and works on.

A method is neighbors → regularizer → learner. This package has the registry of those parts, the
class that composes them, and the points, graphs and labels that they are given.
"""
