"""Simulating a scene's build, so that the scene plays it."""

import os
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ...builder.fracture.patterns import is_fractured
from ...formats import result as stored
from ...model.engine import Span
from ...model.outcome import shot_outcome
from ...model.progress import Work
from ...results.verdict import Rest
from ...scene.build.install import note_summary
from ...scene.build.record import BuildRecord
from ...scene.elements.surroundings import has_actors
from ...scene.files import save_copy
from ...scene.playback.clock import retime
from ...scene.playback.keeping import remove_playback
from ...scene.playback.result_scene import note_verdict
from ...scene.playback.retiming import return_actions
from ...scene.settings.convert import read_settings
from ...scene.settings.stale import is_stale
from ...scene.timeline import frame_period
from ..engines import can, make_engine
from ..recorder import AddFiles
from ..simulate import Start, simulate, start_engine
from ..timings import Timings
from .build import Build, build_scene, has_moved_events, needs_new_build, update_scene
from .results import note_result, result_folder, stamp_of
from .shot import last_build, note_bake, play, wants_playback


def bake_scene(scene: Any, *, may_ask: bool = False, selected: Sequence[Any] = ()) -> Work[str]:
    """What the Bake button does, and its message. An engine that streams keeps frames on Esc.

    With `may_ask`, it does not bake if new settings show that Bullet will get the run wrong.
    An engine that builds anew for each bake takes the `selected` objects into it.
    """
    return_actions(scene)  # the bake needs the colliders in their own time
    try:
        return (yield from _bake(scene, may_ask, selected))
    finally:
        retime(scene)


def _bake(scene: Any, may_ask: bool, selected: Sequence[Any]) -> Work[str]:
    scenario = read_settings(scene)
    notes: list[str] = []
    may_ask &= not is_fractured(scenario)  # a shot is judged by eye
    if not can(scenario.engine).needs_blender:
        from ..compiling import start_compiled  # which imports numba

        built = yield from build_scene(scene, scenario, list(selected), weigh=False)
        seconds = scenario.seconds or (scene.frame_end - scene.frame_start) * frame_period(scene)
        folder = result_folder(scene)
        earlier, is_whole = stamp_of(folder), False
        try:
            # The run adds to the summary, and `_play` tells its warnings from the build's.
            copy = replace(built, summary=deepcopy(built.summary))
            yield from _simulate(copy, seconds, folder, start=start_compiled)
            is_whole = True
        finally:
            if stamp_of(folder) != earlier:
                frames, notes = _play(built, folder)[1:]
                note_result(scene, folder)
                scene.tumbledown.built["stopped_after"] = 0 if is_whole else frames
        if scenario.seconds:
            scene.frame_end = scene.frame_start + frames - 1
    else:
        is_outdated = needs_new_build(scene, scenario)
        if is_outdated or is_stale(scene) or has_moved_events(scene, scenario):
            known = BuildRecord(scene.tumbledown.built).summary.get("engine_warnings", ())
            work = (
                build_scene(scene, scenario, []) if is_outdated else update_scene(scene, scenario)
            )
            summary = (yield from work).summary
            if may_ask and (new := [w for w in summary["engine_warnings"] if w not in known]):
                return f"Not baked yet. {new[0]} To go on with Bullet, click Bake again."
        folder = result_folder(scene)
        remove_playback(scene)
        built = last_build(scene)  # whose records hold no colliders and no fields
        around = replace(built.model.surroundings, acts_in_world=has_actors(scene))
        built = replace(built, model=replace(built.model, surroundings=around))
        yield from _simulate(built, scenario.seconds or 0, folder)
        note_result(scene, folder)
        note_bake(scene, folder)
        if wants_playback(scene):
            notes = play(scene, built.model, built.placement, folder)
    result = stored.read_result(folder)
    verdict, broken = result.summary["verdict"], result.summary["joints_broken"]
    outcome = f"{verdict}; {broken:,} joints broke"
    if is_fractured(scenario):
        outcome = shot_outcome(result.summary)
    return ". ".join([f"Baked {len(result.times_s)} frames: {outcome}", *notes])


def run_build(
    built: Build, rest: Rest | None, scratch: Path, folder: Path, *, with_scene: bool
) -> Work[None]:
    """Simulate a build. With `with_scene` its result gets a .blend that plays it."""
    in_scene = can(built.model.scenario.engine).needs_blender
    add_scene = partial(_save_scene, built.scene, folder) if with_scene and in_scene else None
    yield from _simulate(built, built.model.duration, folder, rest, add_scene)
    if with_scene and not in_scene:
        yield from save_playback(built, scratch, folder)


def _save_scene(scene: Any, folder: Path, summary: dict[str, Any], scratch: Path) -> None:
    """The copy refers to its result by a relative path, so the folder can be moved."""
    note_verdict(scene, "//", summary)
    save_copy(scratch / stored.SCENE)
    note_verdict(scene, str(folder.resolve()), summary)


def save_playback(built: Build, scratch: Path, folder: Path) -> Work[None]:
    """Add the .blend to the result of an engine that runs outside Blender."""
    yield "Saving", 0.0
    timings = Timings(built.summary["timings_s"])
    with timings.of("scene"):
        summary, frames, _ = _play(built, folder)
        retime(built.scene)
        built.scene.frame_end = built.scene.frame_start + frames - 1
        _save_scene(built.scene, folder, summary, scratch)
    os.replace(scratch / stored.SCENE, folder / stored.SCENE)
    summary["timings_s"]["scene"] = timings.seconds["scene"]
    stored.write_summary(folder, summary)


def _simulate(
    built: Build,
    seconds: float,
    folder: Path,
    rest: Rest | None = None,
    add_files: AddFiles | None = None,
    start: Start = start_engine,
) -> Work[None]:
    engine = make_engine(built.model.scenario.engine, built.scene)
    span = Span(frame_period(built.scene), seconds)
    yield from simulate(
        engine,
        built.model,
        built.summary,
        span,
        folder,
        rest=rest,
        add_files=add_files,
        start=start,
    )


def _play(built: Build, folder: Path) -> tuple[dict[str, Any], int, list[str]]:
    """The run's summary, how many frames it has, and notes for the user."""
    result = stored.read_result(folder)
    notes = play(built.scene, built.model, built.placement, folder)
    note_bake(built.scene, folder)
    note_summary(built.scene, result.summary, built.model)
    of_run = [text for text in result.summary["warnings"] if text not in built.summary["warnings"]]
    built.scene.tumbledown.built["run_warnings"] = "\n".join(of_run)
    return result.summary, len(result.times_s), notes
