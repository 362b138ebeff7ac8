"""Descriptors, which turn images, meshes and sensor windows into feature vectors.

`describe` chooses among `pixels`, `cnn`, `d2` and `sensors`. The other modules decode files.
"""
