"""A structure with its materials and joints: what an engine takes."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .arrays import Bools, Floats, Ints
from .fem import Meshed
from .joints import GROUND, Bodies, Contacts, Joints
from .loading import Loading
from .motion import Blows, Shaking
from .scenario import SETTLE_SECONDS, Scenario
from .springs import ElasticSupports
from .structure import Structure, no_elements
from .surroundings import Surroundings


@dataclass(frozen=True)
class Material:
    name: str
    density: float
    friction: float
    young: float
    compression: float
    tension: float
    shear: float
    bending: float
    values: dict[str, tuple[Any, str]]  # by key of the files: its number or numbers, and a source

    def value(self, key: str, default: float = 0.0) -> float:
        """One of the optional values, in the unit that its key names."""
        return self.values[key][0] if key in self.values else default

    def numbers(self, key: str) -> tuple[float, ...]:
        """An optional value that is a list, such as the count and diameter of some bars."""
        return tuple(self.values[key][0]) if key in self.values else ()

    @property
    def has_bar_layers(self) -> bool:
        return any(self.numbers(f"{face}_bars")[:1] > (0,) for face in ("top", "bottom", "side"))

    @property
    def poisson(self) -> float:
        return self.value("poisson", 0.2)

    @property
    def block_strengths(self) -> tuple[float, float]:
        """In compression and in tension. For masonry, the plain strengths are its joints'."""
        return (
            1e6 * self.value("block_compression_mpa") or self.compression,
            1e6 * self.value("block_tension_mpa") or self.tension,
        )

    @property
    def is_soil(self) -> bool:
        return "slip_m" in self.values

    @property
    def is_reinforced(self) -> bool:
        return bool(self.value("rebar_ratio") or self.value("bars") or self.has_bar_layers)


@dataclass(frozen=True)
class Groups:
    """The scenario's groups, and last the default that takes the rest.

    Where IFC elements bring their own materials, a group has a row for each, of the same name.
    """

    names: list[str]
    materials: list[Material]
    kind: Ints
    friction: Floats
    of_element: Ints
    support: Bools  # for each element
    assumed: list[dict[str, Any]]  # the materials guessed from an IFC file, with the reasons

    @property
    def density(self) -> Floats:
        """For each element."""
        return np.array([material.density for material in self.materials])[self.of_element]

    @property
    def young(self) -> Floats:
        """For each element."""
        return np.array([material.young for material in self.materials])[self.of_element]

    @property
    def poisson(self) -> Floats:
        """For each element."""
        return np.array([material.poisson for material in self.materials])[self.of_element]

    @property
    def is_soil(self) -> Bools:
        """For each element."""
        return np.array([material.is_soil for material in self.materials])[self.of_element]


@dataclass(frozen=True)
class Schedule:
    """What the scenario's events act on."""

    elements: Bools  # (events, E)
    joints: Bools  # (events, J)
    removed_at: Floats  # s, for each element; infinite if it stays
    cut_at: Floats  # s, for each joint
    crumbles: Ints  # for each joint, the member that crumbles if it is crushed; or -1
    shaking: Shaking = field(default_factory=Shaking)
    blows: Blows = field(default_factory=Blows)
    notes: list[str] = field(default_factory=list)  # warnings
    # (J, 2) by the number of each rain: a joint's least and greatest depth under the surface, in m.
    depths: dict[int, Floats] = field(default_factory=dict)


@dataclass(frozen=True)
class Survey:
    """What follows from geometry alone. It stays valid when only strengths change."""

    structure: Structure
    bodies: Bodies
    contacts: Contacts  # all of them, also those between supports, which get no joint
    soil: Floats  # (B, 2, 3) the corners of the boxes that the ground is made of
    volumes: dict[str, Floats]  # the points of the meshes that mark where to weaken
    # The elements that carry nothing, and whose mass is a load on the others.
    weights: Structure = field(default_factory=no_elements, kw_only=True)


@dataclass(frozen=True)
class Model(Survey):
    scenario: Scenario
    groups: Groups
    joints: Joints
    standing: Bools  # the elements with a path to a support
    schedule: Schedule
    load: Floats  # kg on each element
    meshed: Meshed | None = None
    springs: ElasticSupports = field(default_factory=ElasticSupports)
    monitors: dict[str, Bools] = field(default_factory=dict)  # the elements of each, by its name
    loading: Loading = field(default_factory=Loading)
    surroundings: Surroundings = field(default_factory=Surroundings)

    @property
    def mass(self) -> Floats:
        return self.loading.dead_factor * self.bodies.volume * self.groups.density + self.load

    @property
    def is_disturbed(self) -> bool:
        """Whether an event, a moving collider or a force field acts on it."""
        return bool(self.scenario.event) or self.surroundings.acts

    @property
    def events_end(self) -> float:
        ends = (event.end_s for event in self.scenario.event)
        return max(self.schedule.shaking.end, self.schedule.blows.end, *ends)

    @property
    def duration(self) -> float:
        return self.scenario.seconds or max(self.events_end, self.surroundings.end) + SETTLE_SECONDS

    @property
    def footed(self) -> Bools:
        """The supports, and the elements that touch the ground or are on springs."""
        pairs = self.contacts.pairs
        grounded = np.isin(np.arange(len(self.structure)), pairs[pairs[:, 1] == GROUND, 0])
        return self.groups.support | grounded | self.springs.holds(len(grounded))

    @property
    def untouched(self) -> Bools:
        """The elements that touch nothing, supports aside."""
        return ~np.isin(np.arange(len(self.structure)), self.contacts.pairs) & ~self.groups.support
