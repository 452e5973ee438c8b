"""The constants of a cross-section's law of shear. `solver/joints/shear.py` has the laws."""

from typing import Any

import numpy as np
import shapely

from ..geometry.fibre_mesh import grid_cells, lumped
from ..model.arrays import Floats
from ..model.model import Material
from ..model.sections import MASONRY, REINFORCED, SHEAR_LAW, CrossSection
from . import concrete
from .masonry import unit_shear
from .reinforcement import STEEL_YOUNG, Layer, bar_layers, cover_of, links_of

_CRACK_SLIP = 0.01  # of the depth: the slip that ends the interlock of a shear crack; assumed


def make_shear_law(material: Material, family: int, section: CrossSection) -> Any:
    """A SHEAR_LAW of STEEL or REINFORCED, along X and Y. The joint adds friction and torsion."""
    sizes = section.outline.area, section.sides, section.length
    law = _laws(material, family, *map(np.array, sizes))
    if family == REINFORCED:
        _reinforce(law, material, section)
    else:
        law["cohesion"] = material.shear * _shear_areas(section)
        law["hinge_torsion"], law["hinge_twisting"] = _warping(material, section)
    return law


def masonry_shear_laws(
    material: Material, family: int, areas: Floats, sides: Floats, lengths: Floats
) -> Any:
    """The same for many sections of MASONRY or DRY_FACE."""
    laws = _laws(material, family, areas, sides, lengths)
    if material.value("shear_growth"):
        laws["most"] = unit_shear(material) * areas[:, None]
    if family == MASONRY:
        laws["cohesion"] = material.shear * areas[:, None]
        laws["softening"] = 2 * material.value("fracture_n_m") / max(material.tension, 1e-9)
    return laws


def _laws(material: Material, family: int, area: Floats, sides: Floats, length: Floats) -> Any:
    """What all families share, for one section or for many."""
    law = np.zeros(area.shape, SHEAR_LAW)
    law["family"], law["area"], law["depth"] = family, area, sides
    law["squash"], law["length"], law["most"] = material.compression * area, length, np.inf
    law["radius"] = np.hypot(*sides.T) / 4
    return law


def _shear_areas(section: CrossSection) -> Floats:
    """The depth times the typical width of a cut across it: the web of an I, or its flanges."""
    left, bottom, right, top = section.outline.bounds
    places = (np.arange(7) + 0.5) / 7
    across_x = [[(x, bottom), (x, top)] for x in left + (right - left) * places]
    across_y = [[(left, y), (right, y)] for y in bottom + (top - bottom) * places]
    cuts = shapely.intersection(shapely.linestrings(across_x + across_y), section.outline)
    widths = np.median(shapely.length(cuts).reshape(2, -1), axis=1)
    return np.minimum(widths * section.sides, section.outline.area)


def _warping(material: Material, section: CrossSection) -> tuple[float, float]:
    """The strength and stiffness in torsion of a joint's length L, if its ends cannot warp.

    The flanges then bend against each other in their own planes. With the warping function x y of
    an I, they form hinges at the torque 2 fy integral(|x y|) / L, unless they shear off first.
    Their stiffness in bending, 12 E integral(x^2 y^2) / L^3, is in series with that in shear.
    """
    x, y, area = lumped(grid_cells(section.outline), section.outline.area).T
    x, y, span = x - area @ x / area.sum(), y - area @ y / area.sum(), section.length
    hinging = 2 * material.tension * (area @ np.abs(x * y)) / span
    shearing = material.shear * (area @ np.hypot(x, y))
    in_bending = 12 * material.young * (area @ (x * y) ** 2) / span**3
    in_shear = material.young / (2 + 2 * material.poisson) * (area @ (x**2 + y**2)) / span
    return float(min(hinging, shearing)), float(in_bending * in_shear / (in_bending + in_shear))


def _reinforce(law: Any, material: Material, section: CrossSection) -> None:
    strength, area, depth = material.compression, section.outline.area, np.array(section.sides)
    if section.in_slab:  # its neighbours continue even the narrowest strip
        law["depth"] = depth = np.maximum(depth, depth[1])
    layers, cover = bar_layers(material, section), cover_of(material, section)
    ratio = sum(layer.area for layer in layers) / area
    links, effective_depth = links_of(material, section, ratio), depth - cover
    web = area * effective_depth / depth
    law["is_slab"] = section.is_plate & (links.area_per_length == 0)
    pulled = max(layer.area for layer in layers) if section.in_slab else ratio * area / 2
    if material.has_bar_layers and not section.is_round:  # one face may have most of the bars
        faces = layers[: sum(material.numbers(f"{f}_bars")[:1] > (0,) for f in ("top", "bottom"))]
        pulled = max([pulled, *(layer.area for layer in faces)])
    law["cohesion"] = concrete.shear_stress(effective_depth, pulled / web, strength) * web
    law["is_round"], root = section.is_round, 1e3 * np.sqrt(min(strength, 100e6))  # Pa
    if section.is_round:  # Kowalsky and Priestley 2000
        law["member"] = 0.29 * root * min(0.5 + 20 * ratio, 1) * 0.8 * area
    else:  # EN 1998-3, equation A.12
        law["member"] = 0.16 * root * max(0.5, 100 * ratio) * web
    # The legs of a round hoop cross a crack at a slant.
    law["links"] = links.area_per_length * links.yield_stress * (np.pi / 4) ** section.is_round
    # EN 1992-1-1, equation 6.9, with struts at 45 degrees.
    law["most"] = 0.9 * web * 0.6 * max(1 - strength / 250e6, 0.5) * strength / 2
    if section.in_slab:
        _add_slab_bars(law, material, section, layers, cover)
    law["cover"], law["softening"] = cover, _CRACK_SLIP * section.depth
    law["yield_strain"] = min(layer.steel.yield_stress for layer in layers) / STEEL_YOUNG


def _add_slab_bars(
    law: Any, material: Material, section: CrossSection, layers: list[Layer], cover: float
) -> None:
    """What a slab's mesh of bars gives it in twisting, and in shear within its plane."""
    forces = np.array([layer.area * layer.steel.yield_stress for layer in layers])
    is_low = [int(layer.points[:, 1].mean() < section.outline.centroid.y) for layer in layers]
    law["yield_moments"] = np.bincount(is_low, forces, 2) * 0.9 * (section.sides[1] - cover)
    # A membrane cracks in shear, and then holds until its bars yield in both directions. That does
    # not depend on a strip's width, as a beam's law would.
    in_plane = max(material.shear * section.outline.area, min(forces.sum(), law["most"][0]))
    law["cohesion"][0], law["is_slab"][0], law["slips_freely"][0] = in_plane, 1, 1
