"""All that a model knows of phrases and concepts, and the ranker that it makes."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mcn_lib.errors import InputError
from mcn_lib.linking.calibration import Calibration
from mcn_lib.linking.evidence import Evidence
from mcn_lib.linking.index import ConceptIndex, Lesson
from mcn_lib.linking.known_phrases import KnownPhrases
from mcn_lib.linking.neighbours import Vectors
from mcn_lib.linking.ranker import Ranker
from mcn_lib.linking.settings import NormalizerSettings
from mcn_lib.linking.terms import Terms
from mcn_lib.linking.usage import Usage, priors
from mcn_lib.terminology import Terminology
from mcn_lib.text.spelling import Speller

# What a concept loses for being of a type that posts are not searched for, as "Triggered by heat" is.
_NO_FINDING = 0.1
# With no posts, having lay wordings is the only sign that patients speak of a concept.
_POSTS_FOR_WORDINGS = 10


class Teaching(NamedTuple):
    """What labels have taught."""

    lesson: Lesson
    overruled_terms: frozenset[str]
    """The keys of terms that people have labelled as another concept. For those, the scores decide."""
    calibration: Calibration | None


@dataclass(frozen=True)
class PhraseLinker:
    terms: Terms
    evidence: Evidence
    usage: Usage = field(default_factory=Usage)
    teaching: Teaching | None = None

    @property
    def terminology(self) -> Terminology:
        return self.terms.catalog.terminology

    def ranker(self, settings: NormalizerSettings) -> Ranker:
        terms = self.terms
        if settings.search == "targets":
            if terms.targets is None:
                raise InputError("normalizer.search: the model was not trained, so it has no targets.")
            index = ConceptIndex(Vectors(terms.targets, np.arange(len(terms.targets))))
            return Ranker(terms.catalog, terms.encoder, index)
        index = self.label_free_index(settings)
        speller = self.speller if settings.spelling and (self.evidence.word_posts or terms.wordings) else None
        ranker = Ranker(
            terms.catalog, KnownPhrases(terms, self.evidence), index, terms.lexicon.exact, speller=speller
        )
        if self.teaching:
            lesson, overruled, calibration = self.teaching
            index = replace(index, labels=self.labels, lesson=lesson)
            return replace(ranker, index=index, overruled=overruled, calibration=calibration)
        return replace(
            ranker,
            nearly_named=terms.lexicon.nearly_named if settings.near_synonyms else None,
        )

    def label_free_index(self, settings: NormalizerSettings) -> ConceptIndex:
        terms, (centers, posts) = self.terms, self.usage
        if terms.targets is None and not terms.wordings and not self.evidence.label_ids:
            return ConceptIndex(terms.vectors)
        if posts is None and terms.wordings:
            posts = _POSTS_FOR_WORDINGS * (terms.wordings.places(np.arange(len(terms.catalog))) >= 0)
        weighted = None if posts is None else priors(posts, settings.prior_weight)
        if terms.wordings and not terms.lexicon.mentionable.all():
            of_type = np.float32(-_NO_FINDING) * ~terms.lexicon.mentionable
            weighted = of_type if weighted is None else weighted + of_type
        return ConceptIndex(terms.vectors, settings.center_weight, centers, weighted, terms.wordings)

    @cached_property
    def labels(self) -> Vectors:
        rows = np.array([self.terms.catalog.rows[id_] for id_ in self.evidence.label_ids], dtype=int)
        return Vectors(self.evidence.label_vectors, rows)

    @cached_property
    def speller(self) -> Speller:
        evidence, lexicon = self.evidence, self.terms.lexicon
        short = evidence.abbreviations if evidence.word_posts else lexicon.abbreviations
        return Speller(lexicon.words, evidence.word_posts, short)
