"""The public functions. The command line calls the same ones."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..model.errors import InputError
from ..model.progress import finish
from ..model.result import Result
from ..model.threads import THREADS

Show = Callable[[str, float], None]


def build(
    source: str | Path | None = None,
    output: str | Path | None = None,
    *,
    progress: Show | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Build the constraints of a model, save them as a .blend if asked, and return the figures.

    `source` is a model file, a scenario file or a preset's name, and replaces the Blender file
    that is open. Without one, the open scene is built. `options` are the keys of a scenario
    file, and `remove`, `tilt` and `threads` as on the command line.
    """
    from .load import find_source

    found = find_source(source)
    from .run import build_to_file

    with _threads(options.pop("threads", None)):
        return finish(
            build_to_file(found, _keys(**options), Path(output) if output else None), progress
        )


def run(
    source: str | Path | None = None,
    output: str | Path | None = None,
    *,
    progress: Show | None = None,
    **options: Any,
) -> Result:
    """Build as `build` does, simulate, and store the result in the folder `output`."""
    from .load import find_source

    found = find_source(source)
    from .run import run as simulate

    folder = Path(output or f"{Path(source or 'scene').stem}-run")
    with _threads(options.pop("threads", None)):
        return finish(simulate(found, _keys(**options), folder), progress)


def export(source: str | Path, output: str | Path, **options: Any) -> None:
    """Write a preset, or any model but a .blend, as an IFC4 file with its materials' names."""
    from .exporting import export_ifc
    from .load import find_source

    finish(export_ifc(find_source(source), _keys(**options), Path(output)))


def load_result(folder: str | Path) -> Result:
    """Open the folder that a run wrote."""
    from ..formats.result import read_result

    return read_result(Path(folder))


def list_presets() -> dict[str, str]:
    """Each preset's name and description."""
    from ..presets.catalogue import PRESETS

    return {name: preset.description for name, preset in PRESETS.items()}


def _keys(
    remove: str | Sequence[str] = (), tilt: float | None = None, **keys: Any
) -> dict[str, Any]:
    events = list(keys.get("event") or [])
    if remove:
        events.append({"kind": "remove", "match": remove})
    if tilt:
        events.append({"kind": "tilt", "degrees": tilt})
    return {key: value for key, value in keys.items() if value is not None} | {"event": events}


@contextmanager
def _threads(count: int | None) -> Iterator[None]:
    if count is not None and count < 1:
        raise InputError(f"{count} threads can do no work. Give 1 or more.")
    token = THREADS.set(count)
    try:
        yield
    finally:
        THREADS.reset(token)
