"""What the monuments of Rafiee, Vinches and Bohatier (2008) share: stone and motions."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from .design import Design, parameter

STONE = "limestone"
DRY_STONE = {"material": "stone-masonry", "joints": "dry"}
# Elastic blocks never crush, so they keep the strengths that their stresses are compared with.
ALL_DEFORMABLE = {"deformable": {"match": ["*"]}, "material": "stone-masonry", "materials": {}}
# The paper's rigid blocks know only friction. Stones that rock on an edge would otherwise crush.
_UNCRUSHABLE = {
    "material": "uncrushable-stone",
    "materials": {
        "uncrushable-stone": {
            "base": "stone-masonry",
            "source": "Rafiee, Vinches and Bohatier 2008: rigid blocks",
            "compression_mpa": 1e6,
            "block_compression_mpa": 1e6,
            "block_tension_mpa": 1e5,
        }
    },
}
Motion = Literal["none", "phases", "quake", "collapse"]
MOTIONS = "The paper's 2 Hz in three phases, a synthetic record, or phases that bring it down"
# The only amplitude in the paper's text is the record's vertical one. The sine's is calibrated to
# the paper's sway of 0.12 m in two seconds. Each is assumed to hold along every axis.
SINE_PEAK, QUAKE_PEAK = 5.0, 7.0  # m/s2


def _three_phases(peak: float) -> list[dict[str, Any]]:
    """A second each at 2 Hz: vertical, horizontal along X and Y, and both."""
    return [
        {
            "kind": "sine",
            "at_s": at,
            "over_s": 1,
            "acceleration_m_s2": [peak * k for k in axes],
        }
        for at, axes in enumerate(((0, 0, 1), (1, 1, 0), (1, 1, 1)))
    ]


@dataclass(frozen=True)
class Monument(Design):
    # m/s2. A calibration: the least peak of the three phases, of those that `validation/papers.py`
    # tries, at which an arch falls. It holds for the default sizes.
    COLLAPSE_PEAK: ClassVar[float]

    motion: Motion = parameter("none", MOTIONS)
    peak_m_s2: float = parameter(0.0, "That motion's peak in m/s²; 0: its own", 0, 50)

    def settings(self) -> dict[str, Any]:
        quake = {
            "kind": "quake",
            "over_s": 4,
            "acceleration_m_s2": [self.peak_m_s2 or QUAKE_PEAK] * 3,
        }
        sine = self.peak_m_s2 or (self.COLLAPSE_PEAK if self.motion == "collapse" else SINE_PEAK)
        phases = {"seconds": 10, "event": _three_phases(sine), **_UNCRUSHABLE}
        studies: dict[str, dict[str, Any]] = {
            "none": {},
            "phases": phases,
            "collapse": phases,
            "quake": {"seconds": 4, "event": [quake], **_UNCRUSHABLE},
        }
        return {**DRY_STONE, "engine": "nscd", **studies[self.motion]}
