"""The `encoder` and `word_vectors` sections of the config."""

from typing import Literal

from pydantic import Field, PositiveInt

from mcn_lib.settings import Settings


class EncoderSettings(Settings):
    name: str = Field("sentence-transformers/all-MiniLM-L6-v2", min_length=1)
    """A Hugging Face model, or a folder holding one. It ranks pairs, embeds targets, and is what is trained."""
    pooling: Literal["mean", "cls"] | None = None
    """How token vectors become one. Unset: as the model's files say; else `cls` for SapBERT, `mean` for others."""
    prefix: str | None = None
    """Put before every phrase and term, such as `query: ` for E5. Unset: as the model's files say."""
    max_tokens: int = Field(32, ge=4, le=512)
    """Longer phrases are cut to this many tokens, which include the prefix."""


class WordVectorSettings(Settings):
    file: str | None = None
    """Vectors in word2vec format, binary if named `.bin` or `.bin.gz`. Unset: they are trained on the posts."""
    dimensions: PositiveInt = 100
    """The size of trained vectors."""
    epochs: PositiveInt = 3
    """Passes over the posts. A small corpus gets more."""
    max_posts: PositiveInt = 150_000
    """Train on a seeded sample of about this many posts, which bounds time and memory."""
    max_words: PositiveInt = 200_000
    """Keep only this many of the most frequent words, since every worker holds them."""
