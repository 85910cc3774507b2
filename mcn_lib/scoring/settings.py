"""The `scoring` section of the config."""

from datetime import UTC, datetime
from typing import Literal

from pydantic import Field, field_validator

from mcn_lib.linking.settings import NormalizerSettings
from mcn_lib.posts.settings import PostsSettings
from mcn_lib.settings import Settings


class ScoringSettings(Settings):
    rescore: bool = False
    """Whether to score the stored posts again when the model has changed. Without this, a run with a
    different model is refused."""

    forget_authors: bool = False
    """Whether to drop the stored authors when the author secret has changed or is missing. Without this, such
    a run is refused."""

    trust_ids: bool = False
    """Whether a row with a stored post's id is always an edit of that post. Without this, a run is refused if
    the two look unrelated."""

    as_of: datetime | None = None
    """The time at which a DataFrame or a table of posts was exported, which helps to tell newer versions from
    older ones. If unset, it is the start of the run."""

    format: Literal["parquet", "delta"] = "parquet"
    """The format of the `mentions` and `posts` tables. Delta tables can be queried safely during a run."""

    posts_per_part: int = Field(5000, ge=1)
    """About how many posts are stored in one file. An edit or a deletion rewrites the whole file, so lower
    this if your dumps change many old posts."""

    compact_every: int = Field(10, ge=1)
    """The files that index the stored posts are merged once there are more than this many. Delta tables are
    vacuumed once in this many runs."""

    rejected_runs: int = Field(30, ge=1)
    """The table `rejected` keeps the rows of this many runs."""

    lock_minutes: float = Field(10, gt=0)
    """A run that has shown no sign of life for this many minutes is taken to have crashed, and no longer
    blocks other runs."""

    @field_validator("as_of")
    @classmethod
    def _in_utc(cls, moment: datetime | None) -> datetime | None:
        return moment and (moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC))


class ScoringConfig(Settings):
    scoring: ScoringSettings
    posts: PostsSettings
    normalizer: NormalizerSettings
