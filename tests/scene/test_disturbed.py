"""A collider or a force field disturbs a structure as an event does."""

import bpy
import numpy as np
import pytest
from shots import bake, select

from helpers import add_box


@pytest.mark.parametrize(("kn", "verdict"), [(500, "inconclusive"), (5, "stands")])
def test_a_field_overstresses_a_slab_that_is_too_long_to_break(scene, kn, verdict):
    """Clamped, the slab cracks at F L / 8 = 2.9 MPa * 3 * 0.2**2 / 6, which is under 80 kN."""
    walls = [add_box(f"wall {x}", (x - 0.1, 0, 0), (x + 0.1, 3, 3)) for x in (0, 6)]
    for wall in walls:
        wall.tumbledown_role = "support"
    slab = add_box("slab", (-0.1, 0, 3), (6.1, 3, 3.2))
    scene.tumbledown.engine, scene.tumbledown.search.element_size_m = "nscd", 0
    bpy.ops.object.effector_add(type="WIND", location=(3, 1.5, 5), rotation=(np.pi, 0, 0))
    field = bpy.context.object.field
    field.strength, field.flow = 1e3 * kn * scene.render.fps, 0
    select(*walls, slab)
    result, _ = bake(scene, 6)
    assert (result.summary["verdict"], result.summary["joints_broken"]) == (verdict, 0)
    assert ("too long to break" in result.summary.get("reason", "")) == (verdict != "stands")
