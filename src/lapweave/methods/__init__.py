"""The methods, each one decorated function in a file of its name.

Files whose names start with `_` hold what several methods share, or what is too long for one.
"""
