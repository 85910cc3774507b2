"""Fitting all of a model that is not its network. It takes seconds, which is why an update needs no training."""

from collections.abc import Sequence

import numpy as np

from mcn_lib.encoders.grid import snapped
from mcn_lib.encoders.phrase_encoder import Encodes, PhraseEncoder, Recalling
from mcn_lib.linking.catalog import Catalog
from mcn_lib.linking.evidence import Evidence
from mcn_lib.linking.lexicon import Lexicon
from mcn_lib.linking.linker import PhraseLinker
from mcn_lib.linking.narrowing import find_narrowings
from mcn_lib.linking.neighbours import Vectors
from mcn_lib.linking.settings import NormalizerSettings
from mcn_lib.linking.terms import Terms
from mcn_lib.linking.threshold import abstention_threshold
from mcn_lib.linking.usage import find_usage
from mcn_lib.normalizer.model import Model
from mcn_lib.tagging.appraisal import Appraiser, fitted_weights
from mcn_lib.tagging.phrase_table import PhraseTable
from mcn_lib.tagging.screen import fitted_trees
from mcn_lib.tagging.sketch import fit_sketcher
from mcn_lib.tagging.tagger import Tagger
from mcn_lib.terminology import Terminology
from mcn_lib.terminology.linkable import linkable_concepts
from mcn_lib.training.findings import fit_probe
from mcn_lib.training.labelling import teach
from mcn_lib.training.settings import FittingConfig

_AT_ONCE = 10_000


def encode_terms(catalog: Catalog, encoder: Encodes) -> Vectors:
    terms = [term for concept in catalog.terminology.concepts for term in concept.terms]
    parts = [snapped(encoder.encode(part)).astype(np.float16) for part in _parts(terms)]
    return Vectors(np.concatenate(parts), catalog.term_owners)


def index_terms(
    encoder: PhraseEncoder,
    terminology: Terminology,
    config: FittingConfig,
    targets: np.ndarray | None = None,
    known: dict[str, np.ndarray] | None = None,
) -> Terms:
    """`known` holds the vectors that this encoder has already given."""
    catalog = Catalog.of(terminology)
    vectors = encode_terms(catalog, Recalling(encoder, known or {}))
    if len(vectors.vectors) > config.normalizer.exact_search_terms:
        vectors = vectors.with_lists()
    lexicon = Lexicon.of(terminology, config.linker.semantic_types, config.linker.stop_terms)
    halves = None if targets is None else snapped(targets).astype(np.float16)
    return Terms(encoder, catalog, lexicon, vectors, halves)


def fit_model(terms: Terms, evidence: Evidence, config: FittingConfig) -> Model:
    linker, settings = fit_linker(terms, evidence, config), config.normalizer
    return Model(linker, fit_tagger(linker, settings), abstention_threshold(linker.ranker(settings)))


def fit_linker(terms: Terms, evidence: Evidence, config: FittingConfig) -> PhraseLinker:
    settings = config.normalizer
    usage = find_usage(terms.vectors, evidence, moves_centers=settings.lay_wording)
    untaught = PhraseLinker(terms, evidence, usage)
    index = untaught.label_free_index(settings)
    narrowings = list(find_narrowings(untaught.terminology, index, evidence)) if evidence.phrases else []
    return PhraseLinker(terms, evidence, usage, narrowings, teach(untaught, settings, config.seed))


def fit_tagger(linker: PhraseLinker, settings: NormalizerSettings) -> Tagger:
    terms, evidence = linker.terms, linker.evidence
    clinical = [terms.catalog.rows[c.concept_id] for c in linkable_concepts(linker.terminology, None)]
    term_rows = np.flatnonzero(np.isin(terms.vectors.owners, clinical)).tolist()
    probe = fit_probe(terms.encoder, terms.vectors, term_rows, evidence)
    weights = fitted_weights("untrained" if terms.targets is None else "trained")
    if not evidence.phrases:
        return Tagger(probe, weights, fitted_trees(), None, None)
    sketcher = fit_sketcher(evidence.words, evidence.word_vectors, evidence.phrases, evidence.phrase_vectors)
    return Tagger(probe, weights, fitted_trees(), sketcher, _phrase_table(linker, probe, settings))


def _phrase_table(linker: PhraseLinker, probe: np.ndarray, settings: NormalizerSettings) -> PhraseTable:
    """The phrases and words of the posts, appraised, so that scoring need not encode them."""
    evidence = linker.evidence
    known = dict(zip(evidence.phrases, evidence.phrase_vectors, strict=True))
    known |= zip(evidence.words, evidence.word_vectors, strict=True)
    appraiser = Appraiser(linker, probe, settings, Recalling(linker.terms.encoder, known))
    return PhraseTable.joined([appraiser.appraise(part) for part in _parts(sorted(known))])


def _parts(phrases: Sequence[str]) -> list[Sequence[str]]:
    return [phrases[start : start + _AT_ONCE] for start in range(0, len(phrases), _AT_ONCE)]
