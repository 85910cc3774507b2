"""The words that posts put around a term, such as "woke up with _" and "_ for two days".

They are gathered around the terms of the background ontology, so that a short list of concepts gets
as many as a long one.
"""

from collections.abc import Iterator, Sequence

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mcn_lib.mining.chunking import explode_strings
from mcn_lib.text.dictionary import Dictionary
from mcn_lib.text.tokens import Token, tokenize

SCHEMA = "side string, words string, posts long, concepts long"
"""`side` is `before` or `after`. Rows of the side `concept` count the posts that name the concept in `words`."""

_LONGEST_CONTEXT = 5
_JOINING_MARKS = ",:-"
# Words that go with one or two concepts only are likely part of their meaning.
_FEWEST_CONCEPTS = 3


def count_contexts(corpus: DataFrame, dictionary: Dictionary, fewest_people: int) -> DataFrame:
    shared = corpus.sparkSession.sparkContext.broadcast(dictionary)
    found = explode_strings(corpus, "text", lambda text: map("\t".join, contexts(text, shared.value)), "row")
    side, words, concept_id = (F.split("row", "\t")[column] for column in range(3))
    counted = found.groupBy(side.alias("side"), words.alias("words")).agg(
        F.size(F.collect_set(concept_id)).alias("concepts"),
        F.count_distinct("post_key").alias("posts"),
        F.count_distinct("person").alias("people"),
    )
    general = (F.col("people") >= fewest_people) & (F.col("concepts") >= _FEWEST_CONCEPTS)
    return counted.where((F.col("side") == "concept") | general)


def contexts(text: str, dictionary: Dictionary) -> Iterator[tuple[str, str, str]]:
    """Each side, its words, and the id of the concept beside them. They stop short of another term."""
    tokens = tokenize(text)
    matches = list(dictionary.find(text, tokens))
    taken = {position for match in matches for position in range(*match.span)}
    for (first, last), concept_id in matches:
        yield "concept", concept_id, concept_id
        before = _free_words(tokens, range(first - 1, -1, -1), taken)
        after = _free_words(tokens, range(last, len(tokens)), taken)
        yield from (("before", " ".join(before[end::-1]), concept_id) for end in range(len(before)))
        yield from (("after", " ".join(after[: end + 1]), concept_id) for end in range(len(after)))


def _free_words(tokens: Sequence[Token], positions: range, taken: set[int]) -> list[str]:
    found = []
    for position in positions[:_LONGEST_CONTEXT]:
        token = tokens[position]
        if position in taken or not (token.is_word or token.text in _JOINING_MARKS):
            break
        found.append(token.text)
    return found
