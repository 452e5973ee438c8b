"""Mechanics that need no Blender."""
