"""The tagger's pretrained vectors: what the default encoder makes of each word alone, in few dimensions."""

from collections.abc import Iterable
from itertools import chain

import numpy as np
import torch
from sklearn.decomposition import PCA

from mcn_lib.encoders.adapter import starting_encoder
from mcn_lib.encoders.grid import unit
from mcn_lib.encoders.sentence import SentenceEncoder
from mcn_lib.encoders.settings import EncoderSettings
from mcn_lib.tagging.words import UNKNOWN_PIECE, Pieces, as_bytes, bare
from mcn_lib.terminology.wordings import entries
from mcn_lib.text.tokens import words
from mcn_lib.training.tagger.markup import MarkedPost, not_problems

STEP = 1 / 24
"""Of a byte, in standard deviations."""

_MEANING_WIDTH, _GRAMMAR_WIDTH = 104, 56
_AT_ONCE = 512


def seed_pieces(posts: Iterable[MarkedPost]) -> Pieces:
    """The encoder's own pieces, and whole the words of the seed and the vocabulary, which it would cut into meaningless parts."""
    texts = [post.text for post in posts] + list(chain(*not_problems().values()))
    texts += [text for entry in entries().values() for text in (*entry.names, *entry.wordings)]
    encoder = starting_encoder(EncoderSettings(), lay_vocabulary=True)
    vocabulary = encoder.tokenizer.get_vocab()
    own = {p: [row] for p, row in vocabulary.items() if p.isascii() and not (p[0] == "[" and p[1:])}
    own |= {UNKNOWN_PIECE: [vocabulary[UNKNOWN_PIECE]], "\n": [encoder.tokenizer.sep_token_id]}
    added = sorted({bare(word) for text in texts for word in words(text) if word.isalpha()} - own.keys())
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


@torch.inference_mode()
def _encoded(encoder: SentenceEncoder, piece_ids: list[int]) -> np.ndarray:
    first, last = encoder.tokenizer.cls_token_id, encoder.tokenizer.sep_token_id
    framed = torch.tensor([[first, piece, last] for piece in piece_ids])
    return torch.cat([encoder(batch) for batch in framed.split(_AT_ONCE)]).numpy()


def _reduced(vectors: np.ndarray, width: int) -> np.ndarray:
    reduced = PCA(width, svd_solver="covariance_eigh").fit_transform(vectors)
    return reduced / reduced.std()
