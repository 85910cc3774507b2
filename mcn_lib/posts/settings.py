"""The `posts` section of the config."""

import datetime
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from mcn_lib.files.source import Encoding
from mcn_lib.settings import Settings

Column = Literal[
    "text", "id", "site", "title", "date", "edited", "deleted", "author", "forum", "thread_id", "url", "drug",
    "condition", "age", "sex", "rating", "country", "dose",
]  # fmt: skip
Format = Literal["jsonl", "json", "csv", "tsv", "xlsx", "parquet", "text", "stackexchange"]
DateOrder = Literal["day_first", "month_first"]


class PostsSettings(Settings):
    format: Format | None = None
    """How to read every file. If unset, each file's name and first characters decide."""

    columns: dict[Column, str | list[str] | None] = Field({})
    """Which column of your file holds each field, as in `{text: story}`. A list of columns takes the first
    that has a value, and null ignores a field."""

    text_columns: list[str] = []
    """The columns to join into a post's text, in this order, if the patient's words are spread over
    several."""

    keep: list[str] = []
    """Other columns to store with each post. They go into the `extra` column of the `posts` table."""

    records: str | None = None
    """Where the posts are inside a JSON document, such as `result.threads.replies`, if mcn does not find
    them."""

    site: str | None = None
    """The site to give posts that name none. Set it when you score several forums whose ids overlap."""

    encoding: Encoding | None = None
    """The encoding of text files that are not UTF-8, such as `cp1252` or `utf-16`."""

    sheet: str | None = None
    """The sheet to read, where several in a workbook hold a text column."""

    backslash_escapes: bool = False
    """Set this if your CSV or TSV files put a backslash before a quote, as Spark and MySQL do."""

    date_order: DateOrder | None = None
    """How to read a date such as 01/02/2024. If unset, the file's other dates decide."""

    date_format: str | None = None
    """A `strptime` pattern, such as `%Y%m%d %H%M`, tried on each date before the usual spellings."""

    max_post_characters: int = Field(200_000, ge=1, le=2_000_000)
    """A post whose title and text together are longer than this is rejected."""

    max_unpack_ratio: float = Field(200, ge=1)
    """A large packed file is refused once it unpacks to more than this many times its size."""

    max_rejected_share: float = Field(0.05, ge=0, le=1)
    """The job stops if more than this share of the input rows cannot be read."""

    @field_validator("columns")
    @classmethod
    def _keeps_text(
        cls, columns: dict[Column, str | list[str] | None]
    ) -> dict[Column, str | list[str] | None]:
        if "text" in columns and not columns["text"]:
            raise ValueError("text cannot be left out")
        return columns

    @model_validator(mode="after")
    def _names_the_text_once(self) -> Self:
        if self.text_columns and "text" in self.columns:
            raise ValueError("give either text_columns or columns.text")
        return self

    @field_validator("date_format")
    @classmethod
    def _is_a_pattern(cls, pattern: str | None) -> str | None:
        if pattern is not None:
            sample = datetime.datetime(2001, 2, 3, tzinfo=datetime.UTC)
            if datetime.datetime.strptime(sample.strftime(pattern), pattern).year != sample.year:
                raise ValueError("it needs a year, as %Y or %y")
        return pattern
