"""A rough vector for a phrase from those of its words, at a fiftieth of the encoder's cost."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from mcn_lib.encoders.grid import snapped, unit, widened

LONGEST_PHRASE = 8

_HIDDEN_UNITS = 256
_STEPS, _BATCH = 400, 256
_RATE_OF_WORDS, _RATE = 0.01, 0.003
# A unit vector's entries are small, and layers learn best from inputs of about one.
_GAIN = 10


class Sketcher(NamedTuple):
    """A weighted sum of the words' vectors, corrected by one hidden layer. Each matrix's last row is a bias."""

    word_weights: np.ndarray
    hidden: np.ndarray
    output: np.ndarray

    def sketch(self, ids: np.ndarray, word_vectors: np.ndarray) -> np.ndarray:
        """In double precision, so that the batch leaves no trace in the result."""
        ids = ids[:, (ids >= 0).any(axis=0)]
        weights = np.where(ids < 0, 0, self.word_weights[ids]).astype(np.float64)
        blends = unit((weights[:, None] @ widened(word_vectors[ids]))[:, 0])
        hidden = np.maximum(blends @ self.hidden[:-1] + self.hidden[-1], 0)
        return snapped(unit(blends + hidden @ self.output[:-1] + self.output[-1]))


def word_ids(phrases: Sequence[Sequence[str]], known: Mapping[str, int]) -> np.ndarray:
    """A row for each phrase, with -1 for an unknown word or none."""
    counts = np.fromiter(map(len, phrases), int, len(phrases))
    ids = np.full((len(phrases), counts.max(initial=LONGEST_PHRASE)), -1)
    ids[np.arange(ids.shape[1]) < counts[:, None]] = [known.get(w, -1) for words in phrases for w in words]
    return ids[:, :LONGEST_PHRASE]


def fit_sketcher(
    words: Sequence[str], word_vectors: np.ndarray, phrases: Sequence[str], phrase_vectors: np.ndarray
) -> Sketcher | None:
    """To the encoder's own vectors of the phrases. None if no phrase has two known words."""
    import torch
    from torch.nn.functional import normalize

    every = word_ids([phrase.split() for phrase in phrases], {word: n for n, word in enumerate(words)})
    if not len(rows := np.flatnonzero((every >= 0).sum(axis=1) > 1)):
        return None
    ids, vectors, width = torch.tensor(every), torch.tensor(word_vectors), word_vectors.shape[1]
    shuffler = np.random.default_rng(0)
    # A word that no phrase has gets its weight from its vector alone.
    own, shared = torch.zeros(len(words)), torch.zeros(width)
    hidden = torch.tensor(shuffler.uniform(-1, 1, (width + 1, _HIDDEN_UNITS)) / width**0.5).float()
    output = torch.zeros(_HIDDEN_UNITS + 1, width)
    layers = [part.requires_grad_() for part in (shared, hidden, output)]
    optimizer = torch.optim.Adam([{"params": [own.requires_grad_()], "lr": _RATE_OF_WORDS}], _RATE)
    optimizer.add_param_group({"params": layers})
    for _ in range(min(_STEPS, len(rows) // 10)):
        batch = shuffler.choice(rows, _BATCH)
        parts = vectors[ids[batch]].float()
        weights = (parts @ shared * _GAIN + own[ids[batch]]).exp() * (ids[batch] >= 0)
        blends = normalize((weights[..., None] * parts).sum(dim=1))
        inner = (_GAIN * blends @ hidden[:-1] + hidden[-1]).relu()
        sketches = normalize(blends + (inner @ output[:-1] + output[-1]) / _GAIN)
        optimizer.zero_grad()
        (-(sketches * torch.tensor(phrase_vectors[batch])).sum(dim=1).mean()).backward()
        optimizer.step()
    with torch.no_grad():
        hidden[:-1] *= _GAIN
        fitted = ((vectors.float() @ shared * _GAIN + own).exp(), hidden, output / _GAIN)
        return Sketcher(*(part.detach().numpy() for part in fitted))
