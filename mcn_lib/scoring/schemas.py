"""The columns of the tables. docs/outputs.md describes each."""

import pyarrow as pa

from mcn_lib.normalizer.schemas import KEY, MENTION, READING, WORDS
from mcn_lib.posts.schema import SCHEMA as INPUT
from mcn_lib.scoring.manifest import Counts

TABLES = ("mentions", "posts", "rejected", "runs")

LABELS = (
    "forum",
    "thread_id",
    "url",
    "drug",
    "condition",
    "date",
    "edited",
    "age",
    "sex",
    "rating",
    "country",
    "dose",
)
POST = (*KEY, *WORDS, *LABELS, "author", "extra", "sections")
HISTORY = pa.schema({"first_run": pa.int32(), "changed_run": pa.int32()})

_TIME = pa.timestamp("us", "UTC")
MENTIONS = pa.schema([*map(INPUT.field, KEY), *MENTION])
POSTS = pa.schema([*map(INPUT.field, POST), *HISTORY, READING.field("english"), READING.field("abstentions")])
REJECTED = pa.schema(
    {
        "run": pa.int32(),
        "file": pa.string(),
        "position": pa.int64(),
        "reason": pa.string(),
        "row": pa.string(),
    }
)
RUNS = pa.schema(
    {"run": pa.int32(), "started": _TIME, "finished": _TIME}
    | dict.fromkeys(("source", "model_id", "tagger_id", "decisions_id", "mcn_version"), pa.string())
    | dict.fromkeys(Counts.model_fields, pa.int64())
)

UNREVIEWED = pa.struct([READING.field("abstentions"), READING.field("mentions")])
STORED_POSTS = pa.schema(
    [
        *POSTS,
        READING.field("mentions"),
        READING.field("facts"),
        ("unreviewed", UNREVIEWED),
        ("in_part", pa.int32()),
        ("read_in_run", pa.int32()),
    ]
)
"""The record's own, from which `posts` and `mentions` derive."""
