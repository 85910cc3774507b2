"""The `normalizer` section of the config, which a model folder stores, and the `labels` section."""

from typing import Literal

from pydantic import Field, PositiveInt

from mcn_lib.files.source import Encoding
from mcn_lib.settings import Settings


class NormalizerSettings(Settings):
    search: Literal["terms", "targets"] = "terms"
    """What a phrase is compared with: every name and synonym, or only each concept's target, as in the paper."""
    candidates: PositiveInt = 5
    """How many ranked concepts a result lists."""
    center_weight: float = Field(0.45, ge=0, le=1)
    """The part of a score that comes from a concept's center. The rest is from its nearest term."""
    lay_wording: bool = True
    """Move each center towards the phrases of the posts that closely match it. Fixed when built or updated."""
    prior_weight: float = Field(0.03, ge=0, le=1)
    """How much a concept loses for being rare in the posts. It never outweighs a name or synonym."""
    near_synonyms: bool = True
    """Use an OBO file's synonyms that are not EXACT, where the encoder agrees with them."""
    spelling: bool = True
    """Also try each phrase with its spelling corrected, by the words of the terminology and the posts."""
    min_score: float | None = Field(None, ge=-1, le=1)
    """`normalize` abstains below this score. Unset: the model's own threshold."""
    min_mention_confidence: float = Field(0.5, gt=0, lt=1)
    """`annotate` reports a span that is no term only if it is this likely right. Raise it for precision."""
    quantize: bool = True
    """Run the encoder in 8-bit integers on a CPU. Fixed when the model is built."""
    exact_search_terms: PositiveInt = 10_000
    """With more terms than this, search is approximate. Fixed when the model is built or updated."""
    gpu: bool = False
    """Encode on this process's first GPU. A Spark task uses the one that Spark gives it, whatever this says."""


FIXED_WHEN_BUILT = ("lay_wording", "quantize", "exact_search_terms")


class LabelSettings(Settings):
    file: str | None = None
    """Phrases with the ids that people gave them, to learn from and to calibrate on. `--labels` sets it."""
    encoding: Encoding | None = None
    """Of that file, if it is not UTF-8."""
    unknown_ids: Literal["error", "skip"] = "error"
    """What to do with a label whose id the terminology lacks."""
