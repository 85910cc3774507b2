"""The `encoder` and `word_vectors` sections of the config."""

from typing import Literal

from pydantic import Field, PositiveInt

from mcn_lib.settings import Settings


class EncoderSettings(Settings):
    name: str = Field("sentence-transformers/all-MiniLM-L6-v2", min_length=1)
    """The language model that compares phrases by meaning, as a Hugging Face name or a local folder."""
    pooling: Literal["mean", "cls"] | None = None
    """How the vectors of a phrase's tokens are combined into one. If unset, the model's own files decide.
    Where they do not say, it is `cls` for SapBERT and `mean` for other models."""
    prefix: str | None = None
    """Text to put before every phrase and term, such as `query: ` for E5. If unset, it is taken from the
    model's `config_sentence_transformers.json`, or else from its model card. An empty string means no
    prefix."""
    max_tokens: int = Field(32, ge=4, le=512)
    """Longer phrases are cut to this many tokens, which include the prefix."""


class WordVectorSettings(Settings):
    file: str | None = None
    """A file of word vectors in word2vec format, which is read as binary if its name ends in `.bin` or
    `.bin.gz`. If unset, the vectors are trained on the posts."""
    dimensions: PositiveInt = 100
    """How many numbers each trained word vector has."""
    epochs: PositiveInt = 3
    """How many passes over the posts train the word vectors. A small set of posts gets more."""
    max_posts: PositiveInt = 150_000
    """Word vectors are trained on a random sample of about this many posts, which limits time and memory."""
    max_words: PositiveInt = 200_000
    """Keep only this many of the most frequent words, since every worker holds them."""
