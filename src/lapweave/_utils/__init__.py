"""Plumbing that every layer may use: errors, safe writes, limits of memory and threads, caches."""
