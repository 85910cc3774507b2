"""What the record says of itself. A file that the latest manifest does not name is no part of it."""

from datetime import datetime

from pydantic import BaseModel

FORMAT_VERSION = 2

Files = dict[str, int]
"""The size of each file, by its path inside the record."""


class Counts(BaseModel):
    """docs/outputs.md describes each."""

    rows_read: int = 0
    scored: int = 0
    unchanged: int = 0
    duplicate: int = 0
    rejected: int = 0
    deleted: int = 0
    unmatched_deletions: int = 0
    relabelled: int = 0
    outdated: int = 0
    rescored: int = 0
    not_english: int = 0
    mentions: int = 0
    abstentions: int = 0
    parts_written: int = 0
    posts_in_table: int = 0
    mentions_in_table: int = 0


class Run(BaseModel):
    run: int
    started: datetime
    finished: datetime
    source: str | None
    model: str | None = None
    """Its folder. None in format 1."""
    model_id: str
    tagger_id: str | None = None
    """None in format 1, whose mentions have no role."""
    decisions_id: str | None = None
    mcn_version: str
    counts: Counts


class Part(BaseModel):
    files: Files
    posts: int
    mentions: int


class Layout(BaseModel):
    """How a source was read."""

    site: str | None
    fields: dict[str, list[str]]
    unread: list[str]

    def columns(self) -> set[str]:
        return {*self.unread, *(column for columns in self.fields.values() for column in columns)}


class Manifest(BaseModel):
    format_version: int = FORMAT_VERSION
    version: int = 0
    """Rises by one with each run and each compaction."""
    author_key_id: str | None = None
    parts: dict[int, Part] = {}
    ledger: list[Files] = []
    """Its segments, oldest first."""
    rejected: dict[int, Files] = {}
    """By run."""
    terminology: Files = {}
    searched_types: list[str] | None = None
    """The semantic types that the model looks for in posts. Empty is all, and None is unknown."""
    runs: list[Run] = []
    layouts: list[Layout] = []
    files_given: dict[int, int] = {}
    """A digest of each file that was given, under itself and under its names, so that a copy is known."""
    furthest: dict[int, int] = {}
    """For each post that a file began with, the last that such a file reached: their dates, or else their numbers."""
    erased_authors: list[str] | None = None
    """Their hashes. None until something is erased."""

    @property
    def posts(self) -> int:
        return sum(part.posts for part in self.parts.values())

    @property
    def model_id(self) -> str | None:
        return self.runs[-1].model_id if self.runs else None

    @property
    def tagger_id(self) -> str | None:
        return self.runs[-1].tagger_id if self.runs else None

    @property
    def decisions_id(self) -> str | None:
        return self.runs[-1].decisions_id if self.runs else None

    def files(self) -> Files:
        groups = [*(part.files for part in self.parts.values()), *self.ledger, *self.rejected.values()]
        return {name: size for files in (*groups, self.terminology) for name, size in files.items()}
