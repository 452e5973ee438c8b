"""Solids, faces, polygons and boxes, as arrays."""
