"""Writing columns as a spreadsheet, or as points with attributes."""

import csv
import math
from pathlib import Path
from typing import Any

import numpy as np

_FORMULA = ("=", "+", "-", "@", "\t", "\r", "\n", "＝", "＋", "－", "＠")


def write_csv(path: Path, columns: dict[str, Any]) -> None:
    """Unknown values stay empty. The mark at the start tells spreadsheets that it is UTF-8."""
    count = max(len(own) for own in columns.values() if own is not None)
    cells = [[""] * count if own is None else map(_cell, own.tolist()) for own in columns.values()]
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(columns)
        writer.writerows(zip(*cells, strict=True))


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return f"'{value}" if value.lstrip(" ").startswith(_FORMULA) else value
    if type(value) is int:
        return value
    return float(f"{value:.10g}") if math.isfinite(value) else ""


def write_points(path: Path, columns: dict[str, Any]) -> None:
    """A PLY file. The first three columns are x, y and z."""
    rows = np.column_stack(list(columns.values())).astype("<f4")
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(rows)}"]
    header += [*(f"property float {name}" for name in columns), "end_header", ""]
    path.write_bytes("\n".join(header).encode() + rows.tobytes())
