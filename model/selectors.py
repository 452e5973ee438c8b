"""Choosing elements: a name pattern, or conditions such as `class=IfcColumn,storey=Level 1`."""

import re
from collections.abc import Sequence
from contextlib import suppress
from fnmatch import translate

import numpy as np

from .arrays import Bools, Texts
from .errors import InputError, suggest
from .structure import LABELS, classes_of

# A comma separates conditions only before `key=`, because names hold commas too.
_NEXT_CONDITION = re.compile(r",\s*(?=[A-Za-z]+\s*=)")
_PIECE_NUMBER = re.compile(r" #\d+$")


def select(labels: dict[str, Texts], selectors: Sequence[str], purpose: str) -> Bools:
    """The elements that match any of the selectors. One that matches nothing is an error."""
    chosen = np.zeros(len(labels["name"]), bool)
    for selector in selectors:
        named = "=" in selector and any(
            selector in _values("name", name) for name in labels["name"]
        )
        chosen |= _matching(
            labels, [("name", selector)] if named else _conditions(selector), selector, purpose
        )
    return chosen


def select_present(labels: dict[str, Texts], selectors: Sequence[str]) -> Bools:
    """As `select`, but it passes over the selectors that match nothing."""
    chosen = np.zeros(len(labels["name"]), bool)
    for selector in selectors:
        with suppress(InputError):
            chosen |= select(labels, [selector], "")
    return chosen


def _conditions(selector: str) -> list[tuple[str, str]]:
    parts = (part.partition("=") for part in _NEXT_CONDITION.split(selector))
    return [
        (key.strip().lower(), text.strip()) if equals else ("name", key.strip())
        for key, equals, text in parts
    ]


def _matching(
    labels: dict[str, Texts], conditions: list[tuple[str, str]], selector: str, purpose: str
) -> Bools:
    meets_all = np.ones(len(labels["name"]), bool)
    for key, pattern in conditions:
        if key not in LABELS:
            raise InputError(
                f"{purpose}: '{selector}' asks about the unknown '{key}'. {suggest(key, LABELS)}"
            )
        # Two IFC GlobalIds may differ only in case. All other labels ignore case.
        matches = re.compile(translate(pattern), 0 if key == "id" else re.IGNORECASE).match
        column = labels[key]
        if key == "class" and (column == "IfcBuildingElementPart").any():
            column = column + "\n" + classes_of(labels)
        values = {text: _values(key, text) for text in dict.fromkeys(column)}
        if key == "name":  # "* #1" means first pieces, and not the first parts of other pieces
            most = max(pattern.count("#"), 1)
            values = {
                text: [name for name in names[:-2] if name.count("#") <= most] + names[-2:]
                for text, names in values.items()
            }
        hits = {
            text
            for text, aliases in values.items()
            if pattern in aliases or any(map(matches, aliases))
        }
        if not hits:
            known = [value for aliases in values.values() for value in aliases][:5000]
            raise InputError(
                f"{purpose}: '{selector}' matches nothing, as no element has the {key} "
                f"'{pattern}'. {suggest(pattern, known)}"
            )
        meets_all &= np.array([text in hits for text in column])
    if not meets_all.any():
        raise InputError(
            f"{purpose}: '{selector}' matches nothing, as no element meets all of its "
            "conditions. Leave one out."
        )
    return meets_all


def _values(key: str, text: str) -> list[str]:
    if key == "class":  # an IfcWallStandardCase is an IfcWall
        kinds = text.split("\n")
        return [*kinds, *(re.sub("(Standard|Elemented)Case$", "", kind) for kind in kinds)]
    if key == "name":  # "wall #3 #1" also matches "wall #3" and "wall", which it is a piece of
        names = [text]
        while " #" in text and (whole := _PIECE_NUMBER.sub("", names[-1])) != names[-1]:
            names.append(whole)
        return names
    return text.split("\n")
