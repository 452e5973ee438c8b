"""Scenario files: TOML with the fields of `Scenario`."""

import os
import tomllib
from pathlib import Path
from typing import Any

import tomli_w

from ..model.errors import InputError
from ..model.scenario import FORMAT, Scenario
from ..model.schema import from_table, to_table
from .files import read_text, staging


def read_scenario(path: Path) -> dict[str, Any]:
    """The checked keys that the file gives. The others are for its source to fill in."""
    try:
        table = tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(
            f"{path} is not valid TOML: {error}. Mend that line: text needs straight quotes, "
            "numbers a decimal point, and paths forward slashes."
        ) from None
    if isinstance(version := table.get("format", FORMAT), int) and version != FORMAT:
        raise InputError(
            f"{path} has format {version}, and this Tumbledown reads format {FORMAT}. "
            "Install a newer one."
        )
    from_table(Scenario, table, str(path))
    return table


def write_scenario(scenario: Scenario, path: Path) -> None:
    with staging(path.parent) as scratch:
        (scratch / path.name).write_text(tomli_w.dumps(to_table(scenario)), encoding="utf-8")
        os.replace(scratch / path.name, path)
