"""Time a wrecking ball through a fractured house of 5,000 pieces, on both engines.

Times are processor time on one thread. Bullet is too slow for the whole shot, so it
simulates only its first frames, unless --bullet-frames says otherwise.
"""

import argparse
import time

import bpy
import numpy as np
from fracture_case import house

import tumbledown
from tumbledown.model.arrays import Floats
from tumbledown.model.threads import THREADS
from tumbledown.scene.meshes import new_mesh

FRAMES = 120  # after the first: 5 s
SPEED = 8 / 24  # m a frame


def make_scene() -> None:
    """The ball is 1.6 m across. It hits a corner on frame 2, and leaves by the far wall."""
    bpy.ops.wm.read_homefile(use_empty=True)
    scene, structure = bpy.context.scene, house()
    for element, name in enumerate(structure.names):
        vertices, triangles, _ = structure.mesh(element)
        item = bpy.data.objects.new(name, new_mesh(name, vertices + structure.origin, triangles))
        scene.collection.objects.link(item)
    bpy.ops.mesh.primitive_uv_sphere_add(radius=0.8)
    ball = bpy.context.object
    for frame in range(1, FRAMES + 2):
        ball.location = -0.9 + SPEED * (frame - 1), 0.5, 1.5
        ball.keyframe_insert("location", frame=frame)
    bpy.ops.object.select_all(action="DESELECT")
    scene.frame_set(1)
    settings = scene.tumbledown
    settings.fracture.pieces = 5000
    settings.results.dust = settings.results.debris = 0


def bake(engine: str, frames: int) -> Floats:
    """The seconds of each frame. The rest of the click on Fracture is printed."""
    from tumbledown.pipeline.blender.fracture import fracture_scene

    make_scene()
    scene, began, reached = bpy.context.scene, time.process_time(), dict[int, float]()
    scene.tumbledown.engine, scene.frame_end = engine, FRAMES + 1
    scene.tumbledown.pre_roll = False  # or Bullet's first frame would be timed with twelve more
    work = fracture_scene(scene, [])
    # Bullet counts the frame at rest too.
    count, at_rest = (FRAMES + 1, 1) if engine == "bullet" else (FRAMES, 0)
    for stage, share in work:
        if stage == "Simulating":
            reached.setdefault(round(share * count) - at_rest, time.process_time())
            if engine == "bullet":
                print(
                    f"  Frame {max(reached)} after {time.process_time() - began:.0f} s", flush=True
                )
            if max(reached) == frames:
                break
        elif max(reached, default=0) == FRAMES - 1:
            reached[FRAMES] = time.process_time()
    whole = time.process_time() - began
    work.close()
    seconds = np.diff(np.interp(np.arange(frames + 1), list(reached), list(reached.values())))
    print(f"{engine}: {seconds.sum():.1f} s to simulate, and {whole - seconds.sum():.0f} s around")
    print(f"  that. The first frames took {seconds[:12].round(2)} s.", flush=True)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bullet-frames", type=int, default=4, choices=range(FRAMES + 1))
    frames = parser.parse_args().bullet_frames
    tumbledown.register()
    THREADS.set(1)
    ours = bake("nscd", FRAMES)
    result = tumbledown.load_result(bpy.path.abspath(bpy.context.scene.tumbledown.results.folder))
    print(f"  {len(result.names):,} pieces, {len(result.broken_at_s):,} joints: ", end="")
    print(result.summary["reason"], result.summary["timings_s"]["stages"], flush=True)
    is_whole = len(result.times_s) > FRAMES
    if not is_whole:
        print(f"  It ended after {len(result.times_s) - 1} of {FRAMES} frames.")
    if frames:
        bullet = bake("bullet", frames)
        print(f"Ratio over the first {frames} frames: {bullet.sum() / ours[:frames].sum():.1f}")
        if is_whole:
            print(f"Ratio over 5 s, if Bullet keeps its pace: {bullet.mean() / ours.mean():.1f}")


if __name__ == "__main__":
    main()
