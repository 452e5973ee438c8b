"""Soil beside the closed forms of soil mechanics, on plane slices, and Prestwood bridge.

The soil of the slices does not soften, because that of the closed forms does not.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from tumbledown import Assembly
from tumbledown.geometry.slip_lines import cut_along_slip_lines, lattice_spacing
from tumbledown.loads.actions import actions_of
from tumbledown.model.arrays import Floats, length
from tumbledown.model.engine import Span
from tumbledown.model.frame import Frame, MonitorReading
from tumbledown.model.limits import GRAVITY
from tumbledown.model.model import Model
from tumbledown.model.progress import finish
from tumbledown.pipeline.model import model_of_file
from tumbledown.pipeline.scenario import make_scenario
from tumbledown.pipeline.source import find_source
from tumbledown.pipeline.timings import Timings
from tumbledown.results.report.plots import Line, Plot, save_plots
from tumbledown.solver.nscd.engine import ContactDynamics

from .families import Options

HEIGHT, DENSITY = 3.0, 1900.0  # m and kg/m3
SIZES, ANGLES = (0.27, 0.135), (20.0, 35.0)  # m and degrees
HELD_OUT = (25.0, 0.19), (30.0, 0.19), (40.0, 0.19)  # degrees and m: no calibration has seen these
_SEEDS = range(10, 15)  # the calibration had lower seeds
PRESTWOOD_KN, PRESTWOOD_SIZES = 228.0, (0.15, 0.1)
_LOOSE_VOLUME = 0.9  # that worn pieces fill in a heap, over their own
_FALLING = 2.4  # s in which strewn pieces come to rest
_THRUST = DENSITY * GRAVITY * HEIGHT**2 / 2  # N, of a fluid on one metre of wall


@dataclass(frozen=True)
class Bank:
    """A slice of level soil, whose face is at X = 0."""

    degrees: float  # its angle of friction
    size: float  # m, of its pieces
    turn_degrees: float = 0.0  # of its slip lines
    lift: float = 0.0  # of their spacing: how far above the toe they meet
    step_factor: float = 1.0
    seed: int | None = None  # with one, its pieces are strewn in from above

    @property
    def phi(self) -> float:
        return float(np.radians(self.degrees))

    def _cut(self, reach: float) -> list[Floats]:
        section, through = shapely.box(0, 0, reach, HEIGHT), self.lift * lattice_spacing(self.size)
        return cut_along_slip_lines(section, self.size, (0, through), np.radians(self.turn_degrees))

    def _strewn(self, reach: float) -> list[Floats]:
        """Whole pieces in the air, turned at random, and enough to fill the slice."""
        corners = max(self._cut(reach), key=lambda outline: shapely.Polygon(outline).area) @ (1, 1j)
        ends = np.abs(corners - np.roll(corners, 1)).argmax() - np.arange(2)  # of the hypotenuse
        corners -= corners[ends].mean()
        pitch, random = 2.02 * np.abs(corners).max(), np.random.default_rng(self.seed)
        count, across = round(reach * HEIGHT / self.size**2 / _LOOSE_VOLUME), int(reach / pitch)
        row, column = np.divmod(np.arange(count), across)
        shift = random.uniform(0, reach - across * pitch, row[-1] + 1)[row]
        places = shift + pitch * (column + 0.5 + 1j * (row + 0.5))
        points = places[:, None] + corners * np.exp(2j * np.pi * random.random((count, 1)))
        return list(np.stack([points.real, points.imag], axis=-1))

    def run(
        self, reach: float, cohesion: float, seconds: float, **keys: Any
    ) -> tuple[Model, list[Frame]]:
        """It is `reach` m long. With a `group` for one, a wall stands before its face."""
        parts, outlines = Assembly(), self._cut(reach) if self.seed is None else self._strewn(reach)
        for number, outline in enumerate(outlines):
            parts.prism(f"soil-{number}", outline, 0, 1, axis="y")
        top = np.concatenate(outlines)[:, 1].max()
        parts.box("back", (reach, 0, 0), (reach + 0.3, 1, top))
        if "group" in keys:
            parts.box("wall", (-0.3, 0, 0), (0, 1, top + 0.2 * HEIGHT))
        soil = {
            "base": "loose-rubble",
            "density_kg_m3": DENSITY,
            "friction": np.tan(self.phi),
            "shear_mpa": cohesion / 1e6,
            "tension_mpa": 2 * cohesion / 1e6 * np.tan(np.pi / 4 - self.phi / 2),  # Mohr's circle
            "slip_m": 10,
        }
        keys |= {
            "engine": "nscd",
            "material": "bank",
            "materials": {"bank": soil},
            "supports": ["back"],
            "search": {"distance_m": 0.001, "prepare": False, "plane": "y"},
            "nscd": {"step_s": 2e-3 * self.step_factor},
        }
        return _simulate(parts, keys | {"seconds": seconds})

    def behind_wall(
        self, reach: float, by: float, seconds: float, wall_friction: float = 0.0
    ) -> tuple[Model, list[Frame]]:
        """The wall moves toward the soil `by` m, and then rests for a moment."""
        start = 0.0 if self.seed is None else _FALLING
        move = {"kind": "move", "match": "wall", "by_m": [by, 0, 0]}
        return self.run(
            reach,
            0.0,
            start + seconds + 0.4,
            group=[{"match": "wall", "material": "concrete", "friction": wall_friction}],
            monitor=[{"name": "wall", "match": "wall"}],
            event=[move | {"at_s": start, "over_s": seconds}],
        )


def _simulate(given: Any, keys: dict[str, Any]) -> tuple[Model, list[Frame]]:
    source = find_source(given)
    model = finish(model_of_file(source, make_scenario(source, None, keys), Timings()))
    engine = ContactDynamics()
    frames = [finish(engine.start(model, actions_of(model), Span(0.04, model.duration)))]
    while frame := finish(engine.advance()):
        frames.append(frame)
    return model, frames


def _readings(frames: list[Frame], monitor: str) -> list[MonitorReading]:
    return [frame.monitors[monitor] for frame in frames if frame.monitors]


def wall_thrust(bank: Bank, *, passive: bool = False, roughness: float = 0.0) -> float:
    """The horizontal thrust over Coulomb's, which on a smooth wall is Rankine's.

    `roughness` is the wall's angle of friction over the soil's. The thrust is the mean over the
    middle third of the wall's motion, in which its acceleration cancels.
    """
    phi, delta, seconds = bank.phi, roughness * bank.phi, 1.5
    reach, by = (2.4 * HEIGHT, 0.07 * HEIGHT) if passive else (HEIGHT, -0.015 * HEIGHT)
    _, frames = bank.behind_wall(reach, by, seconds, np.tan(delta))
    middle = [frame for frame in frames if 1 / 3 <= frame.time / seconds <= 2 / 3]
    thrust = np.mean([reading.force[0] for reading in _readings(middle, "wall")])
    root = np.sqrt(np.sin(phi + delta) * np.sin(phi) / np.cos(delta))
    return float(thrust / _THRUST / (np.cos(phi) / (1 - np.sign(by) * root)) ** 2)


def cut_stands(bank: Bank, ratio: float) -> bool:
    """Whether a vertical cut stands at `ratio` times the critical height 4 c / gamma x
    tan(45 + phi / 2). It is brought there gently, from twice the cohesion."""
    cohesion = DENSITY * GRAVITY * HEIGHT / 4 * np.tan(np.pi / 4 - bank.phi / 2) / ratio
    weakening = {"kind": "weaken", "match": "soil-*", "remaining": 0.5, "over_s": 0.4}
    _, frames = bank.run(HEIGHT, 2 * cohesion, 1.4, event=[weakening])
    return bool(length(frames[-1].position - frames[0].position).max() < 0.01 * HEIGHT)


def critical_height(bank: Bank) -> float:
    """Over the closed form's, by bisection to within 0.013."""
    low, high = 0.7, 1.5
    for _ in range(5):
        middle = (low + high) / 2
        low, high = (middle, high) if cut_stands(bank, middle) else (low, middle)
    return (low + high) / 2


def repose(bank: Bank) -> float:
    """The slope that is left once a wall has slowly drawn back, over the angle of friction.

    It is fitted through the outermost pieces, between a fifth and four fifths of the height. For
    strewn pieces that is the angle of repose. In a bank that was cut, it includes the slip's scarp.
    """
    reach = HEIGHT * (1 + 1 / np.tan(bank.phi)) / 2
    model, frames = bank.behind_wall(reach, -reach, 6.0)
    places = frames[-1].position[: len(model.structure)] + model.structure.origin
    x, _, z = places[~model.groups.support].T
    levels = HEIGHT * np.linspace(0.2, 0.8, 13)
    outermost = np.where(np.abs(z - levels[:, None]) < 0.6 * bank.size, x, np.inf).min(axis=1)
    found = np.isfinite(outermost)
    return float(np.arctan2(1, np.polyfit(levels[found], outermost[found], 1)[0]) / bank.phi)


def bridge_curve(parameters: dict[str, float], **keys: Any) -> tuple[Floats, Floats]:
    """The strip's sinking in mm, and its load in kN."""
    model, frames = _simulate("arch-bridge", {"parameters": parameters} | keys)
    jack, weight = _readings(frames, "jack"), model.mass @ model.monitors["jack"]
    sinking = -1e3 * np.array([reading.displacement[2] for reading in jack])
    load = GRAVITY * weight - np.array([reading.force[2] for reading in jack])
    return sinking - sinking[0], load / 1e3


def _rows(options: Options) -> Iterator[dict[str, Any]]:
    """The last banks have the least favourable cuts, and an angle that nothing was chosen on."""
    sizes = [size / options.fineness for size in SIZES]
    banks = [Bank(degrees, size) for degrees, size in product(ANGLES, sizes)]
    banks += [Bank(27.5, sizes[0])]
    banks += [Bank(degrees, sizes[0], turn_degrees=15) for degrees in ANGLES]
    banks += [Bank(35, size, lift=0.5) for size in sizes]
    for bank in (replace(bank, step_factor=options.step_factor) for bank in banks):
        yield vars(bank) | {
            "active": wall_thrust(bank),
            "rough": wall_thrust(bank, roughness=2 / 3),
            "passive": wall_thrust(bank, passive=True),
            "cut": critical_height(bank),
            "slipped": repose(bank),
        }


def _heaps(options: Options) -> Iterator[dict[str, Any]]:
    """A heap is chaotic, and the more so the fewer pieces it has. So each is strewn repeatedly."""
    for degrees, size in (*product(ANGLES, SIZES), *HELD_OUT):
        bank = Bank(degrees, size / options.fineness, step_factor=options.step_factor)
        ratios = [repose(replace(bank, seed=seed)) for seed in _SEEDS]
        yield {"degrees": degrees, "size": bank.size, "repose": ratios}


def run(options: Options, plot: Path | None) -> dict[str, Any]:
    rows, bridges, series = list(_rows(options)), [], []
    solver = {"nscd": {"step_s": 1e-3}} if options.step_factor < 1 else {}
    for size in (size / options.fineness for size in PRESTWOOD_SIZES):
        mm, kn = bridge_curve({"piece_m": size}, **solver)
        bridges.append({"size": size, "peak_kn": kn.max(), "at_mm": mm[kn.argmax()]})
        series.append(Line(f"Pieces of {size:g} m", mm, kn))
    if plot:
        measured = Line("Measured peak", mm[[0, -1]], np.full(2, PRESTWOOD_KN))
        drawn = Plot("Prestwood bridge", [*series, measured], "sinking (mm)", "load (kN)")
        save_plots([drawn], plot)
    return {"family": "soil", "banks": rows, "heaps": list(_heaps(options)), "prestwood": bridges}


def lines(report: dict[str, Any]) -> list[str]:
    checks = ("active", "rough", "passive", "cut", "slipped")
    text = [f"{'Over the closed form':46}" + "".join(f"{check:>9}" for check in checks)]
    for row in report["banks"]:
        name = f"{row['degrees']:g} degrees, pieces of {row['size']:g} m"
        name += ", turned" * bool(row["turn_degrees"]) + ", off the toe" * bool(row["lift"])
        text.append(f"{name:46}" + "".join(f"{row[check]:9.2f}" for check in checks))
    text += [
        f"Angle of repose, {row['degrees']:g} degrees, pieces of {row['size']:g} m: "
        f"{np.mean(row['repose']):.2f}, from {min(row['repose']):.2f} to {max(row['repose']):.2f}"
        for row in report["heaps"]
    ]
    return text + [
        f"Prestwood bridge, pieces of {row['size']:g} m: {row['peak_kn']:.0f} kN at "
        f"{row['at_mm']:.0f} mm; measured {PRESTWOOD_KN:g} kN: "
        f"{row['peak_kn'] / PRESTWOOD_KN - 1:+.0%}"
        for row in report["prestwood"]
    ]
