"""The `report` and `review` sections of the config."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field, PositiveInt

from mcn_lib.errors import InputError
from mcn_lib.files.source import Encoding
from mcn_lib.linking.settings import NormalizerSettings
from mcn_lib.mining.settings import MiningSettings
from mcn_lib.settings import Settings

TREND_GROUPINGS = ("drug", "site", "forum")
GROUPINGS = (*TREND_GROUPINGS, "month", "role")


def groupings(by: Sequence[str], allowed: Sequence[str]) -> list[str]:
    """Each of `by` may be several, with commas between."""
    names = [
        name.strip() for name in (by if isinstance(by, str) else ",".join(by)).split(",") if name.strip()
    ]
    if unknown := [name for name in names if name not in allowed]:
        raise InputError(f"This table cannot be split by {unknown[0]}. Choose from {', '.join(allowed)}.")
    return list(dict.fromkeys(names))


class ReportSettings(Settings):
    include: list[Literal["negated", "hypothetical", "other"]] = []
    """Kinds of mention to count, beside the affirmed ones about the writer."""
    min_posts: PositiveInt = 3
    """An odds ratio, a trend or a row of the report needs this many posts, unless its concept is watched."""
    watch: list[str] = []
    """Ids or names of concepts that show from a single post, as do the concepts below them."""
    watch_file: str | None = None
    """More of those, one a line. `--watch` sets it."""
    encoding: Encoding | None = None
    """Of that file, if it is not UTF-8."""
    drugs_in_text: Literal["unless_column", "always", "never"] = "unless_column"
    """When a post counts for the drugs that its text names. By default, only if it has no `drug`."""
    drug_names: dict[str, str | None] = {}
    """Names to add or correct, each with its ingredients, as in `{vicodin: hydrocodone + acetaminophen}`. Null marks
    a name that is no drug."""
    comparator: list[str] = []
    """The drugs that an odds ratio compares with. Empty: all other drugs."""
    drugs: list[str] = []
    """The drugs that the report offers. Empty: the 100 with the most posts. `--drug` sets it."""
    text: bool = True
    """Whether the report holds example posts, phrases and the names of forums. `--no-text` leaves them out."""
    guard_formulas: bool = True
    """In a CSV export, put `'` before text that a spreadsheet would take for a formula."""


class ReviewSettings(Settings):
    phrases: int = Field(200, ge=1, le=10_000)
    """How many phrases a review sheet lists."""
    min_posts: PositiveInt = 2
    """A phrase needs this many posts to be listed."""
    sure_score: float = Field(0.85, ge=-1)
    """A mention that scores less is uncertain, as is every phrase on which the model abstains."""


class ReportingConfig(Settings):
    report: ReportSettings
    review: ReviewSettings
    normalizer: NormalizerSettings
    mining: MiningSettings
