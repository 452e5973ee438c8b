"""Compiling kernels once, and finding them again on disk."""

import hashlib
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.extending import register_jitable

F = TypeVar("F", bound=Callable[..., Any])

# Kernels allocate nothing, so they need not count references to arrays.
_OPTIONS = {"error_model": "numpy", "fastmath": {"contract"}, "_nrt": False}


def kernel(function: F) -> F:
    """A function that Python calls, and that releases the GIL.

    numba's cache notices changes only in the function's own file, and mixes up a package that
    is imported under two names. So the cache is named for the package and for all its sources.
    """
    module = function.__module__
    sources = "".join(_sources(module.rpartition(".")[2]).values())
    digest = hashlib.sha256((module + sources).encode()).hexdigest()[:12]
    function.__qualname__ = f"{function.__name__}-{digest}"
    try:
        return numba.njit(cache=True, nogil=True, **_OPTIONS)(function)
    except RuntimeError:  # no folder can be written to
        return numba.njit(nogil=True, **_OPTIONS)(function)


def inlined(function: F) -> F:
    """A small function that kernels call."""
    return register_jitable(forceinline=True, **_OPTIONS)(function)


def called(function: F) -> F:
    """A larger function that kernels call."""
    return register_jitable(**_OPTIONS)(function)


@cache
def _sources(module: str) -> dict[str, str]:
    """The text of a module of this package, and of those that it imports."""
    text = Path(__file__).with_name(f"{module}.py").read_text(encoding="utf-8")
    found = {module: text}
    for name, bare in re.findall(r"^from \.(\w*) import (\w*)", text, re.MULTILINE):
        found |= _sources(name or bare)
    return found
