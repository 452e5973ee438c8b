"""Install the wheel and the extension as users do, outside the checkout, and run a collapse."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import extension

ROOT = Path(__file__).resolve().parents[1]

# Runs in the oldest Blender for this Python, which has no package but its own.
IN_BLENDER = """
import sys, bpy
bpy.ops.extensions.package_install_files(
    filepath=sys.argv[1], repo="user_default", enable_on_install=True
)
bpy.ops.wm.read_homefile(use_empty=True)
bpy.ops.tumbledown.add_preset(preset="frame-collapse")
bpy.context.scene.frame_end = 75
bpy.ops.tumbledown.build()
bpy.ops.tumbledown.bake()
bpy.context.scene.frame_set(75)
height = bpy.data.objects["slab-3-25"].matrix_world.translation.z
assert height < 4, f"the roof is still at {height} m"
bpy.context.scene.tumbledown.engine = "nscd"
bpy.ops.tumbledown.bake()
bpy.context.scene.frame_set(75)
shown = bpy.data.objects["Tumbledown playback"].evaluated_get(bpy.context.evaluated_depsgraph_get())
height = sum(vertex.co.z for vertex in shown.data.vertices) / len(shown.data.vertices)
assert height < 2, f"the playback's elements are at {height} m on average"
for reader in ("ifc", "dxf", "gltf", "stl"):
    __import__(f"bl_ext.user_default.tumbledown.formats.{reader}")
bpy.ops.preferences.addon_disable(module="bl_ext.user_default.tumbledown")
assert not hasattr(bpy.types.Scene, "tumbledown")
"""


def environment(folder: Path, *packages: str) -> Path:
    uv = next(
        path for path in (ROOT / ".venv-uv").glob("*/uv*") if path.stem == "uv" and path.is_file()
    )
    subprocess.run([uv, "venv", "-q", "--python", sys.executable, folder], check=True)
    subprocess.run([uv, "pip", "install", "-q", "-p", folder, *packages], check=True, cwd=folder)
    return folder / ("Scripts" if os.name == "nt" else "bin")


def try_wheel(scratch: Path) -> None:
    skipped = shutil.ignore_patterns(".*", "build", "dist", "*.egg-info", "*-run")
    source = shutil.copytree(ROOT, scratch / "source", ignore=skipped)
    programs = environment(scratch / "wheel", "-c", str(ROOT / "constraints.txt"), str(source))
    command = [str(programs / "tumbledown"), "run", "frame-collapse", "--seconds", "2", "--json"]
    verdict = json.loads(subprocess.check_output(command, cwd=scratch))["verdict"]
    if verdict != "global collapse":
        sys.exit(f"The installed wheel gave the verdict '{verdict}'.")


def try_extension(scratch: Path) -> None:
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    archive = extension.build(extension.this_platform(), python, scratch)
    oldest = {"3.11": "bpy==4.2.*", "3.13": "bpy==5.1.*"}[python]
    programs = environment(scratch / "blender", oldest, extension.PYTHONS[python][0])
    (profile := scratch / "profile").mkdir()
    variables = os.environ | {"BLENDER_USER_RESOURCES": str(profile)}
    subprocess.run(
        [programs / "python", "-c", IN_BLENDER, archive], check=True, cwd=scratch, env=variables
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        try_wheel(Path(name))
        try_extension(Path(name))
    print("The wheel and the extension both ran a collapse.")
