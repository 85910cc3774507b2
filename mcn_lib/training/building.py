"""Fitting all of a model that is not its network. It takes seconds, which is why an update needs no training."""

import logging
from collections.abc import Sequence

import numpy as np

from mcn_lib.encoders.grid import snapped
from mcn_lib.encoders.phrase_encoder import Encodes, PhraseEncoder, Recalling
from mcn_lib.linking.catalog import Catalog
from mcn_lib.linking.directions import Directions
from mcn_lib.linking.evidence import Evidence
from mcn_lib.linking.index import ConceptIndex
from mcn_lib.linking.lexicon import Lexicon
from mcn_lib.linking.linker import PhraseLinker
from mcn_lib.linking.neighbours import Vectors
from mcn_lib.linking.settings import NormalizerSettings
from mcn_lib.linking.terms import Terms
from mcn_lib.linking.threshold import abstention_threshold
from mcn_lib.linking.usage import centers, find_usage
from mcn_lib.linking.wordings import Wordings
from mcn_lib.normalizer.model import Model
from mcn_lib.terminology import Terminology
from mcn_lib.terminology.wordings.attaching import Attachment, attach
from mcn_lib.text.lookup import Lookup
from mcn_lib.text.tokens import phrase_key
from mcn_lib.training.labelling import teach
from mcn_lib.training.settings import FittingConfig

log = logging.getLogger("mcn")

_AT_ONCE = 10_000


def encode_terms(catalog: Catalog, encoder: Encodes) -> Vectors:
    terms = [term for concept in catalog.terminology.concepts for term in concept.terms]
    return Vectors(_encoded("terms", terms, encoder), catalog.term_owners)


def index_terms(
    encoder: PhraseEncoder,
    terminology: Terminology,
    config: FittingConfig,
    targets: np.ndarray | None = None,
    known: dict[str, np.ndarray] | None = None,
    entries: Sequence[str] | None = None,
) -> Terms:
    """`known` holds the vectors that this encoder has already given. `entries` narrows the lay vocabulary."""
    catalog, settings = Catalog.of(terminology), config.normalizer
    attachment = attach(terminology, entries) if config.lay_vocabulary else Attachment()
    lay, recalling = _lay_texts(terminology, attachment), Recalling(encoder, known or {})
    vectors = encode_terms(catalog, recalling).searchable(settings.exact_search_terms)
    wordings = _wordings(terminology, vectors, attachment, lay, recalling, settings) if lay else None
    lexicon = Lexicon.of(terminology, config.linker.semantic_types, config.linker.stop_terms, lay)
    halves = None if targets is None else snapped(targets).astype(np.float16)
    return Terms(encoder, catalog, lexicon, vectors, wordings, halves)


def _lay_texts(terminology: Terminology, attachment: Attachment) -> dict[int, list[str]]:
    """By concept. A wording that is a term of any concept is left out, as the terminology has the last word."""
    texts = {
        row: own for row, c in enumerate(terminology.concepts) if (own := attachment.wordings(c.concept_id))
    }
    free = {phrase_key(text) for own in texts.values() for text in own}
    free.difference_update(phrase_key(term) for c in terminology.concepts if free for term in c.terms)
    return {row: kept for row, own in texts.items() if (kept := [t for t in own if phrase_key(t) in free])}


def _wordings(
    terminology: Terminology,
    terms: Vectors,
    attachment: Attachment,
    lay: dict[int, list[str]],
    encoder: Encodes,
    settings: NormalizerSettings,
) -> Wordings:
    texts = [text for own in lay.values() for text in own]
    owners = np.repeat(np.array(list(lay), np.int32), list(map(len, lay.values())))
    vectors = Vectors(_encoded("lay wordings", texts, encoder), owners)
    recalling = Recalling(encoder, dict(zip(texts, vectors.vectors, strict=True)))
    directions = Directions.fit(terminology.concepts, centers(terms), attachment, recalling)
    rows = Lookup((text, row) for row, text in enumerate(texts))
    return Wordings(vectors.searchable(settings.exact_search_terms), centers(vectors), directions, rows)


def _encoded(what: str, texts: Sequence[str], encoder: Encodes) -> np.ndarray:
    parts = []
    for number, part in enumerate(_parts(texts), 1):
        parts.append(snapped(encoder.encode(part)).astype(np.float16))
        if len(texts) > _AT_ONCE:
            log.info(
                "%s: %s of %s encoded", what, f"{min(number * _AT_ONCE, len(texts)):,}", f"{len(texts):,}"
            )
    return np.concatenate(parts)


def fit_model(terms: Terms, evidence: Evidence, config: FittingConfig) -> Model:
    linker, settings = fit_linker(terms, evidence, config), config.normalizer
    return Model(linker, abstention_threshold(linker.ranker(settings)))


def fit_linker(terms: Terms, evidence: Evidence, config: FittingConfig) -> PhraseLinker:
    settings = config.normalizer
    usage = find_usage(
        ConceptIndex(terms.vectors, wordings=terms.wordings), evidence, moves_centers=settings.lay_wording
    )
    untaught = PhraseLinker(terms, evidence, usage)
    return PhraseLinker(terms, evidence, usage, teach(untaught, settings, config.seed))


def _parts(phrases: Sequence[str]) -> list[Sequence[str]]:
    return [phrases[start : start + _AT_ONCE] for start in range(0, len(phrases), _AT_ONCE)]
