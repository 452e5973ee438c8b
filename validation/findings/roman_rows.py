"""The findings of Rafiee, Vinches and Bohatier on the aqueduct and the arena, and ours."""

from collections.abc import Iterable

from .cases import Outcome
from .roman_cases import COLLAPSES, EXACT, RECORDS, ladder
from .table import Finding, Ours, listed

_QUARTER = 0.15, 0.35  # what passes for "about a fourth"
_UNSTABLE = 0.1  # m of movement that would be "a large instability"
_FEW = 0.05  # a share of the joints that tells nothing
_THIRD_S = 3  # the end of the third phase
_TITLES = [title for title, _, _ in RECORDS.values()]


def _shares(shares: Iterable[float]) -> str:
    return listed(f"{share:.0%}" for share in shares)


def _in_order(times: dict[str, float], most: int = 3) -> str:
    return listed(f"{name.replace('-', ' ')} at {at:g} s" for name, at in [*times.items()][:most])


def bracket(outcomes: Iterable[Outcome]) -> tuple[Outcome | None, Outcome | None]:
    """The weakest shaking that brought an arch down, after the strongest below it."""
    below = None
    for outcome in sorted(outcomes, key=lambda outcome: outcome["peak_m_s2"]):
        if outcome["collapse_s"] is not None:
            return below, outcome
        below = outcome
    return below, None


def _fate(outcome: Outcome) -> str:
    at = f"{outcome['peak_m_s2']:g} m/s²"
    if outcome["collapse_s"] is None:
        return f"the arches stand at {at}"
    return f"one falls at {at}, after {outcome['collapse_s']:.1f} s"


def _least(*outcomes: Outcome) -> Ours:
    return Ours(f"**Calibrated:** {'; '.join(_fate(o) for o in bracket(outcomes) if o)}.")


def _at_exact(*outcomes: Outcome) -> Ours:
    text = "; ".join(map(_fate, outcomes))
    return Ours(f"{text[0].upper()}{text[1:]}.")


def _at_rest(outcome: Outcome) -> Ours:
    name, force = outcome["most_loaded"]
    text = f"It {outcome['verdict']}. The most loaded stone, `{name}`, carries {force:.0f} kN."
    return Ours(text, outcome["verdict"] == "stands")


def _zones(*outcomes: Outcome) -> Ours:
    runs = [outcome["hinges"] for outcome in outcomes]
    twos = [[[angle for angle, _ in zones] for zones in run if len(zones) == 2] for run in runs]
    peaks = listed(f"{outcome['peak_m_s2']:g}" for outcome in outcomes)
    counts = listed(str(len(arches)) for arches in twos)
    text = f"At {peaks} m/s², {counts} of the {len(runs[0])} arches open in two zones"
    sides = zip(*(angles for arches in twos for angles in arches), strict=True)
    text += "".join(f", at {min(side):.0f}° to {max(side):.0f}°" for side in sides)
    return Ours(f"{text.replace('°, at', '° and at')}.", all(len(k) == len(runs[0]) for k in twos))


def _by_phase(outcome: Outcome) -> Ours:
    vertical, horizontal, both = outcome["largest_m"][:3]
    return Ours(
        f"At {outcome['peak_m_s2']:g} m/s², blocks have moved by up to {vertical:.2f}, "
        f"{horizontal:.2f} and {both:.2f} m after each phase.",
        vertical < _UNSTABLE < horizontal < both - horizontal,
    )


def _first_to_fall(outcome: Outcome) -> Ours:
    began = min(outcome["dropped_s"].values(), default=0)
    return Ours(f"Stones drop from the {_in_order(outcome['dropped_s'])}.", 2 < began <= _THIRD_S)


def _sway(outcome: Outcome) -> Ours:
    sway = outcome["largest_y_m"][1]
    text = f"{sway:.2f} m at {outcome['peak_m_s2']:g} m/s², at which the arches still stand."
    return Ours(text, sway < 2 * 0.12)


def _over_piers(outcome: Outcome) -> Ours:
    sway, opened = outcome["sway_over_m"], outcome["open_over"]
    return Ours(
        f"The top moves by {sway['piers']:.2f} m over the piers and {sway['arches']:.2f} m over "
        f"the arches, where {opened['piers']:.0%} and {opened['arches']:.0%} of its joints open.",
        sway["piers"] > (1 + _FEW) * sway["arches"] and opened["piers"] > opened["arches"],
    )


def _outer_stones(outcome: Outcome) -> Ours:
    outer, inner = (outcome["shifted_across"][side] for side in ("outer", "inner"))
    text = f"In `quake`, {outer:.0%} of the joints at the faces shift across by over 2 cm"
    return Ours(f"{text}, and {inner:.0%} inside.", outer > inner + _FEW)


def _sliding(outcome: Outcome) -> Ours:
    later = sum(outcome["sliding"][1:]) / len(outcome["sliding"][1:])
    text = f"{_shares(outcome['sliding'])} in the four seconds of `quake`."
    return Ours(text, _QUARTER[0] < later < _QUARTER[1])


def _dissipated(outcome: Outcome) -> Ours:
    text = f"{listed(f'{kj:.0f}' for kj in outcome['dissipated_kj'])} kJ after each second."
    return Ours(text)  # a sum of losses cannot fall, so there is nothing to agree with


def _records(*outcomes: Outcome) -> Ours:
    def fate(outcome: Outcome) -> str:
        if outcome["collapse_s"] is None:
            return f"stands, shifted by {1e3 * outcome['max_displacement_m']:.0f} mm"
        return f"the {next(iter(outcome['dropped_s'])).replace('-', ' ')} falls first"

    return Ours(" ".join(f"{t}: {fate(o)}." for t, o in zip(_TITLES, outcomes, strict=True)))


def _sliding_in_records(*outcomes: Outcome) -> Ours:
    shares = _shares(max(outcome["sliding"]) for outcome in outcomes)
    return Ours(f"Up to {shares} in the first 4 s of those records.")


def _sideways(outcome: Outcome) -> Ours:
    moved = outcome["sideways_mm"]
    return Ours(f"It moves by {moved:.1g} mm.", 0.5 < moved < 2)


def _upper_arch(outcome: Outcome) -> Ours:
    dropped, outward = outcome["dropped_s"], outcome["attic_outward_m"]
    return Ours(
        f"Stones drop from the {_in_order(dropped, 2)}. The attic moves {outward:.2f} m outward.",
        next(iter(dropped), "") == "upper-arch" and outward > _UNSTABLE,
    )


def _sunk_most(outcome: Outcome) -> Ours:
    part, sunk = outcome["sunk_most"]
    return Ours(f"The {part.replace('-', ' ')} sinks most, by {sunk:.2f} m.", part == "upper-arch")


def _parting(outcome: Outcome) -> Ours:
    _, second, third, *_ = outcome["attic_parted_m"]
    text = f"The attic has parted from the seats by {second:.2f} m, and then by {third:.2f} m."
    return Ours(text, third > second > _UNSTABLE)


def _collapse(topic: str, paper: str, model: str) -> Finding:
    return Finding(f"least shaking, {topic}", paper, ladder(model), _least, COLLAPSES[model])


def _exact(model: str) -> Finding:
    runs = tuple(f"{model}-{peak}-exact" for peak in EXACT[model][0])
    return Finding("the same at the quality `exact`", "", runs, _at_exact)


def _recorded(model: str) -> tuple[str, ...]:
    return tuple(f"{model}-{name}" for name in RECORDS)


_QUAKE, _HOLDS = "aqueduct-3d-quake", "aqueduct-3d-13.5"
_AT_PIERS = "more at the piers than at the arches; joints open over the piers"
AQUEDUCT = [
    Finding("its own weight", "stands", ("aqueduct-3d-rest",), _at_rest),
    _collapse("rigid, 2D", "the arches fail", "aqueduct-2d"),
    _exact("aqueduct-2d"),
    _collapse("deformable, 2D", "collapse begins in the third phase", "aqueduct-deformable"),
    _collapse("rigid, 3D", "collapse begins in the third phase", "aqueduct-3d"),
    Finding(
        "hinges, rigid",
        "five arches fail alike, at two points each",
        ladder("aqueduct-2d"),
        _zones,
    ),
    Finding(
        "hinges, deformable",
        "collapse begins in two zones of each arch",
        ladder("aqueduct-deformable"),
        _zones,
    ),
    Finding(
        "the three phases",
        "vertical shaking does little, horizontal more, and both together most",
        (_HOLDS,),
        _by_phase,
    ),
    Finding(
        "what falls first, 3D",
        "stable for 2 s; it begins to collapse by the end of the third",
        (COLLAPSES["aqueduct-3d"],),
        _first_to_fall,
    ),
    Finding("sway in the first 2 s", "0.12 m", (_HOLDS,), _sway),
    Finding("where it sways, in the phases", _AT_PIERS, (_HOLDS,), _over_piers),
    Finding("where it sways, in a record", "the same", (_QUAKE,), _over_piers),
    Finding("the arches' outer stones", "come loose", (_QUAKE,), _outer_stones),
    Finding(
        "contacts that slide",
        "a sharp rise, then about a quarter after the first second",
        (_QUAKE,),
        _sliding,
    ),
    Finding("dissipated energy", "rises", (_QUAKE,), _dissipated),
    Finding("real records, rigid, 2D", "", _recorded("aqueduct-2d"), _records),
    Finding("contacts that slide in them", "", _recorded("aqueduct-2d"), _sliding_in_records),
]
_WEAKEST, _ARENA = "the upper arch, which pushes the outer wall outward", (COLLAPSES["arena-3d"],)
ARENA = [
    Finding("its own weight", "stands", ("arena-3d-rest",), _at_rest),
    Finding(
        "the deformable section at rest",
        "moves by 1 mm sideways",
        ("arena-deformable-rest",),
        _sideways,
    ),
    _collapse("rigid, 2D", "", "arena-2d"),
    _exact("arena-2d"),
    _collapse("deformable, 2D", "collapse has begun after 3 s", "arena-deformable"),
    _collapse("rigid, 3D", "the outer wall has parted after 3 s", "arena-3d"),
    Finding("what fails, deformable, 2D", _WEAKEST, (COLLAPSES["arena-deformable"],), _upper_arch),
    Finding("what fails, rigid, 3D", "the same", _ARENA, _upper_arch),
    Finding("the first 2 s, 3D", "the upper arch is displaced most vertically", _ARENA, _sunk_most),
    Finding("the outer wall, 3D", "begins to part after 2 s, and has after 3 s", _ARENA, _parting),
    Finding("real records, rigid, 2D", "", _recorded("arena-2d"), _records),
]
