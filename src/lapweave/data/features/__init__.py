"""Descriptors, which turn images, meshes and sensor windows into vectors."""
