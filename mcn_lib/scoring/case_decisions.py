"""The stored decisions on single cases. Each hand-back adds a numbered file, and the last file stands.

A case is named by digests, so the files hold no post's id or text.
"""

from collections.abc import Iterable
from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel
from upath import UPath

from mcn_lib.files import storage
from mcn_lib.files.versions import Journal
from mcn_lib.scoring.decisions import read_last, write_next

_FOLDER = "case_decisions"
_OF_A_POST, _OF_THE_REST = 14, 6


class CaseDecision(BaseModel):
    decision: Literal["confirm", "correct", "dismiss", "undo"]
    reviewer: str
    reason: str | None
    decided: datetime
    wording: str
    """Of the post as it was reviewed. The decision lapses if that is edited."""
    kept: dict[str, Any] = {}
    """The cells that the reviewer left as they were. `reactions` holds ids."""
    changed: dict[str, Any] = {}


class CaseDecisions(BaseModel):
    format_version: int = 1
    cases: dict[str, list[CaseDecision]] = {}
    """Oldest first."""

    def standing(self) -> dict[str, CaseDecision]:
        return {id_: history[-1] for id_, history in self.cases.items() if history[-1].decision != "undo"}


def case_id(site: str | None, post_id: str, drug: str) -> str:
    """It starts with a letter, so that no spreadsheet takes it for a number."""
    return f"{_of_post(site, post_id)}-{storage.digest(drug)[:_OF_THE_REST]}"


def wording_of(title: str | None, text: str | None) -> str:
    return storage.digest(title or "", text or "")[:_OF_THE_REST]


def read_case_decisions(out: UPath) -> tuple[int, CaseDecisions]:
    return read_last(Journal(out / _FOLDER), CaseDecisions)


def write_case_decisions(out: UPath, after: int, decisions: CaseDecisions) -> None:
    write_next(Journal(out / _FOLDER), after, decisions)


def forget_cases(out: UPath, posts: Iterable[tuple[str | None, str]]) -> None:
    """For erased posts, by site and id. The earlier files go too, since they hold the same decisions."""
    number, decisions = read_case_decisions(out)
    erased = {_of_post(*post) for post in posts} if number else set()
    kept = {id_: history for id_, history in decisions.cases.items() if id_.partition("-")[0] not in erased}
    if len(kept) < len(decisions.cases):
        write_case_decisions(out, number, CaseDecisions(cases=kept))
        for earlier in range(1, number + 1):
            storage.remove(Journal(out / _FOLDER).path(earlier))


def _of_post(site: str | None, post_id: str) -> str:
    return f"c{storage.digest(site, post_id)[:_OF_A_POST]}"
