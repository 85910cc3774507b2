"""The tagger's pretrained vectors: what the default encoder makes of each word alone, in few dimensions."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain

import numpy as np
import torch
from sklearn.decomposition import PCA

from mcn_lib.encoders.grid import unit
from mcn_lib.encoders.sentence import SentenceEncoder
from mcn_lib.encoders.settings import EncoderSettings
from mcn_lib.encoders.starting import starting_encoder
from mcn_lib.tagging.words import UNKNOWN_PIECE, Pieces, as_bytes, bare
from mcn_lib.terminology.wordings import entries
from mcn_lib.text.tokens import words
from mcn_lib.training.tagger.markup import MarkedPost, not_problems

STEP = 1 / 24
"""Of a byte, in standard deviations."""

_MEANING_WIDTH, _GRAMMAR_WIDTH = 104, 56
_FEWEST_POSTS = 3
_AT_ONCE = 512


def seed_pieces(posts: Iterable[MarkedPost]) -> Pieces:
    """The encoder's own pieces, and some whole words that it would cut into meaningless parts."""
    encoder = starting_encoder(EncoderSettings(), lay_vocabulary=True)
    vocabulary = encoder.tokenizer.get_vocab()
    own = {p: [row] for p, row in vocabulary.items() if p.isascii() and not (p[0] == "[" and p[1:])}
    own |= {UNKNOWN_PIECE: [vocabulary[UNKNOWN_PIECE]], "\n": [encoder.tokenizer.sep_token_id]}
    added = sorted(_whole_words(posts) - own.keys())
    rows = dict(sorted(own.items())) | {
        w: ids[1:-1] for w, ids in zip(added, encoder.token_ids(added), strict=True)
    }
    inputs = encoder.transformer.get_input_embeddings().weight.detach().numpy()
    grammar = unit(np.array([inputs[ids].mean(axis=0) for ids in rows.values()]))
    meaning = np.concatenate(
        [_encoded(encoder, [rows[piece][0] for piece in sorted(own)]), encoder.encode(added)]
    )
    columns = [_reduced(meaning, _MEANING_WIDTH), _reduced(grammar, _GRAMMAR_WIDTH)]
    return Pieces(list(rows), as_bytes(np.hstack(columns), STEP))


def _whole_words(posts: Iterable[MarkedPost]) -> set[str]:
    """A word of few posts is left to be cut, as the new words and misspellings of real posts will be."""
    listed = [
        *chain(*not_problems().values()),
        *(t for e in entries().values() for t in (*e.names, *e.wordings)),
    ]
    counts = Counter(word for post in posts for word in set(words(post.text)))
    common = (word for word, count in counts.items() if count >= _FEWEST_POSTS)
    return {bare(word) for word in chain(common, *map(words, listed)) if word.isalpha()}


@torch.inference_mode()
def _encoded(encoder: SentenceEncoder, piece_ids: list[int]) -> np.ndarray:
    first, last = encoder.tokenizer.cls_token_id, encoder.tokenizer.sep_token_id
    framed = torch.tensor([[first, piece, last] for piece in piece_ids])
    return torch.cat([encoder(batch) for batch in framed.split(_AT_ONCE)]).numpy()


def _reduced(vectors: np.ndarray, width: int) -> np.ndarray:
    reduced = PCA(width, svd_solver="covariance_eigh").fit_transform(vectors)
    return reduced / reduced.std()
