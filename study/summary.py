"""A study's figures, as summary.json has them. docs/reference/study.md defines each."""

from collections import Counter
from typing import Any

import numpy as np
from scipy.stats import rankdata

from ..model.model import Model
from .damage import damage_curves
from .definition import FORMAT, Fragility, Study
from .estimates import fit_fragility, influence, probability
from .outcomes import COLLAPSES, DECIDED
from .plan import Column, grid
from .runner import Case
from .threshold import Search


def chances(cases: list[Case]) -> dict[str, Any]:
    verdicts = Counter(case.verdict for case in cases)
    decided = sum(verdicts[verdict] for verdict in DECIDED)
    figures: dict[str, Any] = {"runs": len(cases), "failed_runs": len(cases) - decided}
    for name, counted in (("p_collapse", COLLAPSES), ("p_global", COLLAPSES[1:])):
        estimate = probability(
            sum(verdicts[verdict] for verdict in counted), decided, len(cases) - decided
        )
        figures |= {name: estimate["p"], f"{name}_interval": estimate["interval"]}
    return figures


def summarise(
    study: Study, model: Model, cases: list[Case], columns: list[Column], searches: list[Search]
) -> dict[str, Any]:
    cells = [{sweep.key: cell[sweep.key] for sweep in study.sweep} for cell in grid(study)]
    decided = [case for case in cases if case.verdict in DECIDED]
    by_cell = [[case for case in cases if case.cell == k] for k in range(len(cells))]
    return {
        "format": FORMAT,
        **chances(cases),
        "failures": [
            {"run": number, "verdict": case.verdict, "reason": case.outcome["reason"]}
            for number, case in enumerate(cases, 1)
            if case.verdict not in DECIDED
        ],
        "zones": [
            _zone(zone.name, k, decided, len(cases) - len(decided))
            for k, zone in enumerate(model.scenario.zone)
        ],
        "inputs": _inputs(study, decided),
        "sweep": [
            {"values": cell, **chances(members)}
            for cell, members in zip(cells, by_cell, strict=True)
            if cell
        ],
        "thresholds": [
            {
                "values": cell,
                **_threshold([search for search in searches if search.start.cell == k]),
            }
            for k, cell in enumerate(cells)
            if searches
        ],
        "fragility": [
            {"values": cell, **_fragility(study.fragility, members)}
            for cell, members in zip(cells, by_cell, strict=True)
            if study.fragility
        ],
        "columns": [
            _column(column, model, [c for c in cases if c.column == column.name])
            for column in columns
        ],
        "warnings": _warnings(decided),
    }


def _zone(name: str, number: int, decided: list[Case], undecided: int) -> dict[str, Any]:
    masses = np.array([sum(case.outcome.get("zones", [])[number : number + 1]) for case in decided])
    estimate = probability(int((masses > 0).sum()), len(masses), undecided)
    return {
        "name": name,
        "p_hit": estimate["p"],
        "p_hit_interval": estimate["interval"],
        "largest_mass_kg": float(masses.max(initial=0)),
    }


def severity(case: Case) -> tuple[float, float]:
    return case.outcome["fallen_mass_fraction"], case.outcome["max_displacement_m"]


def _inputs(study: Study, decided: list[Case]) -> list[dict[str, Any]]:
    """Rank the inputs by their effect on collapse, or on displacement if all runs end alike."""
    outcome, of = np.array([case.verdict in COLLAPSES for case in decided], float), "collapse"
    if len(set(outcome)) < 2:
        outcome, of = rankdata([severity(case)[1] for case in decided]), "displacement"
    if study.threshold or len(decided) < 4 or not np.ptp(outcome):
        return []
    keys = [part.key for part in (*study.vary, *study.sweep, study.fragility) if part]
    influences = [
        {"key": key, "of": of, **influence([case.values[key] for case in decided], outcome)}
        for key in keys
    ]
    return sorted(influences, key=lambda entry: -entry["share"])


def _threshold(searches: list[Search]) -> dict[str, Any]:
    ends = [(search.stands_at, search.falls_at) for search in searches if not search.reason]
    middles = np.array(ends, float).reshape(-1, 2).mean(axis=1)
    # Leaving out the searches that found no threshold would bias the median and the range.
    whole = len(ends) == len(searches)
    return {
        "value": float(np.median(middles)) if whole else None,
        "range": np.percentile(middles, [5, 95]).tolist() if whole else None,
        "searches": [
            {"stands_at": search.stands_at, "falls_at": search.falls_at, "reason": search.reason}
            for search in searches
        ],
    }


def _fragility(asked: Fragility, cases: list[Case]) -> dict[str, Any]:
    levels = sorted(set(asked.values))
    stripes = [[case for case in cases if case.chosen[asked.key] == level] for level in levels]

    def counts(verdicts: tuple[str, ...]) -> Any:
        return np.array([sum(case.verdict in verdicts for case in stripe) for stripe in stripes])

    return {
        "levels": [
            {"value": level, **chances(runs)} for level, runs in zip(levels, stripes, strict=True)
        ],
        "local": fit_fragility(np.array(levels), counts(COLLAPSES), counts(DECIDED)),
        "global": fit_fragility(np.array(levels), counts(COLLAPSES[1:]), counts(DECIDED)),
        **damage_curves(levels, stripes),
    }


def _column(column: Column, model: Model, cases: list[Case]) -> dict[str, Any]:
    """Judge a column by its worst run. A run without a verdict is worse than one that stands."""
    order = ("stands", "inconclusive", "failed", *COLLAPSES)
    worst = max(
        cases,
        key=lambda case: (order.index(case.verdict), case.outcome.get("fallen_mass_fraction", 0)),
    )
    centre = model.bodies.centroid[column.elements].mean(axis=0) + model.structure.origin
    return {
        "name": column.name,
        "point_m": centre.tolist(),
        "verdict": worst.verdict,
        "fallen_mass_fraction": worst.outcome.get("fallen_mass_fraction"),
        "utilisation": worst.outcome.get("utilisation"),
        "screened": all(case.outcome.get("screened") for case in cases),
        **chances(cases),
    }


def _warnings(decided: list[Case]) -> list[str]:
    moving = Counter(case.verdict in COLLAPSES for case in decided if case.outcome.get("moving"))
    stood = (case.outcome.get("slid_m") for case in decided if case.verdict not in COLLAPSES)
    slid = [metres for metres in stood if metres]
    sliding = (
        f"{len(slid):,} of the runs that stand have slid on their beds, by up to "
        f"{max(slid, default=0):.2f} m. They do not count as collapses."
    )
    return [sliding] * bool(slid) + [
        f"{moving[fell]:,} of the runs that {what} when they end, {risk}. Give the "
        "scenario more seconds."
        for fell, what, risk in (
            (False, "stand still move", "and might yet fall"),
            (True, "collapse have not come to rest", "so debris may reach farther"),
        )
        if moving[fell]
    ]


def examples(cases: list[Case]) -> dict[str, int]:
    """The indices of the median run among those with the commonest verdict, and of the worst."""
    order = [k for k, case in enumerate(cases) if case.verdict in DECIDED]
    if not order:
        return {}
    order.sort(key=lambda k: severity(cases[k]))
    commonest = Counter(cases[k].verdict for k in order).most_common(1)[0][0]
    alike = [k for k in order if cases[k].verdict == commonest]
    return {"typical": alike[len(alike) // 2], "worst": order[-1]}
