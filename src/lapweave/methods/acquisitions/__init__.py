"""Acquisitions choose the rows to label next."""
