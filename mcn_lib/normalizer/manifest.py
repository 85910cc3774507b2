"""What a model folder says of itself. A wrong path is reported before any heavy import."""

import json
from typing import Any

from pydantic import BaseModel, ValidationError
from upath import UPath

from mcn_lib.errors import InputError
from mcn_lib.files.versions import MANIFEST_FILE, holds_only_leftovers
from mcn_lib.terminology import Terminology

FORMAT_VERSION = 2


class TerminologyNote(BaseModel):
    name: str
    release: str | None
    concepts: int

    @classmethod
    def of(cls, terminology: Terminology) -> "TerminologyNote":
        return cls(name=terminology.name, release=terminology.release, concepts=len(terminology.concepts))


class Manifest(BaseModel):
    format_version: int
    mcn_version: str
    model_id: str
    """A digest of the files and of the settings that inference reads."""
    files: str
    sizes: dict[str, int]
    trained: bool
    min_score: float
    """Below it, `normalize` abstains."""
    calibration: tuple[float, float] | None
    """If the model has labels, and its scores are therefore probabilities."""
    built_from: str | None
    terminology: TerminologyNote
    settings: dict[str, Any]
    """As they were written. `current_settings` are those that this release reads."""

    @property
    def current_settings(self) -> dict[str, Any]:
        """Format 1 had `normalizer.narrowing` and `normalizer.screen`."""
        normalizer = {
            k: v for k, v in self.settings["normalizer"].items() if k not in ("narrowing", "screen")
        }
        return self.settings | {"normalizer": normalizer}


def read_manifest(folder: UPath) -> Manifest:
    """Also checks that every file is there in full, which a broken copy would fail."""
    if not (folder / MANIFEST_FILE).is_file():
        hint = f" Did you mean {folder / 'model'}?" if (folder / "model" / MANIFEST_FILE).is_file() else ""
        raise InputError(f"{folder} is not a model folder: it has no {MANIFEST_FILE}.{hint}")
    fields = read_fields(folder)
    if fields.get("method") == "translation":
        raise InputError(f"{folder} is a translator, which only `mcn normalize` and `mcn evaluate` take.")
    try:
        manifest = Manifest.model_validate(fields)
    except ValidationError as error:
        raise InputError(f"The model {folder} is damaged: {MANIFEST_FILE} is incomplete.") from error
    for name, size in manifest.sizes.items():
        path = folder / manifest.files / name
        if not path.is_file() or path.stat().st_size != size:
            raise InputError(f"The model {folder} is damaged: {name} is missing or cut short.")
    return manifest


def read_fields(folder: UPath) -> dict[str, Any]:
    try:
        fields = json.loads((folder / MANIFEST_FILE).read_bytes())
        newer = fields["format_version"] > FORMAT_VERSION
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{folder / MANIFEST_FILE} is not the manifest of an mcn model.") from error
    if newer:
        raise InputError(
            f"The model {folder} has format version {fields['format_version']}, and this mcn reads up to "
            f"{FORMAT_VERSION}. Upgrade mcn."
        )
    return fields


def check_writable(folder: UPath) -> None:
    """Refuse a folder that holds something other than a model."""
    if (folder / MANIFEST_FILE).exists():
        read_fields(folder)
    elif not holds_only_leftovers(folder):
        raise InputError(f"{folder} holds something other than a model. Choose a new or empty folder.")
