"""Earthquake records, recognised by their content."""
