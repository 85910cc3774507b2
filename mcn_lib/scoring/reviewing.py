"""The Spark side of review. A post that a decision changes keeps the model's own reading beside the new one,
so that a later decision starts from that again."""

from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame

from mcn_lib.normalizer.schemas import WORDS
from mcn_lib.normalizer.sections import in_its_section
from mcn_lib.scoring.overruling import Overruler
from mcn_lib.scoring.schemas import STORED_POSTS
from mcn_lib.spark.batches import plain_rows

_CHANGED = ("abstentions", "mentions", "unreviewed")


def with_decisions(posts: DataFrame, overruler: Overruler) -> DataFrame:
    def overrule(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            names = batch.schema.names
            rows = [
                _overruled(post, overruler)
                for post in plain_rows(batch.select([*WORDS, "english", "sections", *_CHANGED]))
            ]
            new = {
                name: pa.array([row[name] for row in rows], STORED_POSTS.field(name).type)
                for name in _CHANGED
            }
            yield pa.RecordBatch.from_arrays([new.get(name, batch[name]) for name in names], names)

    return posts.mapInArrow(overrule, posts.schema)


def _overruled(post: dict[str, Any], overruler: Overruler) -> dict[str, Any]:
    if not post["english"]:
        return post
    own = post["unreviewed"] or {"abstentions": post["abstentions"], "mentions": post["mentions"]}
    mentions = overruler.mentions(post["title"] or "", post["text"] or "", own["mentions"])
    decided = {
        "abstentions": overruler.abstentions(own["abstentions"]),
        "mentions": [in_its_section(mention, post["sections"]) for mention in mentions],
    }
    return decided | {"unreviewed": None if decided == own else own}
