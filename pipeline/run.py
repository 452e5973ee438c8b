"""Simulating a build, and storing what came of it."""

import os
import time
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from ..formats import result as stored
from ..formats.files import staging
from ..formats.scenario import write_scenario
from ..model.arrays import length, texts
from ..model.errors import InputError
from ..model.joints import COMPRESSION, MODES
from ..model.progress import Work
from ..model.result import Result
from ..results.verdict import Rest, counted, judge
from ..scene.bake import bake
from ..scene.files import save_copy
from ..scene.watch import Watch
from .build import Build, build_source
from .load import Source

_AT_REST = 0.05  # m/s


def build_to_file(
    source: Source, options: dict[str, Any], output: Path | None
) -> Work[dict[str, Any]]:
    """A file that is in the way is kept as a numbered backup, as Blender keeps one."""
    if output is None:
        return (yield from build_source(source, options)).summary
    if output.suffix.lower() != ".blend" or output.is_dir():
        raise InputError(f"{output} cannot be the output. Give a file name that ends in .blend.")
    if source.path and output.resolve() == source.path.resolve():
        raise InputError(f"{output} is the source itself. Choose another name for the output.")
    with staging(output.parent) as scratch:
        summary = (yield from build_source(source, options)).summary
        yield "Saving", 0.0
        save_copy(scratch / output.name)
        if output.exists():
            backups = (output.with_name(f"{output.name}{k}") for k in range(1, 10**6))
            os.replace(output, backup := next(path for path in backups if not path.exists()))
            summary["warnings"].append(f"The earlier {output.name} was kept as {backup}.")
        os.replace(scratch / output.name, output)
    return summary


def run(source: Source, options: dict[str, Any], folder: Path) -> Work[Result]:
    """Files appear in `folder` only once all are whole. Those of an earlier run are kept."""
    with staging(folder) as scratch:
        built = yield from build_source(source, options)
        summary, record = yield from _simulate(source, built, scratch)
        yield "Saving", 0.0
        if earlier := stored.place_for_earlier(folder):
            summary["warnings"].append(f"The earlier result was moved to {earlier}.")
        save_copy(scratch / stored.SCENE)
        write_scenario(built.model.scenario, scratch / stored.SCENARIO)
        stored.write_result(scratch, summary, record)
        stored.publish(scratch, folder, earlier)
    return stored.read_result(folder)


def _simulate(
    source: Source, built: Build, scratch: Path
) -> Work[tuple[dict[str, Any], stored.Record]]:
    scene, model = built.scene, built.model
    writer, latest = stored.FrameWriter(scratch), [model.bodies.centroid] * 2
    # The user's own objects may strike at any time.
    rest = Rest(model) if model.scenario.seconds is None and not source.is_scene else None

    def record(watch: Watch) -> bool:
        position, rotation, _ = watch.poses(scene)
        sound = np.isfinite(rotation[:-1]).all(axis=(1, 2), keepdims=True)
        quaternions = Rotation.from_matrix(np.where(sound, rotation[:-1], np.eye(3))).as_quat()
        writer.append(position[:-1], quaternions[:, [3, 0, 1, 2]])
        latest[:] = latest[1], position[:-1]
        return bool(rest and rest.has_come(watch.timeline.times[watch.reached], position[:-1]))

    start = time.perf_counter()
    watch = yield from bake(scene, model.scenario.duration_s, record)
    built.summary["timings_s"]["simulate"] = time.perf_counter() - start

    times = watch.timeline.times[: writer.frames]
    simulated = round(float(times[-1]), 6)
    rows = counted(model, simulated)
    summary: dict[str, Any] = {
        "format": stored.FORMAT,
        "engine": model.scenario.engine,
        "simulated_s": simulated,
    }
    summary |= judge(model, latest[1], simulated)
    summary |= {
        "joints_broken": watch.broken,
        "joints_yielded": int((watch.joints.yielded & watch.joints.holding).sum()),
        **built.summary,
    }
    speed = length(latest[1] - latest[0])[rows].max(initial=0) / (times[-1] - times[-2])
    if speed > _AT_REST and summary["verdict"] != "global collapse":
        summary["warnings"].append(
            f"Elements still move at up to {speed:.2f} m/s when the run ends, so the verdict may "
            "change. Simulate longer (--seconds)."
        )
    crushed = int((watch.joints.broken_in == COMPRESSION).sum())
    if crushed and summary["verdict"] == "stands":
        summary["warnings"].append(
            f"{crushed:,} joints were crushed, but rigid elements bear on regardless. Do not take "
            "this verdict as safe; with crumble = true, crushed columns give way."
        )
    if late := [event for event in model.scenario.event if event.end_s > simulated]:
        summary["warnings"].append(f"The run ends before the event at {late[0].end_s:g} s is over.")
    return summary, stored.Record(
        names=model.structure.names,
        global_ids=model.structure.labels["id"],
        mass_kg=model.mass,
        counted=rows,
        origin_m=model.structure.origin,
        times_s=times,
        joint_pairs=model.joints.pairs,
        broken_at_s=watch.joints.broken_at,
        broken_in=texts([*(mode.split("-")[0] for mode in MODES), ""])[watch.joints.broken_in],
    )
