"""The log-odds that a tagged phrase is a mention of its best concept."""

import math
from operator import mul

from mcn_lib.tagging.phrases import Fit

# As benchmarks/fit_mentions.py prints them.
_BIAS, _OF_THE_TAGGER = -2.75, 0.17
_OF_THE_FIT = Fit(score=2.3, known=0.91, term_covered=1.13, length=1.04, unspoken=-3.49)
# That fit counts a near neighbour of the labelled concept as wrong, though to an analyst it beats a miss.
_LENIENCE = 0.45


def log_odds(confidence: float, fit: Fit) -> float:
    return _BIAS + _LENIENCE + _OF_THE_TAGGER * tagger_odds(confidence) + sum(map(mul, fit, _OF_THE_FIT))


def tagger_odds(confidence: float) -> float:
    return math.log((confidence + 0.01) / (1.01 - confidence))
