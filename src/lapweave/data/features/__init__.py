"""Descriptors, which turn images, meshes and sensor windows into feature vectors.

`describe` chooses among `pixels`, `cnn`, `d2` and `sensors`, and `photos` tells when images need a
network. The other modules decode files.
"""
