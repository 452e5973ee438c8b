"""A structure with its materials and joints: what an engine takes."""

from dataclasses import dataclass

import numpy as np

from .arrays import Bools, Floats, Ints
from .joints import Bodies, Contacts, Joints
from .scenario import Scenario
from .structure import Structure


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
    values: dict[str, tuple[float, str]]  # by key of the files: the number and its source


@dataclass(frozen=True)
class Groups:
    """The scenario's groups, and last the default that takes the rest."""

    names: list[str]
    materials: list[Material]
    kind: Ints
    friction: Floats
    of_element: Ints
    support: Bools  # for each element

    @property
    def density(self) -> Floats:
        """For each element."""
        return np.array([material.density for material in self.materials])[self.of_element]


@dataclass(frozen=True)
class Survey:
    """What follows from geometry alone. New strengths need no new one."""

    structure: Structure
    bodies: Bodies
    contacts: Contacts  # all of them, also those between supports, which get no joint
    ground: float | None  # the plane's height


@dataclass(frozen=True)
class Model(Survey):
    scenario: Scenario
    groups: Groups
    joints: Joints
    standing: Bools  # the elements with a path to a support
    removed_at: Floats  # s, for each element; infinite if it stays

    @property
    def mass(self) -> Floats:
        return self.bodies.volume * self.groups.density

    @property
    def untouched(self) -> Bools:
        """The elements that touch nothing, supports aside."""
        return ~np.isin(np.arange(len(self.structure)), self.contacts.pairs) & ~self.groups.support
