"""The model folder: a manifest, and the subfolder of files that it names.

The subfolder holds the encoder, the terminology, the vectors of its terms and lay wordings with an index over
each if they are too many to sieve, the lexicon, and the posts' common phrases. The tagger is not there, since it ships
with mcn.
"""

import json
import tempfile
from pathlib import Path
from typing import Any

from upath import UPath

from mcn_lib.encoders.phrase_encoder import Hardware, PhraseEncoder
from mcn_lib.files import storage
from mcn_lib.files.arrays import mapped_arrays, save_arrays
from mcn_lib.files.local_files import local_files
from mcn_lib.files.versions import replace_folder
from mcn_lib.linking.calibration import Calibration
from mcn_lib.linking.catalog import Catalog
from mcn_lib.linking.directions import Directions
from mcn_lib.linking.evidence import Evidence
from mcn_lib.linking.index import Lesson
from mcn_lib.linking.lexicon import Lexicon
from mcn_lib.linking.linker import PhraseLinker, Teaching
from mcn_lib.linking.neighbours import Vectors, save_lists
from mcn_lib.linking.terms import Terms
from mcn_lib.linking.usage import Usage
from mcn_lib.linking.wordings import Wordings
from mcn_lib.normalizer.manifest import FORMAT_VERSION, Manifest, TerminologyNote, check_writable
from mcn_lib.normalizer.model import Model
from mcn_lib.text.lookup import Lookup
from mcn_lib.version import __version__

_TERMINOLOGY_FILE = "terminology.parquet"
_VECTORS_FILE = "vectors.safetensors"
_RULES_FILE = "rules.json"
_LISTS_FILE = "terms.faiss"
_WORDINGS_FILE, _WORDING_LISTS_FILE = "wordings.safetensors", "wordings.faiss"
_WORDING_ROWS_FILE = "wording_rows.marisa"


def write_model(folder: UPath, model: Model, settings: dict[str, Any], built_from: str | None = None) -> None:
    """`settings` are those of the config that it was made with."""
    check_writable(folder)
    linker = model.linker
    calibration = linker.teaching.calibration if linker.teaching else None
    inference = [
        settings["normalizer"],
        settings["linker"]["semantic_types"],
        settings["linker"]["stop_terms"],
    ]
    inference += [model.min_score, calibration]
    with tempfile.TemporaryDirectory() as name:
        _save_parts(linker, local := Path(name))

        def manifest(files: str) -> dict[str, Any]:
            return Manifest(
                format_version=FORMAT_VERSION,
                mcn_version=__version__,
                model_id=storage.digest(storage.content_digest(UPath(local)), inference),
                files=files,
                sizes={p.relative_to(local).as_posix(): p.stat().st_size for p in sorted(local.rglob("*.*"))},
                trained=linker.terms.targets is not None,
                min_score=model.min_score,
                calibration=calibration,
                built_from=built_from,
                terminology=TerminologyNote.of(linker.terminology),
                settings=settings,
            ).model_dump()

        replace_folder(folder, local, manifest)


def _save_parts(linker: PhraseLinker, folder: Path) -> None:
    terms, teaching = linker.terms, linker.teaching
    for part in (terms.encoder, linker.evidence, terms.lexicon):
        part.save(folder)
    linker.terminology.save(UPath(folder / _TERMINOLOGY_FILE))
    rules = {"overruled_terms": sorted(teaching.overruled_terms if teaching else ())}
    (folder / _RULES_FILE).write_text(json.dumps(rules))
    arrays = {
        "terms": terms.vectors.vectors,
        "targets": terms.targets,
        "centers": linker.usage.centers,
        "concept_posts": linker.usage.posts,
    }
    if teaching:
        arrays |= {f"lesson_{name}": array for name, array in teaching.lesson._asdict().items()}
    save_arrays(arrays, folder / _VECTORS_FILE)
    if terms.vectors.lists is not None:
        save_lists(terms.vectors.lists, folder / _LISTS_FILE)
    if terms.wordings:
        _save_wordings(terms.wordings, folder)


def _save_wordings(wordings: Wordings, folder: Path) -> None:
    vectors, directions = wordings.vectors, wordings.directions._asdict() if wordings.directions else {}
    arrays = {"vectors": vectors.vectors, "owners": vectors.owners, "centers": wordings.centers}
    save_arrays(arrays | directions, folder / _WORDINGS_FILE)
    wordings.rows.save(folder / _WORDING_ROWS_FILE)
    if vectors.lists is not None:
        save_lists(vectors.lists, folder / _WORDING_LISTS_FILE)


def _read_wordings(files: Path, most_exact: int) -> Wordings | None:
    if not (files / _WORDINGS_FILE).exists():
        return None
    arrays = mapped_arrays(files / _WORDINGS_FILE)
    vectors = Vectors(arrays["vectors"], arrays["owners"]).searchable(most_exact, files / _WORDING_LISTS_FILE)
    directions = Directions(*(arrays[name] for name in Directions._fields)) if "axes" in arrays else None
    return Wordings(vectors, arrays["centers"], directions, Lookup.load(files / _WORDING_ROWS_FILE))


def read_model(folder: UPath, manifest: Manifest, hardware: Hardware) -> Model:
    """Large parts are mapped into memory, so they are read only where used, and shared between processes."""
    files = local_files(folder / manifest.files)
    arrays, rules = mapped_arrays(files / _VECTORS_FILE), json.loads((files / _RULES_FILE).read_text())
    catalog = Catalog.load(files / _TERMINOLOGY_FILE, manifest.terminology.concepts)
    most_exact = manifest.settings["normalizer"]["exact_search_terms"]
    vectors = Vectors(arrays["terms"], catalog.term_owners).searchable(most_exact, files / _LISTS_FILE)
    terms = Terms(
        PhraseEncoder(files, hardware),
        catalog,
        Lexicon.load(files),
        vectors,
        _read_wordings(files, most_exact),
        arrays.get("targets"),
    )
    teaching = None
    if "lesson_rows" in arrays:
        teaching = Teaching(
            Lesson(*(arrays[f"lesson_{name}"] for name in Lesson._fields)),
            frozenset(rules["overruled_terms"]),
            Calibration(*manifest.calibration) if manifest.calibration else None,
        )
    usage = Usage(arrays.get("centers"), arrays.get("concept_posts"))
    return Model(PhraseLinker(terms, Evidence.load(files), usage, teaching), manifest.min_score)
