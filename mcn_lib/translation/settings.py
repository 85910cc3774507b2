"""The `translation` section of the config."""

from typing import Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from mcn_lib.encoders.settings import WordVectorSettings
from mcn_lib.linking.settings import LabelSettings, NormalizerSettings
from mcn_lib.mining.settings import MiningSettings
from mcn_lib.posts.settings import PostsSettings
from mcn_lib.settings import Settings

RankerName = Literal["vSim", "bestMT", "top5MT", "top5MTr", "bestMT+vSim", "top5MT+vSim", "top5MTr+vSim"]

READ_AT_INFERENCE = {"ranker", "beam", "distortion_limit", "weights"}


class Weights(Settings):
    """The defaults are those of Moses before tuning, as in the paper."""

    table: float = 0.2
    """How much each of a phrase pair's four scores counts in choosing a translation. They are the logarithms
    of its probability and its lexical weight, in both directions."""
    language_model: float = 0.5
    """How much it counts that a translation reads like medical wording."""
    distortion: float = 0.3
    """The penalty for each word of the patient's phrase that a translation jumps over."""
    word: float = 1.0
    """The reward for each word of a translation. A higher value favours longer translations."""
    phrase: float = 0.2
    """The reward for each phrase pair that a translation uses. A higher value favours shorter pairs."""


class TranslationSettings(Settings):
    ranker: RankerName = "top5MTr+vSim"
    """What a translator compares with each concept's name. docs/papers.md describes the choices."""
    vectors: Literal["one-hot", "cbow", "glove", "file"] = "one-hot"
    """The word vectors with which a translator compares phrases. `word_vectors.max_words` and
    `word_vectors.max_posts` limit them."""
    file: str | None = None
    """The word vectors for `translation.vectors=file`, in word2vec or GloVe format. They are read as binary
    if the name ends in `.bin` or `.bin.gz`."""
    text: Literal["posts", "definitions"] = "posts"
    """Whether `cbow` and `glove` vectors are trained on `--posts`, or on the terminology's terms and
    definitions."""
    dimensions: PositiveInt = 200
    """How many numbers each trained word vector has."""
    window: PositiveInt = 10
    """Word vectors are learned from this many words on each side of a word."""
    cbow_epochs: PositiveInt = 5
    """How many passes over the text train `cbow` vectors. A small text gets more."""
    glove_epochs: PositiveInt = 15
    """How many passes over the counts of neighbouring words train `glove` vectors. A small text gets more."""
    alignment_iterations: PositiveInt = 5
    """How many rounds of IBM Model 2 align patients' words with medical ones. Twice as many rounds of Model 1
    come first."""
    max_phrase_words: PositiveInt = 7
    """Each side of a learned phrase pair has at most this many words."""
    language_model_order: int = Field(3, ge=2, le=6)
    """The model of medical wording counts runs of up to this many words."""
    beam: PositiveInt = 100
    """How many partial translations are kept at each step. A higher value is slower and searches more
    widely."""
    distortion_limit: NonNegativeInt = 6
    """A translation may jump over at most this many words. 0 keeps the patient's word order."""
    weights: Weights = Weights()

    @model_validator(mode="after")
    def _file_goes_with_its_choice(self) -> Self:
        if self.vectors == "file" and not self.file:
            raise ValueError("the vectors `file` need translation.file")
        if self.file and "vectors" not in self.model_fields_set:
            raise ValueError("translation.file is read only with translation.vectors=file")
        return self


class TranslatorConfig(Settings):
    """The sections that a translator stores."""

    seed: int
    translation: TranslationSettings
    normalizer: NormalizerSettings


class TranslationTrainingConfig(TranslatorConfig):
    labels: LabelSettings
    posts: PostsSettings
    mining: MiningSettings
    word_vectors: WordVectorSettings
