"""The runs of the Great Wall, and what is measured in each."""

from typing import Any

import numpy as np

from ...presets.great_wall.cases import WASHED
from ...presets.great_wall.parameters import PAPERS_RUBBLE
from ...presets.great_wall.shear_test import AREA
from ...results.run import Run
from ..great_wall import REPAIRS, SHORT, findings
from .cases import Case, Outcome

LEANS = 7, 11, 12, 13, 15  # degrees
BULLETS_LEANS = 9, 11
# The shares of the cohesion that rain leaves, down to that of the presets.
CALIBRATED = 0.45  # on the site's bulge alone
LADDERS = {
    "stone-collapse": (0.6, CALIBRATED, WASHED),
    "steps-collapse": (0.1, WASHED),
    "bulge": (CALIBRATED, 0.35, WASHED),
}
SIZES = {"draft": {}, "fine": {"rubble_m": PAPERS_RUBBLE}}
# Bullet, and the paper's size of rubble, are slow. These walls are just large enough to fail.
_TWO_MERLONS = {"length_m": 3.7}
_GAP = _TWO_MERLONS | {"lost_facing_m": 1.3}
_SUNK = SHORT | {"base_m": 1.9}
_MENDED = SHORT | {"length_m": 2.2, "base_m": 3.9, "bulge_m": 0}
ON_BLOCKS: dict[str, tuple[float, dict[str, Any]]] = {  # the seconds, and the parameters
    "flat": (0.6, {"length_m": 2}),
    "sloped": (0.6, {"length_m": 2, "width_m": 3.2}),
    "stone-collapse": (1.5, _GAP),
    "stone-collapse-left": (1.5, _GAP),
    "stone-collapse-right": (1.5, _GAP),
    "steps-collapse": (1.5, _TWO_MERLONS | {"width_m": 3.2}),
    "bulge": (1.5, {}),
    "settlement": (2, _SUNK),
}
_VIEWS = {  # toward the eye
    "stone-collapse-left": (-1, -0.8, 0.5),
    "stone-collapse-right": (1, -0.8, 0.5),
    "steps-collapse": (-1, -0.45, 0.35),
    "bulge": (1, -0.6, 0.4),
    "settlement": (1, 0.4, 0.45),
    "leaning": (1, 0.25, 0.25),
}


def _case(
    name: str,
    preset: str,
    seconds: float,
    parameters: dict[str, Any],
    engine: str = "nscd",
    drawn_at_s: tuple[float, ...] = (),
) -> Case:
    options = {"engine": engine, "seconds": seconds, "parameters": parameters}
    source, view = f"great-wall-{preset}", _VIEWS.get(preset)
    return Case(f"wall-{name}", source, options, findings, drawn_at_s, seen_from=view)


def rung(preset: str, share: float) -> str:
    """The name of a ladder's case, after its loss in per cent."""
    return preset if share == WASHED else f"{preset}-loss-{100 - 100 * share:.0f}"


def _rained_on(preset: str, share: float = WASHED) -> Case:
    # The side walls of a slope topple slowly, and so does a facing that only just fails.
    seconds = 5 if share != WASHED else 3.5 if preset == "steps-collapse" else 1.5
    moments = (1.2, 2.4, 3.2) if preset == "steps-collapse" else (0.6, 1.08, 1.48)
    parameters = {"fill": "soil", "cohesion": share}
    return _case(
        rung(preset, share), preset, seconds, parameters, drawn_at_s=moments * (share == WASHED)
    )


def _leaning(angle: float) -> dict[str, Any]:
    return SHORT | {"battlement_lean_degrees": angle, "parapet_lean_degrees": angle}


def _sheared(run: Run) -> Outcome:
    result = run.result
    (joint,) = np.flatnonzero((np.sort(result.joint_pairs) == (0, 1)).all(axis=1))
    assert result.joint_forces is not None
    forces = result.joint_forces[:, joint]
    shear = np.hypot(forces[:, 0], forces[:, 1])
    sliding = np.median(shear[-50:] / -forces[-50:, 2])
    return {"peak_mpa": shear.max() / AREA / 1e6, "friction": sliding}


CASES = [
    Case("wall-shear-test", "great-wall-shear-test", {}, _sheared),
    *(_rained_on(preset, share) for preset, shares in LADDERS.items() for share in shares),
    *map(_rained_on, ("stone-collapse-left", "stone-collapse-right")),
    _case("settlement", "settlement", 2, {}, drawn_at_s=(0.6, 1.2, 2)),
    *(
        _case(f"settlement-{fill}-{size}", "settlement", 2, _SUNK | rubble | {"fill": fill})
        for fill in ("blocks", "soil")
        for size, rubble in SIZES.items()
        if (fill, size) != ("blocks", "draft")  # which is among those beside Bullet
    ),
    _case("settlement-sound", "settlement", 2, _SUNK | {"cracked_feet": False}),
    _case("settlement-none", "settlement", 2, _SUNK | {"settlement_m": 0}),
    *(
        _case(
            f"lean-{a}",
            "leaning",
            2,
            _leaning(a) | SIZES["fine"],
            drawn_at_s=(0, 0.6, 1.2) * (a == 15),
        )
        for a in LEANS
    ),
    *(
        _case(f"repair-{name}-{size}", "bulge", 1.5, _MENDED | rubble | repair)
        for name, repair in REPAIRS.items()
        for size, rubble in SIZES.items()
    ),
    *(
        _case(f"{preset}-{name}", preset, seconds, parameters | {"fill": "blocks"}, engine)
        for preset, (seconds, parameters) in ON_BLOCKS.items()
        for name, engine in (("bullet", "bullet"), ("blocks", "nscd"))
    ),
    *(_case(f"lean-{a}-bullet", "leaning", 1.5, _leaning(a), "bullet") for a in BULLETS_LEANS),
]
