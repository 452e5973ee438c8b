"""Finding the words of `words.toml` in the names that an IFC file gives."""

import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from pathlib import Path

from ..model.structure import uncut_name

_UNSPACED = re.compile("[\u1100-\u11ff\u3040-\u9fff]")  # Korean, Japanese and Chinese
_GAPS = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])|(?<=[A-Za-z])(?=[^\x00-\u1000])")
# What follows these words is what the element is near or lacks, and not what it is.
_ASIDE = re.compile(
    r"\b(without|above|over|under|below|beside|ohne|uber|unter|zonder|boven|onder|sans|sous|sin|"
    r"sobre|bajo|senza|sopra|sotto|без|над|под) \w+"
)


def says(text: str, topic: str, *, of_material: bool = False) -> bool:
    """Whether the text has a word for the topic. Ambiguous words count in a material's name."""
    return bool(text) and bool(_pattern(topic, of_material).search(_words_of(text)))


@lru_cache(2**14)
def _words_of(text: str) -> str:
    """Its words in lower case, without accents, digits or punctuation."""
    spaced = _GAPS.sub(" ", uncut_name(text))
    return _ASIDE.sub("", " ".join(re.findall(r"[^\W\d_]+", _plain(spaced)))).strip()


def _plain(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


@cache
def _pattern(topic: str, of_material: bool) -> re.Pattern[str]:
    options = []
    for entry in _topics()[topic].split(","):
        entry = " ".join(_plain(entry).split())
        if entry.startswith("~") and not of_material:
            continue
        word = entry.strip("~=*")
        if entry.startswith("="):
            options.append(f"^{word}$")
        elif _UNSPACED.search(word):
            options.append(word)
        else:
            start = "" if entry.lstrip("~").startswith("*") else r"\b"
            options.append(start + word + ("" if entry.endswith("*") else r"\b"))
    return re.compile("|".join(options))


@cache
def _topics() -> dict[str, str]:
    return tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))
