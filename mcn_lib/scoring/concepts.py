"""The record's copy of its model's terminology, so that an output can be reported on with no model at hand."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from upath import UPath

from mcn_lib.errors import InputError
from mcn_lib.files import storage
from mcn_lib.files.versions import MANIFEST_FILE
from mcn_lib.normalizer.manifest import read_manifest
from mcn_lib.scoring.manifest import Files, Manifest
from mcn_lib.scoring.record import Record
from mcn_lib.terminology import Terminology

if TYPE_CHECKING:
    from mcn_lib.normalizer.loaded import LoadedModel

_FILE = "terminology.parquet"


def copy_terminology(model: UPath, record: Record, folder: UPath) -> Files:
    source = model / read_manifest(model).files / _FILE
    (storage.make_folder(folder) / _FILE).write_bytes(source.read_bytes())
    return record.files_in(folder)


def searched_types(model: UPath, terminology: Terminology) -> list[str]:
    chosen = read_manifest(model).settings["linker"]["semantic_types"]
    return list(terminology.clinical_types) if chosen is None else chosen


def stored_terminology(record: Record, files: Files) -> Terminology:
    [path] = record.paths([files])
    return Terminology.load(path)


def read_output(out: UPath) -> tuple[Manifest, Terminology]:
    """For those that only read an output."""
    record = Record(out)
    manifest = record.latest()
    if not manifest.terminology:
        inside = Record(out.parent).latest().version
        raise InputError(
            f"{out} holds no output of mcn score.{f' Did you mean {out.parent}?' if inside else ''}"
        )
    record.check_whole(manifest)
    return manifest, stored_terminology(record, manifest.terminology)


def scoring_model(manifest: Manifest, chosen: str | None) -> Callable[[], "LoadedModel"]:
    """Loads, on first use, the chosen model or else the one that the last run used."""

    @cache
    def load() -> "LoadedModel":
        from mcn_lib.normalizer.loaded import LoadedModel

        folder = chosen or manifest.runs[-1].model
        if folder is None or not (chosen or (storage.locate(folder) / MANIFEST_FILE).exists()):
            raise InputError(
                "A label's text is read by the model that scored the posts. Name it in report.model."
            )
        return LoadedModel(storage.locate(folder))

    return load
