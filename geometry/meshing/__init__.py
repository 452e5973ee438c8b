"""Filling outlines with triangles, and solids with tetrahedra."""
