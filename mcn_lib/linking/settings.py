"""The `normalizer` section of the config, which a model folder stores, and the `labels` section."""

from typing import Literal

from pydantic import Field, PositiveInt

from mcn_lib.files.source import Encoding
from mcn_lib.settings import Settings


class NormalizerSettings(Settings):
    search: Literal["terms", "targets"] = "terms"
    """Whether a phrase is compared with every name and synonym (`terms`), or with one vector for each
    concept, as in the paper (`targets`)."""
    candidates: PositiveInt = 5
    """How many ranked concepts a result lists."""
    center_weight: float = Field(0.45, ge=0, le=1)
    """How much of a score comes from the average of a concept's wordings. The rest comes from its closest
    single term."""
    lay_wording: bool = True
    """Whether that average also takes in the phrases from your posts that closely match the concept. It takes
    effect when a model is built or updated."""
    prior_weight: float = Field(0.03, ge=0, le=1)
    """How much a concept's score is lowered for being rare in the training posts. This never overrides an
    exact name or synonym."""
    near_synonyms: bool = True
    """Whether to use an OBO file's related, broad and narrow synonyms, where the encoder agrees with them."""
    spelling: bool = True
    """Also try each phrase with its spelling corrected, by the words of the terminology and the posts."""
    min_score: float | None = Field(None, ge=-1, le=1)
    """`mcn normalize` gives no concept if the best score is below this. If unset, the model's own threshold
    applies."""
    min_mention_confidence: float = Field(0.5, gt=0, lt=1)
    """How sure mcn must be to report a mention that is not an exact term of the terminology. A higher value
    gives fewer wrong mentions, and misses more right ones. Changing it needs `scoring.rescore`."""
    quantize: bool = True
    """Whether the encoder runs with 8-bit numbers on a CPU, which is faster. It takes effect when a model is
    built."""
    exact_search_terms: PositiveInt = 10_000
    """A terminology with more terms than this is searched by a faster, approximate method. It takes effect
    when a model is built or updated."""
    gpu: bool = False
    """Whether to encode phrases on the first GPU. A Spark task ignores this, and uses a GPU if Spark gives it
    one."""


FIXED_WHEN_BUILT = ("lay_wording", "quantize", "exact_search_terms")


class LabelSettings(Settings):
    file: str | None = None
    """A table of phrases that people have coded, for the model to learn from. `--labels` sets it."""
    encoding: Encoding | None = None
    """The encoding of `labels.file`, if it is not UTF-8."""
    unknown_ids: Literal["error", "skip"] = "error"
    """What to do with a label whose id the terminology lacks."""
