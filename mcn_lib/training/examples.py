"""What a stage trains on: terms and pairs, some reworded, and some amid the words that posts put around terms."""

import random
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from upath import UPath

from mcn_lib.encoders.sentence import SentenceEncoder
from mcn_lib.files import storage
from mcn_lib.terminology import Concept
from mcn_lib.terminology.wordings.attaching import Attachment
from mcn_lib.text.rewording import rewordings, statement_of
from mcn_lib.text.tokens import word_set
from mcn_lib.training.settings import TrainingSettings
from mcn_lib.training.shards import Example

# When a stage cannot take every term, one of a concept that posts mention is this much likelier to be drawn.
_MENTIONED_WEIGHT = 20
_TERMS_COMPARED = 3000
_MEDICAL_SHARE_OF_WORDS = 0.3
_CHANGES_MEANING = word_set(
    "no not never without less more increased increase decreased decrease low high loss lack reduced"
)


class Contexts(NamedTuple):
    before: Sequence[str] = ()
    after: Sequence[str] = ()

    def around(self, phrase: str, shuffler: random.Random) -> str:
        draw = shuffler.random()
        before = shuffler.choice(self.before) if self.before and draw < 0.7 else ""
        after = shuffler.choice(self.after) if self.after and draw > 0.5 else ""
        return f"{before} {phrase} {after}".strip()


def read_contexts(
    folder: UPath, concepts: Sequence[Concept], encoder: SentenceEncoder, seed: int
) -> Contexts:
    """Those that leave a term's meaning alone. "_ in my knee" does not, and its word "knee" is close to a term."""
    rows = storage.read_table(folder, ["side", "words"]).to_pylist()
    sides = [sorted(row["words"] for row in rows if row["side"] == side) for side in Contexts._fields]
    words = sorted({word for side in sides for context in side for word in context.split()})
    if not words:
        return Contexts()
    terms = [term for concept in concepts for term in concept.terms]
    terms = random.Random(seed).sample(terms, min(len(terms), _TERMS_COMPARED))
    closeness = (encoder.encode(words) @ encoder.encode(terms).T).max(axis=1)
    distant = closeness <= np.quantile(closeness, 1 - _MEDICAL_SHARE_OF_WORDS)
    neutral = {word for word, keep in zip(words, distant, strict=True) if keep} - _CHANGES_MEANING
    return Contexts(*([context for context in side if neutral.issuperset(context.split())] for side in sides))


def synonym_examples(concepts: Sequence[Concept]) -> list[Example]:
    return [Example(term, row) for row, concept in enumerate(concepts) for term in concept.terms]


def wording_examples(concepts: Sequence[Concept], attachment: Attachment) -> list[Example]:
    return [
        Example(wording, row)
        for row, concept in enumerate(concepts)
        for wording in attachment.wordings(concept.concept_id)
    ]


def draw_examples(
    pool: Sequence[Example],
    count: int,
    mentioned_rows: Collection[int],
    contexts: Contexts,
    settings: TrainingSettings,
    shuffler: random.Random,
    wordings: Sequence[Example] = (),
) -> list[Example]:
    """Whole passes over the pool, and then a part of one that favours the concepts that posts mention.

    Lay `wordings` take their share first.
    """
    lay = round(settings.wording_share * count) if wordings else 0
    count -= lay
    weights = [_MENTIONED_WEIGHT if example.target_row in mentioned_rows else 1 for example in pool]
    drawn = _draw(pool, weights, count, shuffler)
    if settings.reworded_share:
        phrases = {example.phrase.lower() for example in pool}
        rewordable = [
            (e, weight) for e, weight in zip(pool, weights, strict=True) if _is_rewordable(e.phrase, phrases)
        ]
        reworded = min(round(settings.reworded_share * count), len(rewordable) * -(-count // len(pool)) * 2)
        if reworded:
            examples, weights = map(list, zip(*rewordable, strict=True))
            drawn[:reworded] = [
                example._replace(phrase=shuffler.choice(rewordings(example.phrase)))
                for example in _draw(examples, weights, reworded, shuffler)
            ]
    if lay:
        drawn += _draw(wordings, [1] * len(wordings), lay, shuffler)
    return [
        example._replace(phrase=contexts.around(example.phrase, shuffler))
        if shuffler.random() < settings.context_share
        else example
        for example in drawn
    ]


def _is_rewordable(phrase: str, known: Collection[str]) -> bool:
    """ "Low back pain" is a kind of "back pain", and does not say that there is little of it."""
    statement = statement_of(phrase)
    return statement is not None and not (" " in statement.subject and statement.subject in known)


def _draw(pool: Sequence[Example], weights: list[int], count: int, shuffler: random.Random) -> list[Example]:
    passes, rest = divmod(count, len(pool))
    # The Efraimidis-Spirakis keys give a weighted sample with no repeats.
    keys = [shuffler.random() ** (1 / weight) for weight in weights]
    favoured = sorted(range(len(pool)), key=keys.__getitem__, reverse=True)[:rest]
    drawn = [*pool] * passes + [pool[row] for row in favoured]
    shuffler.shuffle(drawn)
    return drawn
