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
    """Training learns which words surround medical terms from a random sample of about this many posts."""


class ChunkerSettings(Settings):
    method: Literal["rules", "spark-nlp", "problems"] = "rules"
    """How training cuts posts into phrases. `rules` uses built-in word patterns, `spark-nlp` finds noun
    phrases, and `problems` takes the words that mcn's tagger marks."""
    tagger: str = Field("pos_anc", min_length=1)
    """The part-of-speech tagger for `spark-nlp`. Give a pretrained tagger's name, a saved tagger's folder, or
    a `.conllu` file to train one on."""
    tagger_iterations: PositiveInt = 3
    """How many passes over a `.conllu` file train the part-of-speech tagger."""
    patterns: list[str] = Field(
        [
            "<JJ|JJR|VBG|VBN>*<NN|NNS|NNP>+",
            "<JJ>*<NN|NNS>+<IN><DT|PRP.>?<JJ>*<NN|NNS>+",
        ],
        min_length=1,
    )
    """The patterns of Penn Treebank tags that make a phrase for `spark-nlp`. `|` works only inside a tag."""


class FilterSettings(Settings):
    news: str | None = None
    """A file of non-medical articles, from which training learns which phrases to drop. Each line is one
    article, as plain text or as JSON with a `text` key. If unset, gensim's 300 news articles are used."""
    sample_size: int = Field(6000, ge=10)
    """The filter that keeps medical phrases learns from at most this many medical phrases, and as many from
    news."""
    news_share: float = Field(0.075, gt=0, lt=1)
    """The filter's threshold is set so that it keeps this share of the phrases in news articles that it has
    not seen. A higher value keeps more phrases."""
    gamma: PositiveFloat = 3.0
    """The gamma of the filter's support vector machine, which has an RBF kernel. A higher value fits the
    examples more closely."""
    c: PositiveFloat = 1.0
    """How heavily the filter's support vector machine is penalized for each example that it gets wrong."""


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
    """The file, folder or pattern that holds MetaMap's fielded MMI output, for `linker.method=metamap`."""
    mrconso: str | None = None
    """The `MRCONSO.RRF` that maps MetaMap's UMLS ids to your concepts. If unset, the terminology's own
    cross-references are used."""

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
    """What measures how similar a phrase and a concept are. `encoder` compares the phrase with the concept's
    terms, using `encoder.name`. `use` compares it with the concept's name, using the Universal Sentence
    Encoder."""
    # Up to this limit, Spark takes each partition's top k before it shuffles.
    k: int = Field(9, ge=1, le=1000)
    """Training keeps at most this many phrases for each concept."""
    min_score: float = Field(0.5, ge=-1, le=1)
    """A pair is dropped if its cosine similarity is below this, so that a rare concept gets few phrases
    rather than wrong ones."""
    max_score: float = Field(1.0, ge=-1, le=1)
    """A pair is dropped if its cosine similarity is above this. That happens before each concept's best
    phrases are chosen."""
    best_concept_only: bool = True
    """Whether a phrase is paired only with the most similar of the concepts that it shares a post with."""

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
