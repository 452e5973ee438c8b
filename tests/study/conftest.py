import pytest
import tomli_w

from helpers import write_obj
from tumbledown.geometry.solids import box


@pytest.fixture
def slope(tmp_path):
    """Writes a study of a flat block on ground that tilts by 30°, so it slides below μ = 0.577."""
    write_obj(tmp_path / "block.obj", {"block": box((0, 0, 0), (0.4, 0.4, 0.05))})
    scenario = {"source": "block.obj", "engine": "nscd", "joints": "dry", "seconds": 1.5}
    scenario["event"] = [{"kind": "tilt", "degrees": 30}]
    (tmp_path / "slope.toml").write_text(tomli_w.dumps(scenario))

    def write(**keys):
        (tmp_path / "study.toml").write_text(tomli_w.dumps({"scenario": "slope.toml"} | keys))
        return tmp_path / "study.toml"

    return write
