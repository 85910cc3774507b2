"""The sections of the config that mining reads."""

from typing import Literal, Self

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from mcn_lib.encoders.settings import WordVectorSettings
from mcn_lib.files import read_lines
from mcn_lib.posts.settings import PostsSettings
from mcn_lib.settings import Settings
from mcn_lib.targets.settings import PretrainedSettings


class MiningSettings(Settings):
    min_post_characters: NonNegativeInt = 100
    """Training skips posts that are shorter than this. The title counts, and markup does not."""
    min_phrase_posts: PositiveInt = 5
    """A model learns a phrase from posts only if this many different people wrote it, which protects
    patients' privacy. A post with no author counts as one person."""
    max_phrases: PositiveInt = 100_000
    """A model learns how patients use its concepts from this many of the commonest medical phrases."""
    context_posts: PositiveInt = 60_000
    """The words around terms are gathered from a seeded sample of about this many posts."""


class ChunkerSettings(Settings):
    method: Literal["rules", "spark-nlp", "problems"] = "rules"
    """How posts are cut into phrases. `problems` takes the spans that the tagger marks."""
    tagger: str = Field("pos_anc", min_length=1)
    """For `spark-nlp`: a pretrained tagger's name, a saved tagger's folder, or a `.conllu` file to train one on."""
    tagger_iterations: PositiveInt = 3
    """For `spark-nlp`: passes over the CoNLL-U file."""
    patterns: list[str] = Field(
        [
            "<JJ|JJR|VBG|VBN>*<NN|NNS|NNP>+",
            "<JJ>*<NN|NNS>+<IN><DT|PRP.>?<JJ>*<NN|NNS>+",
        ],
        min_length=1,
    )
    """For `spark-nlp`: the Chunker's patterns over Penn Treebank tags. `|` works only inside a tag."""


class FilterSettings(Settings):
    news: str | None = None
    """Non-medical text: an article a line, plain or as JSON Lines with a `text` key. Unset: gensim's 300 articles."""
    sample_size: int = Field(6000, ge=10)
    """The most phrases of each class that the SVM is fitted on."""
    news_share: float = Field(0.075, gt=0, lt=1)
    """The SVM's threshold is set so that it keeps this share of the phrases of held-out news articles."""
    gamma: PositiveFloat = 3.0
    """The width of the RBF kernel, over unit vectors."""
    c: PositiveFloat = 1.0
    """The SVM's penalty for errors."""


class LinkerSettings(Settings):
    method: Literal["dictionary", "metamap"] = "dictionary"
    """How training finds the concepts in a post: by exact match, or from MetaMap's output."""
    semantic_types: list[str] | None = None
    """Only concepts of these types are looked for in posts. If unset, they are the terminology's clinical
    types. An empty list means all types."""
    stop_terms: list[str] = []
    """Words or phrases that should never count as a mention, in addition to the built-in list."""
    stop_file: str | None = None
    """A text file of more stop terms, one on each line."""
    mmi: str | None = None
    """For `metamap`: its fielded MMI output, as a file, folder or glob."""
    mrconso: str | None = None
    """For `metamap`: the MRCONSO.RRF that maps CUIs to concepts. Unset: the terminology's cross-references do."""

    @model_validator(mode="after")
    def _metamap_has_output(self) -> Self:
        if self.method == "metamap" and not self.mmi:
            raise ValueError("the metamap linker needs linker.mmi")
        return self

    def self_contained(self) -> Self:
        """A model folder needs no other file, so the terms of the user's stop file move into its settings."""
        from_file = read_lines(self.stop_file, "linker.stop_file", setting=None) if self.stop_file else ()
        return self.model_copy(
            update={"stop_terms": sorted({*self.stop_terms, *from_file}), "stop_file": None}
        )


class PairSettings(Settings):
    encoder: Literal["encoder", "use"] = "encoder"
    """What scores a pair: `encoder.name` over a concept's terms, or the Universal Sentence Encoder over its name."""
    # Up to this limit, Spark takes each partition's top k before it shuffles.
    k: int = Field(9, ge=1, le=1000)
    """The most phrases kept for one concept."""
    min_score: float = Field(0.5, ge=-1, le=1)
    """Pairs with a lower cosine are dropped, so that a rare concept gets few phrases rather than wrong ones."""
    max_score: float = Field(1.0, ge=-1, le=1)
    """Pairs with a higher cosine are dropped before the top k are taken."""
    best_concept_only: bool = True
    """Pair a phrase only with the closest of the concepts that it shares a post with."""

    @model_validator(mode="after")
    def _scores_in_order(self) -> Self:
        if self.min_score >= self.max_score:
            raise ValueError("min_score must be below max_score")
        return self


class MiningConfig(Settings):
    seed: int
    lay_vocabulary: bool
    posts: PostsSettings
    mining: MiningSettings
    chunker: ChunkerSettings
    word_vectors: WordVectorSettings
    filter: FilterSettings
    linker: LinkerSettings
    pairs: PairSettings
    pretrained: PretrainedSettings
