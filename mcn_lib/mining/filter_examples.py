"""The phrase filter's two classes, gathered with no labels."""

import random
from collections.abc import Iterable, Sequence

from mcn_lib.encoders.word_vectors import WordVectors
from mcn_lib.errors import InputError
from mcn_lib.mining.settings import FilterSettings
from mcn_lib.mining.svm import PhraseFilter, fit_svc
from mcn_lib.terminology import Concept
from mcn_lib.terminology.background import background_findings
from mcn_lib.text.dictionary import Dictionary, default_stop_terms
from mcn_lib.text.news import news_phrases, read_articles
from mcn_lib.text.tokens import Token, phrase_key, tokenize

POSTS_SAMPLED = 10_000

_FEW_CONCEPTS = 5000
_CONTEXT_TOKENS = 3
_MAX_ARTICLES = 2000
_HELD_OUT_SHARE = 0.2


def fit_phrase_filter(
    concepts: Sequence[Concept],
    posts: Sequence[str],
    word_vectors: WordVectors,
    settings: FilterSettings,
    seed: int,
) -> PhraseFilter:
    shuffler = random.Random(seed)
    if len(concepts) < _FEW_CONCEPTS:
        # A short list of concepts cannot show what medical wording looks like in general.
        concepts = [*concepts, *background_findings()]
    medical = _medical_phrases(concepts, posts, word_vectors, settings.sample_size, shuffler)
    articles = read_articles(settings.news)
    shuffler.shuffle(articles)
    articles = articles[:_MAX_ARTICLES]
    split = max(round(len(articles) * _HELD_OUT_SHARE), 1)
    held_out, news = (
        _shuffled(news_phrases(part), shuffler) for part in (articles[:split], articles[split:])
    )
    if not held_out or not news:
        raise InputError(f"filter.news: {settings.news} needs several articles, one a line.")
    svc = fit_svc(medical, news, word_vectors, settings)
    return PhraseFilter.of(svc, word_vectors).keeping(settings.news_share, held_out)


def _medical_phrases(
    concepts: Sequence[Concept],
    posts: Sequence[str],
    word_vectors: WordVectors,
    count: int,
    shuffler: random.Random,
) -> list[str]:
    """A quarter bare terms, half terms amid the words that posts put around them, a quarter those words alone.

    An SVM that has seen only bare terms takes "got worse" or "all day" for news, and drops lay phrases with them.
    """
    keys = {phrase_key(term) for concept in concepts for term in concept.terms}
    terms = {key for key in keys if all(word in word_vectors.rows for word in key.split())}
    in_context, beside = set(), set()
    dictionary = Dictionary(concepts, default_stop_terms())
    for post in posts:
        tokens = tokenize(post)
        for (first, last), _ in dictionary.find(post, tokens):
            before, after = max(first - _CONTEXT_TOKENS, 0), last + _CONTEXT_TOKENS
            in_context.add(_words_of(tokens[before:after]))
            beside |= {_words_of(tokens[before:first]), _words_of(tokens[last:after])}
    shares = ((terms, count // 4), (in_context, count // 2), (beside, count // 4))
    return _shuffled(
        (phrase for kind, most in shares for phrase in _shuffled(kind, shuffler)[:most]), shuffler
    )


def _words_of(tokens: Sequence[Token]) -> str:
    return " ".join(token.text for token in tokens if token.is_word)


def _shuffled(phrases: Iterable[str], shuffler: random.Random) -> list[str]:
    distinct = sorted(set(phrases) - {""})
    return shuffler.sample(distinct, len(distinct))
