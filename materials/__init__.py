"""Materials as data with sources, and the capacity of a cross-section."""
