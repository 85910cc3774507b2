"""What a model reads of a post and finds in it, as Arrow columns."""

import pyarrow as pa

KEY = ("site", "post_id")
WORDS = ("title", "text")

CANDIDATE = pa.struct({"concept_id": pa.string(), "name": pa.string(), "score": pa.float64()})
MENTION = pa.struct(
    {
        "field": pa.string(),
        "start": pa.int32(),
        "end": pa.int32(),
        "text": pa.string(),
        "concept_id": pa.string(),
        "name": pa.string(),
        "score": pa.float64(),
        "candidates": pa.list_(CANDIDATE),
        "role": pa.string(),
        "negated": pa.bool_(),
        "hypothetical": pa.bool_(),
        "experiencer": pa.string(),
        "model_id": pa.string(),
        "reviewed": pa.bool_(),
        "column": pa.string(),
    }
)
FACT = pa.struct(
    {
        "field": pa.string(),
        "start": pa.int32(),
        "end": pa.int32(),
        "kind": pa.string(),
        "confidence": pa.float64(),
    }
)
READING = pa.schema(
    {
        "english": pa.bool_(),
        "abstentions": pa.list_(pa.string()),
        "mentions": pa.list_(MENTION),
        "facts": pa.list_(FACT),
    }
)
