"""A cross-section's fibres, each with the stresses and deformations of its law.

Elastic strain spreads over the length that the joint stands for. Crushing and the yielding of
steel gather in a hinge, so their deformations follow from energies and from the hinge's length.
That is why a member's strength and ductility hardly depend on the size of its pieces.
"""

import numpy as np
import shapely

from ..geometry.fibre_mesh import grid_cells, lumped
from ..model.arrays import Floats
from ..model.model import Material
from ..model.sections import FIBRE, MASONRY, REINFORCED, STEEL, CrossSection, Fibres
from .reinforcement import (
    STEEL_YOUNG,
    Confinement,
    Layer,
    Links,
    Steel,
    bar_layers,
    confinement_of,
    links_of,
)

ELASTIC_SHARE = 0.75  # of its strength, up to which concrete or masonry is taken as linear
RESIDUAL = 0.2  # of its strength, that crushed material keeps: Kent and Park 1971
NEVER = 1e3  # m: a deformation that is not reached
_MASONRY_DUCTILITY = 1.6e-3  # m: crushing energy over strength, by Lourenço 2009
_MASONRY_PEAK_STRAIN = 1.5  # times the elastic strain at the strength; assumed
# Structural steel breaks about 11% past its uniform strain, on a gauge of 5.65 times the root of
# its area. The 11% are assumed.
_NECKING = 0.11 * 5.65
_WIDEST_TEST_PIECE = 8  # times its thickness: ISO 6892-1, annex D
_LINK_STRAIN = 0.1  # at which a link breaks; assumed
_PENETRATION = 0.022e-6  # per Pa of yield stress, in bar diameters: Paulay and Priestley 1992


def section_family(material: Material) -> int:
    """Which fibres a bond of this material has; zero for none."""
    is_ductile = material.value("rupture_rad") > 0
    if material.is_reinforced:
        return REINFORCED * is_ductile
    if material.bending != min(material.tension, material.compression):
        return 0  # a fibre has one tensile strength, which cannot give that bending strength
    if is_ductile:
        return STEEL * (material.tension == material.compression)
    return MASONRY * bool(material.value("shear_growth") and material.value("fracture_n_m"))


def make_fibres(material: Material, family: int, section: CrossSection) -> Fibres:
    """Of a section of STEEL, or a REINFORCED one, whose concrete comes before its steel."""
    cells, area = grid_cells(section.outline), section.outline.area
    if family == REINFORCED:
        return _reinforced(material, section, cells)
    gauge = min(section.length, section.hinge_length)
    fibres = _steel(lumped(cells, area), material.young, profile_steel(material), gauge)
    fibres["parts_at"] += _neck(section)
    return fibres


def masonry_fibres(material: Material, family: int, points: Floats, gauges: Floats) -> Fibres:
    """Of MASONRY or DRY_FACE. Each has a place and an area, and a length over which it crushes."""
    fibres, strength = _brittle(points, material), material.compression
    fibres["peak_at"] = (_MASONRY_PEAK_STRAIN - 1) * strength / material.young * gauges
    fibres["crushed_at"] = fibres["peak_at"] + _softening(_MASONRY_DUCTILITY * strength, strength)
    fibres["tension"] *= family == MASONRY
    return fibres


def profile_steel(material: Material) -> Steel:
    return Steel(
        material.tension,
        max(1e6 * material.value("ultimate_mpa"), material.tension),
        material.value("ultimate_strain", 0.15),
        breaks="ultimate_strain" in material.values,
    )


def _neck(section: CrossSection) -> float:
    """The elongation that a profile gains between its ultimate strength and its fracture.

    By Barba's law that depends on the root of the area, and not on the gauge length. A thin wall
    necks as a test piece of it would. The weld at a member's end is given no neck.
    """
    wall = 2 * section.outline.area / section.outline.length
    area = min(section.outline.area, _WIDEST_TEST_PIECE * wall**2)
    return 0.0 if section.at_end else float(_NECKING * np.sqrt(area))


def _softening(energy: float, strength: float) -> float:
    """The shortening in which a linear fall from the strength to the residual takes this energy."""
    return energy / (strength * (1 + RESIDUAL) / 2)


def _placed(points: Floats, young: float) -> Fibres:
    fibres = np.zeros(len(points), FIBRE)
    fibres["x"], fibres["y"], fibres["area"] = points.T
    fibres["young"] = young
    return fibres


def _brittle(points: Floats, material: Material) -> Fibres:
    """Fibres that crack with linear softening, and crush."""
    fibres, strength = _placed(points, material.young), material.compression
    fibres["tension"] = material.tension
    fibres["parts_at"] = 2 * material.value("fracture_n_m") / max(material.tension, 1e-9)
    fibres["onset"], fibres["peak"] = ELASTIC_SHARE * strength, strength
    fibres["residual"] = RESIDUAL * strength
    return fibres


def _steel(points: Floats, young: float, steel: Steel, gauge: float) -> Fibres:
    fibres = _placed(points, young)
    fibres["is_steel"], fibres["gauge"] = True, gauge
    for key in ("tension", "onset", "peak", "residual"):
        fibres[key] = steel.yield_stress
    fibres["hardening"] = steel.ultimate_stress - steel.yield_stress
    fibres["ultimate_at"] = steel.ultimate_strain * gauge
    fibres["parts_at"] = fibres["ultimate_at"] if steel.breaks else NEVER
    fibres["peak_at"], fibres["crushed_at"] = NEVER, 2 * NEVER
    return fibres


def _reinforced(material: Material, section: CrossSection, cells: Floats) -> Fibres:
    layers, area = bar_layers(material, section), section.outline.area
    steel_ratio = sum(layer.area for layer in layers) / area
    links = links_of(material, section, steel_ratio)
    penetration = section.at_end * max(
        _PENETRATION * layer.steel.yield_stress * layer.diameter for layer in layers
    )
    gauge = min(section.length, section.hinge_length) + penetration
    if confinement := confinement_of(material, section, links):
        cover = _concrete(
            lumped(shapely.difference(cells, confinement.core), area), material, gauge
        )
        cover["residual"] = 0  # it spalls off
        core = _concrete(
            lumped(shapely.intersection(cells, confinement.core), area), material, gauge
        )
        _confine(core, material, confinement, gauge, section.hinge_length + penetration)
        concrete = np.concatenate([cover, core])
    else:
        concrete = _concrete(lumped(cells, area), material, gauge)
    concrete["area"] *= 1 - steel_ratio
    return np.concatenate([concrete, *(_bars(layer, links, gauge) for layer in layers)])


def _peak_strain(strength: float) -> float:
    """EN 1992-1-1, table 3.1."""
    return min(0.7 * (strength / 1e6) ** 0.31, 2.8) / 1e3


def _concrete(points: Floats, material: Material, gauge: float) -> Fibres:
    fibres, strength = _brittle(points, material), material.compression
    energy = 8.8e3 * np.sqrt(strength / 1e6)  # N/m: Nakamura and Higai 2001
    fibres["peak_at"] = max(_peak_strain(strength) - strength / material.young, 1e-4) * gauge
    fibres["crushed_at"] = fibres["peak_at"] + _softening(energy, strength)
    return fibres


def _confine(
    core: Fibres, material: Material, confinement: Confinement, gauge: float, hinge: float
) -> None:
    """The peak is Mander, Priestley and Park's (1988), and the fall Kent and Park's (1971)."""
    strength = material.compression
    pressure = min(confinement.pressure / strength, 0.3)  # the end of their chart
    gain = 2.254 * np.sqrt(1 + 7.94 * pressure) - 2 * pressure - 1.254
    peak_strain = _peak_strain(strength) * (1 + 5 * (gain - 1))
    # The links add this strain by the time that half of the strength is lost.
    to_half = 0.75 * confinement.volume_ratio * np.sqrt(confinement.spacing_ratio)
    plain_softening = core["crushed_at"] - core["peak_at"]
    softening = plain_softening + 2 * (1 - RESIDUAL) * to_half * hinge
    core["peak"], core["residual"] = gain * strength, RESIDUAL * gain * strength
    core["peak_at"] = max(peak_strain - gain * strength / material.young, 1e-4) * gauge
    # Once the first link breaks, the core is plain concrete: Paulay and Priestley 1992.
    link_work = 1.4 * confinement.volume_ratio * confinement.link_stress * _LINK_STRAIN
    unconfined = (0.004 + link_work / (gain * strength)) * hinge + plain_softening
    core["crushed_at"] = np.maximum(
        np.minimum(core["peak_at"] + softening, unconfined), core["peak_at"] + plain_softening
    )


def _bars(layer: Layer, links: Links, gauge: float) -> Fibres:
    """Bars buckle between the links, by Dhakal and Maekawa (2002)."""
    count, strength = len(layer.points), layer.steel.yield_stress
    points = np.column_stack([layer.points, np.full(count, layer.area / count)])
    fibres = _steel(points, STEEL_YOUNG, layer.steel, gauge)
    slenderness = np.sqrt(strength / 100e6) * links.spacing / layer.diameter
    yield_strain = strength / STEEL_YOUNG
    fibres["peak_at"] = (max(55 - 2.3 * slenderness, 7) - 1) * yield_strain * gauge
    # From there the stress falls at 2% of the elastic slope.
    fibres["crushed_at"] = fibres["peak_at"] + (1 - RESIDUAL) * yield_strain / 0.02 * gauge
    fibres["residual"] = RESIDUAL * strength
    return fibres
