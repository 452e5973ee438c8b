"""Writing the frames of an engine that knows its forces, one after another."""

from pathlib import Path

import numpy as np

from ..model.frame import Frame
from .result import BALLS, CONTACTS, FIELD, FORCES, FRAMES, append_poses, append_rows

_CONTACT = np.dtype(
    [("frame", "<i4"), ("pair", "<i4", 2), ("point_m", "<f4", 3), ("force_n", "<f4", 3)]
)


def append_frame(folder: Path, number: int, frame: Frame) -> None:
    count = len(frame.vertical_force)
    append_poses(folder / FRAMES, frame.position[:count], frame.turn[:count])
    if len(frame.position) > count:
        append_poses(folder / BALLS, frame.position[count:], frame.turn[count:])
    contacts = np.empty(len(frame.contact_pairs), _CONTACT)
    contacts["frame"], contacts["pair"] = number, frame.contact_pairs
    contacts["point_m"], contacts["force_n"] = frame.contact_points, frame.contact_forces
    append_rows(folder / CONTACTS, contacts)
    if frame.field is not None:
        append_rows(folder / FIELD, frame.field[None].astype("<f4"))
    columns = [(k, "<i8" if isinstance(v, int) else "<f8") for k, v in frame.measures.items()]
    append_rows(folder / FORCES["history"], np.array([tuple(frame.measures.values())], columns))
    append_rows(folder / FORCES["joint_forces"], frame.joint_forces[None].astype("<f4"))
    append_rows(folder / FORCES["vertical_forces_n"], frame.vertical_force[None].astype("<f4"))
