"""Dataclasses of arrays as bytes: numpy's .npz, with texts as JSON and nothing pickled."""

import io
import json
from dataclasses import fields, is_dataclass
from types import UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

import numpy as np

from ..model.arrays import texts

T = TypeVar("T")


def pack(value: Any) -> bytes:
    arrays: dict[str, Any] = {}

    def plain(item: Any) -> Any:
        if is_dataclass(item):
            return {spec.name: plain(getattr(item, spec.name)) for spec in fields(item)}
        if isinstance(item, dict):
            return {key: plain(part) for key, part in item.items()}
        if isinstance(item, list):
            return list(map(plain, item))
        if isinstance(item, np.ndarray):
            if item.dtype == object:
                return {"$texts": item.tolist()}
            arrays[key := f"a{len(arrays)}"] = item
            return {"$array": key}
        return item

    index = json.dumps(plain(value)).encode()
    np.savez(buffer := io.BytesIO(), index=np.frombuffer(index, np.uint8), **arrays)
    return buffer.getvalue()


def unpack(kind: type[T], data: bytes) -> T:
    """Fields that the data lacks take their defaults, so a format can grow."""
    with np.load(io.BytesIO(data), allow_pickle=False) as arrays:

        def restore(table: dict[str, Any]) -> Any:
            if "$array" in table:
                return arrays[table["$array"]]
            return texts(table["$texts"]) if "$texts" in table else table

        value: T = _typed(kind, json.loads(arrays["index"].tobytes(), object_hook=restore))
        return value


def _typed(kind: Any, value: Any) -> Any:
    if get_origin(kind) is dict and get_args(kind)[0] is int:  # JSON has made texts of its keys
        return {int(key): item for key, item in value.items()}
    if get_origin(kind) is list and is_dataclass(inner := get_args(kind)[0]):
        return [_typed(inner, item) for item in value]
    if isinstance(kind, UnionType) and isinstance(value, dict):
        kind = next(filter(is_dataclass, get_args(kind)), kind)
    if get_origin(kind) or not isinstance(kind, type) or not is_dataclass(kind):
        return value
    hints = get_type_hints(kind)
    return kind(**{key: _typed(hints[key], item) for key, item in value.items()})
