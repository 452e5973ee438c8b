"""Checked conversion between dataclasses and the plain tables of TOML and JSON."""

import math
from dataclasses import MISSING, Field, field, fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from .errors import InputError, suggest

T = TypeVar("T")
_hints = cache(get_type_hints)
_LARGEST: dict[type, float] = {int: 2**31 - 1, float: 1e100}  # for a .blend; and to be squared


def number(default: Any, low: float, high: float = math.inf) -> Any:
    """A field whose value must lie from `low` to `high`."""
    return field(default=default, metadata={"range": (low, high)})


def from_table(kind: type[T], table: Any, where: str) -> T:
    """Make the dataclass `kind`, or say what is wrong with the table and where."""
    if not isinstance(table, dict):
        raise InputError(f"{where} must be a table of keys and values, not {table!r}.")
    known: dict[str, Field[Any]] = {f.name: f for f in fields(kind)}  # type: ignore[arg-type]
    hints = _hints(kind)  # type: ignore[arg-type]
    values = {}
    for key, value in table.items():
        if key not in known:
            raise InputError(f"{where}: unknown key '{key}'. {suggest(key, known)}")
        values[key] = _convert(hints[key], value, f"{where}: {key}")
        low, high = known[key].metadata.get("range", (None, None))
        if low is not None and isinstance(value, int | float) and not low <= value <= high:
            allowed = f"at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
            raise InputError(f"{where}: {key} is {value:g}. It must be {allowed}.")
    for key, spec in known.items():
        if key not in values and spec.default is MISSING and spec.default_factory is MISSING:
            raise InputError(f"{where}: the key '{key}' is missing. Add it.")
    return kind(**values)


def to_table(value: Any) -> Any:
    """The reverse of `from_table`. Values that are None or empty are left out."""
    if is_dataclass(value):
        pairs = ((spec.name, to_table(getattr(value, spec.name))) for spec in fields(value))
        return {key: item for key, item in pairs if item not in (None, [], {}, "")}
    if isinstance(value, dict):
        return {key: to_table(item) for key, item in value.items()}
    return [to_table(item) for item in value] if isinstance(value, tuple) else value


def _convert(hint: Any, value: Any, where: str) -> Any:
    origin, args = get_origin(hint), get_args(hint)
    if hint is Any:
        return value
    if origin in (Union, UnionType):
        options = [option for option in args if option is not NoneType]
        if value is None and len(options) < len(args):
            return None
        if all(map(is_dataclass, options)) and len(options) > 1:
            return _by_kind(options, value, where)
        return _convert(type(value) if type(value) in options else options[0], value, where)
    if origin is Literal:
        if (word := value.lower() if isinstance(value, str) else value) not in args:
            raise InputError(f"{where} cannot be {value!r}. {suggest(str(value), map(str, args))}")
        return word
    if origin is tuple:
        items = value if isinstance(value, list | tuple) else [value]
        if args[-1] is not Ellipsis and len(items) != len(args):
            raise InputError(f"{where} must be a list of {len(args)} values, not {value!r}.")
        return tuple(_convert(args[0], item, f"{where} {k + 1}") for k, item in enumerate(items))
    if origin is dict:
        if not isinstance(value, dict):
            raise InputError(f"{where} must be a table, not {value!r}.")
        return {key: _convert(args[1], item, f"{where}.{key}") for key, item in value.items()}
    if is_dataclass(hint):
        return from_table(hint, value, where)  # type: ignore[arg-type]
    return _scalar(hint, value, where)


def _by_kind(options: list[Any], table: Any, where: str) -> Any:
    kinds = {option.kind: option for option in options}
    kind = str(table.get("kind", "")).lower() if isinstance(table, dict) else ""
    if kind not in kinds:
        raise InputError(f"{where}: unknown kind '{kind}'. {suggest(kind, kinds)}")
    return from_table(kinds[kind], table, where)


def _scalar(hint: type, value: Any, where: str) -> Any:
    accepted = (int, float) if hint is float else hint
    fits = isinstance(value, accepted) and isinstance(value, bool) == (hint is bool)
    if not fits or (isinstance(value, float) and not math.isfinite(value)):
        wanted = {float: "a finite number", int: "a whole number", bool: "true or false"}
        raise InputError(f"{where} must be {wanted.get(hint, 'text')}, not {value!r}.")
    if hint in _LARGEST and abs(value) > _LARGEST[hint]:
        raise InputError(f"{where} is too large. Keep it within {_LARGEST[hint]:,.10g}.")
    if hint is str and "\0" in value:
        raise InputError(f"{where} has a null character in it. Type it again.")
    return hint(value)
