"""What a cross-section carries."""

import numpy as np

from ..model.arrays import Floats
from ..model.model import Material


def strengths(material: Material) -> Floats:
    """The stress that ends each mode of a joint, in the order of `MODES`."""
    m = material
    return np.array([m.compression, m.tension, m.shear, m.bending, m.bending, m.shear])


def section_capacity(strength: Floats, area: Floats, moduli: Floats) -> Floats:
    """Strength x area for the three forces, strength x section modulus for the three moments."""
    return strength * np.column_stack([area, area, area, moduli])
