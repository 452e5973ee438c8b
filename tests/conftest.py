import pytest
from hypothesis import HealthCheck, settings

import tumbledown

settings.register_profile(
    "quick",
    max_examples=25,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
settings.load_profile("quick")


@pytest.fixture
def scene():
    """An empty scene in real Blender, with the add-on enabled."""
    import bpy

    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    tumbledown.register()
    yield bpy.context.scene
    tumbledown.unregister()
