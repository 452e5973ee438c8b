"""What an artist's name for an object or a material says that it is."""

from typing import Any

from ...materials.words import says


def says_glass(name: str) -> bool:
    return says(name, "glass") or says(name, "window")


def says_building(name: str) -> bool:
    return says(name, "set-building")


def is_called(item: Any, kind: str) -> bool:
    """As a `ground`, `prop`, `fitting` or `sky`. A "street wall" or a "lamp post" is none."""
    return says(item.name, f"set-{kind}") and not says_building(item.name)
