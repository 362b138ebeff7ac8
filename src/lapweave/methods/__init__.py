"""The built-in methods, each one decorated function in a file of its name.

`regularizers` build a matrix from the features, `modifiers` edit it for one split, `learners` turn
it and the labels into scores, and `baselines` are learners that use no such matrix. Files whose
names start with `_` hold what several methods share, or what is too long for one file.
"""
