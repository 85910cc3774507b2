"""All that a model knows of phrases and concepts, and the ranker that it makes."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mcn_lib.errors import InputError
from mcn_lib.linking.calibration import Calibration
from mcn_lib.linking.evidence import Evidence
from mcn_lib.linking.index import ConceptIndex, Lesson
from mcn_lib.linking.narrowing import Narrowing
from mcn_lib.linking.neighbours import Vectors
from mcn_lib.linking.ranker import Ranker
from mcn_lib.linking.settings import NormalizerSettings
from mcn_lib.linking.terms import Terms
from mcn_lib.linking.usage import Usage, priors
from mcn_lib.terminology import Terminology
from mcn_lib.text.spelling import Speller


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
    narrowings: Sequence[Narrowing] = ()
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
        speller = self.speller if settings.spelling and self.evidence.word_posts else None
        ranker = Ranker(terms.catalog, terms.encoder, index, terms.lexicon.exact, speller=speller)
        if self.teaching:
            lesson, overruled, calibration = self.teaching
            index = replace(index, labels=self.labels, lesson=lesson)
            return replace(ranker, index=index, overruled=overruled, calibration=calibration)
        return replace(
            ranker,
            narrowings=self.narrowings if settings.narrowing else (),
            nearly_named=terms.lexicon.nearly_named if settings.near_synonyms else None,
        )

    def label_free_index(self, settings: NormalizerSettings) -> ConceptIndex:
        if self.terms.targets is None and not self.evidence.label_ids:
            return ConceptIndex(self.terms.vectors)
        centers, posts = self.usage
        weighted = None if posts is None else priors(posts, settings.prior_weight)
        return ConceptIndex(self.terms.vectors, settings.center_weight, centers, weighted)

    @cached_property
    def labels(self) -> Vectors:
        rows = np.array([self.terms.catalog.rows[id_] for id_ in self.evidence.label_ids], dtype=int)
        return Vectors(self.evidence.label_vectors, rows)

    @cached_property
    def speller(self) -> Speller:
        evidence, lexicon = self.evidence, self.terms.lexicon
        short = evidence.abbreviations if evidence.word_posts else lexicon.abbreviations
        return Speller(lexicon.words, evidence.word_posts, short)
