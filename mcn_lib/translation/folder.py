"""A translator's model folder: Parquet files in a subfolder, and a manifest that is replaced last."""

import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import pyarrow as pa
from upath import UPath

from mcn_lib.files import storage
from mcn_lib.files.versions import replace_folder
from mcn_lib.normalizer.manifest import TerminologyNote
from mcn_lib.settings import merged
from mcn_lib.terminology import Terminology
from mcn_lib.translation.language_model import LanguageModel
from mcn_lib.translation.manifest import FORMAT_VERSION, TranslatorManifest, read_translator_manifest
from mcn_lib.translation.phrase_table import SCHEMA, Entry
from mcn_lib.translation.settings import READ_AT_INFERENCE, TranslatorConfig
from mcn_lib.translation.translator import Translator
from mcn_lib.translation.vectors import Vectors
from mcn_lib.version import __version__

_TERMINOLOGY_FILE = "terminology.parquet"
_TABLE_FILE = "phrase_table.parquet"
_NGRAMS_FILE = "ngrams.parquet"
_VECTORS_FILE = "word_vectors.parquet"


def write_translator(folder: UPath, translator: Translator) -> None:
    with tempfile.TemporaryDirectory() as name:
        _save_parts(translator, local := UPath(name))

        def manifest(files: str) -> dict[str, Any]:
            stored: Any = {"seed": True, "translation": True, "normalizer": {"candidates", "min_score"}}
            return TranslatorManifest(
                format_version=FORMAT_VERSION,
                mcn_version=__version__,
                files=files,
                digest=storage.content_digest(local),
                terminology=TerminologyNote.of(translator.terminology),
                settings=translator.config.model_dump(mode="json", include=stored),
            ).model_dump()

        replace_folder(folder, Path(name), manifest)


def _save_parts(translator: Translator, files: UPath) -> None:
    translator.terminology.save(files / _TERMINOLOGY_FILE)
    storage.write_table(
        files / _TABLE_FILE, pa.Table.from_pylist([e._asdict() for e in translator.table], SCHEMA)
    )
    ngrams, counts = zip(*sorted(translator.language_model.ngrams.items()), strict=True)
    storage.write_table(files / _NGRAMS_FILE, pa.table({"words": ngrams, "count": counts}))
    if translator.vectors:
        translator.vectors.save(files / _VECTORS_FILE)


def load_translator(model: storage.Location, config: TranslatorConfig | None = None) -> Translator:
    """Of the config, the keys that ranking and decoding read override the stored ones."""
    folder = storage.locate(model)
    manifest = read_translator_manifest(folder)
    read: Any = {"translation": READ_AT_INFERENCE, "normalizer": True}
    changes = config.model_dump(include=read, exclude_unset=True) if config else {}
    files = folder / manifest.files
    ngrams = storage.read_table(files / _NGRAMS_FILE).to_pylist()
    return Translator(
        Terminology.load(files / _TERMINOLOGY_FILE),
        [Entry(**row) for row in storage.read_table(files / _TABLE_FILE).to_pylist()],
        LanguageModel(Counter({tuple(row["words"]): row["count"] for row in ngrams})),
        Vectors.load(files / _VECTORS_FILE) if (files / _VECTORS_FILE).exists() else None,
        TranslatorConfig.model_validate(merged(manifest.settings, changes)),
    )
