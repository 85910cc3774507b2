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
    """Kinds of mention to count that are normally left out. `other` means other people's problems."""
    min_posts: PositiveInt = 3
    """The fewest cases that make a signal. Rarer reactions are also hidden from the report and from the table
    of signals, unless they are serious or watched. The report also shows those that are new."""
    watch: list[str] = []
    """Names or ids of concepts to show from their first report. Narrower concepts are included."""
    watch_file: str | None = None
    """A text file of more concepts to watch, one on each line. `--watch` sets it."""
    drugs_in_text: Literal["unless_column", "always", "never"] = "unless_column"
    """When a post counts for the drugs that its text names. By default, it does so only if its `drug` column
    is empty."""
    comparator: list[str] = []
    """The drugs to compare with when looking for signals. If the list is empty, all other drugs are used."""
    strata: list[Literal["site", "year", "condition", "age", "sex"]] = ["site", "year"]
    """Expected counts are worked out among cases that have these in common. Add `condition` to compare
    patients who have the same illness."""
    model: str | None = None
    """The model that reads the text of drug labels. If unset, it is the model that scored the posts, provided
    that it has not been moved."""
    drugs: list[str] = []
    """The drugs that the report and the digest cover. If the list is empty, the digest covers all drugs, and
    the report covers as many as fit. `--drug` sets it."""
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
    """A review sheet lists the phrases that score less than this, and those that matched no concept."""


class ReportingConfig(Settings):
    report: ReportSettings
    review: ReviewSettings
    normalizer: NormalizerSettings
    mining: MiningSettings
