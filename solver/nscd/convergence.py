"""Whether the steps that did not converge could have changed the verdict.

What the sweeps leave unsolved makes joints seem soft. That may topple a structure which stands, or
spare one that falls. It matters only while the verdict is open, and only if the error is large.
"""

from collections import deque

from ...model.engine import Doubt
from .world import World

_ROUGH = (
    5.0  # times the tolerance. A step that ends nearer to it has forces that are all but right.
)
# Shares of rough steps, from which the verdict may be wrong, and from which it is void.
_DOUBTFUL, _VOID = 0.1, 0.5
# Steps. One rough stretch so long is enough for a doubt, however many quiet steps go with it.
_STRETCH = 1000


class Convergence:
    def __init__(self, world: World, *, is_draft: bool) -> None:
        """A draft is known to be rough, so its verdict is doubted but never void."""
        self.world, self.is_draft = world, is_draft
        self.steps = self.rough_steps = self.most_in_a_stretch = 0
        self.latest: deque[int] = deque()  # the numbers of the rough steps in the latest stretch

    def count_step(self) -> None:
        """Call it after each step that is taken while the verdict is open."""
        self.steps += 1
        # Deformable blocks aim at a finer tolerance, but for their stresses, not for their motion.
        if self.world.residual <= _ROUGH * self.world.tolerance:
            return
        self.rough_steps += 1
        self.latest.append(self.steps)
        while self.latest[0] <= self.steps - _STRETCH:
            self.latest.popleft()
        self.most_in_a_stretch = max(self.most_in_a_stretch, len(self.latest))

    def doubt(self) -> Doubt | None:
        if self.most_in_a_stretch <= _DOUBTFUL * min(self.steps, _STRETCH):
            return None
        remedy = f"run with --quality {'normal' if self.is_draft else 'exact'}"
        if self.world.settings.most_sweeps:
            remedy = "raise most_sweeps under [nscd]"
        return Doubt(
            f"{self.rough_steps:,} of the {self.steps:,} steps that decided it were far from "
            f"converged, which could have changed the verdict. To check it, {remedy}",
            voids=self.rough_steps > _VOID * self.steps and not self.is_draft,
        )
