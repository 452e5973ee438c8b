"""What to load, what it is made of and what happens to it. Fields are the scenario file's keys."""

from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

from .entries import (
    JOINT_KINDS,
    Combination,
    Group,
    JointRule,
    Load,
    MaterialEntry,
    Monitor,
    Spring,
    Zone,
    friction_setting,
)
from .events import Blast, Event, Push, Strike, Vector
from .fracture import Focus, Fracture, strength_setting
from .joints import JointKind
from .repairs import Crack, Tie
from .schema import SELECTORS, Unstated, number, setting
from .search import Search

FORMAT = 1
DEFAULT_MATERIAL = "concrete-c30"
IFC_SEARCH = {"element_size_m": 1.5, "bridge_m": 0.25}  # unless the user says otherwise
SETTLE_SECONDS = 4.0  # simulated after the last event, unless `seconds` is given

Mesher: TypeAlias = Literal["auto", "gmsh", "light"]


@dataclass(frozen=True)
class Bullet:
    substeps: int = setting(0, (0, 10_000), "Substeps (per frame)", "0: chosen from the model")
    iterations: int = setting(0, (0, 1000), "Iterations (per substep)", "0: chosen from the model")
    allow_large: bool = setting(
        False, None, "Allow Very Large Builds", "Go on past 200,000 constraints, about 5 GB"
    )
    strikers: bool = setting(
        True, None, "Animated Objects Hit", "Let moving meshes, like a wrecking ball, collide"
    )
    hold: bool = setting(
        False,
        None,
        "Hold Still (Unphysical)",
        "Freeze the structure, even if it cannot stand, until it is hit",
    )
    hold_until_frame: int = setting(
        0, (0,), "Or Until (frame)", "Let go at this frame at the latest. 0: never"
    )


@dataclass(frozen=True)
class Nscd:
    step_s: float = setting(
        Unstated(1e-3),
        (1e-6, 0.02),
        "Step (s)",
        "The longest time step. At its default, the quality chooses",
    )
    theta: float = setting(0.55, (0.5, 1), "Theta (ratio)", "0.5 loses no energy; 1 damps the most")
    tolerance: float = setting(
        Unstated(2e-4),
        (1e-7, 0.1),
        "Tolerance (ratio)",
        "The residual at which a step is solved. At its default, the quality chooses",
    )
    most_sweeps: int = setting(
        0,
        (0, 100_000),
        "Most Sweeps (per step)",
        "After these, a step counts as not converged. 0: chosen from the model",
    )
    restitution: float = setting(
        0.0, (0, 1), "Restitution (ratio)", "Speed after an impact over that before"
    )
    damping_ratio: float = setting(
        0.03, (0, 1), "Damping (ratio)", "Of bonded joints, over critical damping"
    )
    damping_hz: float = setting(
        0.0, (0,), "Damping At (Hz)", "Where that ratio holds. 0: in the shape of the sag"
    )
    sleep: bool = setting(
        True, None, "Resting Parts Sleep", "Spend no time on what has come to rest"
    )


_PLANE_STATES = {
    "stress": ("Stress", "A thin wall, which is free to swell"),
    "strain": ("Strain", "A slice of a long vault or wall"),
}
_MESHERS = {
    "auto": ("Automatic", "Gmsh where it is installed"),
    "gmsh": ("Gmsh", "It has to be installed by itself"),
    "light": ("Light", "The one that comes with the add-on"),
}


@dataclass(frozen=True)
class Deformable:
    """The blocks of a section that are elastic."""

    match: tuple[str, ...] = setting(
        (), None, "Deformable", f"Elastic blocks; * is all. {SELECTORS}"
    )
    size_m: float = setting(
        0.0, (0,), "Mesh Size (m)", "Of their triangles. 0: chosen for each block"
    )
    state: Literal["stress", "strain"] = setting(
        "stress", _PLANE_STATES, "Plane", "What is zero across the section"
    )
    mesher: Mesher = setting("auto", _MESHERS, "Mesher", "What makes triangles and tetrahedra")


@dataclass(frozen=True)
class Scatter:
    """Strength and friction vary from joint to joint, by lognormal factors whose mean is 1."""

    strength_cov: float = setting(
        0.0, (0, 2), "Scatter of Strength (ratio)", "From joint to joint: deviation over mean"
    )
    friction_cov: float = setting(
        0.0, (0, 2), "Scatter of Friction (ratio)", "From joint to joint: deviation over mean"
    )
    seed: int = setting(0, (0, 2**31 - 1), "Seed (number)", "Another makes other joints weak")


_ENGINES = {
    "bullet": ("Bullet", "Blender's own. It runs as you play"),
    "nscd": ("Contact Dynamics", "Quicker and more exact. It plays once it is baked"),
}
_QUALITIES = {
    "draft": ("Draft", "Quick and rough, for trying a shot"),
    "normal": ("Normal", "For results"),
    "exact": ("Exact", "Many times slower, for checking a result"),
}
_THRESHOLDS = {
    "directional": ("By Direction", "Compression, tension, shear, bending and torsion"),
    "single": ("One a Joint", "Quicker, but the compressive strength in every direction"),
    "grouped": (
        "Three a Joint",
        "Under Bullet: compression, the weakest force, the weakest moment",
    ),
}
_SECTIONS = {
    "contact": ("Contact", "The true area of the contact"),
    "element": ("Smaller Element", "The smaller cross-section of the two elements"),
}


@dataclass(frozen=True)
class Scenario:
    format: int = setting(FORMAT, None, "Format", "Version of these settings", panel="hidden")
    source: str = ""
    scale: float | None = number(None, 1e-9)  # metres in one unit of a mesh file
    up: Literal["y", "z"] | None = None
    engine: Literal["bullet", "nscd"] = setting(
        "bullet", _ENGINES, "Engine", "What simulates the collapse", panel="main"
    )
    fps: int = number(25, 1, 1000)  # for files; a Blender scene keeps its frame rate
    seconds: float | None = setting(
        None,
        (1e-3,),
        "Duration (s)",
        "Time to bake, if not to the scene's last frame",
        initial=4,
        panel="simulate",
    )
    supports: tuple[str, ...] = setting(
        (), None, "Supports", f"Elements that stay in place. {SELECTORS}", panel="supports"
    )
    material: str = setting(
        DEFAULT_MATERIAL,
        None,
        "Material",
        "What elements in no group are made of",
        offers="materials",
        panel="main",
    )
    ifc_materials: bool = setting(
        True,
        None,
        "Materials from IFC",
        "Imported elements get the material that they name",
        panel="groups",
    )
    joints: JointKind = setting("fixed", JOINT_KINDS, "Joints", "How the joints hold", panel="main")
    friction: float | None = friction_setting(panel="joints")
    thresholds: Literal["directional", "grouped", "single"] = setting(
        "directional", _THRESHOLDS, "Thresholds", "How many strengths a joint has", panel="joints"
    )
    crumble: bool = setting(
        False,
        None,
        "Crushed Columns Crumble",
        "A column turns to rubble as soon as any bond on its end breaks in compression",
        panel="joints",
    )
    section: Literal["contact", "element"] = setting(
        "contact",
        _SECTIONS,
        "Section",
        "The area that a joint's strength is multiplied by",
        panel="joints",
    )
    cluster_radius_m: float | None = setting(
        None,
        (0,),
        "Cluster Radius (m)",
        "Joints this close move to their mean position. Without it, only hinges on one end do",
        initial=0.2,
        panel="joints",
    )
    parameters: dict[str, float | bool | str] = field(default_factory=dict)  # of a preset
    search: Search = setting(Search(), None, "Search", "How contacts are found")
    bullet: Bullet = setting(Bullet(), None, "Bullet", "The solver's settings")
    nscd: Nscd = setting(Nscd(), None, "Contact Dynamics", "The solver's settings")
    deformable: Deformable = setting(Deformable(), None, "Deformable Blocks", "Of a section")
    scatter: Scatter = setting(Scatter(), None, "Scatter", "Among joints")
    materials: dict[str, MaterialEntry] = setting({}, None, "Materials", "Your own")
    group: tuple[Group, ...] = setting((), None, "Groups", "Elements made alike")
    joint: tuple[JointRule, ...] = setting((), None, "Joint Rules", "Between groups")
    load: tuple[Load, ...] = setting((), None, "Loads", "On floors, points, lines and areas")
    event: tuple[Event, ...] = setting((), None, "Events", "What happens")
    zone: tuple[Zone, ...] = setting((), None, "Zones", "Neighbours and streets")
    spring: tuple[Spring, ...] = setting((), None, "Springs", "Elastic supports")
    monitor: tuple[Monitor, ...] = setting((), None, "Monitors", "Of force and displacement")
    combination: tuple[Combination, ...] = setting((), None, "Combinations", "Of load cases")
    load_combination: str = setting(
        "",
        None,
        "Combination",
        "The name of the one that acts, or its factors. Empty: the first, or else all loads",
        offers=("1.35 dead + 1.5 live", "1.2 dead + 0.5 live", "dead + usual"),
        panel="hidden",
    )
    quality: Literal["draft", "normal", "exact"] = setting(
        "normal", _QUALITIES, "Quality", "Of contact dynamics", panel="simulate"
    )
    damage_drifts: tuple[float, float, float, float] | None = setting(
        None,
        (1e-6, 0.5),
        "Damage Drifts (ratio)",
        "The storey drifts at which slight, moderate, extensive and complete damage begin",
        initial=(0.005, 0.009, 0.023, 0.06),
        panel="groups",
    )
    links: tuple[str, ...] = ()  # further model files, in the coordinates of the source
    strength: float = strength_setting(panel="hidden")
    fracture: Fracture = setting(Fracture(), None, "Fracture", "Pieces for a shot")
    focus: tuple[Focus, ...] = setting((), None, "Focus Points", "Where pieces are finer")
    crack: tuple[Crack, ...] = setting((), None, "Cracks", "Along which the joints are open")
    tie: tuple[Tie, ...] = setting((), None, "Tie Rods", "Bars between two anchors")
    thrust: bool = setting(
        False, None, "Line of Thrust", "Find it in arches and piers at each build", panel="hidden"
    )
    abutments: bool = setting(
        False,
        None,
        "Hold the Feet",
        "Make supports of the blocks that touch the ground, in place of abutments that are missing",
        panel="hidden",
    )

    def measured_from(self, x: float, y: float, z: float) -> "Scenario":
        """For a model that was moved, so that this point of it is at the origin."""

        def less(value: float | None, by: float) -> float | None:
            return None if value is None else value - by

        search = replace(
            self.search,
            ground_level_m=less(self.search.ground_level_m, z),
            plane_at_m=less(self.search.plane_at_m, x if self.search.plane == "x" else y),
        )
        zones = (
            replace(zone, outline_m=tuple((a - x, b - y) for a, b in zone.outline_m))
            for zone in self.zone
        )

        def shifted(point: Vector) -> Vector:
            return point[0] - x, point[1] - y, point[2] - z

        def moved(event: Event) -> Event:
            if isinstance(event, Blast):
                return replace(event, point_m=shifted(event.point_m))
            if isinstance(event, Push) and event.aim_m is not None:
                return replace(event, aim_m=shifted(event.aim_m))
            if isinstance(event, Strike) and event.from_m is not None:
                return replace(event, from_m=shifted(event.from_m))
            return event

        loads = tuple(
            replace(
                load, at_m=load.at_m and shifted(load.at_m), to_m=load.to_m and shifted(load.to_m)
            )
            for load in self.load
        )
        events = tuple(map(moved, self.event))
        focus = tuple(replace(spot, point_m=shifted(spot.point_m)) for spot in self.focus)
        cracks = tuple(crack.measured_from((x, y, z)) for crack in self.crack)
        ties = tuple(tie.measured_from((x, y, z)) for tie in self.tie)
        return replace(
            self,
            crack=cracks,
            tie=ties,
            search=search,
            zone=tuple(zones),
            event=events,
            load=loads,
            focus=focus,
        )
