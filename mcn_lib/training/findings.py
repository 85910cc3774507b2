"""A linear probe that tells a finding ("sleepy", "sore neck") from a topic ("sleep", "neck") or everyday words.

Cosine cannot: a topic lies close to every concept about it. The examples need no labels. A term's subject,
such as X in "Decreased X", is a topic, and the term and its rewordings are findings.
"""

import random
from collections.abc import Sequence
from functools import cache

import numpy as np

from mcn_lib.encoders.phrase_encoder import Encodes
from mcn_lib.linking.evidence import Evidence
from mcn_lib.linking.index import ConceptIndex
from mcn_lib.linking.neighbours import Vectors
from mcn_lib.terminology.background import background_findings
from mcn_lib.text.news import news_phrases, read_articles
from mcn_lib.text.rewording import rewordings, statement_of
from mcn_lib.text.tokens import phrase_key

_EXAMPLES_OF_A_KIND = 400
_NEWS_ARTICLES = 20
_CLOSE, _FAR = 0.9, 0.55
_PENALTY = 0.25


def fit_probe(encoder: Encodes, terms: Vectors, term_rows: Sequence[int], evidence: Evidence) -> np.ndarray:
    """Weights, and last a bias. `term_rows` are those of the concepts that may be mentioned."""
    from sklearn.linear_model import LogisticRegression

    own = random.Random(0).sample(term_rows, min(len(term_rows), _EXAMPLES_OF_A_KIND))
    findings, others = ([encoder.encode(phrases)] for phrases in _background_examples())
    findings.append(terms.vectors[own])
    if evidence.phrases:
        commonest = evidence.phrase_vectors[: 25 * _EXAMPLES_OF_A_KIND].astype(np.float32)
        hits = ConceptIndex(terms).search(commonest)
        may_be_mentioned = np.isin(hits.rows[:, 0], terms.owners[term_rows])
        findings.append(commonest[(hits.cosines[:, 0] >= _CLOSE) & may_be_mentioned])
        others.append(commonest[hits.cosines[:, 0] < _FAR][: 2 * _EXAMPLES_OF_A_KIND])
        others.append(encoder.encode(evidence.everyday_phrases[:_EXAMPLES_OF_A_KIND]))
    classes = np.repeat([1, 0], [sum(map(len, findings)), sum(map(len, others))])
    fit = LogisticRegression(C=1 / _PENALTY, class_weight="balanced").fit(
        np.concatenate(findings + others), classes
    )
    return np.append(fit.coef_[0], fit.intercept_).astype(np.float32)


@cache
def _background_examples() -> tuple[list[str], list[str]]:
    shuffler = random.Random(0)

    def some(phrases: set[str]) -> list[str]:
        return shuffler.sample(sorted(phrases), _EXAMPLES_OF_A_KIND)

    terms = {phrase_key(term) for concept in background_findings() for term in concept.terms}
    short = {term for term in terms if len(term) <= 16}
    subjects = {statement.subject for term in terms if (statement := statement_of(term))} - terms
    reworded = {wording for term in short for wording in rewordings(term)}
    news = news_phrases(read_articles(None)[:_NEWS_ARTICLES])
    return some(short) + some(reworded), some({subject for subject in subjects if len(subject) <= 14}) + some(
        news
    )
