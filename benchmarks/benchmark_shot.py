"""Time the playback of a house of 5,000 rough pieces with its dust and debris, in processor time.

The time does not depend on how the poses were found, so the pieces are thrown and not simulated.
All runs on one core where the system allows, as threads that wait for a busy core count time too.
Each frame is played three times, and its shortest time is taken.
"""

import argparse
import os
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np
from benchmark import report
from scipy.spatial.transform import Rotation

import tumbledown
from tumbledown.formats.result import FRAMES
from tumbledown.geometry.solids import BOX_QUADS, box
from tumbledown.model.arrays import Floats
from tumbledown.model.progress import finish
from tumbledown.pipeline.blender.build import build_scene
from tumbledown.pipeline.blender.shot import baked_run, dress
from tumbledown.scene.meshes import new_mesh
from tumbledown.scene.playback.mesh import add_playback
from tumbledown.scene.settings.convert import read_settings

TIMES = np.arange(72) / 24
WALLS = [
    ((-4, -3, 0), (4, -2.75, 6)),
    ((-4, 2.75, 0), (4, 3, 6)),
    ((-4, -2.75, 0), (-3.75, 2.75, 6)),
    ((3.75, -2.75, 0), (4, 2.75, 6)),
]


def thrown(centroids: Floats) -> Floats:
    """Each piece sets off within the first second, tumbles, and stops where it lands."""
    random, count = np.random.default_rng(0), len(centroids)
    lands = np.sqrt(2 * (centroids[:, 2] - 0.1).clip(0) / 9.81)
    flown = (TIMES[:, None] - random.random(count)).clip(0, lands)[..., None]
    places = centroids + flown * random.normal(0, 1.5, (count, 3)) * (1, 1, 0)
    places -= flown**2 * (0, 0, 9.81 / 2)
    turns = Rotation.from_rotvec((flown * random.normal(0, 2, (count, 3))).reshape(-1, 3))
    quaternions = turns.as_quat()[:, [3, 0, 1, 2]].reshape(len(TIMES), count, 4)
    return np.dstack([places, quaternions]).astype(np.float32)


def play(name: str) -> None:
    scene, passes = bpy.context.scene, np.zeros((3, len(TIMES)))
    scene.frame_set(len(TIMES))
    for turn, frame in np.ndindex(passes.shape):
        start = time.process_time()
        scene.frame_set(frame + 1)
        passes[turn, frame] = time.process_time() - start
    took = passes.min(axis=0)
    detail = f"mean {1e3 * np.mean(took):.0f} ms, slowest {1e3 * max(took):.0f} ms"
    report(f"{name}: frames a second", 1 / float(np.mean(took)), detail)


def main(folder: Path, keep: str | None) -> None:
    bpy.ops.wm.read_homefile(use_empty=True)
    tumbledown.register()
    scene = bpy.context.scene
    for corners in WALLS:
        mesh = new_mesh("wall", box(*corners).vertices, BOX_QUADS)
        scene.collection.objects.link(bpy.data.objects.new("wall", mesh))
    settings, scene.frame_end, scene.render.fps = scene.tumbledown, 2, 1000  # a bake of one step
    settings.engine, settings.quality, settings.material = "nscd", "draft", "brick-masonry"
    settings.search.pattern, settings.fracture.pieces = "chunks", 5250
    bpy.context.view_layer.update()
    built = finish(build_scene(scene, read_settings(scene), [], weigh=False))
    bpy.ops.tumbledown.bake()
    run, poses = baked_run(scene), thrown(built.model.bodies.centroid)
    np.save(folder / FRAMES, poses)
    result = replace(run.result, folder=folder, times_s=TIMES)
    run = replace(run, result=replace(result, positions_m=poses[..., :3], rotations=poses[..., 3:]))
    scene.frame_end, scene.render.fps = len(TIMES), 24
    finish(build_scene(scene, read_settings(scene), [], weigh=False))
    add_playback(scene, built.model, built.placement, run.result)
    print(f"{poses.shape[1]:,} pieces, {len(settings.built['playback'].data.vertices):,} vertices")
    play("playback")
    settings.results.dust = settings.results.debris = 1
    start = time.process_time()
    print(f"{dress(scene, run)}, made in {time.process_time() - start:.1f} s")
    play("with dust and debris")
    if keep:
        bpy.ops.wm.save_as_mainfile(filepath=str(Path(keep).resolve()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", metavar="BLEND", help="save the scene")
    if hasattr(os, "sched_setaffinity") and len(cores := os.sched_getaffinity(0)) > 1:
        os.sched_setaffinity(0, {min(cores)})
        os.execv(sys.executable, sys.orig_argv)  # Blender has counted the cores already
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        main(Path(scratch), parser.parse_args().keep)
