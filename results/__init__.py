"""Measures of a stored run."""
