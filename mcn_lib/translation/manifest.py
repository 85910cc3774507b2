"""What a translator's folder says of itself. Reading it needs no heavy import."""

from typing import Any, Literal

from pydantic import BaseModel, ValidationError
from upath import UPath

from mcn_lib.errors import InputError
from mcn_lib.files import storage
from mcn_lib.files.versions import MANIFEST_FILE
from mcn_lib.normalizer.manifest import TerminologyNote, read_fields

FORMAT_VERSION = 1


class TranslatorManifest(BaseModel):
    method: Literal["translation"] = "translation"
    format_version: int
    mcn_version: str
    files: str
    """The subfolder that holds them."""
    digest: str
    """Of those files."""
    terminology: TerminologyNote
    settings: dict[str, Any]


def is_translator(model: storage.Location) -> bool:
    folder = storage.locate(model)
    return (folder / MANIFEST_FILE).is_file() and read_fields(folder).get("method") == "translation"


def read_translator_manifest(folder: UPath) -> TranslatorManifest:
    try:
        manifest = TranslatorManifest.model_validate(read_fields(folder))
    except ValidationError as error:
        raise InputError(f"The model {folder} is damaged: {MANIFEST_FILE} is incomplete.") from error
    if manifest.format_version > FORMAT_VERSION:
        raise InputError(f"The translator {folder} is of a later format than this mcn reads. Upgrade mcn.")
    files = folder / manifest.files
    if not files.is_dir() or storage.content_digest(files) != manifest.digest:
        raise InputError(f"The model {folder} is damaged: a file is missing, cut short or changed.")
    return manifest
