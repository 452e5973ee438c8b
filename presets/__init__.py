"""Structures and scenarios, made from parameters."""
