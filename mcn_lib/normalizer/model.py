"""A model in memory: its parts, and the ranker that they make."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from mcn_lib.errors import InputError
from mcn_lib.normalizer.calibration import Calibration
from mcn_lib.normalizer.catalog import Catalog
from mcn_lib.normalizer.encoding import PhraseEncoder
from mcn_lib.normalizer.evidence import Evidence
from mcn_lib.normalizer.index import ConceptIndex, Lesson
from mcn_lib.normalizer.lexicon import Lexicon
from mcn_lib.normalizer.narrowing import Narrowing
from mcn_lib.normalizer.neighbours import Vectors
from mcn_lib.normalizer.phrase_table import PhraseTable
from mcn_lib.normalizer.ranker import Ranker
from mcn_lib.normalizer.settings import NormalizerSettings
from mcn_lib.normalizer.usage import priors
from mcn_lib.terminology import Terminology
from mcn_lib.text.spelling import Speller


@dataclass(frozen=True)
class Model:
    encoder: PhraseEncoder
    catalog: Catalog
    lexicon: Lexicon
    terms: Vectors
    targets: np.ndarray | None = None
    """None unless the network is trained."""
    evidence: Evidence = field(default_factory=Evidence)
    centers: np.ndarray | None = None
    concept_posts: np.ndarray | None = None
    narrowings: Sequence[Narrowing] = ()
    lesson: Lesson | None = None
    overruled_terms: frozenset[str] = frozenset()
    """The keys of terms that people have labelled as another concept. For those, the scores decide."""
    calibration: Calibration | None = None
    min_score: float = 0.0
    probe: np.ndarray | None = None
    """Tells findings from other phrases."""
    mention_weights: dict[str, float] = field(default_factory=dict)
    screen_trees: dict[str, Any] = field(default_factory=dict)
    table: PhraseTable | None = None

    @property
    def terminology(self) -> Terminology:
        return self.catalog.terminology

    def ranker(self, settings: NormalizerSettings) -> Ranker:
        if settings.search == "targets":
            if self.targets is None:
                raise InputError("normalizer.search: the model was not trained, so it has no targets.")
            index = ConceptIndex(Vectors(self.targets, np.arange(len(self.targets))))
            return Ranker(self.catalog, self.encoder, index)
        index = self.label_free_index(settings)
        if self.lesson:
            index = replace(index, labels=self.labels, lesson=self.lesson)
        return Ranker(
            self.catalog,
            self.encoder,
            index,
            self.lexicon.exact,
            self.overruled_terms,
            self.speller if settings.spelling and self.evidence.word_posts else None,
            self.calibration,
            self.narrowings if settings.narrowing and not self.lesson else (),
            self.lexicon.nearly_named if settings.near_synonyms and not self.lesson else None,
        )

    def label_free_index(self, settings: NormalizerSettings) -> ConceptIndex:
        if self.targets is None and not self.evidence.label_ids:
            return ConceptIndex(self.terms)
        posts = self.concept_posts
        weighted = None if posts is None else priors(posts, settings.prior_weight)
        return ConceptIndex(self.terms, settings.center_weight, self.centers, weighted)

    @cached_property
    def labels(self) -> Vectors:
        rows = np.array([self.catalog.rows[id_] for id_ in self.evidence.label_ids], dtype=int)
        return Vectors(self.evidence.label_vectors, rows)

    @cached_property
    def speller(self) -> Speller:
        evidence = self.evidence
        short = evidence.abbreviations if evidence.word_posts else self.lexicon.abbreviations
        return Speller(self.lexicon.words, evidence.word_posts, short)
