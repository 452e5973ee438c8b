"""Any scene, on both engines: roles, colliders, the ground, fields, shells and markers."""

import bpy
import numpy as np
import pytest
from pytest import approx
from shots import (
    add_sheet,
    add_wall,
    bake,
    first_moved,
    give_body,
    key,
    ops,
    roles,
    select,
    summary,
)

from helpers import add_box, add_mesh, where
from tumbledown.geometry.solids import BOX_QUADS, box
from tumbledown.model.progress import finish
from tumbledown.pipeline.blender.build import build_scene
from tumbledown.scene.elements.selection import shown_by_element
from tumbledown.scene.settings.convert import read_settings, write_settings

both = pytest.mark.parametrize("engine", ["nscd", "bullet"])
# Contact dynamics needs a tenth of Bullet's time.
mostly_quick = pytest.mark.parametrize(
    "engine", ["nscd", pytest.param("bullet", marks=pytest.mark.long)]
)


def link(name, data=None):
    bpy.context.scene.collection.objects.link(item := bpy.data.objects.new(name, data))
    return item


def add_house():
    """6 x 4 x 3 m under a gable roof: one mesh of single faces, some of them turned over."""
    plan = [(-3, -2), (3, -2), (3, 2), (-3, 2)]
    points = [(x, y, z) for z in (0, 3) for x, y in plan] + [(-3, 0, 4.5), (3, 0, 4.5)]
    faces = [
        (0, 1, 5, 4),
        (5, 9, 6, 2, 1),
        (2, 3, 7, 6),
        (3, 0, 4, 8, 7),
        (8, 9, 5, 4),
        (6, 7, 8, 9),
    ]
    data = bpy.data.meshes.new("House")
    data.from_pydata(points, [], faces)
    return link("House", data)


def add_rigged(travel):
    """A post of 0.6 x 0.4 x 2 m, 1 m before the wall. One bone moves it along Y."""
    rig = link("Rig", bpy.data.armatures.new("Rig"))
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones.new("root").tail = (0, 1, 0)
    bpy.ops.object.mode_set(mode="OBJECT")
    body = add_mesh("Body", box((-0.3, -1.55, 0.6), (0.3, -1.15, 2.6)), BOX_QUADS)
    body.vertex_groups.new(name="root").add(range(8), 1, "REPLACE")
    body.modifiers.new("rig", "ARMATURE").object = rig
    key(rig.pose.bones["root"], "location", travel)
    return body


def add_mover(how, travel):
    if how == "rigged":
        return add_rigged(travel)
    body = add_mesh("Body", box((-0.3, -1.55, 0.6), (0.3, -1.15, 2.6)), BOX_QUADS)
    if how == "shape key":  # only its front moves, so it is no rigid body
        body.shape_key_add()
        shape = body.shape_key_add()
        for point in shape.data:
            point.co.y += 2 if point.co.y > -1.3 else 1.7
        key(shape, "value", {frame: y / 2 for frame, (_, y, _) in travel.items()})
    elif how == "instanced":
        bpy.context.scene.collection.objects.unlink(body)
        (kit := bpy.data.collections.new("kit")).objects.link(body)
        body = link("Copy")
        body.instance_type, body.instance_collection = "COLLECTION", kit
        key(body, "location", travel)
    elif how == "parented":
        body.parent = link("Crane")
        key(body.parent, "location", travel)
    else:
        key(body, "location", travel)
        if how == "passive":
            give_body(body, "PASSIVE")
    return body


def test_the_guesses_for_a_set_last_through_a_second_build_and_can_be_changed(scene):
    scene.tumbledown.engine = "nscd"
    house = add_house()
    add_sheet("Plane", lambda x, y: 0)
    add_box("Cube", (-0.5, -0.5, 0), (0.5, 0.5, 0.8))
    add_box("Chair", (2.4, 0, 0), (3, 0.5, 1))
    add_rigged({1: (0, -5, 0), 5: (0, -6, 0)})
    link("Light", bpy.data.lights.new("Light", "POINT")).parent = house
    select(*scene.objects)
    guessed = {"House": "structure", "Plane": "ground", "Light": "carried"}
    guessed |= dict.fromkeys(("Cube", "Chair", "Body"), "collider")
    for _ in range(2):
        ops.build()
        assert roles(scene) == guessed
        select()
    # Walls of 0.2 m behind the drawn faces: the outer solid less the room inside it.
    eaves, ridge = 3 + 0.15 - 0.25, 4.5 - 0.25
    room = 5.6 * 3.6 * (eaves + ridge) / 2
    assert summary(scene)["volume_m3"] == approx(6 * 4 * 3.75 - room, rel=1e-3)
    assert not scene.tumbledown.built["sets"]["unsupported"]
    assert not scene.objects["Body"].hide_render
    select(scene.objects["Cube"])
    ops.set_role(role="support")
    house.tumbledown_thickness = 0.1
    ops.update()
    room = 5.8 * 3.8 * (3 + 0.075 - 0.125 + 4.5 - 0.125) / 2
    assert summary(scene)["volume_m3"] == approx(90 - room + 0.8, rel=1e-3)
    assert roles(scene)["Cube"] == "support"


@mostly_quick
@pytest.mark.parametrize(
    "how", ["keyed", "parented", "rigged", "shape key", "instanced", "passive"]
)
def test_a_collider_hits_when_it_arrives_though_only_the_wall_is_selected(scene, engine, how):
    wall = add_wall(scene, engine)
    mover = add_mover(how, {13: (0, 0, 0), 22: (0, 2, 0)})  # it has gone 1 m at frame 17.5
    select(wall)
    result, positions = bake(scene, 24)
    assert first_moved(positions) == 18
    assert positions[-1, :, 1].max() > 1
    assert result.mass_kg.sum() == approx(3.6 * 1800)
    assert roles(scene)[mover.name] == "collider"
    assert not mover.hide_render


@both
def test_an_active_body_thrown_by_keyframes_shares_its_momentum(scene, engine):
    scene.tumbledown.engine, scene.tumbledown.joints, scene.tumbledown.friction = engine, "dry", 0
    scene.tumbledown.use_friction = True
    add_box("Block", (0, -0.5, 0), (1, 0.5, 1))  # 2,400 kg
    ram = add_box("Ram", (-0.4, -0.4, -0.4), (0.4, 0.4, 0.4))
    give_body(ram, "ACTIVE", mass=1200, linear_damping=0, friction=0, collision_shape="BOX")
    key(ram, "location", {13: (-2.2, 0, 0.55), 16: (-0.7, 0, 0.55), 17: (-0.2, 0, 0.55)})
    key(ram.rigid_body, "kinematic", {15: True, 16: False})
    _, positions = bake(scene, 26)
    path = []
    for frame in (25, 26):
        scene.frame_set(frame)
        path.append(where(ram)[0])
    speeds = 24 * np.diff([positions[-2:, 0, 0], path]).ravel()
    assert speeds @ (2400, 1200) == approx(12 * 1200, rel=0.01)
    assert speeds[0] == approx(4, rel=0.01 if engine == "nscd" else 0.1)  # Bullet bounces a little
    assert bake(scene, 26)[1] == approx(positions, abs=1e-3)
    ops.clear()
    assert sorted(scene.objects.keys()) == ["Block", "Ram"]
    assert (ram.rigid_body.type, ram.constraints[:]) == ("ACTIVE", [])


def test_a_wall_of_one_face_is_shown_with_its_thickness(scene):
    scene.tumbledown.engine = "nscd"
    add_sheet("Plane", lambda x, y: 0, 1.5).rotation_euler.x = np.pi / 2
    ops.build()
    (shown,) = (item for item in scene.objects if item.type == "MESH" and not item.hide_render)
    assert sorted(np.ptp([v.co for v in shown.data.vertices], axis=0)) == approx([0.2, 3, 3])


def hills(x, y):
    return 0.5 * np.sin(x / 1.5) * np.cos(y / 2) - 1.2 * np.exp(-((y - 3) ** 2) / 3)


@mostly_quick
@pytest.mark.parametrize(
    "ground", ["floor", pytest.param("hills", marks=pytest.mark.long), "passive hills"]
)
def test_debris_lands_on_the_ground_that_the_wall_is_sunk_into(scene, engine, ground):
    add_wall(scene, engine, sunk=0.5)
    height = (lambda x, y: 0 * x) if ground == "floor" else hills
    sheet = add_sheet("Grid", height, half=9, cells=1 if ground == "floor" else 15)
    if ground == "passive hills":
        give_body(sheet, "PASSIVE")  # its shape is its hull, which holds the wall
    add_mover("keyed", {13: (0, 0, 0.5), 25: (0, 1.6, 0.5), 30: (0, 1.6, 9)})
    result, positions = bake(scene, 70)
    assert first_moved(positions) == 21
    end = positions[-1, result.counted]
    fallen = end[end[:, 1] > 1]
    assert len(fallen) >= 3
    above = fallen[:, 2] - height(*fallen[:, :2].T)
    assert above.min() == approx(0.2, abs=0.15)  # half a piece's thickness, and the hills' facets
    ops.clear()
    assert not sheet.rigid_body or sheet.rigid_body.collision_collections[0]


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("WIND", {"strength": 24 * 4800, "flow": 0}),
        ("FORCE", {"strength": 4e5, "falloff_power": 1, "flow": 900}),
        *(
            pytest.param(*row, marks=pytest.mark.long)
            for row in (
                ("VORTEX", {"strength": 5e4, "shape": "POINT"}),
                ("VORTEX", {"strength": 200}),
                ("HARMONIC", {"strength": 9e4, "harmonic_damping": 2, "rest_length": 1}),
                ("WIND", {"strength": 9e5, "falloff_type": "TUBE", "radial_falloff": 2}),
            )
        ),
    ],
)
def test_a_force_field_moves_a_block_as_it_does_in_blender(scene, kind, settings):
    block = add_box("Block", (-0.5, -0.5, 3), (0.5, 0.5, 4))
    scene.tumbledown.search.ground = False
    bpy.ops.object.effector_add(
        type=kind, location=(-2, 1, 3.5), rotation=(0, np.pi / 2 * (kind == "WIND"), 0)
    )
    for name, value in settings.items():
        setattr(bpy.context.object.field, name, value)
    select(block)
    shifts = []
    for scene.tumbledown.engine in ("nscd", "bullet"):
        positions = bake(scene, 7)[1]
        shifts.append((positions[-1] - positions[0])[0, :2])
    assert np.linalg.norm(shifts[1]) > 0.02
    assert shifts[0] == approx(shifts[1], abs=0.05 * np.linalg.norm(shifts[1]))
    if settings.get("flow") == 0:
        assert shifts[0] == approx((4800 / 2400 * 0.25**2 / 2, 0), abs=1e-3)


@both
def test_a_lamp_and_a_poster_follow_their_pieces(scene, engine):
    wall = add_wall(scene, engine, size=1.5)
    lamp, poster = (
        link("Light", bpy.data.lights.new("Light", "POINT")),
        add_sheet("Plane", lambda x, y: 0, 0.3),
    )
    poster.rotation_euler.x = np.pi / 2
    for item, item.location in ((lamp, (1.3, -0.3, 0.8)), (poster, (-1.3, -0.16, 0.8))):
        item.parent = wall
    add_mover("keyed", {1: (0, 0.8, 0), 9: (0, 3, 0)}).scale.x = 6
    select(*scene.objects)
    start = {item: where(item) for item in (lamp, poster)}
    _, positions = bake(scene, 12)
    scene.frame_set(12)
    for item, before in start.items():
        piece = np.linalg.norm(positions[0] - before, axis=1).argmin()
        arms = before - positions[0, piece], where(item) - positions[-1, piece]
        assert np.linalg.norm(where(item) - before) > 1
        assert np.linalg.norm(arms[1]) == approx(np.linalg.norm(arms[0]), abs=1e-3)
    ops.clear()
    scene.frame_set(1)
    for item, before in start.items():
        assert (item.parent, where(item)) == (wall, approx(before))


@both
def test_an_event_typed_as_a_frame_falls_on_it(scene, engine):
    scene.tumbledown.engine = engine
    add_box("post", (0, 0, 0), (1, 1, 1))
    add_box("top", (0, 0, 1), (1, 1, 2))
    event = scene.tumbledown.event.add()
    event.match, event.at_s = "post", 1
    assert event.frame == 25
    event.frame = 20
    assert event.at_s == approx(19 / 24, abs=1e-4)
    assert first_moved(bake(scene, 23)[1]) == 21


@both
def test_chosen_pieces_survive_a_new_cut_and_bake_makes_it(scene, engine):
    add_wall(scene, engine)
    ops.build()
    pieces = [item for item in bpy.data.collections["Pieces"].objects if item.data]
    middles = {p: np.mean([p.matrix_world @ v.co for v in p.data.vertices], axis=0) for p in pieces}
    select(*(p for p, (x, _, z) in middles.items() if x > 1 and z > 2))
    ops.add_entry(where="event")
    scene.tumbledown.event[0].at_s, scene.tumbledown.search.element_size_m = 0, 0.5
    result, positions = bake(scene, 2 if engine == "nscd" else 14)
    assert len(result.names) == 48
    gone = positions[0, ~result.counted]
    assert sorted(gone[:, [0, 2]].round(2).tolist()) == [
        [x, z] for x in (1.25, 1.75) for z in (2.25, 2.75)
    ]


def test_a_choice_of_rough_chunks_with_bars_is_just_those_chunks(scene):
    add_wall(scene, "nscd", size=0.6)
    scene.tumbledown.material, scene.tumbledown.search.pattern = "concrete-c30", "material"
    ops.build()
    shown = shown_by_element(scene)
    select(*(shown[k] for k in range(0, len(shown), 3)))
    ops.use_selection(where="supports")
    model = finish(build_scene(scene, read_settings(scene), [], weigh=False)).model
    assert np.flatnonzero(model.groups.support).tolist() == list(range(0, len(shown), 3))


@mostly_quick
def test_markers_place_a_strike_a_blast_and_a_removal(scene, engine):
    add_wall(scene, engine)
    ops.build()
    ops.add_marker(kind="remove")
    zone = bpy.context.object
    ops.update()
    zone.location, zone.scale = (-1.5, 0, 2.5), (0.4, 0.4, 0.4)
    result, positions = bake(scene, 14)
    assert positions[0, ~result.counted] == approx(np.array([[-1.5, 0, 2.5]]), abs=1e-3)
    ops.add_marker(kind="strike")
    arrow, strike = bpy.context.object, scene.tumbledown.event[1]
    arrow.location, arrow.rotation_euler = (1.5, 1.25, 2.6), (np.pi / 2, 0, 0)
    strike.speed, strike.radius_m, strike.frame = 12, 0.35, 14
    positions = bake(scene, 19)[1]
    assert first_moved(positions) == 16  # 0.75 m at half a metre a frame
    assert positions[0, positions[-1, :, 1].argmin()] == approx((1.5, 0, 2.5), abs=1e-3)
    ops.add_marker(kind="blast")
    bpy.context.object.location = (3, -4, 1)
    write_settings(scene, read_settings(scene))
    assert read_settings(scene).event[2].point_m == (3, -4, 1)
    assert [event.marker for event in scene.tumbledown.event] == [zone, arrow, bpy.context.object]
    zone.location.z = 9
    with pytest.raises(RuntimeError, match="Move that zone onto the structure"):
        ops.bake()
