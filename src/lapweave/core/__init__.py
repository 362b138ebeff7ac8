"""What every method is made of and works on.

A method is neighbors → regularizer → learner. `registry` holds those parts, and `method` composes
them. `points` has the rows and their neighbors, `graph` a regularizer's matrix over them, and `fit`
what a learner returns.
"""
