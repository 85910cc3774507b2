"""Posts to the distinct phrases of each."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame

from mcn_lib.tagging.tagger import shipped_tagger
from mcn_lib.text.spans import candidate_phrases
from mcn_lib.text.tokens import phrase_key

_OF_THE_POST = ("post_key", "person")


def chunk_by_rules(corpus: DataFrame) -> DataFrame:
    return explode_strings(corpus, "text", candidate_phrases, "phrase")


def chunk_by_tagger(corpus: DataFrame) -> DataFrame:
    return _exploded(corpus, "text", _problems, "phrase")


def _problems(texts: list[str]) -> Iterator[set[str]]:
    for tagged in shipped_tagger().tag_all(texts):
        yield {phrase_key(span.phrase(tagged.tokens)) for span in tagged.problems()}


def explode_strings(
    posts: DataFrame, source: str, find: Callable[[Any], Iterable[str]], name: str
) -> DataFrame:
    """A row with `post_key`, `person` and `name` for each distinct string found in a post's `source` column."""
    return _exploded(posts, source, lambda values: map(find, values), name)


def _exploded(
    posts: DataFrame, source: str, find: Callable[[list[Any]], Iterable[Iterable[str]]], name: str
) -> DataFrame:
    def find_all(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            found = pa.array(
                (sorted(set(own)) for own in find(batch[source].to_pylist())), pa.list_(pa.string())
            )
            owners = batch.select(_OF_THE_POST).take(found.value_parent_indices())
            yield pa.record_batch([*owners.columns, found.flatten()], [*_OF_THE_POST, name])

    return posts.select(*_OF_THE_POST, source).mapInArrow(
        find_all, f"post_key long, person long, {name} string"
    )
