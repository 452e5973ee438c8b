"""Where a link's two frames are now."""

from .algebra import Turn, Vector, add, compose, quaternion, rotate, vector
from .compiling import inlined
from .records import Record


@inlined
def carried(body: Record, at: Record, turn: Record) -> tuple[Vector, Turn]:
    """The place and turn of a frame that a body carries."""
    own = quaternion(body.turn)
    return add(vector(body.position), rotate(own, vector(at))), compose(own, quaternion(turn))
