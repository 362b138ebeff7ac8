"""A table's columns as features: finding each one's kind, parsing its cells, and encoding them.

Parsing treats each row by itself. Encoding is fitted, on the rows of the graph only.
"""
