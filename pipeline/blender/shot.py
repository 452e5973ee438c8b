"""Making a shot of a bake: its playback with dust and debris, keyframes, and exports."""

import filecmp
import shutil
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from ...formats import result as stored
from ...formats.saving import minding_space, move_in, staging
from ...model.errors import InputError, listing
from ...model.model import Model
from ...model.progress import Work
from ...results.dust import find_bursts
from ...results.run import Run, open_run
from ...scene import files
from ...scene.build.clear import rewind
from ...scene.build.record import BuildRecord, Placement
from ...scene.keys import is_baked
from ...scene.playback.clock import retime
from ...scene.playback.debris import add_debris
from ...scene.playback.dust import add_dust, colours_of
from ...scene.playback.exports import EXPORTERS, export_pieces, export_with_scene
from ...scene.playback.glass import clear_pieces
from ...scene.playback.keeping import put_away, remove_playback
from ...scene.playback.keyframes import replace_by_keyframes
from ...scene.playback.mesh import add_playback
from ...scene.playback.textures import pin_textures
from ...scene.playback.tracks import BODIES
from ..model import join
from ..report import Written, check_output
from .build import Build


def wants_playback(scene: Any) -> bool:
    """Of a bake under Bullet, which plays on the user's own objects otherwise."""
    wanted = scene.tumbledown.results
    return bool(wanted.one_mesh or wanted.dust or wanted.debris or clear_pieces(scene))


def last_build(scene: Any) -> Build:
    """Under Bullet, from its records. An update would undo the user's edits to constraints."""
    record = BuildRecord(scene.tumbledown.built)
    model = join(record.survey, record.scenario)
    return Build(scene, model, record.rig.placement, record.summary)


def play(scene: Any, model: Model, placement: Placement, folder: Path) -> list[str]:
    """Show the result in `folder` as the scene's playback. Returns notes for the user."""
    locked = add_playback(scene, model, placement, stored.read_result(folder))
    notes = [sliding_note(locked)] if locked else []
    if scene.tumbledown.results.dust or scene.tumbledown.results.debris:
        notes.append(dress(scene, open_run(folder)))
    return notes


def sliding_note(locked: list[str]) -> str:
    return f"The textures of {listing(locked)} will slide, as they are linked. Make them local"


def dress_bake(scene: Any) -> str:
    wanted, holder = scene.tumbledown.results, scene.tumbledown.built
    run = baked_run(scene)
    if not (wanted.dust or wanted.debris or holder.get("dust") or holder.get("debris")):
        wanted.dust = wanted.debris = 1
    ensure_playback(scene)
    return dress(scene, run)


def ensure_playback(scene: Any) -> None:
    holder = scene.tumbledown.built
    if holder.get("playback"):
        if not holder.get("clock"):
            raise InputError("This playback is of an older release, or lost its clock. Bake again.")
        return
    result, built, frame = baked_run(scene).result, last_build(scene), scene.frame_current
    rewind(scene)
    add_playback(scene, built.model, built.placement, result)
    retime(scene)
    scene.frame_set(frame)


def pin_again(scene: Any) -> str:
    if (playback := scene.tumbledown.built.get("playback")) is None:
        return "The textures are on your own objects, where they stay put"
    ensure_playback(scene)
    return sliding_note(locked) if (locked := pin_textures(playback)) else "The textures stay put"


def to_keyframes(scene: Any) -> Work[str]:
    ensure_playback(scene)
    count = yield from replace_by_keyframes(scene)
    return f"Made {count:,} objects. They are yours: Clear and later bakes leave them"


def export_bake(scene: Any, path: Path, *, with_scene: bool = False) -> Work[Written]:
    check_output(path, (".fbx",) if with_scene else tuple(EXPORTERS))
    export = export_with_scene if with_scene else export_pieces
    had_playback = bool((holder := scene.tumbledown.built).get("playback"))
    try:
        ensure_playback(scene)
        mesh, frames = holder["playback"].data, scene.frame_end - scene.frame_start + 1
        size = 100 * len(mesh.loops) + 200 * frames * mesh.get(BODIES, 0)  # bytes, at most
        with staging(path.parent) as scratch:
            with minding_space(scratch, size):
                yield from export(scene, scratch / path.name)
            _merge_images(scratch / "textures", path.parent / "textures")
            return move_in(scratch, path.parent)
    finally:
        if not had_playback:
            remove_playback(scene)


def _merge_images(staged: Path, folder: Path) -> None:
    """USD has its images in a folder of a fixed name, which may also be the user's own."""
    if not staged.is_dir():
        return
    images = {image: folder / image.relative_to(staged) for image in staged.rglob("*.*")}
    for image, target in images.items():
        if target.exists() and not filecmp.cmp(image, target, shallow=False):
            raise InputError(f"Another image is at {target}. Move it, or export to another folder.")
    for image, target in images.items():
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            image.replace(target)
    shutil.rmtree(staged)


def exports_its_bake(scene: Any) -> bool:
    """Unless the panel shows another result. A playback needs no stored result at all."""
    typed = scene.tumbledown.results.folder
    has_result = typed and (files.absolute(typed) / stored.SUMMARY).exists()
    return is_baked(scene) and (not has_result or shows_its_bake(scene))


def note_bake(scene: Any, folder: Path) -> None:
    """So that its result can be told from a later check or run in the same folder."""
    scene.tumbledown.built["first_frame"] = scene.frame_start
    scene.tumbledown.built["baked"] = _fingerprint(stored.read_result(folder))


def baked_run(scene: Any) -> Run:
    if shows_its_bake(scene):
        return open_run(files.absolute(scene.tumbledown.results.folder))
    raise InputError(
        "The result of this bake is gone, or another has taken its place. Bake again. To keep "
        "results after you quit, choose a folder under Keep In."
    )


def shows_its_bake(scene: Any) -> bool:
    """Whether the panel's result is that of the scene's bake."""
    typed, holder = scene.tumbledown.results.folder, scene.tumbledown.built
    if not (typed and holder and ((folder := files.absolute(typed)) / stored.SUMMARY).exists()):
        return False
    return bool(holder.get("baked") == _fingerprint(stored.read_result(folder)))


def _fingerprint(result: Any) -> str:
    return f"{result.positions_m.shape} {zlib.crc32(result.positions_m[-1].tobytes())}"


def dress(scene: Any, run: Run) -> str:
    wanted, holder = scene.tumbledown.results, scene.tumbledown.built
    put_away(scene, ("dust", "debris"))
    placement = Placement(np.array(holder["placement"][:3]), holder["placement"][3])
    bursts, colours = find_bursts(run), colours_of(holder["playback"], run)
    puffs = add_dust(scene, run, placement, bursts, colours, wanted.dust)
    chips = add_debris(scene, run, placement, bursts, colours, wanted.debris)
    if not (puffs or chips) and (wanted.dust or wanted.debris):
        return "Too little breaks or lands to raise dust"
    return f"{puffs:,} puffs of dust and {chips:,} chips"
