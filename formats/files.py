"""Opening users' files with care, and writing ours whole or not at all."""

import codecs
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..model.errors import InputError
from ..model.limits import MOST_FILE_BYTES


def check_file(path: Path) -> None:
    if not path.is_file():
        cause = "is a folder" if path.is_dir() else "does not exist"
        raise InputError(f"{path} {cause}. Give the path of a file.")
    if not os.access(path, os.R_OK):
        raise InputError(f"{path} may not be read. Change its permissions.")
    if path.stat().st_size == 0:
        raise InputError(f"{path} is empty. Export or copy it again.")
    check_size(path, path.stat().st_size)


def check_size(path: Path, size: int) -> None:
    if size > MOST_FILE_BYTES:
        raise InputError(
            f"{path} holds {size / 2**30:.1f} GB, past the limit of {MOST_FILE_BYTES >> 30} GB. "
            "Export only the structure."
        )


def decode(data: bytes) -> str:
    """Text as editors save it: UTF-8, UTF-16 with a mark, or Windows-1252; any line ends."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = data.decode("utf-16", errors="replace")
    else:
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError:
            text = data.decode("cp1252", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")


def read_text(path: Path) -> str:
    check_file(path)
    return decode(path.read_bytes())


@contextmanager
def staging(folder: Path) -> Iterator[Path]:
    """A scratch folder from which finished files move into `folder` in one step."""
    new = [path for path in (folder, *folder.parents) if not path.exists()]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        scratch = tempfile.TemporaryDirectory(
            prefix=".unfinished-", dir=folder, ignore_cleanup_errors=True
        )
    except OSError as error:
        raise InputError(
            f"Cannot write in {folder}: {error.strerror}. Choose another folder."
        ) from None
    try:
        with scratch as name:
            yield Path(name)
    except BaseException:
        with suppress(OSError):
            for path in new:
                path.rmdir()
        raise


def replace_file(path: Path, data: bytes) -> None:
    (unfinished := path.with_name(f".unfinished-{path.name}")).write_bytes(data)
    os.replace(unfinished, path)


def keep_earlier(path: Path) -> list[str]:
    """Move a file that is in the way to a numbered backup, as Blender does. Returns a note."""
    if not path.exists():
        return []
    backups = (path.with_name(f"{path.name}{k}") for k in range(1, 10**6))
    os.replace(path, backup := next(own for own in backups if not own.exists()))
    return [f"The earlier {path.name} was kept as {backup}."]


def move_in(scratch: Path, folder: Path) -> tuple[list[Path], list[str]]:
    """Move all that was staged into place. Returns the paths, and notes of what was kept."""
    paths, notes = [folder / own.name for own in sorted(scratch.iterdir())], []
    for path in paths:
        notes += keep_earlier(path)
        os.replace(scratch / path.name, path)
    return paths, notes
