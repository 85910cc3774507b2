"""The concepts that each post names."""

from collections.abc import Iterator, Sequence

from pyspark.sql import DataFrame

from mcn_lib.errors import InputError
from mcn_lib.mining.chunking import explode_strings
from mcn_lib.terminology import Concept
from mcn_lib.text.dictionary import Dictionary
from mcn_lib.text.tokens import tokenize

SCHEMA = "post_key long, concept_id string"


def link_by_dictionary(corpus: DataFrame, dictionary: Dictionary) -> DataFrame:
    shared = corpus.sparkSession.sparkContext.broadcast(dictionary)

    def concept_ids(text: str) -> Iterator[str]:
        return (match.concept_id for match in shared.value.find(text, tokenize(text)))

    return explode_strings(corpus, "text", concept_ids, "concept_id")


def link_by_post_id(
    corpus: DataFrame, links: DataFrame, concepts: Sequence[Concept]
) -> tuple[DataFrame, int]:
    """Another tool's `post_id` and `concept_id` rows as links, and how many of its ids are of no mined post."""
    if not corpus.groupBy("post_id").count().where("count > 1").isEmpty():
        raise InputError(
            "Different posts share an id, and linker.mmi names a post by that alone. Make the ids distinct."
        )
    ids = links.select("post_id").distinct()
    unmatched = ids.join(corpus, "post_id", "left_anti").count()
    if unmatched == ids.count():
        raise InputError(f"None of the {unmatched:,} ids in linker.mmi is the id of a mined post.")
    allowed = corpus.sparkSession.createDataFrame([(c.concept_id,) for c in concepts], "concept_id string")
    return links.join(allowed, "concept_id").join(corpus, "post_id").select(
        "post_key", "concept_id"
    ), unmatched
