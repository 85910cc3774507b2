"""Fitting all of a model that is not its network. It takes seconds, which is why an update needs no training."""

import logging
import random
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mcn_lib.config import Config
from mcn_lib.errors import InputError
from mcn_lib.mining.filter_examples import news_phrases, read_articles
from mcn_lib.mining.linkable import linkable_concepts
from mcn_lib.normalizer.appraisal import Appraiser, fitted_weights
from mcn_lib.normalizer.calibration import Calibration
from mcn_lib.normalizer.catalog import Catalog
from mcn_lib.normalizer.encoding import Encodes, PhraseEncoder, Recalling
from mcn_lib.normalizer.evidence import Evidence
from mcn_lib.normalizer.findings import fit_probe
from mcn_lib.normalizer.lexicon import Lexicon
from mcn_lib.normalizer.model import Model
from mcn_lib.normalizer.narrowing import find_narrowings
from mcn_lib.normalizer.neighbours import Vectors
from mcn_lib.normalizer.phrase_table import PhraseTable
from mcn_lib.normalizer.ranker import Ranker
from mcn_lib.normalizer.screen import fitted_trees
from mcn_lib.normalizer.settings import NormalizerSettings
from mcn_lib.normalizer.teaching import learn
from mcn_lib.normalizer.usage import centers, find_usage
from mcn_lib.normalizer.vectors import snapped
from mcn_lib.terminology import Terminology
from mcn_lib.text.dictionary import term_spellings
from mcn_lib.text.tokens import phrase_key

log = logging.getLogger("mcn")

_CALIBRATION_FOLDS = 5
_ENOUGH_TO_CALIBRATE = 500
_LEAST_PROBABILITY = 0.3
_NEWS_ARTICLES = 20
_NEWS_PHRASES = 500
_NEWS_SHARE_REFUSED = 0.9
_SAME_PHRASE = 0.998
_AT_ONCE = 10_000


def encode_terms(catalog: Catalog, encoder: Encodes) -> Vectors:
    terms = [term for concept in catalog.terminology.concepts for term in concept.terms]
    parts = [snapped(encoder.encode(part)).astype(np.float16) for part in _parts(terms)]
    return Vectors(np.concatenate(parts), catalog.term_owners)


def assembled(
    encoder: PhraseEncoder,
    terminology: Terminology,
    config: Config,
    targets: np.ndarray | None = None,
    evidence: Evidence | None = None,
    known: dict[str, np.ndarray] | None = None,
) -> Model:
    """With its terms indexed. `known` holds the vectors that this encoder has already given."""
    catalog = Catalog.of(terminology)
    terms = encode_terms(catalog, Recalling(encoder, known or {}))
    if len(terms.vectors) > config.normalizer.exact_search_terms:
        terms = terms.with_lists()
    if targets is not None:
        targets = snapped(targets).astype(np.float16)
    return Model(
        encoder, catalog, Lexicon.of(terminology, config.linker), terms, targets, evidence or Evidence()
    )


def fitted(model: Model, settings: NormalizerSettings, seed: int) -> Model:
    """With what its evidence says of its terminology, and a threshold for abstaining."""
    if model.evidence.phrases:
        usage = find_usage(model.terms, model.evidence)
        moved = centers(model.terms, usage.lay_wording if settings.lay_wording else None)
        model = replace(model, concept_posts=usage.posts, centers=moved)
        found = find_narrowings(model.terminology, model.label_free_index(settings), model.evidence)
        model = replace(model, narrowings=list(found))
    else:
        model = replace(model, centers=centers(model.terms))
    model = with_labels_learned(model, settings, seed)
    return replace(
        model,
        min_score=abstention_threshold(model.ranker(settings)),
        probe=_probe(model),
        mention_weights=fitted_weights("untrained" if model.targets is None else "trained"),
        screen_trees=fitted_trees(),
    )


def with_table(model: Model, settings: NormalizerSettings) -> Model:
    """With the phrases and words of its posts appraised, so that scoring need not encode them."""
    evidence = model.evidence
    if not evidence.phrases:
        return model
    known = dict(zip(evidence.phrases, evidence.phrase_vectors, strict=True))
    known |= zip(evidence.words, evidence.word_vectors, strict=True)
    appraiser, phrases = Appraiser(model, settings, Recalling(model.encoder, known)), sorted(known)
    return replace(model, table=PhraseTable.joined([appraiser.appraise(part) for part in _parts(phrases)]))


def with_labels_learned(model: Model, settings: NormalizerSettings, seed: int) -> Model:
    if not model.evidence.label_ids:
        return replace(model, lesson=None, overruled_terms=frozenset(), calibration=None)
    if settings.search == "targets":
        raise InputError("normalizer.search: labels are learned for `terms`, not for `targets`.")
    return replace(
        model,
        lesson=learn(model.label_free_index(settings), model.labels),
        overruled_terms=_overruled_terms(model),
        calibration=_calibration(model, settings, seed),
    )


def _overruled_terms(model: Model) -> frozenset[str]:
    owners, keys = model.terms.owners, set()
    places, cosines = model.terms.nearest(model.labels.vectors, None, 1)
    for label, column in zip(*np.nonzero(cosines >= _SAME_PHRASE), strict=True):
        place = places[label, column]
        term = model.catalog.terms(owners[place])[place - np.searchsorted(owners, owners[place])]
        spellings = map(phrase_key, term_spellings(term))
        keys |= {key for key in spellings if model.lexicon.exact[key] != [model.labels.owners[label]]}
    return frozenset(keys)


def _calibration(model: Model, settings: NormalizerSettings, seed: int) -> Calibration | None:
    """Fitted on labels that the scores were not taught, or it would be overconfident."""
    index, vectors, rows = model.label_free_index(settings), model.labels.vectors, model.labels.owners
    if len(rows) < _CALIBRATION_FOLDS:
        log.warning("%d labels are too few to calibrate on, so scores are not probabilities.", len(rows))
        return None
    folds = np.random.default_rng(seed).permutation(len(rows)) % _CALIBRATION_FOLDS
    scores, is_right = [], []
    for fold in range(_CALIBRATION_FOLDS):
        kept = Vectors(vectors[folds != fold], rows[folds != fold])
        hits = replace(index, labels=kept, lesson=learn(index, kept)).search(vectors[folds == fold])
        scores.append(hits.scores)
        is_right.append(hits.rows == rows[folds == fold, None])
        if sum(map(len, scores)) >= _ENOUGH_TO_CALIBRATE:
            break
    return Calibration.fit(np.concatenate(scores), np.concatenate(is_right))


def _probe(model: Model) -> np.ndarray:
    clinical = [model.catalog.rows[c.concept_id] for c in linkable_concepts(model.terminology, None)]
    term_rows = np.flatnonzero(np.isin(model.terms.owners, clinical)).tolist()
    return fit_probe(model.encoder, model.terms, term_rows, model.evidence)


def _parts(phrases: Sequence[str]) -> list[Sequence[str]]:
    return [phrases[start : start + _AT_ONCE] for start in range(0, len(phrases), _AT_ONCE)]


def abstention_threshold(ranker: Ranker) -> float:
    """The score that most phrases of news text stay under. It needs no label, and suits any encoder's scale."""
    if ranker.calibration:
        return _LEAST_PROBABILITY
    phrases = sorted(news_phrases(read_articles(None)[:_NEWS_ARTICLES]))
    rankings = ranker.rank(random.Random(0).sample(phrases, _NEWS_PHRASES), 1)
    return round(float(np.quantile([best.score for (best,) in rankings], _NEWS_SHARE_REFUSED)), 3)
