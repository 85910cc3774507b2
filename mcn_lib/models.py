"""`mcn index` and `mcn update`: model folders that take no training."""

from collections.abc import Sequence
from typing import Any

from upath import UPath

from mcn_lib.config import Config, load_config
from mcn_lib.encoders.phrase_encoder import PhraseEncoder, building_hardware
from mcn_lib.errors import InputError
from mcn_lib.linking.evidence import Evidence
from mcn_lib.linking.examples import Example
from mcn_lib.linking.labels import read_labels
from mcn_lib.linking.terms import Terms
from mcn_lib.normalizer.folder import read_model, write_model
from mcn_lib.normalizer.manifest import check_writable, read_manifest
from mcn_lib.spark.progress import watch
from mcn_lib.terminology import Concept, Terminology, load_terminology
from mcn_lib.terminology.events import with_patient_events
from mcn_lib.training.building import fit_model, index_terms
from mcn_lib.training.labelling import with_labels
from mcn_lib.training.settings import FittingConfig
from mcn_lib.training.updating import Update, updated

_CHANGEABLE: Any = {
    **dict.fromkeys(("terminology", "labels", "normalizer", "seed", "lay_vocabulary"), True),
    "linker": {"semantic_types", "stop_terms"},
}


def index(terminology: Terminology, out: UPath, config: Config) -> None:
    """The starting encoder, over the terminology's terms and lay wordings."""
    if config.normalizer.search == "targets":
        raise InputError("normalizer.search: a model that is not trained has no targets.")
    check_writable(out)
    labels = read_labels(config.labels, terminology)
    config = self_contained(config)
    encoder = PhraseEncoder.starting(
        config.encoder, lay_vocabulary=config.lay_vocabulary, quantize=config.normalizer.quantize
    )
    with watch(None, "index"):
        write_new_model(
            out, index_terms(encoder, terminology, config.part(FittingConfig)), Evidence(), labels, config
        )


def update(folder: UPath, out: UPath, release: str | None, added: str | None, changed: Config) -> Update:
    """A new release is narrowed as the model's own was, unless the config says otherwise."""
    if not release and changed.terminology.model_fields_set - {"encoding"}:
        raise InputError("The `terminology` settings say how a release is read, so they need --terminology.")
    manifest = read_manifest(folder)
    check_writable(out)
    config = load_config(
        changed.model_dump(include=_CHANGEABLE, exclude_unset=True), defaults=manifest.current_settings
    )
    if config.normalizer.quantize != manifest.settings["normalizer"]["quantize"]:
        raise InputError(
            "normalizer.quantize: an update keeps the encoder. Run `mcn train` or `mcn index` again."
        )
    old = read_model(folder, manifest, building_hardware()).linker
    terminology = (
        load_terminology(release, config.terminology) if release else with_patient_events(old.terminology)
    )
    if not any(terminology.current(concept.concept_id) for concept in old.terminology.concepts) and (
        old.evidence.label_ids and not changed.labels.file
    ):
        raise InputError(
            f"{terminology.name} shares no id with the model, whose labels would all be lost. Give --labels."
        )
    additions: Sequence[Concept] = ()
    if added:
        reading = load_config({"terminology": {"encoding": changed.terminology.encoding}}).terminology
        additions = load_terminology(added, reading).concepts
    labels = read_labels(changed.labels, terminology)
    model, outcome = updated(old, terminology, additions, labels, config.part(FittingConfig))
    write_model(out, model, config.stored())
    return outcome


def write_new_model(
    out: UPath,
    terms: Terms,
    evidence: Evidence,
    labels: Sequence[Example],
    config: Config,
    built_from: str | None = None,
) -> None:
    evidence = with_labels(terms, evidence, labels, config.normalizer)
    write_model(out, fit_model(terms, evidence, config.part(FittingConfig)), config.stored(), built_from)


def self_contained(config: Config) -> Config:
    return config.model_copy(update={"linker": config.linker.self_contained()})
