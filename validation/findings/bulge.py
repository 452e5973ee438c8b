"""The Great Wall's bulge against its loss of cohesion, which rain takes step by step."""

from functools import cache, partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from ...model.arrays import Floats, Texts
from ...presets.catalogue import design_of
from ...results.report.plots import Line, Plot, save_plots
from ...results.run import Run
from .cases import Case, Outcome
from .table import Finding, Ours

SITE_M = 0.383
_RAIN_S, _RAIN_M = 0.2, 0.5  # of each step, as in the presets
_LAST_S, _STILL_M = 0.2, 5e-4  # the bulge rests if it grows by less at the end of a step
Steps = tuple[
    tuple[float, float], ...
]  # the share of the cohesion that is left, and for how many s
_SOIL = {"fill": "soil", "cohesion": 1, "ridge_m": 0}


def _measure(steps: Steps, run: Run) -> Outcome:
    """After each step: the cohesion left, the m that the bulge has grown, and whether it rests."""
    facing = np.char.startswith(run.result.names.astype(str), "front-stone")
    grown = [-run.displacement(frame)[facing, 1].min() for frame in range(run.last + 1)]
    shares, ends = [share for share, _ in steps], np.cumsum([seconds for _, seconds in steps])
    before, after = (np.interp(ends - ago, run.result.times_s, grown) for ago in (_LAST_S, 0))
    rests = (after - before < _STILL_M) & (after < SITE_M)
    return {"steps": list(zip(shares, after, rests, strict=True))}


def _case(name: str, preset: str, steps: Steps, wet: list[str], **parameters: Any) -> Case:
    starts = np.cumsum([0, *(seconds for _, seconds in steps)]).tolist()
    rain = {"kind": "rain", "match": wet, "depth_m": _RAIN_M, "over_s": _RAIN_S}
    events = [
        rain | {"at_s": start, "remaining": after / before}
        for start, (before, after) in zip(starts, pairwise([1, *dict(steps)]), strict=False)
    ]
    options = {"parameters": _SOIL | parameters, "event": events, "seconds": starts[-1]}
    return Case(f"bulge-{name}", f"great-wall-{preset}", options, partial(_measure, steps))


@cache
def _front_rubble() -> tuple[Texts, Floats]:
    """Its names, and how far along the wall each piece lies from the middle."""
    structure = design_of("great-wall-flat", _SOIL).structure()
    x, y, _ = (np.mean(structure.bounds(), axis=0) + structure.origin).T
    names = structure.names.astype(str)
    rows = (np.char.startswith(names, "rubble") | np.char.startswith(names, "bedding")) & (y < 1)
    return names[rows], abs(x - (x.min() + x.max()) / 2)[rows]


def _patch(name: str, width: float, steps: Steps) -> Case:
    names, offset = _front_rubble()
    return _case(name, "flat", steps, names[offset < width / 2].tolist(), facing_mortar=0)


def _resting(outcome: Outcome) -> Floats:
    """The loss and the growth in m, of the steps before the first that does not come to rest."""
    left, grown, rests = np.array(outcome["steps"]).T
    return np.array([1 - left, grown])[:, np.cumprod(rests) > 0]


def _giving_way(outcome: Outcome) -> str:
    lost = [1 - left for left, _, rests in outcome["steps"] if not rests]
    return f"gives way at a loss of {lost[0]:.0%}" if lost else "never gives way"


def _grown(*outcomes: Outcome) -> Ours:
    largest = [_resting(outcome)[1].max(initial=0) for outcome in outcomes]
    return Ours(
        f"A straight facing rests at up to {1e3 * largest[0]:.1f} mm, and "
        f"{_giving_way(outcomes[0])}. Where only a patch is wet, it rests at up to "
        f"{1e3 * max(largest[1:]):.1f} mm. [By hand](#the-bulge), a long one ends at 0.23 m.",
        bool(max(largest) > 0.85 * SITE_M),
    )


def calibrated_loss(site: Outcome) -> float:
    """The greatest with which the wall that has the site's bulge still rests."""
    return float(_resting(site)[0].max(initial=0))


def _calibration(site: Outcome) -> Ours:
    return Ours(
        f"A **calibration**. Built with the site's bulge, the wall rests up to "
        f"{calibrated_loss(site):.0%}, and {_giving_way(site)}."
    )


def draw(outcomes: dict[str, Outcome], path: Path) -> None:
    curves = {
        label: _resting(outcomes[name]) for name, label in _LABELS.items() if name in outcomes
    }
    lines = [Line(label, 100 * loss, 1e3 * grown) for label, (loss, grown) in curves.items()]
    title = "The facing's shift, for as long as it comes to rest (mm)"
    path.parent.mkdir(exist_ok=True)
    save_plots([Plot(title, lines, "loss of cohesion (%)")], path)


_FILL = ["core-*", "rubble-*", "bedding-*"]
_STEPS = (0.8, 0.48), (0.6, 0.48), (0.5, 0.6), (0.45, 0.6), (0.4, 0.8), (0.35, 0.8), (0.3, 0.8)
CASES = [
    _case("cracked", "flat", _STEPS, _FILL, facing_mortar=0),
    _patch("wide-patch", 4.3, ((0.5, 0.48), (0.25, 0.6), (0.1, 1.2), (0.01, 2.0))),
    _patch("patch", 3.2, ((0.5, 0.48), (0.25, 0.6), (0.1, 0.8), (0.01, 2.0))),
    _case("site", "bulge", _STEPS, _FILL),
]
_LABELS = {
    "bulge-cracked": "straight, all wet",
    "bulge-wide-patch": "straight, 4.3 m wet",
    "bulge-patch": "straight, 3.2 m wet",
    "bulge-site": "bulged, all wet",
}
FINDINGS = [
    Finding("a bulge at rest", "0.391 m, and 0.383 m on site", tuple(_LABELS)[:3], _grown),
    Finding("the loss of cohesion on site", "not given", ("bulge-site",), _calibration),
]
