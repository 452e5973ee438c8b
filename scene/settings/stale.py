"""Telling whether the settings have changed since they were last used."""

import hashlib
from typing import Any

from .fields import plain_names, value_of
from .layout import stored_layout

_CLOCK = ("same_frames", "pre_roll")
# Changing these needs no new build.
_NOT_HASHED = {
    "TumbledownSettings": ("seconds", "use_seconds", "results", "study", "built", *_CLOCK),
    "TumbledownEvent": ("frame", "speed", "marker"),  # views of other keys, and an object
}


def note_applied(scene: Any) -> None:
    scene.tumbledown.built["settings"] = _stamp(scene.tumbledown)


def is_stale(scene: Any) -> bool:
    """Whether the settings have changed since the build, or its update."""
    return bool(scene.tumbledown.built.get("settings") != _stamp(scene.tumbledown))


def events_stamp(scene: Any) -> str:
    return "".join(map(_stamp, scene.tumbledown.event))


def _stamp(group: Any) -> str:
    """A hash of the values of release 8883fea's properties, and of the newer ones that are in use.

    A newer property at its default adds nothing, so a build that was stored before the property
    existed is still up to date.
    """
    layout, specs = stored_layout(group.bl_rna.identifier), group.bl_rna.properties
    values: list[Any] = [group.name]
    newer = {}
    for name in _hashed_names(group):
        always, held = layout.get(name.removeprefix("use_")), getattr(group, name)
        if always is None:
            if not _is_default(group, name):
                newer[name] = _content(group, name)
        elif specs[name].type == "COLLECTION":
            values += map(_stamp, held)
        elif specs[name].type == "POINTER":
            if always or any(map(held.is_property_set, plain_names(held))):
                values.append(_stamp(held))
        elif always or group.is_property_set(name):
            values.append(value_of(group, name))
    return hashlib.sha256(repr(values + sorted(newer.items())).encode()).hexdigest()


def _hashed_names(group: Any) -> list[str]:
    skipped = _NOT_HASHED.get(group.bl_rna.identifier, ())
    return [name for name in type(group).__annotations__ if name not in skipped]


def _content(group: Any, name: str) -> Any:
    kind, held = group.bl_rna.properties[name].type, getattr(group, name)
    if kind == "COLLECTION":
        return list(map(_stamp, held))
    return _stamp(held) if kind == "POINTER" else value_of(group, name)


def _is_default(group: Any, name: str) -> bool:
    spec, held = group.bl_rna.properties[name], getattr(group, name)
    if spec.type == "COLLECTION":
        return not len(held)
    if spec.type == "POINTER":
        return all(_is_default(held, inner) for inner in _hashed_names(held))
    if spec.type == "FLOAT" and spec.is_array:
        return held[:] == spec.default_array[:]
    return bool(held == spec.default)
