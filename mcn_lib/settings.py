"""The base of every section of the config."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, ConfigDict


class Settings(BaseModel):
    """Each field's docstring is what `mcn settings` prints, and for a main setting its entry in docs/config.md."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        use_attribute_docstrings=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
    )


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    values = dict(base)
    for key, value in changes.items():
        both_sections = isinstance(value, Mapping) and isinstance(base.get(key), Mapping)
        values[key] = merged(base[key], value) if both_sections else value
    return values
