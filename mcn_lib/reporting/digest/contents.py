"""What a digest holds, which is also its JSON. docs/nightly.md describes its sections."""

import datetime
from typing import Literal

from pydantic import BaseModel


class SeriousCase(BaseModel):
    drug: str
    status: Literal["new", "follow-up", "edited", "newly flagged"]
    why_serious: list[str]
    reactions: list[str]
    unlabelled: list[str] | None
    outcome: str | None
    case_id: str | None = None
    date: datetime.date | None = None
    age: str | None = None
    sex: str | None = None
    carer: bool | None = None
    dose: str | None = None
    text: str | None = None
    site: str | None = None
    post_id: str | None = None
    url: str | None = None


class Pair(BaseModel):
    drug: str
    concept_id: str
    name: str
    cases: int = 0
    expected: float | None = None
    ic_low: float | None = None
    serious: bool = False
    labelled: bool | None = None
    indication: bool = False


class Totals(BaseModel):
    """The lists are cut short on a very large night, and these are not."""

    serious_cases: int
    first_pairs: int
    signals_appeared: int
    signals_went: int


class Digest(BaseModel):
    mcn_digest: int = 1
    summary: str
    since_run: int
    last_run: int
    finished: datetime.datetime
    drugs: list[str]
    posts_read: int
    posts_deleted: int
    totals: Totals
    serious_cases: list[SeriousCase]
    first_pairs: list[Pair]
    signals_appeared: list[Pair]
    signals_went: list[Pair]
    trouble: list[str]
    notes: list[str]

    @property
    def is_quiet(self) -> bool:
        return not (any(self.totals.model_dump().values()) or self.trouble)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
