"""The `report` and `review` sections of the config."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field, PositiveInt

from mcn_lib.errors import InputError
from mcn_lib.linking.settings import NormalizerSettings
from mcn_lib.mining.settings import MiningSettings
from mcn_lib.reporting.drugs import DrugSettings
from mcn_lib.reporting.expected import ExpectedSettings
from mcn_lib.reporting.groups import GroupSettings
from mcn_lib.settings import Settings

TREND_GROUPINGS = ("drug", "site", "forum", "condition", "age", "sex")
GROUPINGS = (*TREND_GROUPINGS, "month", "role")


def groupings(by: Sequence[str], allowed: Sequence[str]) -> list[str]:
    """Each of `by` may be several, with commas between."""
    names = [
        name.strip() for name in (by if isinstance(by, str) else ",".join(by)).split(",") if name.strip()
    ]
    if unknown := [name for name in names if name not in allowed]:
        raise InputError(f"This table cannot be split by {unknown[0]}. Choose from {', '.join(allowed)}.")
    return list(dict.fromkeys(names))


class ReportSettings(DrugSettings, ExpectedSettings, GroupSettings):
    include: list[Literal["negated", "hypothetical", "other"]] = []
    """Kinds of mention to count, beside the affirmed ones about the writer or the person who takes the drug."""
    min_posts: PositiveInt = 3
    """A signal needs this many cases. So does a row of a table, unless its concept is serious or watched."""
    watch: list[str] = []
    """Ids or names of concepts that show from a single post, as do the concepts below them."""
    watch_file: str | None = None
    """More of those, one a line. `--watch` sets it."""
    drugs_in_text: Literal["unless_column", "always", "never"] = "unless_column"
    """When a post counts for the drugs that its text names. By default, only if it has no `drug`."""
    comparator: list[str] = []
    """The drugs that each is compared with. Empty: all other drugs."""
    strata: list[Literal["site", "year", "condition", "age", "sex"]] = ["site", "year"]
    """Expected counts are taken among the cases that share these."""
    model: str | None = None
    """The model that reads labels' text. Null: the one that scored the posts, if it is still where it was."""
    drugs: list[str] = []
    """The drugs of the report and the digest. Empty: all, or for the report the 100 commonest. `--drug` sets it."""
    text: bool = True
    """Whether the report and the digest hold posts, phrases and the names of forums. `--no-text` leaves them out."""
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
