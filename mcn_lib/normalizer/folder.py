"""The model folder: a manifest, and the subfolder of files that it names.

A new model goes into a new subfolder, and the manifest is replaced last. Wherever a write is cut
short, on a disk or an object store, the folder holds one whole model.
"""

import json
import re
import tempfile
import uuid
from pathlib import Path

from upath import UPath

from mcn_lib import __version__, storage
from mcn_lib.config import Config
from mcn_lib.errors import InputError
from mcn_lib.normalizer.arrays import mapped_arrays, save_arrays
from mcn_lib.normalizer.calibration import Calibration
from mcn_lib.normalizer.catalog import Catalog
from mcn_lib.normalizer.encoding import Hardware, PhraseEncoder
from mcn_lib.normalizer.evidence import Evidence
from mcn_lib.normalizer.index import Lesson
from mcn_lib.normalizer.lexicon import Lexicon
from mcn_lib.normalizer.local_files import local_files
from mcn_lib.normalizer.manifest import FORMAT_VERSION, MANIFEST_FILE, Manifest, TerminologyNote, read_fields
from mcn_lib.normalizer.model import Model
from mcn_lib.normalizer.narrowing import Narrowing
from mcn_lib.normalizer.neighbours import Vectors, load_lists, save_lists
from mcn_lib.normalizer.phrase_table import PhraseTable

_TERMINOLOGY_FILE = "terminology.parquet"
_VECTORS_FILE = "vectors.safetensors"
_RULES_FILE = "rules.json"
_LISTS_FILE = "terms.faiss"
_ARRAYS = ("targets", "centers", "concept_posts", "probe")

_OWN_NAMES = re.compile(rf"files-[0-9a-f]{{32}}|\.{MANIFEST_FILE}\.[0-9a-f]{{32}}")


def write_model(folder: UPath, model: Model, config: Config, built_from: str | None = None) -> Manifest:
    check_writable(folder)
    terminology = model.terminology
    with tempfile.TemporaryDirectory() as name:
        local = Path(name)
        _save_parts(model, local)
        inference: list[object] = [
            config.normalizer.model_dump(),
            config.linker.semantic_types,
            config.linker.stop_terms,
        ]
        inference += [model.min_score, model.calibration, model.mention_weights]
        manifest = Manifest(
            format_version=FORMAT_VERSION,
            mcn_version=__version__,
            model_id=storage.digest(storage.content_digest(UPath(local)), inference),
            files=f"files-{uuid.uuid4().hex}",
            sizes={p.relative_to(local).as_posix(): p.stat().st_size for p in sorted(local.rglob("*.*"))},
            trained=model.targets is not None,
            min_score=model.min_score,
            calibration=model.calibration,
            mention_weights=model.mention_weights,
            built_from=built_from,
            terminology=TerminologyNote(
                name=terminology.name, release=terminology.release, concepts=len(terminology.concepts)
            ),
            # Spark's settings can hold credentials.
            settings=config.model_dump(mode="json", exclude={"spark"}),
        )
        storage.upload(local, folder / manifest.files)
    storage.write_json(folder / MANIFEST_FILE, manifest.model_dump())
    for path in list(folder.iterdir()):
        if _OWN_NAMES.fullmatch(path.name) and path.name != manifest.files:
            storage.remove(path)
    return manifest


def _save_parts(model: Model, folder: Path) -> None:
    for part in (model.encoder, model.evidence, model.lexicon, model.table):
        if part:
            part.save(folder)
    model.terminology.save(UPath(folder / _TERMINOLOGY_FILE))
    rules = {
        "narrowings": model.narrowings,
        "overruled_terms": sorted(model.overruled_terms),
        "screen": model.screen_trees,
    }
    (folder / _RULES_FILE).write_text(json.dumps(rules))
    arrays = {"terms": model.terms.vectors} | {name: getattr(model, name) for name in _ARRAYS}
    if model.lesson:
        arrays |= {f"lesson_{name}": array for name, array in model.lesson._asdict().items()}
    save_arrays(arrays, folder / _VECTORS_FILE)
    if model.terms.lists is not None:
        save_lists(model.terms.lists, folder / _LISTS_FILE)


def read_model(folder: UPath, manifest: Manifest, hardware: Hardware) -> Model:
    """Large parts are mapped into memory, so they are read only where used, and shared between processes."""
    files = local_files(folder / manifest.files)
    arrays = mapped_arrays(files / _VECTORS_FILE)
    catalog = Catalog.load(files / _TERMINOLOGY_FILE, manifest.terminology.concepts)
    lists = load_lists(files / _LISTS_FILE) if (files / _LISTS_FILE).exists() else None
    rules = json.loads((files / _RULES_FILE).read_text())
    lesson = [arrays[key] for name in Lesson._fields if (key := f"lesson_{name}") in arrays]
    return Model(
        PhraseEncoder(files, hardware),
        catalog,
        Lexicon.load(files),
        Vectors(arrays["terms"], catalog.term_owners, lists),
        evidence=Evidence.load(files),
        narrowings=[Narrowing(*row) for row in rules["narrowings"]],
        lesson=Lesson(*lesson) if lesson else None,
        overruled_terms=frozenset(rules["overruled_terms"]),
        calibration=Calibration(*manifest.calibration) if manifest.calibration else None,
        min_score=manifest.min_score,
        mention_weights=manifest.mention_weights,
        screen_trees=rules.get("screen", {}),
        table=PhraseTable.load(files),
        targets=arrays.get("targets"),
        centers=arrays.get("centers"),
        concept_posts=arrays.get("concept_posts"),
        probe=arrays.get("probe"),
    )


def check_writable(folder: UPath) -> None:
    """Refuse a folder that holds something other than a model."""
    if (folder / MANIFEST_FILE).exists():
        read_fields(folder)
    elif folder.is_file() or (
        folder.exists() and not all(_OWN_NAMES.fullmatch(p.name) for p in folder.iterdir())
    ):
        raise InputError(f"{folder} holds something other than a model. Choose a new or empty folder.")
