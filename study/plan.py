"""Which runs a study takes."""

from dataclasses import dataclass, replace
from glob import escape
from itertools import product
from math import prod
from typing import Any

import numpy as np

from ..model.arrays import Ints
from ..model.errors import InputError
from ..model.limits import MOST_RUNS
from ..model.selectors import select
from ..model.structure import Structure
from .definition import Study
from .runner import Case
from .sampling import draw

_RUNS = 100


@dataclass(frozen=True)
class Column:
    name: str
    selector: str
    elements: Ints


def first_values(study: Study) -> dict[str, Any]:
    """Of a run that shows what the study is about."""
    values = draw(study, 1, 0, scattered=False)[0]
    for sweep in study.sweep:
        values |= sweep.steps()[0]
    values |= {study.fragility.key: study.fragility.values[0]} if study.fragility else {}
    return values | ({study.threshold.key: study.threshold.between[0]} if study.threshold else {})


def grid(study: Study) -> list[dict[str, Any]]:
    return [
        {key: value for step in steps for key, value in step.items()}
        for steps in product(*(own.steps() for own in study.sweep))
    ]


def find_columns(study: Study, structure: Structure) -> list[Column]:
    """The pieces of one member go together."""
    if not study.columns:
        return []
    labels = structure.labels
    found: dict[str, str] = {}
    for element in np.flatnonzero(select(labels, study.columns.match, "Columns")):
        key = next(key for key in ("id", "parent", "name") if labels[key][element])
        selector = f"{key}={escape(labels[key][element]).replace('=', '?')}"
        name = labels["name"][element]
        found.setdefault(selector, name if key == "name" else name.split(" #")[0])
    names = list(found.values())
    return [
        Column(
            f"{name} ({selector})" if names.count(name) > 1 else name,
            selector,
            np.flatnonzero(select(labels, [selector], "Columns")),
        )
        for selector, name in found.items()
    ]


def make_cases(study: Study, columns: list[Column], *, scattered: bool) -> list[Case]:
    """The cells of a sweep, and the columns, get the same draws, which sharpens their contrast.

    The levels of a fragility curve get their own, because its fit takes them as independent.
    """
    count = study.runs or (_RUNS if study.vary or scattered else 1)
    levels = (
        [{study.fragility.key: own} for own in study.fragility.values] if study.fragility else [{}]
    )
    total = (
        count * len(levels) * max(len(columns), 1) * prod(len(own.values) for own in study.sweep)
    )
    if total > MOST_RUNS:
        raise InputError(f"{total:,} runs are past the limit of {MOST_RUNS:,}. Ask for fewer.")
    draws = [draw(study, count, stream, scattered=scattered) for stream in range(len(levels))]
    cases = [
        Case(drawn, cell, chosen | level)
        for cell, chosen in enumerate(grid(study))
        for level, own in zip(levels, draws, strict=True)
        for drawn in own
    ]
    if not study.columns:
        return cases
    return [
        replace(case, column=own.name, removed=(own.selector,), screen=study.columns.screen)
        for own in columns
        for case in cases
    ]
