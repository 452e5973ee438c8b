"""A ground motion's traces and spectrum, as plots and as a picture."""

from typing import Any

from PIL import Image

from ...loads.spectra import PERIODS, integral, spectrum
from ...model.motion import Trace
from .drawing import draw_plots
from .plots import plot


def motion_plots(traces: list[Trace]) -> list[dict[str, Any]]:
    """Acceleration, spectrum, velocity and displacement."""
    names = [own.name for own in traces]
    names = [f"{own} ({k + 1})" if names.count(own) > 1 else own for k, own in enumerate(names)]
    named = dict(zip(names, traces, strict=True))
    speeds = {name: integral(own.acceleration, own.step) for name, own in named.items()}
    return [
        plot(
            "Ground acceleration (m/s²)",
            {k: (own.times, own.acceleration) for k, own in named.items()},
        ),
        plot(
            "Response spectrum, 5% damping (m/s²)",
            {k: (PERIODS, spectrum(own)) for k, own in named.items()},
            "period (s)",
        ),
        plot("Ground velocity (m/s)", {k: (own.times, speeds[k]) for k, own in named.items()}),
        plot(
            "Ground displacement (m)",
            {k: (own.times, integral(speeds[k], own.step)) for k, own in named.items()},
        ),
    ]


def draw_motion(plots: list[dict[str, Any]], *, small: bool = False) -> Image.Image:
    """A small one is square, with the acceleration over the spectrum in larger letters."""
    return draw_plots(plots[:2], 1, 17) if small else draw_plots(plots, 2)
