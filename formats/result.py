"""The folder of a run: summary.json, the frames, and what they are frames of."""

import json
import os
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from ..model.arrays import Bools, Floats, Ints, Texts
from ..model.errors import InputError
from ..model.result import Result
from .packing import pack, unpack

FORMAT = 1
SUMMARY, SCENE, FRAMES, RECORD, SCENARIO = FILES = (
    "summary.json",
    "scene.blend",
    "frames.npy",
    "record.npz",
    "settings.toml",
)


@dataclass(frozen=True)
class Record:
    """The fields of `Result` that are small enough to load at once."""

    names: Texts
    global_ids: Texts
    mass_kg: Floats
    counted: Bools
    origin_m: Floats
    times_s: Floats
    joint_pairs: Ints
    broken_at_s: Floats
    broken_in: Texts


class FrameWriter:
    """Appends frames to a .npy file of (frames, elements, position and quaternion)."""

    def __init__(self, folder: Path) -> None:
        self.path, self.frames = folder / FRAMES, 0
        self.path.touch()

    def append(self, position: Floats, quaternion: Floats) -> None:
        self.frames += 1
        header = {"descr": "<f4", "fortran_order": False, "shape": (self.frames, len(position), 7)}
        with self.path.open("r+b") as file:  # numpy pads the header, so it can grow in place
            np.lib.format.write_array_header_1_0(file, header)  # type: ignore[no-untyped-call]
            file.seek(0, os.SEEK_END)
            file.write(np.column_stack([position, quaternion]).astype("<f4").tobytes())


def write_result(folder: Path, summary: dict[str, Any], record: Record) -> None:
    (folder / RECORD).write_bytes(pack(record))
    (folder / SUMMARY).write_text(json.dumps(summary, indent=2) + "\n", encoding="utf-8")


def place_for_earlier(folder: Path) -> Path | None:
    """Where the files of an earlier run would be kept, if the folder has any."""
    if not any((folder / name).exists() for name in FILES):
        return None
    return next(path for k in count(1) if not (path := folder / f"earlier-{k}").exists())


def publish(scratch: Path, folder: Path, earlier: Path | None) -> None:
    """Move a finished run into place. The summary goes last: with it, the rest is whole."""
    if earlier:
        earlier.mkdir()
        for name in FILES:
            if (folder / name).exists():
                os.replace(folder / name, earlier / name)
    for name in reversed(FILES):
        os.replace(scratch / name, folder / name)


def read_result(folder: Path) -> Result:
    try:
        summary = json.loads((folder / SUMMARY).read_text(encoding="utf-8-sig"))
        if summary["format"] > FORMAT:
            raise InputError(f"{folder} comes from a newer Tumbledown. Install that one.")
        record = unpack(Record, (folder / RECORD).read_bytes())
        frames = np.load(folder / FRAMES, mmap_mode="r")
    except InputError:
        raise
    except Exception as error:  # json, zipfile and numpy each have errors of their own
        raise InputError(
            f"{folder} holds no whole result ({error}). Give a folder that a run wrote."
        ) from None
    return Result(
        folder, summary, positions_m=frames[..., :3], rotations=frames[..., 3:], **vars(record)
    )
