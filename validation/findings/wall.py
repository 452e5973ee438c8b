"""The findings of Du et al. on the Great Wall, and ours."""

from collections.abc import Callable, Sequence
from functools import partial

from ..great_wall import REPAIRS
from . import bulge
from .cases import Outcome
from .table import Finding, Ours, listed
from .wall_cases import BULLETS_LEANS, CALIBRATED, LADDERS, LEANS, SIZES, rung

_REMAINS = 0.1  # the share of a part that may fall, if it is said to remain
_FALLS = 0.5  # and the share from which it is said to fall
_NAMES = {
    "step": "steps",
    "rubble": "rubble",
    "front-stone": "front facing",
    "rear-stone": "rear facing",
    "battlement": "battlement",
    "parapet": "parapet",
}
_MASONRY = "front-stone", "rear-stone", "battlement"  # the rear parapet follows its facing
Test = Callable[[Outcome], bool]


def _share(outcome: Outcome, part: str) -> float:
    return outcome[part][0]


def _began(outcome: Outcome, part: str) -> float:
    return float("inf") if outcome[part][1] is None else outcome[part][1]


def _outward(outcome: Outcome, part: str) -> bool:
    """The front faces -Y."""
    return (outcome[part][2] < 0) == (part in ("front-stone", "battlement"))


def _fall(outcome: Outcome) -> str:
    """The parts that do not remain, in the order in which they begin to fall."""
    parts = [part for part in _NAMES if part in outcome and _share(outcome, part) > _REMAINS]
    parts.sort(key=partial(_began, outcome))
    words = [f"{_NAMES[part]} {_share(outcome, part):.0%}" for part in parts]
    return f"{', '.join(words)}; core {_share(outcome, 'core'):.0%}" if parts else "stands"


def _spills(outcome: Outcome) -> bool:
    follows = _began(outcome, "rubble") < _began(outcome, "front-stone")
    return follows and _facing_falls(outcome) and _share(outcome, "core") < _REMAINS


def _facing_falls(outcome: Outcome) -> bool:
    return _share(outcome, "front-stone") > _FALLS


def _side_falls(outcome: Outcome) -> bool:
    """The paper's "right-hand side" is the one with the battlement."""
    order = _began(outcome, "step") < _began(outcome, "battlement")
    falls = _facing_falls(outcome) and _share(outcome, "battlement") > _FALLS
    return order and falls and _outward(outcome, "front-stone")


def _bursts(outcome: Outcome) -> bool:
    outward = _facing_falls(outcome) and _outward(outcome, "front-stone")
    return outward and outcome["tipped_degrees"] > 0


def _tips(outcome: Outcome) -> bool:
    walls = "battlement", "parapet"
    inward = all(_share(outcome, wall) > _FALLS and not _outward(outcome, wall) for wall in walls)
    return inward and _share(outcome, "front-stone") < _REMAINS


def _stands(outcome: Outcome) -> bool:
    return outcome["verdict"] == "stands"


def _finding(topic: str, paper: str, ours: Callable[..., Ours], *cases: str) -> Finding:
    return Finding(topic, paper, tuple(f"wall-{case}" for case in cases), ours)


def _judged(case: str, text: str, agrees: bool) -> Ours:
    """The settlement's cracked feet were chosen because the parapets do not fall without them."""
    if case == "settlement" and agrees:
        return Ours(f"Cracked feet are a **calibration**. {text}")
    return Ours(text, agrees)


def _collapse(case: str) -> Finding:
    topic, paper, test = _SCENARIOS[case]

    def ours(outcome: Outcome) -> Ours:
        return _judged(case, f"These fall, in this order: {_fall(outcome)}.", test(outcome))

    return Finding(topic, paper, (f"wall-{case}",), ours, picture=f"wall-{case}")


def _loss_needed(preset: str, section: str, has_fallen: Test, *, is_test: bool = True) -> Finding:
    """Whether the loss that is calibrated on the site's bulge is enough is a test of it."""

    def ours(*outcomes: Outcome) -> Ours:
        falls = dict(zip(LADDERS[preset], map(has_fallen, outcomes), strict=True))
        held = [f"{1 - share:.0%}" for share, fell in falls.items() if not fell]
        lost = [f"{1 - share:.0%}" for share, fell in falls.items() if fell]
        is_enough = any(fell and share >= CALIBRATED for share, fell in falls.items())
        verdict = "is enough" if is_enough else "is too little"
        tested = f" The **calibration** of {1 - CALIBRATED:.0%} {verdict}."
        return Ours(
            f"The facing holds at a loss of {listed(held)}, and falls at {listed(lost)}."
            + tested * is_test,
            is_enough if is_test else None,
        )

    cases = (rung(preset, share) for share in LADDERS[preset])
    return _finding(f"the loss of cohesion for {section}", "not given", ours, *cases)


def _shear(outcome: Outcome) -> Ours:
    peak, friction = outcome["peak_mpa"], outcome["friction"]
    return Ours(f"{peak:.2f} MPa and {friction:.2f}. Our mortar's values come from this test.")


def _sizes(*outcomes: Outcome) -> Ours:
    """Each fill at each size, and then the two controls."""
    *sunk, sound, unsunk = outcomes
    controls = " and ".join(dict.fromkeys(outcome["verdict"] for outcome in (sound, unsunk)))
    return _judged(
        "settlement",
        f"Both fall inward in {sum(map(_tips, sunk))} of {len(sunk)} runs: blocks and soil, at "
        f"both sizes. With sound feet, and with no settlement, the wall {controls}.",
        all(map(_tips, sunk)),
    )


def _leans(angles: Sequence[float], outcomes: Sequence[Outcome]) -> tuple[str, bool]:
    times = {a: outcome["battlement"][1] for a, outcome in zip(angles, outcomes, strict=True)}
    up = listed(f"{angle}°" for angle, at in times.items() if at is None)
    down = listed(f"{angle}°" for angle, at in times.items() if at is not None)
    agrees = all((at is None) == (angle < 12) for angle, at in times.items())
    return f"It stays up at {up}, and falls at {down}.", agrees


def _lean(angles: Sequence[float], *outcomes: Outcome) -> Ours:
    return Ours(*_leans(angles, outcomes))


def _pace(*outcomes: Outcome) -> Ours:
    times = [_began(outcome, "battlement") for outcome in outcomes]
    is_local = all(_share(outcome, "front-stone") == 0 for outcome in outcomes)
    return Ours(
        f"At 13° and 15° it falls after {times[0]:g} and {times[1]:g} s. The facing "
        f"{'stays' if is_local else 'falls too'}.",
        is_local and times[1] < times[0],
    )


def _worst(*outcomes: Outcome) -> Ours:
    stone, steps, bulged = (outcome["fallen_mass_fraction"] for outcome in outcomes)
    return Ours(
        f"Of the mass, {stone:.0%} falls in the stone collapse, {steps:.0%} with the steps and "
        f"{bulged:.0%} with the bulge. The runs differ in length, so they cannot be ranked."
    )


def _on_bullet(case: str) -> Finding:
    topic, paper, test = _SCENARIOS[case]

    def ours(bullet: Outcome, nscd: Outcome) -> Ours:
        text = f"Bullet: {_fall(bullet)}.<br>Contact dynamics: {_fall(nscd)}."
        return _judged(case, text, test(bullet))

    return _finding(topic, paper, ours, f"{case}-bullet", f"{case}-blocks")


def _repaired(*outcomes: Outcome) -> Ours:
    def told(outcome: Outcome) -> str:
        lost = [_NAMES[part] for part in _MASONRY if _share(outcome, part) > _REMAINS]
        share = outcome["fallen_mass_fraction"]
        return outcome["verdict"] + f" of {share:.0%}: {listed(lost)}" * bool(share)

    draft, fine = map(told, outcomes)
    return Ours(f"Draft: {draft}.<br>The paper's rubble: {fine}.")


_SCENARIOS: dict[str, tuple[str, str, Test]] = {  # the topic, the paper's finding, and its test
    "flat": ("the intact flat wall", "stands", _stands),
    "sloped": ("the intact sloped wall", "stands", _stands),
    "settlement": ("settlement", "the parapets tilt inward, and fall", _tips),
    "stone-collapse": (
        "stone collapse",
        "rubble spills, the facing follows, the core remains",
        _spills,
    ),
    "stone-collapse-left": ("without the left end wall", "the same", _spills),
    "stone-collapse-right": ("without the right end wall", "the same", _spills),
    "steps-collapse": (
        "steps",
        "fill and steps slide, and push over the side wall and the battlement",
        _side_falls,
    ),
    "bulge": ("bulge", "the facing falls outward, and the battlement tilts inward", _bursts),
}
_LEAN = "a leaning battlement", "slides up to 11°, and falls from 12°"
FINDINGS = [
    _finding("the mortar in shear", "0.36 MPa, and a friction of 0.86", _shear, "shear-test"),
    *bulge.FINDINGS,
    _collapse("settlement"),
    _finding(
        "settlement of a short wall",
        "the same",
        _sizes,
        *("settlement-blocks", "settlement-blocks-fine"),
        *(f"settlement-soil-{size}" for size in SIZES),
        *("settlement-sound", "settlement-none"),
    ),
    *map(_collapse, ("stone-collapse", "stone-collapse-left", "stone-collapse-right")),
    _loss_needed("stone-collapse", "the stone collapse", _facing_falls),
    _collapse("steps-collapse"),
    _loss_needed("steps-collapse", "the steps", _side_falls),
    _finding(*_LEAN, partial(_lean, LEANS), *(f"lean-{angle}" for angle in LEANS)),
    Finding(
        "the fall of that battlement",
        "is fastest at 15°, and stays local",
        ("wall-lean-13", "wall-lean-15"),
        _pace,
        picture="wall-lean-15",
    ),
    _collapse("bulge"),
    _loss_needed("bulge", "the bulge", _facing_falls, is_test=False),
    _finding(
        "the worst damage",
        "is that of the steps",
        _worst,
        *("stone-collapse", "steps-collapse", "bulge"),
    ),
    *(
        _finding(f"repair: {name}", "", _repaired, *(f"repair-{name}-{size}" for size in SIZES))
        for name in REPAIRS
    ),
]
ON_BULLET = [
    *map(_on_bullet, _SCENARIOS),
    _finding(*_LEAN, partial(_lean, BULLETS_LEANS), *(f"lean-{a}-bullet" for a in BULLETS_LEANS)),
]
