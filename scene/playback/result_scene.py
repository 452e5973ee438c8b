"""Showing a stored result in a scene of its own, so that the user's scene stays as it is."""

import json
from typing import Any

import bpy
import numpy as np
from scipy.spatial.transform import Rotation

from ...formats.result import read_poses
from ...model.arrays import Floats, owners
from ...results.colours import BROKEN, YIELDED, Painting, look_triangles, to_linear
from ...results.modes import paint_shape, shape_of
from ...results.patches import patches_of
from ...results.run import Run
from ..build.record import Placement
from ..elements.merge import values
from ..keys import INSPECTED, LEGEND, MADE, RESULT, STRESSED, VERDICT
from ..meshes import new_mesh, plain_material
from ..thrust import show_thrust
from . import nodes
from .mesh import Motion, ball_look, lives, record_motion
from .stage import set_stage

CLOSE = "tumbledown_close"  # on a scene that shows the stress in one block
SHOWN = "tumbledown_shown"  # on the object that shows the elements
_WHOLE = "whole_element"  # for each point: its element, where nodes.ELEMENT is a patch of it
_CYCLE = 40  # frames in which a mode vibrates once
_MARKS = {"Broken joints": BROKEN, "Yielded joints": YIELDED}
_DIAMOND = np.r_[np.eye(3), -np.eye(3)]
_FACETS = np.array(
    [(0, 1, 2), (1, 3, 2), (3, 4, 2), (4, 0, 2), (1, 0, 5), (3, 1, 5), (4, 3, 5), (0, 4, 5)]
)
_VERDICT_KEYS = (
    "engine verdict reason simulated_s fallen_mass_fraction joints_broken max_utilisation "
    "most_used support_reaction_n unsupported_elements periods_s tilt_limit_degrees "
    "elements_crushed modes most_used_inside first_to_fail loose_parts peak_displacement_m "
    "thrust_lines cracks ties slid_m"
)


def note_verdict(scene: Any, folder: str, summary: dict[str, Any]) -> None:
    scene.tumbledown.results.folder = folder
    scene[VERDICT] = json.dumps({k: summary[k] for k in _VERDICT_KEYS.split() if k in summary})
    scene.pop(INSPECTED, None)
    scene.pop(STRESSED, None)


def new_result_scene(run: Run, home: Any = None, *, close: bool = False) -> Any:
    """A scene whose camera frames the structure and its debris, or with `close` one block."""
    scene, times = bpy.data.scenes.new("Tumbledown result"), run.result.times_s
    scene[RESULT], scene.frame_end = home or 0, len(times)
    scene.render.fps = max(round(rate := run.last / np.ptp(times) if run.last else 25), 1)
    scene.render.fps_base = scene.render.fps / rate
    at_rest, landed = run.building, run.position(run.last)[run.present(run.last)]
    low, high = np.percentile(np.r_[landed, at_rest[:1]], [1, 99], axis=0)
    low, high = np.minimum(low, at_rest.min(axis=0)), np.maximum(high, at_rest.max(axis=0))
    low[2] = max(low[2], at_rest[:, 2].min() - np.ptp(at_rest[:, 2]))
    if len(run.subject.soil):
        low[2] = run.ground_level
    soil, edge = run.subject.soil, np.abs(run.subject.soil[..., :2]).max(initial=0)
    outer = (np.abs(soil) > 0.5 * edge) & (True, True, False)  # stretched past the picture's edge
    went = run.result.mass_kg * run.fallen(run.last) @ run.displacement(run.last)
    soil = np.where(outer, 4 * soil, soil)
    if close and run.look:
        low, high, soil = run.look.nodes.min(axis=0), run.look.nodes.max(axis=0), soil[:0]
        scene[CLOSE] = True
    set_stage(scene, low, high, soil, mirrored=went[0] < -abs(went[1]))
    show_thrust(scene, run.result.summary, -run.result.origin_m, 1.0)
    scene.world.color = 0.5, 0.56, 0.63
    scene.render.engine, scene.view_settings.view_transform = "BLENDER_WORKBENCH", "Standard"
    scene.render.resolution_x, scene.render.resolution_y = 1280, 720
    shading, scene.display.light_direction = scene.display.shading, (-0.55, 0.75, 0.35)  # Y is up
    shading.show_shadows = shading.show_cavity = True
    shading.shadow_intensity, shading.show_specular_highlight = 0.45, False
    shading.cavity_type = "BOTH"
    scene.display.render_aa, scene.view_settings.exposure = "FXAA", 1.3
    return scene


def show_run(scene: Any, run: Run, painting: Painting, *, breaks: bool) -> Any:
    """Replace what the result's scene shows with this run. Returns the elements' object."""
    _empty([item for item in scene.objects if MADE in item])
    patches, poses = patches_of(run, fine=painting.fine), read_poses(run.result)
    if painting.fine:
        poses[0] = np.array([patches.poses(frame) for frame in range(run.last + 1)])
    balls = run.subject.balls[: len(run.subject.balls) * (len(poses) - 1)]
    bands = np.pad(painting.bands, ((0, 0), (0, len(balls))), constant_values=len(painting.colours))
    centres = np.r_[patches.centres, balls[:, :3]]
    motion = record_motion(poses, centres, Placement(np.zeros(3), 1), bands, run.result.crushed)
    vertices, triangles, body = [patches.vertices], [patches.triangles], [patches.of_vertex]
    for k, look in enumerate(ball_look(ball[:3], ball[3]) for ball in balls):
        triangles.append(look.corners.reshape(-1, 3) + sum(map(len, vertices)))
        vertices.append(look.vertices)
        body.append(np.full(len(look.vertices), len(patches.centres) + k))
    mesh, which = new_mesh("Elements", np.vstack(vertices), np.vstack(triangles)), np.hstack(body)
    for colour in (*painting.colours, "#40464d"):
        mesh.materials.append(_material(colour))
    whole = np.r_[patches.element, len(run.result.names) + np.arange(len(balls))][which]
    mesh.attributes.new(_WHOLE, "INT", "POINT").data.foreach_set("value", whole.astype(np.int32))
    life = lives(run.subject.removed_at[patches.element], balls, run.result.times_s)
    if run.is_check:
        life[~run.present(0), 1] = -1
    items = [motion.drive(mesh, which, life[which], scene.frame_start, banded=True)]
    items[0][SHOWN] = True
    broken_at = run.result.broken_at_s
    spans = (broken_at, np.full(len(broken_at), np.nan)), (run.yielded_at, broken_at)
    for name, span in zip(_MARKS, spans, strict=True):
        if breaks and np.isfinite(span[0]).any():
            items.append(_marks(run, name, span, motion, life, scene.frame_start))
    _note_legend(scene, painting, mesh)
    for item in (*items, *motion.tracks):
        scene.collection.objects.link(item)
    for track in motion.tracks:
        track.hide_viewport = track.hide_render = True
    return items[0]


def show_look(scene: Any, run: Run, painting: Painting) -> None:
    """Show the block that was analysed by finite elements, alone and at rest."""
    assert run.look
    mesh = new_mesh(run.result.names[run.look.element], run.look.nodes, look_triangles(run.look))
    for colour in painting.colours:
        mesh.materials.append(_material(colour))
    mesh.polygons.foreach_set("material_index", painting.bands[0].astype(np.int32))
    _empty([item for item in scene.objects if MADE in item])
    item = bpy.data.objects.new(mesh.name, mesh)
    item[MADE] = mesh[MADE] = True
    scene.collection.objects.link(item)
    _note_legend(scene, painting, mesh)


def show_mode(scene: Any, run: Run, number: int) -> None:
    """Replace what the scene shows. The cycle repeats as Blender's timeline does."""
    shape, structure = shape_of(run, number), run.subject.structure
    centroid, painting = run.subject.bodies.centroid, paint_shape(shape)
    motions = np.cos(2 * np.pi * np.arange(_CYCLE) / _CYCLE)[:, None, None] * shape
    turns = Rotation.from_rotvec(motions[..., 3:].reshape(-1, 3)).as_quat()[:, [3, 0, 1, 2]]
    poses = np.dstack([centroid + motions[..., :3], turns.reshape(_CYCLE, -1, 4)])
    _empty([item for item in scene.objects if MADE in item])
    bands = painting.bands.repeat(_CYCLE, axis=0)
    motion = record_motion([poses.astype(np.float32)], centroid, Placement(np.zeros(3), 1), bands)
    mesh = new_mesh(f"Mode {number}", structure.vertices, structure.triangles)
    for colour in painting.colours:
        mesh.materials.append(_material(colour))
    element = owners(structure.vertex_start)
    life = np.c_[np.full(len(centroid), -1), np.where(run.present(0), np.inf, -1)]
    item = motion.drive(mesh, element, life[element], scene.frame_start, banded=True)
    item[SHOWN], scene.frame_end = True, scene.frame_start + _CYCLE - 1
    _note_legend(scene, painting, mesh)
    for shown in (item, *motion.tracks):
        scene.collection.objects.link(shown)
    for track in motion.tracks:
        track.hide_viewport = track.hide_render = True


def _note_legend(scene: Any, painting: Painting, mesh: Any) -> None:
    entries = [band for band in zip(painting.labels, mesh.materials, strict=False) if band[0]]
    scene[LEGEND] = json.dumps([(label, material.name) for label, material in entries])


def _material(colour: str) -> Any:
    material = plain_material(f"Tumbledown {colour}", tuple(to_linear([colour])[0]))
    material[MADE] = True
    return material


def _marks(
    run: Run, name: str, span: tuple[Floats, Floats], motion: Motion, life: Any, start: int
) -> Any:
    """A diamond on each joint during its `span` of time. It goes along with its first element."""
    result, vertices = run.result, run.subject.structure.vertices
    order = np.argsort(span[0], kind="stable")[: np.isfinite(span[0]).sum()]
    size = np.minimum(np.sqrt(run.subject.joint_area[order]), np.ptp(vertices, axis=0).max() / 70)
    points = result.joint_points_m[order, None] + size[:, None, None] * _DIAMOND
    facets = _FACETS + 6 * np.arange(len(order))[:, None, None]
    mesh = new_mesh(name, points.reshape(-1, 3), facets.reshape(-1, 3))
    mesh.materials.append(_material(_MARKS[name]))
    body, times = result.joint_pairs[order, 0], np.array(span)[:, order]
    frames = np.interp(times, result.times_s, np.arange(run.last + 1)) - 1e-3
    since, until = np.where(np.isnan(times), np.inf, frames)
    shown = np.c_[since, np.minimum(until, life[body, 1])]
    item = motion.drive(mesh, body.repeat(6), shown.repeat(6, axis=0), start)
    item.show_in_front = True
    return item


def element_hit(scene: Any, depsgraph: Any, origin: Any, direction: Any) -> int | None:
    """The element or ball that a ray meets in a result's scene."""
    for item in (item for item in scene.objects if SHOWN in item):
        hit, _, _, face = item.ray_cast(origin, direction, depsgraph=depsgraph)
        if hit:
            attributes = item.data.attributes
            body = values(
                (attributes.get(_WHOLE) or attributes[nodes.ELEMENT]).data, "value", 1, np.int32
            )
            return int(body[item.data.polygons[face].vertices[0], 0])
    return None


def _empty(objects: list[Any], *more: Any) -> None:
    """Delete objects, with the data that only they use."""
    blocks = {item.data for item in objects} - {None}
    blocks |= {m.node_group for item in objects for m in item.modifiers if m.type == "NODES"}
    blocks |= {slot.material for item in objects for slot in item.material_slots}
    bpy.data.batch_remove([*objects, *more])
    while unused := {block for block in blocks - {None} if not block.users}:
        blocks -= unused
        bpy.data.batch_remove(unused)


def remove_result_scene(scene: Any) -> None:
    """Objects that are also in another scene stay."""
    objects = [item for item in scene.objects if len(item.users_scene) == 1]
    _empty(objects, *scene.collection.children, *filter(None, [scene.world]))
    bpy.data.scenes.remove(scene)
