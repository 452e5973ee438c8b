"""Opening users' files with care."""

import codecs
import os
from pathlib import Path

from ..model.errors import InputError
from ..model.limits import MOST_FILE_BYTES


def check_file(path: Path, most: int = MOST_FILE_BYTES) -> None:
    if not path.is_file():
        cause = (
            "is a folder" if path.is_dir() else "is no file" if path.exists() else "does not exist"
        )
        raise InputError(f"{path} {cause}. Give the path of a file.")
    if not os.access(path, os.R_OK):
        raise InputError(f"{path} may not be read. Change its permissions.")
    if path.stat().st_size == 0:
        raise InputError(f"{path} is empty. Export or copy it again.")
    check_size(path, path.stat().st_size, most)


def check_size(path: Path, size: int, most: int = MOST_FILE_BYTES) -> None:
    if size > most:
        raise InputError(
            f"{path} holds {size >> 20:,} MB, past the limit of {most >> 20:,} MB. Check that it "
            "is the right file, and leave out what is not needed."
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


def read_text(path: Path, most: int = MOST_FILE_BYTES) -> str:
    check_file(path, most)
    return decode(path.read_bytes())
