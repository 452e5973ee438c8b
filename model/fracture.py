"""The settings of fracture for shots: its patterns, and where it is finer."""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from .schema import REQUIRED, Choices, setting

Pattern: TypeAlias = Literal["chunks", "brickwork", "shards", "splinters", "whole"]

_LOOKS = {
    "chunks": ("Chunks", "Irregular, as concrete breaks"),
    "brickwork": ("Brickwork", "Bricks that follow the walls, and hold together in clumps"),
    "shards": ("Shards", "Rays and rings around where a pane is hit"),
    "splinters": ("Splinters", "Along the grain, which is the longest way"),
}
# The values of `search.pattern` that fracture, and those of a group's own pattern.
FRACTURES = {"material": ("By Material", "Chunks, brickwork, shards or splinters"), **_LOOKS}
GROUP_PATTERNS: Choices = {
    None: ("Automatic", "The pattern that is set for all, which may follow the material"),
    **_LOOKS,
    "whole": ("Whole", "It does not break"),
}


def strength_setting(**options: Any) -> Any:
    tooltip = "Scales all strengths, to direct a shot. 1 is the real material"
    return setting(1.0, (1e-3, 1e3), "Strength (ratio)", tooltip, **options)


@dataclass(frozen=True)
class Fracture:
    """These act only with one of the patterns in FRACTURES."""

    pieces: int = setting(
        800, (0, 200_000), "Pieces (count)", "About how many, unless an element size is given"
    )
    roughness: float = setting(
        1.0, (0, 2), "Roughness (ratio)", "Of the broken faces that you see. 0 leaves them flat"
    )
    bars: bool = setting(True, None, "Bars in Concrete", "Show bars that stick out of its breaks")
    chunk_pieces: int = setting(
        8, (1, 10_000), "Chunk (pieces)", "About how many pieces hold together. 1: no chunks"
    )
    chunk_hold: float = setting(
        6.0, (1, 1e4), "Chunk Hold (ratio)", "Strength within a chunk over that between chunks"
    )
    brick_m: tuple[float, float] | None = setting(
        None,
        (1e-2, 100),
        "Brick (m)",
        "Length and height with the mortar, if not chosen from the material and the pieces",
        initial=(0.25, 0.075),
    )
    stands: bool = setting(
        True, None, "Stand Until Hit", "Strengthen the joints that its own weight would break"
    )
    follow_texture: bool = setting(
        False,
        None,
        "Follow Brick Texture",
        "Cut brickwork along the mortar of its material",
    )


@dataclass(frozen=True)
class Focus:
    """A place around which the pieces are finer."""

    point_m: tuple[float, float, float] = setting(
        REQUIRED, None, "Point (m)", "Where the pieces are finest", initial=(0, 0, 0)
    )
    radius_m: float = setting(1.0, (1e-3,), "Radius (m)", "Where they are halfway to the usual")
    finer: float = setting(2.5, (1, 8), "Finer (ratio)", "The usual size over the finest")
