"""Kostack's findings on the high-rise, and ours."""

from .cases import Outcome
from .table import Finding, Ours, listed
from .tower_cases import STROKE_M, by_hand

_LEANS = 5.0  # degrees, from which a tower is said to lean
_A_ROW = 7  # columns: one side of the tower, without its corners


def _stands(outcome: Outcome) -> bool:
    return outcome["roof_dropped_s"] is None


def _end(outcome: Outcome) -> str:
    when = f"after {outcome['simulated_s']:.2g} s"
    if not _stands(outcome):
        return f"the roof has dropped by {outcome['roof_drop_m']:.3g} m {when}"
    return f"it stands {when}, with its roof {1e3 * outcome['roof_drop_m']:.0f} mm down"


def _strong(fixed: Outcome, hinged: Outcome) -> Ours:
    broken = fixed["joints_broken"] + hinged["joints_broken"]
    text = f"Fixed, {_end(fixed)}. Hinged, {_end(hinged)}. {broken or 'No'} joints break."
    return Ours(text, _stands(fixed) and _stands(hinged))


def _verdict(columns: str, engine: str, *, stands: bool) -> Finding:
    def ours(outcome: Outcome) -> Ours:
        text = _end(outcome)
        return Ours(f"{text[0].upper()}{text[1:]}.", _stands(outcome) == stands)

    case = f"tower-c10-{columns}{'-bullet' * (engine == 'on Bullet')}"
    picture = "" if stands else case
    return Finding(
        f"C10, {columns}, {engine}", "stands" if stands else "falls", (case,), ours, picture
    )


def _between(fixed: Outcome, hinged: Outcome) -> Ours:
    text = f"A **calibration** to the fixed tower. Fixed, {_end(fixed)}. Hinged, {_end(hinged)}."
    return Ours(text, _stands(fixed) and not _stands(hinged))


def _first(outcome: Outcome) -> Ours:
    columns = listed(name.rpartition("-")[2] for name in outcome["first_columns"])
    ends = "their heads" if outcome["first_at_heads"] else "their feet too"
    text = f"The columns {columns} come loose at {ends} after {outcome['first_s']:g} s."
    return Ours(text, outcome["first_at_heads"])


def _tipping(hinged: Outcome) -> Ours:
    text = (
        f"{hinged['columns_loose']} come loose. From {hinged['tipped_s']:g} s on, "
        f"{hinged['columns_tipped']} tip, {hinged['tipped_outward']} of them outward."
    )
    return Ours(text, 0 < hinged["tipped_outward"] == hinged["columns_tipped"] <= _A_ROW)


def _pause(bullet: Outcome, crushing: Outcome) -> Ours:
    def words(outcome: Outcome) -> str:
        if _stands(outcome):
            return f"it has not ended after {outcome['simulated_s']:.2g} s"
        return f"the roof is 0.5 m down after {outcome['roof_dropped_s']:g} s"

    text = f"On Bullet, {words(bullet)}. With crushing, {words(crushing)}."
    return Ours(text, any((o["roof_dropped_s"] or 0) > 1.5 for o in (bullet, crushing)))


def _lean(outcome: Outcome) -> Ours:
    lean = outcome["lean_degrees"]
    text = (
        f"The roof tilts by at most {abs(lean):.1f}°, {'toward' if lean > 0 else 'away from'} "
        "the lost corner, until it has fallen half way."
    )
    return Ours(text, lean > _LEANS)


def _front(outcome: Outcome) -> Ours:
    front = outcome["front_s"]
    shown = [name for name in ("1", "3", "6", "9", "12", "15") if name in front]
    text = f"Storeys {listed(shown)} lose a third of their height after "
    text += f"{listed(f'{front[name]:.1f}' for name in shown)} s."
    top_first = front.get("15", float("inf")) < front.get("3", 0)
    return Ours(text, top_first)


def _acceleration(outcome: Outcome) -> Ours:
    hand = by_hand(10)
    return Ours(
        f"It is {outcome['acceleration_g']:.2f} g. Over {STROKE_M:.2f} m, crushing takes "
        f"{outcome['fracture_mj']:.0f} MJ and friction {outcome['friction_mj']:.0f} MJ. "
        f"[By hand](#the-high-rise), without friction: {hand['acceleration_g']:.2f} g and "
        f"{hand['storey_mj']:.0f} MJ."
    )


def _reinforced(outcome: Outcome) -> Ours:
    crushed, speed = outcome["elements_crushed"], outcome["end_speed_m_s"]
    return Ours(
        f"With {crushed} pieces crushed, {_end(outcome)}. It still moves at {speed:.2g} m/s."
    )


_HINGED, _BULLET = "tower-c10-hinged", "tower-c10-hinged-bullet"
FINDINGS = [
    Finding("C60, with crushing", "stands", ("tower-c60-fixed", "tower-c60-hinged"), _strong),
    _verdict("fixed", "on Bullet", stands=True),
    _verdict("hinged", "on Bullet", stands=False),
    Finding("what fails first, on Bullet", "columns come loose at the top", (_BULLET,), _first),
    Finding(
        "the loose columns, on Bullet",
        "a row of three tips outward",
        (_BULLET,),
        _tipping,
    ),
    _verdict("fixed", "with crushing", stands=True),
    _verdict("hinged", "with crushing", stands=False),
    Finding(
        "C15, with crushing", "the hinges decide", ("tower-c15-fixed", "tower-c15-hinged"), _between
    ),
    Finding(
        "a pause", "about 2 s, until a column punches through a girder", (_BULLET, _HINGED), _pause
    ),
    Finding("the lean, with crushing", "it falls to the side as one block", (_HINGED,), _lean),
    Finding(
        "the front, with crushing",
        "the upper 8 storeys crumble as it hits the ground",
        (_HINGED,),
        _front,
    ),
    Finding("the roof's acceleration", "", (_HINGED,), _acceleration),
    Finding("C10 with bars and live loads", "", ("tower-reinforced-c10",), _reinforced),
]
