"""The texts that word vectors are trained on. Reading them needs no Spark."""

import heapq
import sys
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from mcn_lib.errors import InputError
from mcn_lib.files import storage
from mcn_lib.posts.pieces import Piece, read_piece
from mcn_lib.posts.planning import files_of_posts
from mcn_lib.posts.schema import Post
from mcn_lib.terminology import Concept
from mcn_lib.text.quotes import without_quotes
from mcn_lib.text.tokens import opens_with, words
from mcn_lib.translation.sentences import Words
from mcn_lib.translation.settings import TranslationTrainingConfig


class Texts(NamedTuple):
    texts: list[Words]
    """With only the words of the vocabulary."""
    vocabulary: list[str]


def lay_texts(posts: storage.Location, config: TranslationTrainingConfig) -> Texts:
    """A seeded sample, with only the words that enough different people wrote."""
    files = files_of_posts(posts, config.posts, warn=True)
    rows = (post for file in files for post in read_piece(Piece(file), config.posts) if not post.rejected)
    # A post's rows share their key, so a sample holds its edits and its deletion too.
    keyed = ((storage.digest(config.seed, post.site, post.post_id), post) for post in rows)
    sample = heapq.nsmallest(config.word_vectors.max_posts, keyed, key=itemgetter(0))
    versions = ([post for _, post in group] for _, group in groupby(sample, itemgetter(0)))
    texts = ((_latest_text(own), _author(own)) for own in versions if not any(post.deleted for post in own))
    return _with_common_words(texts, config.mining.min_phrase_posts, config, "The posts")


def formal_texts(concepts: Iterable[Concept], config: TranslationTrainingConfig) -> Texts:
    texts = ((" ".join([*concept.terms, concept.definition or ""]), None) for concept in concepts)
    return _with_common_words(texts, 1, config, "The terms and definitions")


def _latest_text(versions: list[Post]) -> str:
    post = max(reversed(versions), key=lambda post: post.edited.timestamp() if post.edited else 0)
    title, text = post.title or "", without_quotes(post.text or "")
    return text if opens_with(text, title) else f"{title}\n{text}"


def _author(versions: list[Post]) -> Hashable:
    return next(((post.site, post.author) for post in versions if post.author), None)


def _with_common_words(
    texts: Iterable[tuple[str, Hashable]], fewest: int, config: TranslationTrainingConfig, what: str
) -> Texts:
    """Each text comes with its author. One with none counts as a person, and its copies as nobody."""
    distinct: dict[Words, Hashable] = {}
    for written, author in texts:
        text = tuple(map(sys.intern, words(written)))
        distinct[text] = distinct.get(text) or author
    by_person = defaultdict(list)
    for number, (text, author) in enumerate(distinct.items()):
        by_person[author or number].append(text)
    people = Counter(word for own in by_person.values() for word in set().union(*own))
    holding = Counter(word for text in distinct for word in dict.fromkeys(text) if people[word] >= fewest)
    common = dict.fromkeys(word for word, _ in holding.most_common(config.word_vectors.max_words))
    kept = [own for text in distinct if len(own := tuple(filter(common.__contains__, text))) > 1]
    if not kept:
        raise InputError(
            f"{what} are too few to train word vectors on. Add more, or see translation.vectors."
        )
    return Texts(kept, list(common))
