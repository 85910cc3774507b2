"""The score below which a model abstains."""

import random
from dataclasses import replace

import numpy as np

from mcn_lib.linking.ranker import Ranker
from mcn_lib.text.news import news_phrases, read_articles

_LEAST_PROBABILITY = 0.3
_NEWS_ARTICLES = 20
_NEWS_PHRASES = 500
_NEWS_SHARE_REFUSED = 0.9


def abstention_threshold(ranker: Ranker) -> float:
    """The score that most phrases of news text stay under. It needs no label, and suits any encoder's scale."""
    if ranker.calibration:
        return _LEAST_PROBABILITY
    if wordings := ranker.index.wordings:
        # News has no direction, and what it loses for that would lower the threshold.
        ranker = replace(ranker, index=replace(ranker.index, wordings=replace(wordings, directions=None)))
    phrases = sorted(news_phrases(read_articles(None)[:_NEWS_ARTICLES]))
    rankings = ranker.rank(random.Random(0).sample(phrases, _NEWS_PHRASES), 1)
    return round(float(np.quantile([best.score for (best,) in rankings], _NEWS_SHARE_REFUSED)), 3)
