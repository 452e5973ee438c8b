"""The settings that a .blend stores. They bear the names of the scenario file's keys."""

from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from ..materials.library import built_in_names
from ..model.scenario import DEFAULT_MATERIAL, FORMAT, Search
from .marks import is_made

# A .blend stores an item's number, so each keeps the one it has.
_JOINTS = [
    ("fixed", "Fixed", "Holds in every direction until it breaks", 0),
    ("hinge", "Hinge", "Turns about one axis", 1),
    ("point", "Point", "Turns about every axis", 2),
    ("dry", "Dry", "No bond, only pressure and friction: also a quick preview", 3),
]
_SELECTORS = (
    "A name pattern such as column*, or conditions such as class=IfcColumn,storey=Level 1, "
    "collection=Walls or material=Brick. Separate several with ;"
)


def _material_names(_self: Any, context: Any, _text: str) -> list[str]:
    return [*(own.name for own in context.scene.tumbledown.materials), *built_in_names()]


def _material(description: str, default: str = "", name: str = "Material") -> Any:
    return StringProperty(
        name=name, description=description, default=default, search=_material_names
    )


def _joints(inherited: str) -> Any:
    items = [("inherit", "Default", inherited, 4), *_JOINTS]
    return EnumProperty(
        name="Joints", description="How the joints hold", items=items, default="inherit"
    )


def _amount(name: str, description: str, default: float, low: float = 0, high: float = 1e12) -> Any:
    return FloatProperty(
        name=name, description=description, default=default, min=low, max=high, precision=3
    )


def _vector(name: str, description: str, default: tuple[float, ...], low: float = -1e9) -> Any:
    return FloatVectorProperty(name=name, description=description, default=default, min=low)


def _mesh_names(_self: Any, context: Any, _text: str) -> list[str]:
    return [
        item.name for item in context.scene.objects if item.type == "MESH" and not is_made(item)
    ]


def _switch(name: str, description: str, default: bool = False) -> Any:
    return BoolProperty(name=name, description=description, default=default)


def _own_value() -> Any:
    return _switch("Own Value", "Use the value typed here")


def _friction(default: float = 0.7) -> Any:
    return _amount("Friction (μ)", "Coefficient of friction, a ratio of forces", default, 0, 10)


class TumbledownMaterial(bpy.types.PropertyGroup):
    name: StringProperty(name="Name", description="The name by which groups choose this material")
    density_kg_m3: _amount("Density (kg/m³)", "Mass of a cubic metre", 2000, 1e-3)
    friction: _friction()
    young_gpa: _amount("Stiffness (GPa)", "Young's modulus", 25, 1e-6)
    compression_mpa: _amount("Compression (MPa)", "Stress that crushes a joint", 30, 1e-6)
    tension_mpa: _amount("Tension (MPa)", "Stress that pulls a joint apart", 0.2)
    shear_mpa: _amount("Shear (MPa)", "Stress that shears or twists a joint off", 0.3)
    use_bending_mpa: _own_value()
    bending_mpa: _amount("Bending (MPa)", "Edge stress that snaps a joint, if not the tension", 0.2)
    source: StringProperty(name="Source", description="Where these values come from")


# A material's optional values: each gets a switch. Name, tooltip, default and upper limit.
OPTIONAL_VALUES = {
    "shear_growth": (
        "Shear Growth (ratio)",
        "Shear strength gained for each unit of compression",
        0.4,
        10,
    ),
    "rebar_ratio": ("Reinforcement (ratio)", "All bars' area over the section's", 0.01, 0.1),
    "bars": ("Bars (per face)", "In place of the ratio: bars along each of two faces", 3, 1000),
    "bar_mm": ("Bar (mm)", "Diameter of a bar", 16, 100),
    "rebar_mpa": ("Bars' Yield (MPa)", "Mean yield stress of bars and links", 550, 1e4),
    "cover_mm": ("Cover (mm)", "From the face to the bars' centres", 40, 1e4),
    "link_ratio": ("Links (ratio)", "Links' area over width times spacing", 0.001, 0.1),
    "link_mm": ("Link (mm)", "In place of the ratio: diameter of a link", 8, 100),
    "link_spacing_mm": ("Link Spacing (mm)", "Distance between links", 200, 1e4),
    "link_legs": ("Legs (per link)", "How often a link crosses the section", 2, 100),
    "rupture_rad": ("Rupture (rad)", "Joints yield, and hold on up to this rotation", 0.2, 0.9),
    "rupture_m": ("Rupture (m)", "The elongation that a yielding joint survives", 0.05, 100),
}
for _key, (_name, _tooltip, _default, _high) in OPTIONAL_VALUES.items():
    TumbledownMaterial.__annotations__[f"use_{_key}"] = _own_value()
    TumbledownMaterial.__annotations__[_key] = _amount(_name, _tooltip, _default, 0, _high)


class TumbledownLoad(bpy.types.PropertyGroup):
    match: StringProperty(name="Elements", description=_SELECTORS, default="class=IfcSlab")
    use: EnumProperty(
        name="Use",
        description="Gives the live load, and the share of it that is usually present",
        items=[
            ("inherit", "None", "Only the values typed here", 0),
            ("dwelling", "Dwelling", "2 kN/m², of which 30%", 1),
            ("office", "Office", "3 kN/m², of which 30%", 2),
            ("assembly", "Assembly", "5 kN/m², of which 60%", 3),
            ("shop", "Shop", "4 kN/m², of which 60%", 4),
            ("storage", "Storage", "7.5 kN/m², of which 80%", 5),
            ("parking", "Parking", "2.5 kN/m², of which 60%", 6),
            ("roof", "Roof", "0.4 kN/m², of which none", 7),
        ],
    )
    use_live_kn_m2: _own_value()
    live_kn_m2: _amount("Live (kN/m²)", "Load of people and furniture", 2)
    use_live_share: _own_value()
    live_share: _amount("Present (ratio)", "The share of the live load that acts", 1, 0, 10)
    dead_kn_m2: _amount("Added Dead (kN/m²)", "Load of finishes and partitions", 0)


class TumbledownGroup(bpy.types.PropertyGroup):
    name: StringProperty(
        name="Name", description="The name by which joint rules refer to the group"
    )
    match: StringProperty(name="Elements", description=_SELECTORS)
    material: _material("What the group is made of. Empty: the default material")
    joints: _joints("The kind set for the whole structure")
    use_friction: _own_value()
    friction: _friction()


def _group_names(_self: Any, context: Any, _text: str) -> list[str]:
    return [*(g.name or g.match for g in context.scene.tumbledown.group), "default", "ground"]


class TumbledownJointRule(bpy.types.PropertyGroup):
    first: StringProperty(
        name="Between", description="A group, default or ground", search=_group_names
    )
    second: StringProperty(
        name="And", description="A group, default or ground", search=_group_names
    )
    material: _material("What these joints are made of, such as a mortar. Empty: the weaker side")
    joints: _joints("The looser of the two groups' kinds")
    use_friction: _own_value()
    friction: _friction()
    use_compression_kn: _own_value()
    compression_kn: _amount("Compression (kN)", "Permissible compression of each joint", 1000)
    use_tension_kn: _own_value()
    tension_kn: _amount("Tension (kN)", "Permissible tension of each joint", 100)
    use_shear_kn: _own_value()
    shear_kn: _amount("Shear (kN)", "Permissible shear of each joint", 100)
    use_bending_knm: _own_value()
    bending_knm: _amount("Bending (kN·m)", "Permissible bending moment of each joint", 50)
    use_torsion_knm: _own_value()
    torsion_knm: _amount("Torsion (kN·m)", "Permissible torque of each joint", 50)


class TumbledownEvent(bpy.types.PropertyGroup):
    kind: EnumProperty(
        name="Event",
        description="What happens",
        items=[
            ("remove", "Remove", "Elements vanish, with their joints", 0),
            ("tilt", "Tilt", "Gravity leans, as on a tilting table", 1),
            ("weaken", "Weaken", "Joints lose strength", 2),
            ("cut", "Cut Joints", "Joints are cut, as in a demolition; the elements stay", 3),
            ("move", "Move Supports", "Elements become supports, and settle or shift", 4),
            ("push", "Push", "A force acts on elements", 5),
            ("strike", "Strike", "A ball hits elements", 6),
        ],
    )
    at_s: _amount("At (s)", "When it starts, counted from the moment of full gravity", 0.5)
    match: StringProperty(name="Elements", description=_SELECTORS)
    degrees: _amount("Angle (°)", "How far gravity leans", 10, -180, 180)
    toward_degrees: _amount("Toward (°)", "Direction of the lean, from +X toward +Y", 0, -360, 360)
    over_s: _amount("Over (s)", "How long it takes, or lasts", 0)
    order: EnumProperty(
        name="Order",
        description="The direction in which one follows another, if it takes time",
        items=[
            (way, way.capitalize(), f"Going {way}")
            for way in ("up", "down", "+x", "-x", "+y", "-y")
        ],
    )
    inside: StringProperty(
        name="Inside", description="A mesh that marks the volume", search=_mesh_names
    )
    remaining: _amount("Remaining (ratio)", "The share of strength that is left", 0.5, 0, 1)
    by_m: _vector("By (m)", "How far the supports move", (0, 0, -0.1))
    force_kn: _vector("Force (kN)", "Shared equally by the elements", (100, 0, 0))
    mass_kg: _amount("Mass (kg)", "Of the ball", 2000, 1e-3)
    velocity_m_s: _vector("Velocity (m/s)", "Of the ball as it hits", (10, 0, 0))
    radius_m: _amount("Radius (m)", "Of the ball. 0: that of solid steel", 0)


class TumbledownSearch(bpy.types.PropertyGroup):
    distance_m: _amount(
        "Search Distance (m)", "The widest gap that a joint bridges", Search.distance_m, 0, 100
    )
    vertex_pairs: EnumProperty(
        name="Placement",
        description="The condition for a joint",
        items=[
            ("0", "Faces", "Wherever two faces meet", 0),
            *(
                (f"{n}", f"{n} Vertex Pairs", f"Where {n} pairs of vertices are near", n)
                for n in (2, 3, 4)
            ),
        ],
    )
    ground: _switch("Ground", "Put a plane under the structure, and join what touches it", True)
    use_ground_level_m: _own_value()
    ground_level_m: _amount(
        "Ground Level (m)", "Height of the ground, if not the lowest point", 0, -1e6
    )
    prepare: _switch("Mend Meshes", "Close holes and resolve overlaps, for the physics alone", True)
    split_loose: _switch("Split Loose Parts", "Make each loose solid of a mesh an element", True)
    element_size_m: _amount(
        "Element Size (m)", "Cut elements to about this size. 0 keeps them whole", 0
    )
    pattern: EnumProperty(
        name="Pattern",
        description="How elements are cut",
        items=[
            ("grid", "Panels and Segments", "Along each element's own axes and openings", 0),
            ("voronoi", "Voronoi", "Irregular fragments", 1),
            ("bricks", "Bricks", "Running bond", 2),
        ],
    )
    brick_m: _vector("Brick (m)", "Length, width and height of a brick", Search.brick_m, 1e-3)
    seed: IntProperty(name="Seed (number)", description="Another gives other fragments", min=0)
    cut: StringProperty(name="Only", description=f"Empty: all but footings. {_SELECTORS}")
    bridge_m: _amount(
        "Bridge (m)",
        "The widest gap bridged at a member's free end, or to a floating part",
        0,
        0,
        100,
    )


class TumbledownBullet(bpy.types.PropertyGroup):
    substeps: IntProperty(
        name="Substeps (per frame)", description="0: chosen from the model", min=0, max=10_000
    )
    iterations: IntProperty(
        name="Iterations (per substep)", description="0: chosen from the model", min=0, max=1000
    )
    allow_large: _switch("Allow Very Large Builds", "Go on past 200,000 constraints, about 5 GB")
    strikers: _switch(
        "Animated Objects Hit", "Let moving meshes, like a wrecking ball, collide", True
    )
    hold: _switch(
        "Hold Still (Unphysical)", "Freeze the structure, even if it cannot stand, until it is hit"
    )
    hold_until_frame: IntProperty(
        name="Or Until (frame)", description="Let go at this frame at the latest. 0: never", min=0
    )


class TumbledownSettings(bpy.types.PropertyGroup):
    format: IntProperty(name="Format", description="Version of these settings", default=FORMAT)
    material: _material("What elements in no group are made of", DEFAULT_MATERIAL)
    ifc_materials: _switch(
        "Materials from IFC", "Imported elements get the material that they name", True
    )
    joints: EnumProperty(name="Joints", description="How the joints hold", items=_JOINTS)
    use_friction: _own_value()
    friction: _friction()
    thresholds: EnumProperty(
        name="Thresholds",
        description="How many strengths a joint has",
        items=[
            ("directional", "By Direction", "Compression, tension, shear, bending and torsion", 0),
            (
                "single",
                "One a Joint",
                "Quicker, but the compressive strength in every direction",
                1,
            ),
        ],
    )
    crumble: _switch(
        "Crushed Columns Crumble", "A column that is crushed bears no more, and drops to the ground"
    )
    section: EnumProperty(
        name="Section",
        description="The area that a joint's strength is multiplied by",
        items=[
            ("contact", "Contact", "The true area of the contact", 0),
            ("element", "Smaller Element", "The smaller cross-section of the two elements", 1),
        ],
    )
    use_cluster_radius_m: _own_value()
    cluster_radius_m: _amount(
        "Cluster Radius (m)",
        "Joints this close move to their mean position. Without it, only hinges on one end do",
        0.2,
    )
    supports: StringProperty(
        name="Supports", description=f"Elements that stay in place. {_SELECTORS}"
    )
    use_seconds: _own_value()
    seconds: _amount("Duration (s)", "Time to bake, if not to the scene's last frame", 4, 1e-3)
    search: PointerProperty(
        type=TumbledownSearch, name="Search", description="How contacts are found"
    )
    bullet: PointerProperty(
        type=TumbledownBullet, name="Bullet", description="The solver's settings"
    )
    materials: CollectionProperty(type=TumbledownMaterial, name="Materials", description="Your own")
    group: CollectionProperty(
        type=TumbledownGroup, name="Groups", description="Elements made alike"
    )
    joint: CollectionProperty(
        type=TumbledownJointRule, name="Joint Rules", description="Between groups"
    )
    event: CollectionProperty(type=TumbledownEvent, name="Events", description="What happens")
    load: CollectionProperty(type=TumbledownLoad, name="Loads", description="On floors")
    built: PointerProperty(
        type=bpy.types.Mesh, name="Build", description="Holds the build's records"
    )


CLASSES = (
    TumbledownMaterial,
    TumbledownLoad,
    TumbledownGroup,
    TumbledownJointRule,
    TumbledownEvent,
    TumbledownSearch,
    TumbledownBullet,
    TumbledownSettings,
)
