import pytest

import tumbledown
from helpers import NASTY, write_obj
from tumbledown.geometry.solids import box


@pytest.fixture(scope="package", params=["nscd", "bullet"])
def fallen(request, tmp_path_factory):
    """A lintel loses one post. Every name is one that could run as code."""
    folder = tmp_path_factory.mktemp(request.param)
    meshes = {
        NASTY[0]: box((0, 0, 0), (0.3, 0.3, 2)),
        "right": box((7.7, 0, 0), (8, 0.3, 2)),
        NASTY[1]: box((0, 0, 2), (8, 0.3, 2.4)),
    }
    keys = {
        "engine": request.param,
        "seconds": 2,
        "event": [{"kind": "remove", "match": "right", "at_s": 0.2}],
    }
    keys["group"] = [{"name": NASTY[1], "match": "*"}]
    keys["zone"] = [{"name": NASTY[1], "outline_m": [[1, -2], [9, 2]], "height_m": 1}]
    return tumbledown.run(write_obj(folder / "<i>gate.obj", meshes), folder / "run", **keys)
