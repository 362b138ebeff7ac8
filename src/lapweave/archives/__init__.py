"""Packing results for others, and verifying them by computing them again."""
