"""The score below which a model abstains."""

from dataclasses import replace
from importlib import resources

import numpy as np

from mcn_lib.linking.ranker import Ranker

_LEAST_PROBABILITY = 0.3
# 500 phrases of a few words, drawn at random from 20 articles of the corpus of Lee, Pincombe and Welsh (2005).
_NEWS_FILE = "news_phrases.txt"
_NEWS_SHARE_REFUSED = 0.9


def abstention_threshold(ranker: Ranker) -> float:
    """The score that most phrases of news text stay under. It needs no label, and suits any encoder's scale."""
    if ranker.calibration:
        return _LEAST_PROBABILITY
    if wordings := ranker.index.wordings:
        # News has no direction, and what it loses for that would lower the threshold.
        ranker = replace(ranker, index=replace(ranker.index, wordings=replace(wordings, directions=None)))
    rankings = ranker.rank(
        resources.files(__package__).joinpath(_NEWS_FILE).read_text("utf-8").splitlines(), 1
    )
    return round(float(np.quantile([best.score for (best,) in rankings], _NEWS_SHARE_REFUSED)), 3)
