"""The high-rise without three corner columns: its cases, and what is measured in them."""

import numpy as np

from ...model.arrays import Bools, Floats, dot, length, unit
from ...model.limits import GRAVITY
from ...presets import high_rise as tower
from ...results.run import Run
from .cases import Case, Outcome, first_time

_BEGUN = 0.5  # m that the roof has dropped, by when the whole ground storey is crushing
_TIPPED = 10.0  # degrees, by which a column has clearly left its place under the girder
_RESIDUAL, _STROKE = 0.2, 0.8  # of a crushed piece's strength and length; see method/crushing.md
STROKE_M = _STROKE * (tower.HEIGHT / tower.FLOORS - tower.SLAB)


def by_hand(fck_mpa: float) -> dict[str, float]:
    """The ground storey, from the preset's sizes alone, as it is crushed under what it carries."""
    storey = tower.HEIGHT / tower.FLOORS
    columns = 4 * tower.BAYS * tower.COLUMN**2
    core = (2 * tower.CORE) ** 2 - (2 * (tower.CORE - tower.WALL)) ** 2
    slab = tower.SIDE**2 - (2 * tower.CORE) ** 2 * 2 / 3  # less the two shafts
    girders = 4 * (tower.SIDE - tower.COLUMN) * tower.COLUMN * tower.DEEP_GIRDER
    uprights = columns * (storey - tower.SLAB - tower.DEEP_GIRDER - 2 * tower.GAP) + core * storey
    # Half of the ground storey's own columns and walls move with the floors above them.
    volume = tower.FLOORS * (slab * tower.SLAB + girders + uprights) - uprights / 2
    area = columns - len(tower.CORNER) * tower.COLUMN**2 + core
    force, mass = _RESIDUAL * 1e6 * fck_mpa * area, 2400 * volume
    return {
        "area_m2": area,
        "mass_t": mass / 1e3,
        "force_mn": force / 1e6,
        "storey_mj": force * STROKE_M / 1e6,
        "acceleration_g": 1 - force / (mass * GRAVITY),
    }


def _first_storey(run: Run, drop: Floats) -> Outcome:
    """The roof's acceleration and the energy lost, while the ground storey alone is crushed."""
    within = (drop > _BEGUN) & (drop < STROKE_M)
    if within.sum() < 4 or drop[-1] < STROKE_M:
        return {}
    times, history = run.result.times_s[within], run.result.history
    outcome = {"acceleration_g": 2 * np.polyfit(times, drop[within], 2)[0] / GRAVITY}
    for loss in ("fracture", "friction") if history is not None else ():
        force = np.polyfit(drop[within], history[f"{loss}_j"][within], 1)[0]
        outcome[f"{loss}_mj"] = force * STROKE_M / 1e6
    return outcome


def _ground_columns(run: Run, columns: Bools) -> Outcome:
    """Where the ground floor's columns break first, how many come loose, and how they tip."""
    result, pairs = run.result, run.result.joint_pairs
    is_column = np.append(columns, False)[pairs]
    ended = np.flatnonzero(is_column.any(axis=1) & np.isfinite(result.broken_at_s))
    if not len(ended):
        return {}
    side = is_column[ended].argmax(axis=1)
    column, other = pairs[ended, side], pairs[ended, 1 - side]
    centroid, times = run.subject.bodies.centroid, result.broken_at_s[ended]
    first = times == times.min()
    # (frames, columns, 3): each column's axis. The tower's middle is at the origin.
    axes = np.array([run.turn(k)[columns, :, 2] for k in range(run.last + 1)])
    tipped = axes[..., 2] < np.cos(np.radians(_TIPPED))
    as_it_tips = axes[tipped.argmax(axis=0), np.arange(columns.sum()), :2]
    plan = centroid[columns, :2]
    facing = np.sign(plan) * (np.abs(plan) > np.abs(plan).max() - 1e-3)
    outward = dot(unit(as_it_tips), unit(facing)) > np.cos(np.pi / 4)
    return {
        "first_columns": sorted(set(result.names[column[first]])),
        "first_s": times.min(),
        "first_at_heads": (centroid[other, 2] > centroid[column, 2])[first].all(),
        "columns_loose": len(set(column)),
        "columns_tipped": tipped.any(axis=0).sum(),
        "tipped_outward": (tipped.any(axis=0) & outward).sum(),
        "tipped_s": first_time(run, tipped.any(axis=1)),
    }


def measure(run: Run) -> Outcome:
    result, frames, centroid = run.result, range(run.last + 1), run.subject.bodies.centroid
    kind, floor = np.array([name.split("-")[:2] for name in result.names]).T
    roof = (kind == "slab") & (floor == str(tower.FLOORS))
    moved = np.array([run.displacement(k)[roof] for k in frames])
    # The lost columns are at the least X and Y, so a roof that rises along both leans to them.
    plane = np.c_[centroid[roof, :2], np.ones(roof.sum())]
    slopes = np.linalg.lstsq(plane, moved[..., 2].T, rcond=None)[0][:2].T
    lean = np.degrees(np.arctan(slopes.sum(axis=1) / np.sqrt(2)))
    drop = -moved[..., 2].mean(axis=1)
    lean = lean[drop < tower.HEIGHT / 2]  # later the roof breaks up, and takes its heap's slope

    # A storey has given way once it has lost a third of its height.
    names = list(dict.fromkeys(floor))
    levels = np.array(
        [
            [z[(kind == "slab") & (floor == name)].mean() for name in names]
            for z in (run.displacement(k)[:, 2] for k in frames)
        ]
    )
    squeezed = -np.diff(levels, axis=1, prepend=0) > tower.HEIGHT / tower.FLOORS / 3
    front = {name: first_time(run, squeezed[:, k]) for k, name in enumerate(names)}
    return {
        **{key: result.summary.get(key) for key in ("joints_broken", "elements_crushed")},
        "end_speed_m_s": length(run.velocity(run.last))[result.counted].max(),
        **_ground_columns(run, (kind == "column") & (floor == "1") & result.counted),
        "roof_dropped_s": first_time(run, drop > _BEGUN),
        "roof_drop_m": drop[-1],
        "lean_degrees": lean[np.abs(lean).argmax()],
        "front_s": {name: time for name, time in front.items() if time is not None},
        **_first_storey(run, drop),
    }


def _case(
    engine: str, mpa: int, columns: str, seconds: float, drawn: tuple[float, ...] = ()
) -> Case:
    parameters = {"concrete_mpa": mpa, "columns": columns}
    options = {"engine": engine, "seconds": seconds, "parameters": parameters}
    name = f"tower-c{mpa}-{columns}{'-bullet' * (engine == 'bullet')}"
    return Case(name, "high-rise-published", options, measure, drawn)


_REINFORCED = {
    "engine": "nscd",
    "seconds": 1.5,
    "remove": tower.CORNER,
    "material": "reinforced-c10",
    "parameters": {"column_pieces": 2},
}
CASES = [
    _case("nscd", 60, "fixed", 1),
    _case("nscd", 60, "hinged", 1),
    _case("nscd", 15, "fixed", 3),
    _case("nscd", 15, "hinged", 3),
    _case("nscd", 10, "fixed", 2),
    _case("nscd", 10, "hinged", 6, (0, 2, 4, 6)),
    _case("bullet", 10, "fixed", 2),
    _case("bullet", 10, "hinged", 5, (0, 2, 3.5, 5)),
    Case("tower-reinforced-c10", "high-rise", _REINFORCED, measure),
]
