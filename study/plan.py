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
from ..model.structure import Structure, uncut_name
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
    """The values of one representative run, whose model the summary and the report describe."""
    values = draw(study, 1, 0, scattered=False)[0]
    for sweep in study.sweep:
        values |= sweep.steps()[0]
    values |= {study.fragility.key: study.fragility.values[0]} if study.fragility else {}
    return values | ({study.threshold.key: study.threshold.between[0]} if study.threshold else {})


def grid(study: Study) -> list[dict[str, Any]]:
    return [
        {key: value for step in steps for key, value in step.items()}
        for steps in product(*(sweep.steps() for sweep in study.sweep))
    ]


def find_columns(study: Study, structure: Structure) -> list[Column]:
    """The columns to remove, one at a time. The pieces of one member count as one column."""
    if not study.columns:
        return []
    labels = structure.labels
    name_of: dict[str, str] = {}
    for element in np.flatnonzero(select(labels, study.columns.match, "Columns")):
        key = next(key for key in ("id", "parent", "name") if labels[key][element])
        selector = f"{key}={escape(labels[key][element]).replace('=', '?')}"
        name = labels["name"][element]
        name_of.setdefault(selector, name if key == "name" else uncut_name(name))
    names = list(name_of.values())
    return [
        Column(
            f"{name} ({selector})" if names.count(name) > 1 else name,
            selector,
            np.flatnonzero(select(labels, [selector], "Columns")),
        )
        for selector, name in name_of.items()
    ]


def make_cases(study: Study, columns: list[Column], *, scattered: bool) -> list[Case]:
    """All cells of a sweep, and all columns, get the same draws (common random numbers).

    Each level of a fragility curve gets new draws, because the fit takes them as independent.
    """
    count = study.runs or (_RUNS if study.vary or scattered else 1)
    levels = (
        [{study.fragility.key: level} for level in study.fragility.values]
        if study.fragility
        else [{}]
    )
    total = (
        count
        * len(levels)
        * max(len(columns), 1)
        * prod(len(sweep.values) for sweep in study.sweep)
    )
    if total > MOST_RUNS:
        raise InputError(f"{total:,} runs are past the limit of {MOST_RUNS:,}. Ask for fewer.")
    draws = [draw(study, count, stream, scattered=scattered) for stream in range(len(levels))]
    cases = [
        Case(drawn, cell, chosen | level)
        for cell, chosen in enumerate(grid(study))
        for level, samples in zip(levels, draws, strict=True)
        for drawn in samples
    ]
    if not study.columns:
        return cases
    return [
        replace(case, column=column.name, removed=(column.selector,), screen=study.columns.screen)
        for column in columns
        for case in cases
    ]
