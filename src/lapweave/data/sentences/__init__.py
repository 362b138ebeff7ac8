"""Pretrained sentence encoders: finding their files, running them, and caching embeddings."""
