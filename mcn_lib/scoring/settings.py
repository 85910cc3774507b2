"""The `scoring` section of the config."""

from datetime import UTC, datetime
from typing import Literal

from pydantic import Field, field_validator

from mcn_lib.linking.settings import NormalizerSettings
from mcn_lib.posts.settings import PostsSettings
from mcn_lib.settings import Settings


class ScoringSettings(Settings):
    rescore: bool = False
    """If the model has changed, score the stored posts again. Without it, a changed model is refused."""

    forget_authors: bool = False
    """If the author secret has changed or gone, drop the stored authors. Without it, such a run is refused."""

    trust_ids: bool = False
    """Take every row that has a stored post's id for an edit of it. Without it, an unrelated one is refused."""

    as_of: datetime | None = None
    """The time that stands for a file's where the posts are a DataFrame or a table. Unset: the run's start."""

    format: Literal["parquet", "delta"] = "parquet"
    """Of the tables `mentions` and `posts`. Delta tables can be read during a run."""

    posts_per_part: int = Field(5000, ge=1)
    """About how many posts share a file. An edit or a deletion rewrites the files that hold its post."""

    compact_every: int = Field(10, ge=1)
    """The ledger's files are merged once there are more than this. Delta tables are vacuumed once in as many runs."""

    rejected_runs: int = Field(30, ge=1)
    """The table `rejected` keeps the rows of this many runs."""

    lock_minutes: float = Field(10, gt=0)
    """A run that has not renewed its lock for this long is taken for dead."""

    @field_validator("as_of")
    @classmethod
    def _in_utc(cls, moment: datetime | None) -> datetime | None:
        return moment and (moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC))


class ScoringConfig(Settings):
    scoring: ScoringSettings
    posts: PostsSettings
    normalizer: NormalizerSettings
