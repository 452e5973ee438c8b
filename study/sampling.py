"""Drawing the uncertain values."""

import warnings
from typing import Any

import numpy as np
from scipy import stats

from ..model.arrays import Floats
from ..model.errors import InputError
from .definition import Study, Vary

SCATTER_SEED = "scatter.seed"


def draw(study: Study, count: int, stream: int, *, scattered: bool) -> list[dict[str, Any]]:
    """Each stream is independent of the others."""
    random = np.random.default_rng([study.seed, stream])
    columns: dict[str, list[Any]] = {}
    if study.vary:
        sampler = stats.qmc.Sobol if study.sampling == "sobol" else stats.qmc.LatinHypercube
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The balance properties")  # of a power of two
            shares = sampler(len(study.vary), seed=random).random(count).clip(1e-12, 1 - 1e-12)
        columns = {v.key: _values(v, own) for v, own in zip(study.vary, shares.T, strict=True)}
    if scattered:
        columns.setdefault(SCATTER_SEED, random.integers(2**31, size=count).tolist())
    return [{key: own[k] for key, own in columns.items()} for k in range(count)]


def _values(vary: Vary, shares: Floats) -> list[Any]:
    own = getattr(vary, vary.kind)
    if vary.kind == "choice":
        return [own[int(share * len(own))] for share in shares]
    if vary.kind == "integers":
        return [own[0] + int(share * (own[1] - own[0] + 1)) for share in shares]
    low, width = own[0], own[-1] - own[0]
    if vary.kind == "triangular":
        law = stats.triang((own[1] - low) / width, low, width)
    elif vary.kind == "lognormal":
        law = stats.lognorm(own[1], scale=own[0])
    else:
        law = stats.uniform(low, width) if vary.kind == "uniform" else stats.norm(*own)
    first, last = law.cdf(vary.between) if vary.between else (0, 1)
    if not last - first > 1e-9:
        raise InputError(f"'{vary.key}' is never between {vary.between}. Widen that range.")
    # Seven digits are what a .blend keeps, and hide how processors round.
    return [float(f"{value:.7g}") for value in law.ppf(first + shares * (last - first))]
