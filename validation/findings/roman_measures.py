"""What is measured in a run of the aqueduct or the arena."""

import numpy as np

from ...model.arrays import Bools, Floats, length
from ...model.limits import GRAVITY
from ...results.run import Run
from .cases import Outcome, first_time

# A monument has collapsed once this share of the voussoirs of its arches, or of its upper arch, has
# dropped by so many m. Single stones work loose sooner.
_COLLAPSED, DROPPED = 0.1, 0.5
_LOOSE = 0.02  # m that a joint has opened or slid
_HINGE = 0.5  # degrees that a joint has opened
_SHAKEN_S = 3  # the end of the third phase, at which the paper shows its hinges


def _parts(run: Run) -> dict[str, Bools]:
    collection = run.subject.structure.labels["collection"].astype(str)
    return {str(name): collection == name for name in np.unique(collection) if name != "side"}


def zones(angles: Floats, opened: Floats) -> list[list[float]]:
    """The angle and opening of each run of neighbouring joints that open half as far as any."""
    rows = np.flatnonzero(opened > max(opened.max() / 2, _HINGE))
    runs = np.split(rows, np.flatnonzero(np.diff(rows) > 2) + 1) if len(rows) else []
    return [[angles[k], opened[k]] for k in (rows[opened[rows].argmax()] for rows in runs)]


def _hinges(run: Run, voussoirs: Bools) -> list[list[list[float]]]:
    """In a section: the zones of each arch, with angles from its left or its outer springing."""
    result, across = run.result, int(run.scenario.search.plane == "x")
    rows = np.flatnonzero(np.append(voussoirs, False)[result.joint_pairs].all(axis=1))
    rows = rows[result.joint_points_m[rows, across].argsort()]
    turn = np.array([run.turn(k) for k in range(run.frame_at(_SHAKEN_S) + 1)])
    tilt = np.degrees(np.arctan2(turn[..., 2, across], turn[..., 2, 2]))
    opened = np.abs(np.diff(tilt[:, result.joint_pairs[rows]])).max(axis=(0, 2))
    normal = result.joint_axes[rows, 2]
    angles = np.degrees(np.arctan2(normal[:, across], normal[:, 2])) % 180
    piers = np.flatnonzero(np.diff(result.joint_points_m[rows, across]) > 1) + 1
    return [zones(angles[arch], opened[arch]) for arch in np.split(np.arange(len(rows)), piers)]


def _slips(run: Run, frame: int) -> tuple[Floats, Floats]:
    """The speed between the two blocks of each pressed contact over one frame, and its force."""
    contacts = run.result.contacts[run.result.contacts["frame"] == frame]
    back = run.turn(frame - 1) @ run.turn(frame).transpose(0, 2, 1)
    earlier = []
    for block in contacts["pair"].T:
        arms = contacts["point_m"] - run.position(frame)[block]
        moved = run.position(frame - 1)[block] + np.einsum("nij,nj->ni", back[block], arms)
        earlier.append(np.where(block[:, None] < 0, contacts["point_m"], moved))
    seconds = run.result.times_s[frame] - run.result.times_s[frame - 1]
    return length(earlier[0] - earlier[1]) / seconds, length(contacts["force_n"])


def _sliding(run: Run, seconds: list[int]) -> Outcome:
    """The share of the pressed contacts that slide in each second, counted in three ways."""
    history = run.result.history
    counted = history["sliding_contacts"] / np.maximum(history["active_contacts"], 1)
    shares: Outcome = {"sliding": [], "sliding_fast": [], "sliding_load": []}
    for start, end in zip([0, *seconds], seconds, strict=False):
        speed, force = map(
            np.concatenate,
            zip(*(_slips(run, k) for k in range(start + 1, end + 1, 2)), strict=True),
        )
        shares["sliding"].append(counted[start + 1 : end + 1].mean())
        shares["sliding_fast"].append((speed > 0.01).mean())
        shares["sliding_load"].append(force[speed > 0.01].sum() / force.sum())
    return shares


def _across(run: Run, parts: dict[str, Bools], pairs: Floats, parted: Floats) -> Outcome:
    """The aqueduct at the end: how far its blocks have moved across it, and where joints are open.

    Seen from above, a place is over a pier or over an arch.
    """
    x, y, _ = run.subject.bodies.centroid.T
    sway = run.displacement(run.last)[:, 1]
    over_pier = np.abs(x[:, None] - x[parts["pier"]]).min(axis=1) < 0.5
    top = parts["floor"] | parts["conduit"]
    places = {"piers": top & over_pier, "arches": top & ~over_pier}
    outer = np.abs(y - y[parts["arch"]].mean()) > 0.3 * np.ptp(y[parts["arch"]])
    shifted = np.abs(np.diff(sway[pairs])[:, 0]) > _LOOSE
    in_arch = (parts["arch"] | parts["spandrel"])[pairs].all(axis=1)
    on_face = outer[pairs].any(axis=1)
    return {
        "sway_m": {name: np.abs(sway[rows]).mean() for name, rows in parts.items()},
        "sway_over_m": {name: np.abs(sway[rows]).mean() for name, rows in places.items()},
        "open_over": {
            name: (parted[rows[pairs].all(axis=1)] > _LOOSE).mean() for name, rows in places.items()
        },
        "shifted_across": {
            "outer": shifted[in_arch & on_face].mean(),
            "inner": shifted[in_arch & ~on_face].mean(),
        },
    }


def measure(run: Run) -> Outcome:
    result, history, parts = run.result, run.result.history, _parts(run)
    frames = range(run.last + 1)
    seconds = [run.frame_at(k) for k in (1, 2, 3, 4) if k <= result.times_s[-1] + 1e-6]
    moved = np.array([run.displacement(k) for k in frames])
    dropped = moved[..., 2] < -DROPPED
    between_blocks = (result.joint_pairs >= 0).all(axis=1)
    pairs, points = result.joint_pairs[between_blocks], result.joint_points_m[between_blocks]
    parted = np.array(
        [length(np.subtract(*(run.carried(k, points, side) for side in pairs.T))) for k in frames]
    )
    rings = [rows for name, rows in parts.items() if name.endswith("arch")]
    voussoirs = np.any(rings, axis=0)
    down = np.max([dropped[:, rows].mean(axis=1) for rows in rings], axis=0)
    assert result.vertical_forces_n is not None
    heaviest = int((result.vertical_forces_n[-1] * result.counted).argmax())

    def by_part(times: dict[str, float | None]) -> dict[str, float]:
        known = {name: time for name, time in times.items() if time is not None}
        return dict(sorted(known.items(), key=lambda item: item[1]))

    peaks = [getattr(event, "acceleration_m_s2", [0])[-1] for event in run.scenario.event]
    outcome = {
        "peak_m_s2": max(peaks, default=0),
        "collapse_s": first_time(run, down >= _COLLAPSED),
        "voussoirs_dropped": down[-1],
        "dropped_share": np.average(dropped[-1, result.counted], 0, result.mass_kg[result.counted]),
        "slid_m": result.summary.get("slid_m"),
        "dropped_m": -moved[:, voussoirs, 2].min(),
        "parted_s": by_part(
            {
                name: first_time(run, (parted[:, rows[pairs].any(axis=1)] > _LOOSE).any(axis=1))
                for name, rows in parts.items()
            }
        ),
        "dropped_s": by_part(
            {name: first_time(run, dropped[:, rows].any(axis=1)) for name, rows in parts.items()}
        ),
        "most_loaded": [result.names[heaviest], result.vertical_forces_n[-1, heaviest] / 1e3],
        "reaction_over_weight": history["reaction_z_n"][-1]
        / (GRAVITY * result.mass_kg @ result.counted),
        "sideways_mm": 1e3 * np.abs(moved[-1, :, :2]).max(),
        "largest_y_m": [np.abs(moved[: k + 1, :, 1]).max() for k in seconds],
        "largest_m": [length(moved[: k + 1]).max() for k in seconds],
        "dissipated_kj": [(history["friction_j"] + history["shock_j"])[k] / 1e3 for k in seconds],
        **_sliding(run, seconds),
    }
    if "attic" in parts:  # the arena's front faces -Y
        attic, wall = (moved[:, parts[name], 1].mean(axis=1) for name in ("attic", "facade"))
        outcome["attic_outward_m"] = (wall - attic).max()
        parting = np.maximum.accumulate(moved[:, parts["seats"], 1].mean(axis=1) - attic)
        outcome["attic_parted_m"] = parting[seconds]
        sunk = -moved[: run.frame_at(2) + 1, :, 2].min(axis=0)
        outcome["sunk_most"] = [next(n for n in parts if parts[n][sunk.argmax()]), sunk.max()]
    if run.scenario.search.plane != "off":
        outcome["hinges"] = _hinges(run, voussoirs)
    elif "conduit" in parts:
        outcome |= _across(run, parts, pairs, parted[-1])
    return outcome
