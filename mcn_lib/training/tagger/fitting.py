"""Fitting the tagger to the seed posts."""

import logging
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, chain

import numpy as np
import torch
from torch.nn import functional

from mcn_lib.tagging.known import marks
from mcn_lib.tagging.labels import BEGINS, FACT, FLAGS, PLACE, ROLE
from mcn_lib.tagging.words import TRAITS, Pieces, gram_rows
from mcn_lib.training.tagger.examples import UNLABELLED, Examples, Word
from mcn_lib.training.tagger.markup import MarkedPost
from mcn_lib.training.tagger.network import MARK_SIZE, TaggerNetwork
from mcn_lib.training.tagger.pieces import STEP

log = logging.getLogger("mcn")

_REMEMBERED_WORDS = 200_000
# Batches of few shapes let the math library reuse its kernels.
_LENGTH_STEP = 8


@dataclass(frozen=True)
class Recipe:
    passes: int = 14
    width: int = 128
    layers: int = 2
    dropout: float = 0.15
    word_dropout: float = 0.015
    learning_rate: float = 4e-3
    gram_rate: float = 5.0
    weight_decay: float = 0.05
    words_per_batch: int = 768
    attribute_weight: float = 3.0
    fact_weight: float = 0.3
    half_precision: bool = True
    seed: int = 0


def fit_tagger(posts: Sequence[MarkedPost], pieces: Pieces, recipe: Recipe) -> TaggerNetwork:
    torch.manual_seed(recipe.seed)
    examples, shuffler = Examples(posts, pieces.pieces, recipe.seed), random.Random(recipe.seed)
    network = TaggerNetwork(pieces, recipe.width, recipe.layers, recipe.dropout)
    optimizer = torch.optim.AdamW(
        [{"params": network.reader.parameters()}, {"params": network.grams.parameters()}],
        betas=(0.9, 0.98),
        weight_decay=recipe.weight_decay,
        fused=True,
    )
    vectors = _WordVectors(network, recipe.word_dropout)
    for number in range(recipe.passes):
        batches, losses = list(_batches(examples.one_pass(), recipe.words_per_batch, shuffler)), []
        shuffler.shuffle(batches)
        for step, batch in enumerate(batches):
            done = (number + (step + 1) / len(batches)) / recipe.passes
            rate = recipe.learning_rate * min(done / 0.03, 1, (1.01 - done) / 0.7)
            for group, factor in zip(optimizer.param_groups, (1, recipe.gram_rate), strict=True):
                group["lr"] = rate * factor
            words = vectors.of(batch)
            with torch.autocast("cpu", torch.bfloat16, enabled=recipe.half_precision):
                scores = network.reader(words)
            loss = _loss(scores.float().flatten(0, 1), list(chain(*batch)), recipe)
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.reader.parameters(), 1.0)
            optimizer.step()
            optimizer.zero_grad()
            losses.append(loss.item())
        log.info("tagger: pass %d of %d, loss %.3f", number + 1, recipe.passes, np.mean(losses))
    return network.eval()


class _WordVectors:
    """As `Words` gives them, but with a gradient."""

    def __init__(self, network: TaggerNetwork, dropout: float) -> None:
        self._grams, self._known, self._dropout = network.grams, network.known, dropout
        self._fixed = lru_cache(_REMEMBERED_WORDS)(lambda *word: network.pieces.vectors_of([word])[0])
        self._rows = lru_cache(_REMEMBERED_WORDS)(gram_rows)
        self._steps = torch.tensor([STEP] * network.pieces.vectors.shape[1] + [1] * TRAITS)

    def of(self, batch: list[list[Word]]) -> torch.Tensor:
        numbers: dict[tuple[str, int], int] = {}
        places = torch.tensor(
            [[numbers.setdefault(word[:2], len(numbers)) for word in post] for post in batch]
        )
        fixed = torch.from_numpy(np.array([self._fixed(*word) for word in numbers])) * self._steps
        rows = [self._rows(text) for text, _ in numbers]
        spelling = self._grams(
            torch.tensor(list(chain(*rows))), torch.tensor([0, *accumulate(map(len, rows[:-1]))])
        )
        # A real post has many words that no seed has, and for those the spelling says little.
        spelling = spelling * (torch.rand(len(rows), 1) > 0.25)
        words = functional.embedding(places, torch.cat([fixed, spelling], dim=1))
        wordings = self._known.spans([[word.text for word in post] for post in batch])
        marked = torch.from_numpy(marks(wordings, places.numel())).reshape(*places.shape, -1).float()
        # Without its marks now and then, a post has to be read.
        marked *= MARK_SIZE * (torch.rand(len(batch), 1, 1) > 0.15)
        return torch.cat([words * (torch.rand(*places.shape, 1) > self._dropout), marked], dim=2)


def _batches(posts: list[list[Word]], size: int, shuffler: random.Random) -> Iterator[list[list[Word]]]:
    """Line breaks, before or after, bring the posts of a batch to one length."""
    shuffler.shuffle(posts)
    posts.sort(key=lambda post: _padded_length(len(post)))
    while posts:
        length = _padded_length(len(posts[-1]))
        count = max(size // length, 1)
        taken, posts = posts[-count:], posts[:-count]
        padding = ([Word("\n")] * (length - len(post)) for post in taken)
        yield [
            post + pad if shuffler.random() < 0.7 else pad + post
            for post, pad in zip(taken, padding, strict=True)
        ]


def _padded_length(length: int) -> int:
    return length if length < _LENGTH_STEP else -(-length // _LENGTH_STEP) * _LENGTH_STEP


def _loss(scores: torch.Tensor, words: list[Word], recipe: Recipe) -> torch.Tensor:
    _, _, *columns = zip(*words, strict=True)
    place, role, flags, fact = (torch.from_numpy(np.array(column)) for column in columns)
    inside = role != UNLABELLED
    attributes = functional.cross_entropy(scores[inside, ROLE], role[inside], reduction="none")
    attributes += functional.binary_cross_entropy_with_logits(
        scores[inside, FLAGS], flags[inside].float(), reduction="none"
    ).sum(dim=1)
    # A problem of one word counts as much as a long one.
    problem = (place == BEGINS).cumsum(dim=0)[inside]
    total = recipe.attribute_weight * (attributes / problem.bincount()[problem]).sum()
    total += functional.cross_entropy(scores[:, PLACE], place, reduction="sum")
    total += recipe.fact_weight * functional.cross_entropy(scores[:, FACT], fact, reduction="sum")
    return total / recipe.words_per_batch
