"""Checking a summary.json, which is text that a user or a tool may have changed."""

from typing import Any

_NUMBER = (int, float)
# What measures and reports read. A list holds the shape of its items, a dictionary that of the
# keys that must be there, and the key "*" that of all its values.
_ALWAYS = {
    **dict.fromkeys(("engine", "verdict", "reason"), str),
    **dict.fromkeys(("elements", "joints", "joints_broken"), int),
    **dict.fromkeys(("mass_kg", "max_displacement_m"), _NUMBER),
    "warnings": [str],
    "timings_s": {},
    "groups": [{"name": str, "material": str, "elements": int, "by": str}],
    "assumed_materials": [
        {"class": str, "named": str, "elements": int, "material": str, "reason": str}
    ],
}
_OF_A_RUN = dict.fromkeys(("simulated_s", "fallen_mass_fraction"), _NUMBER)
_IF_THERE = {
    **dict.fromkeys(("peak_displacement_m", "support_reaction_n", "max_utilisation"), _NUMBER),
    "slid_m": _NUMBER,
    "elements_crushed": int,
    "periods_s": [_NUMBER],
    "monitors": {"*": {}},
}


def check_summary(summary: dict[str, Any]) -> None:
    """Raise ValueError with the key that is missing, or holds the wrong kind of value."""
    present = {key: shape for key, shape in _IF_THERE.items() if summary.get(key) is not None}
    of_a_run = _OF_A_RUN if "simulated_s" in summary else {}
    _check(summary, _ALWAYS | present | of_a_run, "summary")


def _check(value: Any, shape: Any, name: str) -> None:
    kind: Any = type(shape) if isinstance(shape, list | dict) else shape
    if not isinstance(value, kind):
        raise ValueError(f"its {name} is missing or damaged")
    if isinstance(shape, list):
        for item in value:
            _check(item, shape[0], name)
    elif isinstance(shape, dict):
        for key, inner in (dict.fromkeys(value, shape["*"]) if "*" in shape else shape).items():
            _check(value.get(key), inner, f"{name}.{key}")
