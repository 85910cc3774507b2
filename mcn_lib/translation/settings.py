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
    """The weight of each of a phrase pair's four log scores, which are its probability and its lexical weight
    in both directions."""
    language_model: float = 0.5
    """The weight of the translation's log probability."""
    distortion: float = 0.3
    """The cost of each lay word jumped over."""
    word: float = 1.0
    """The reward for each word of the translation."""
    phrase: float = 0.2
    """The reward for each phrase pair used."""


class TranslationSettings(Settings):
    ranker: RankerName = "top5MTr+vSim"
    """What a translator compares with each concept's name. docs/papers.md describes the choices."""
    vectors: Literal["one-hot", "cbow", "glove", "file"] = "one-hot"
    """The word vectors that are compared. `word_vectors.max_words` and `max_posts` bound them."""
    file: str | None = None
    """For `file`: word vectors in word2vec or GloVe format. Binary if named `.bin` or `.bin.gz`."""
    text: Literal["posts", "definitions"] = "posts"
    """What `cbow` and `glove` are trained on: `--posts`, or the terminology's terms and definitions."""
    dimensions: PositiveInt = 200
    """The size of trained vectors."""
    window: PositiveInt = 10
    """How many words on each side are a word's context."""
    cbow_epochs: PositiveInt = 5
    """Passes over the text. A small one gets more."""
    glove_epochs: PositiveInt = 15
    """Passes over the co-occurrence counts. Few counts get more."""
    alignment_iterations: PositiveInt = 5
    """The iterations of IBM Model 2, which follow twice as many of Model 1."""
    max_phrase_words: PositiveInt = 7
    """The longest entry of the phrase table, on either side."""
    language_model_order: int = Field(3, ge=2, le=6)
    """The words in an n-gram of the model of medical wording."""
    beam: PositiveInt = 100
    """How many partial translations the decoder tries for each number of words translated."""
    distortion_limit: NonNegativeInt = 6
    """The most words that the decoder may jump. 0 keeps the lay phrase's order."""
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
