"""What every preset is: parameters, the structure that they make, and its settings."""

from dataclasses import dataclass, field, fields
from typing import Any, get_args

from ..model.structure import Structure


def parameter(default: Any, about: str, low: float | None = None, high: float | None = None) -> Any:
    return field(default=default, metadata={"about": about, "range": (low, high)})


@dataclass(frozen=True)
class Design:
    def structure(self) -> Structure:
        raise NotImplementedError

    def settings(self) -> dict[str, Any]:
        """Keys of a scenario file."""
        return {}

    def implied(self, keys: dict[str, Any]) -> dict[str, Any]:
        """The parameters that these keys of a scenario call for, unless the user states others."""
        return {}

    def parameters(self) -> list[dict[str, Any]]:
        """Each one's name, value and meaning, and its range or its choices."""
        return [
            {
                "name": spec.name,
                "value": float(value) if spec.type is float else value,
                "about": spec.metadata["about"],
                "range": [bound for bound in spec.metadata["range"] if bound is not None],
                "choices": list(get_args(spec.type)),
            }
            for spec in fields(self)
            for value in [getattr(self, spec.name)]
        ]
