"""Simulating a scene's build, so that the scene plays it."""

import os
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from ..formats import result as stored
from ..formats.scenario import write_scenario
from ..model.progress import Work
from ..results.verdict import Rest
from ..scene.bake import bake
from ..scene.files import save_copy
from ..scene.playback import add_playback
from ..scene.rigging import note_summary
from ..scene.settings import is_stale, read_settings
from ..scene.timeline import frame_period
from ..scene.watch import Watch
from .build import Build, build_scene, update_scene
from .load import Source
from .outcome import Outcome, conclude
from .timings import Timings


def bake_scene(scene: Any) -> Work[str]:
    """What the Bake button does, and its message. Contact dynamics keeps its frames on Esc."""
    scenario = read_settings(scene)
    if scenario.engine == "bullet":
        if is_stale(scene):
            yield from update_scene(scene, scenario)
        watch = yield from bake(scene, scenario.seconds)
        return f"Baked {watch.reached + 1} frames; {watch.broken:,} joints broke"
    built = yield from build_scene(scene, scenario, [])
    seconds = scenario.seconds or (scene.frame_end - scene.frame_start) * frame_period(scene)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name)
        try:
            yield from _simulate(built, seconds, folder)
        finally:
            if (folder / stored.SUMMARY).exists():
                summary, frames = _play(built, folder)
    if scenario.seconds:
        scene.frame_end = scene.frame_start + frames - 1
    return f"Baked {frames} frames: {summary['verdict']}; {summary['joints_broken']:,} joints broke"


def run_build(built: Build, source: Source, scratch: Path, folder: Path) -> Work[None]:
    """Under Bullet, files appear in `folder` only once all are whole."""
    if built.model.scenario.engine == "nscd":
        yield from _simulate(built, built.model.scenario.duration_s, folder)
        return (yield from save_playback(built, scratch, folder))
    # The user's own objects may strike at any time.
    until_rest = built.model.scenario.seconds is None and not source.is_scene
    outcome = yield from _run_bullet(built, Rest(built.model) if until_rest else None, scratch)
    summary, record = conclude(built.model, built.summary, outcome)
    yield "Saving", 0.0
    earlier = stored.place_for_earlier(folder, summary["warnings"])
    save_copy(scratch / stored.SCENE)
    write_scenario(built.model.scenario, scratch / stored.SCENARIO)
    stored.write_result(scratch, summary, record)
    stored.publish(scratch, folder, earlier)


def save_playback(built: Build, scratch: Path, folder: Path) -> Work[None]:
    """Add the .blend to the result of a run with contact dynamics."""
    yield "Saving", 0.0
    timings = Timings(built.summary["timings_s"])
    with timings.of("scene"):
        summary, frames = _play(built, folder)
        built.scene.frame_end = built.scene.frame_start + frames - 1
        save_copy(scratch / stored.SCENE)
    os.replace(scratch / stored.SCENE, folder / stored.SCENE)
    summary["timings_s"]["scene"] = timings.seconds["scene"]
    stored.write_summary(folder, summary)


def _simulate(built: Build, seconds: float, folder: Path) -> Work[None]:
    from .dynamics import Span, simulate

    yield from simulate(
        built.model, built.summary, Span(frame_period(built.scene), seconds), folder
    )


def _play(built: Build, folder: Path) -> tuple[dict[str, Any], int]:
    """The run's summary, and how many frames it has."""
    result = stored.read_result(folder)
    tracks = [folder / name for name in (stored.FRAMES, stored.BALLS) if (folder / name).exists()]
    poses = [np.load(path, mmap_mode="r")[: len(result.times_s)] for path in tracks]
    add_playback(built.scene, built.model, built.placement, poses)
    note_summary(built.scene, result.summary, built.model)
    return result.summary, len(result.times_s)


def _run_bullet(built: Build, rest: Rest | None, scratch: Path) -> Work[Outcome]:
    scene, latest = built.scene, [built.model.bodies.centroid] * 2

    def record(watch: Watch) -> bool:
        position, rotation, _ = watch.poses(scene)
        sound = np.isfinite(rotation[:-1]).all(axis=(1, 2), keepdims=True)
        quaternions = Rotation.from_matrix(np.where(sound, rotation[:-1], np.eye(3))).as_quat()
        stored.append_poses(scratch / stored.FRAMES, position[:-1], quaternions[:, [3, 0, 1, 2]])
        latest[:] = latest[1], position[:-1]
        return bool(rest and rest.has_come(watch.timeline.times[watch.reached], position[:-1]))

    with Timings(built.summary["timings_s"]).of("simulate"):
        watch = yield from bake(scene, built.model.scenario.duration_s, record)
    joints, times = watch.joints, watch.timeline.times[: scene.frame_end - scene.frame_start + 1]
    yielded = int((joints.yielded & joints.holding).sum())
    return Outcome(times, latest[0], latest[1], joints.broken_at, joints.broken_in, yielded)
