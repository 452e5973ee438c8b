"""What to load, what it is made of and what happens to it. Fields are the scenario file's keys."""

from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

from .errors import InputError
from .events import Blast, Event
from .schema import number

FORMAT = 1
DEFAULT_MATERIAL = "concrete-c30"
IFC_SEARCH = {"element_size_m": 1.5, "bridge_m": 0.25}  # unless the user says otherwise
SETTLE_SECONDS = 4.0  # simulated after the last event, unless `seconds` is given

JointKind: TypeAlias = Literal["fixed", "hinge", "point", "dry"]
Mesher: TypeAlias = Literal["auto", "gmsh", "light"]


@dataclass(frozen=True)
class MaterialEntry:
    """A user's material. Values that it lacks come from `base`."""

    base: str = ""
    density_kg_m3: float | None = number(None, 1e-3)
    friction: float | None = number(None, 0, 10)
    young_gpa: float | None = number(None, 1e-9)
    compression_mpa: float | None = number(None, 1e-9)
    tension_mpa: float | None = number(None, 0)
    shear_mpa: float | None = number(None, 0)
    bending_mpa: float | None = number(None, 0)
    shear_growth: float | None = number(None, 0, 10)  # with compression
    # Reinforcement: a ratio of all bars to the section, or the bars along each of two faces.
    rebar_ratio: float | None = number(None, 0, 0.1)
    bars: float | None = number(None, 0, 1000)
    bar_mm: float | None = number(None, 1, 100)
    rebar_mpa: float | None = number(None, 1)
    cover_mm: float | None = number(None, 0)  # to the bars' centres
    link_ratio: float | None = number(None, 0, 0.1)
    link_mm: float | None = number(None, 0, 100)
    link_spacing_mm: float | None = number(None, 1)
    link_legs: float | None = number(None, 1, 100)
    # Ductility: with a rotation above zero, joints yield and hold on up to these limits.
    rupture_rad: float | None = number(None, 0, 0.9)
    rupture_m: float | None = number(None, 1e-4)
    fracture_n_m: float | None = number(None, 0)  # with it, brittle joints soften before they part
    # Within a block. Without its strengths, those above count.
    poisson: float | None = number(None, 0, 0.49)
    block_compression_mpa: float | None = number(None, 1e-9)
    block_tension_mpa: float | None = number(None, 1e-9)
    source: str = ""


@dataclass(frozen=True)
class Load:
    """A load on the elements' plan area. `use` supplies the live load and its share."""

    match: tuple[str, ...]
    use: Literal["dwelling", "office", "assembly", "shop", "storage", "parking", "roof"] | None = (
        None
    )
    live_kn_m2: float | None = number(None, 0)
    live_share: float | None = number(None, 0, 10)
    dead_kn_m2: float = number(0.0, 0)


@dataclass(frozen=True)
class Group:
    """Elements that are made alike. The first group that matches an element takes it."""

    match: tuple[str, ...]
    name: str = ""
    material: str = ""
    joints: JointKind | None = None
    friction: float | None = number(None, 0, 10)


@dataclass(frozen=True)
class JointRule:
    """What the joints between two groups are made of, in place of the weaker material."""

    between: tuple[str, str]
    material: str = ""
    joints: JointKind | None = None
    friction: float | None = number(None, 0, 10)
    compression_kn: float | None = number(None, 0)
    tension_kn: float | None = number(None, 0)
    shear_kn: float | None = number(None, 0)
    bending_knm: float | None = number(None, 0)
    torsion_knm: float | None = number(None, 0)


@dataclass(frozen=True)
class Zone:
    """A neighbour or a street, to measure what reaches it. It stops nothing."""

    name: str = ""
    outline_m: tuple[tuple[float, float], ...] = ()  # in plan; two are a rectangle's corners
    height_m: float = number(2.0, 0)  # above the ground

    def __post_init__(self) -> None:
        if min(len({point[k] for point in self.outline_m}) for k in (0, 1)) < 2:
            raise InputError(
                f"The zone '{self.name}' has no area. Give two opposite corners, or an outline."
            )


@dataclass(frozen=True)
class Search:
    """How contacts are found. Changing any of this takes a new build."""

    distance_m: float = number(0.02, 0, 100)
    vertex_pairs: Literal[0, 2, 3, 4] = 0  # 0: wherever faces meet
    ground: bool = True
    ground_level_m: float | None = None  # None: at the lowest point
    prepare: bool = True
    split_loose: bool = True
    element_size_m: float = number(0.0, 0)  # 0 keeps elements whole
    pattern: Literal["grid", "voronoi", "bricks"] = "grid"
    brick_m: tuple[float, float, float] = (0.4, 0.2, 0.2)
    seed: int = number(0, 0)
    cut: tuple[str, ...] = ()  # the elements to cut; without any, all but footings and stairs
    bridge_m: float = number(0.0, 0, 100)  # the widest gap bridged at a member's free end
    plane: Literal["off", "x", "y"] = "off"  # take only the section across this axis
    plane_at_m: float | None = None  # None: through the middle
    plane_depth_m: float = number(1.0, 1e-3)


@dataclass(frozen=True)
class Bullet:
    substeps: int = number(0, 0, 10_000)  # 0: chosen from the model
    iterations: int = number(0, 0, 1000)
    allow_large: bool = False
    strikers: bool = True  # in Blender, animated meshes hit the structure
    hold: bool = False
    hold_until_frame: int = number(0, 0)  # 0: until a hit


@dataclass(frozen=True)
class Nscd:
    step_s: float = number(1e-3, 1e-6, 0.02)
    theta: float = number(0.55, 0.5, 1)
    tolerance: float = number(2e-4, 1e-7, 0.1)
    most_sweeps: int = number(0, 0, 100_000)  # 0: chosen from the model
    restitution: float = number(0.0, 0, 1)
    damping_ratio: float = number(0.03, 0, 1)
    damping_hz: float = number(0.0, 0)  # where that ratio holds; 0: in the shape of the sag
    sleep: bool = True


@dataclass(frozen=True)
class Deformable:
    """The blocks of a section that are elastic."""

    match: tuple[str, ...] = ()
    size_m: float = number(0.0, 0)  # of the triangles; 0: chosen for each block
    state: Literal["stress", "strain"] = "stress"  # which of the two is plane
    mesher: Mesher = "auto"


@dataclass(frozen=True)
class Scatter:
    """From joint to joint, by lognormal factors whose mean is 1."""

    strength_cov: float = number(0.0, 0, 2)  # the standard deviation of the factor
    friction_cov: float = number(0.0, 0, 2)
    seed: int = number(0, 0, 2**31 - 1)


@dataclass(frozen=True)
class Scenario:
    format: int = FORMAT
    source: str = ""
    scale: float | None = number(None, 1e-9)  # metres in one unit of a mesh file
    up: Literal["y", "z"] | None = None
    engine: Literal["bullet", "nscd"] = "bullet"
    fps: int = number(25, 1, 1000)  # for files; a Blender scene keeps its own
    seconds: float | None = number(None, 1e-3)
    supports: tuple[str, ...] = ()
    material: str = DEFAULT_MATERIAL
    ifc_materials: bool = True  # an IFC element in no group gets the material that it names
    joints: JointKind = "fixed"
    friction: float | None = number(None, 0, 10)
    thresholds: Literal["directional", "grouped", "single"] = "directional"
    crumble: bool = False  # a member that is crushed where it stands bears no more
    section: Literal["contact", "element"] = "contact"
    cluster_radius_m: float | None = number(None, 0)  # None: gather the hinges on a member's end
    parameters: dict[str, float | bool | str] = field(default_factory=dict)  # of a preset
    search: Search = Search()
    bullet: Bullet = Bullet()
    nscd: Nscd = Nscd()
    deformable: Deformable = Deformable()
    scatter: Scatter = Scatter()
    materials: dict[str, MaterialEntry] = field(default_factory=dict)
    group: tuple[Group, ...] = ()
    joint: tuple[JointRule, ...] = ()
    load: tuple[Load, ...] = ()
    event: tuple[Event, ...] = ()
    zone: tuple[Zone, ...] = ()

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
            replace(own, outline_m=tuple((a - x, b - y) for a, b in own.outline_m))
            for own in self.zone
        )
        events = (
            replace(own, point_m=(own.point_m[0] - x, own.point_m[1] - y, own.point_m[2] - z))
            if isinstance(own, Blast)
            else own
            for own in self.event
        )
        return replace(self, search=search, zone=tuple(zones), event=tuple(events))
