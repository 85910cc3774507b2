"""From the user's labelled phrases to all that a model learns of them."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mcn_lib.errors import InputError
from mcn_lib.linking.calibration import Calibration
from mcn_lib.linking.evidence import Evidence
from mcn_lib.linking.examples import Example
from mcn_lib.linking.index import ConceptIndex
from mcn_lib.linking.linker import PhraseLinker, Teaching
from mcn_lib.linking.neighbours import Vectors
from mcn_lib.linking.settings import NormalizerSettings
from mcn_lib.linking.terms import Terms
from mcn_lib.text.dictionary import term_spellings
from mcn_lib.text.tokens import phrase_key, plain_text
from mcn_lib.training.teaching import learn

log = logging.getLogger("mcn")

_CALIBRATION_FOLDS = 5
_ENOUGH_TO_CALIBRATE = 500
_SAME_PHRASE = 0.998


def with_labels(
    terms: Terms, evidence: Evidence, examples: Sequence[Example], settings: NormalizerSettings
) -> Evidence:
    """With these labels, in order, in place of any that it had."""
    if not examples:
        return evidence.with_labels([], np.empty(0))
    examples = sorted(examples)
    phrases = [plain_text(example.phrase) for example in examples]
    distinct, places = np.unique(np.array(phrases, dtype=object), return_inverse=True)
    _, vectors, _ = PhraseLinker(terms, evidence).ranker(settings).read(distinct.tolist())
    return evidence.with_labels([example.concept_id for example in examples], vectors[places])


def teach(linker: PhraseLinker, settings: NormalizerSettings, seed: int) -> Teaching | None:
    if not linker.evidence.label_ids:
        return None
    if settings.search == "targets":
        raise InputError("normalizer.search: labels are learned for `terms`, not for `targets`.")
    index, labels = linker.label_free_index(settings), linker.labels
    return Teaching(
        learn(index, labels), _overruled_terms(linker.terms, labels), _calibration(index, labels, seed)
    )


def _overruled_terms(terms: Terms, labels: Vectors) -> frozenset[str]:
    owners, keys = terms.vectors.owners, set()
    # A sieve would keep only one of a concept's terms.
    unsieved = Vectors(terms.vectors.vectors, owners, terms.vectors.lists)
    places, cosines = unsieved.nearest(labels.vectors, None, 1)
    for label, column in zip(*np.nonzero(cosines >= _SAME_PHRASE), strict=True):
        place = places[label, column]
        term = terms.catalog.terms(owners[place])[place - np.searchsorted(owners, owners[place])]
        spellings = map(phrase_key, term_spellings(term))
        keys |= {key for key in spellings if terms.lexicon.exact[key] != [labels.owners[label]]}
    return frozenset(keys)


def _calibration(index: ConceptIndex, labels: Vectors, seed: int) -> Calibration | None:
    """Fitted on labels that the scores were not taught, or it would be overconfident."""
    vectors, rows = labels.vectors, labels.owners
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
