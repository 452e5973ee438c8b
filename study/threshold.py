"""Searching for the value at which collapse begins."""

from dataclasses import dataclass, replace
from itertools import count

from ..model.progress import Work
from .definition import Threshold
from .outcomes import COLLAPSES, DECIDED
from .runner import Case, Runner

_PARTS = 3  # two runs a round, however many workers there are, so that the numbers are the same
_FINEST = 1e-6  # of the range


@dataclass
class Search:
    start: Case
    stands_at: float | None = None
    falls_at: float | None = None
    reason: str = ""  # why it found none


def search(
    runner: Runner, asked: Threshold, starts: list[Case]
) -> Work[tuple[list[Search], list[Case]]]:
    """Also returns every run. Of outcomes that alternate, it keeps the first collapse."""
    low, high = asked.between
    tolerance = max(asked.tolerance or (high - low) / 50, _FINEST * (high - low))
    falling = COLLAPSES[asked.collapse == "global" :]
    searches, every = [Search(own) for own in starts], []
    trials = [(own, [low, high]) for own in searches]
    for number in count(1):
        cases = [
            [replace(own.start, chosen=own.start.chosen | {asked.key: value}) for value in values]
            for own, values in trials
        ]
        every += (flat := [case for own in cases for case in own])
        yield from runner.evaluate(flat, f"Searching, round {number}")
        for (own, values), tried in zip(trials, cases, strict=True):
            if any(case.verdict not in DECIDED for case in tried):
                own.reason = "a run had no verdict"
                continue
            for value, case in zip(values, tried, strict=True):
                if case.verdict not in falling:
                    own.stands_at = value
                else:
                    own.falls_at = value
                    if number > 1:
                        break
            if None in (own.stands_at, own.falls_at):
                own.reason = f"it {'falls' if own.stands_at is None else 'holds'} at both ends"
        trials = [(own, values) for own, _ in trials if (values := _between(own, tolerance))]
        if not trials:
            break
    return searches, every


def _between(own: Search, tolerance: float) -> list[float]:
    """From where it stands toward where it falls."""
    if own.reason or own.stands_at is None or own.falls_at is None:
        return []
    if abs(width := own.falls_at - own.stands_at) <= tolerance:
        return []
    return [float(f"{own.stands_at + width * k / _PARTS:.12g}") for k in range(1, _PARTS)]
