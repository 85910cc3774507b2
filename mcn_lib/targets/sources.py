"""For each `targets.method`: what its vectors depend on, and how they are made."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from sklearn.preprocessing import normalize
from upath import UPath

from mcn_lib.encoders.sentence import SentenceEncoder, best_device
from mcn_lib.encoders.settings import EncoderSettings
from mcn_lib.encoders.text_encoder import TextEncoder
from mcn_lib.encoders.tf_hub import HubEncoder
from mcn_lib.encoders.vector_files import read_vectors
from mcn_lib.encoders.word_vectors import WordVectors, read_word_vectors, train_word_vectors
from mcn_lib.errors import InputError
from mcn_lib.files import storage
from mcn_lib.files.stages import Workspace
from mcn_lib.targets.joined import join_with_graph
from mcn_lib.targets.settings import TargetsConfig
from mcn_lib.targets.text import embed_concepts, named_only
from mcn_lib.terminology import Concept, Terminology
from mcn_lib.text.tokens import phrase_key

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

log = logging.getLogger("mcn")


class Source(NamedTuple):
    embed: Callable[[], np.ndarray]
    """A unit vector for each concept."""
    inputs: Sequence[object] = ()
    """Beyond the terminology, the encoder, the seed and the `targets` section."""
    gap: str | None = None
    """If a concept may get zeros instead: the name that such concepts are counted under."""


def source_of(
    spark: "SparkSession | None",
    workspace: Workspace,
    terminology: Terminology,
    encoder: SentenceEncoder,
    config: TargetsConfig,
) -> Source:
    concepts, method = terminology.concepts, config.targets.method
    if config.targets.needs_graph:
        assert spark is not None
        return _graph(spark, terminology, encoder, config, workspace.root / "targets" / "walks")
    match method:
        case "avgemb":
            return _averaged(workspace, concepts, config)
        case "bert":
            return _names(concepts, _bert(config.pretrained.bert))
        case "elmo" | "use":
            return _names(concepts, HubEncoder(method, getattr(config.pretrained, method)))
        case "file":
            return _ready_made(terminology, str(config.targets.file))
    return Source(lambda: embed_concepts(concepts, encoder))


def _graph(
    spark: "SparkSession",
    terminology: Terminology,
    encoder: SentenceEncoder,
    config: TargetsConfig,
    scratch: UPath,
) -> Source:
    from mcn_lib.targets.graph import embed_graph, walks_of
    from mcn_lib.targets.walks import concept_graph

    settings, seed = config.targets, config.seed

    def joined() -> np.ndarray:
        walks = walks_of(concept_graph(spark, terminology), settings, seed, scratch)
        return join_with_graph(embed_concepts(terminology.concepts, encoder), walks, settings)

    if settings.method == "joined":
        return Source(joined)
    return Source(lambda: embed_graph(spark, terminology, settings, seed, scratch), gap="with_no_edge")


def _names(concepts: Sequence[Concept], encoder: TextEncoder) -> Source:
    return Source(lambda: embed_concepts(named_only(concepts), encoder), [encoder.fingerprint()])


def _bert(name: str) -> SentenceEncoder:
    try:
        return SentenceEncoder(EncoderSettings(name=name, pooling="mean")).to(best_device())
    except InputError as error:
        raise InputError(str(error).replace("encoder.name", "pretrained.bert")) from error


def _averaged(workspace: Workspace, concepts: Sequence[Concept], config: TargetsConfig) -> Source:
    origin, load = _word_vectors(workspace, concepts, config)

    def embed() -> np.ndarray:
        return normalize(load().average([phrase_key(concept.name) for concept in concepts]))

    return Source(embed, [origin], "with_no_known_word")


def _word_vectors(
    workspace: Workspace, concepts: Sequence[Concept], config: TargetsConfig
) -> tuple[object, Callable[[], WordVectors]]:
    """Where they come from, and what loads them."""
    settings = config.word_vectors
    if settings.file:
        path = storage.existing_file(settings.file, "word_vectors.file")
        origin = [storage.content_digest(path), settings.max_words]
        return origin, lambda: read_word_vectors(path, settings.max_words)
    with suppress(InputError):
        mined = workspace.finished("mining/word_vectors", "mcn mine")
        log.info("targets: the word vectors are those of mining")
        return mined.fingerprint, lambda: WordVectors.load(mined.folder / "vectors.parquet")
    log.warning(
        "targets: with no word_vectors.file and nothing mined, word vectors are trained on the terminology's own text"
    )
    texts = (" ".join([*concept.terms, concept.definition or ""]) for concept in concepts)
    return settings.model_dump(), lambda: train_word_vectors(texts, settings, 1, config.seed)


def _ready_made(terminology: Terminology, file: str) -> Source:
    def embed() -> np.ndarray:
        found = read_vectors(file, "targets.file", keys=terminology.by_id)
        if not found:
            raise InputError(
                f"targets.file: no key of {file} is an id of {terminology.name}, "
                f"such as {terminology.concepts[0].concept_id}."
            )
        missing = np.zeros_like(next(iter(found.values())))
        return normalize(np.stack([found.get(id_, missing) for id_ in terminology.by_id]))

    return Source(
        embed, [storage.content_digest(storage.existing_file(file, "targets.file"))], "not_in_the_file"
    )
