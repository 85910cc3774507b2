"""The stored decisions. Each hand-back adds a numbered file that holds them all, and the last file stands.

They name phrases and concept ids and nothing of a model, so they outlast it.
"""

import logging
from datetime import datetime
from typing import NamedTuple, TypeVar

from pydantic import BaseModel
from upath import UPath

from mcn_lib.errors import InputError
from mcn_lib.files import storage
from mcn_lib.files.versions import Journal
from mcn_lib.terminology import Terminology
from mcn_lib.terminology.notes import listing

log = logging.getLogger("mcn")

FORMAT_VERSION = 1
_FOLDER = "decisions"

_Stored = TypeVar("_Stored", bound=BaseModel)


class Meaning(NamedTuple):
    concept_id: str
    name: str


Verdicts = dict[str, Meaning | None]
"""By phrase key. None is for a phrase that is no mention."""


class Decision(BaseModel):
    concept_id: str | None
    """None for a rejected phrase."""
    name: str | None
    decided: datetime
    reviewer: str | None = None


class Decisions(BaseModel):
    format_version: int = FORMAT_VERSION
    phrases: dict[str, Decision] = {}

    @property
    def decisions_id(self) -> str | None:
        concepts = {phrase: decision.concept_id for phrase, decision in self.phrases.items()}
        return storage.digest(concepts) if concepts else None

    def verdicts(self, terminology: Terminology) -> Verdicts:
        """With retired ids followed. A decision whose concept has no one successor is kept, and lies idle."""
        verdicts: Verdicts = {}
        idle = []
        for phrase, decision in self.phrases.items():
            if decision.concept_id is None:
                verdicts[phrase] = None
            elif len(current := terminology.current(decision.concept_id)) == 1:
                verdicts[phrase] = Meaning(current[0], terminology.by_id[current[0]].name)
            else:
                idle.append(decision.concept_id)
        if idle:
            log.warning(
                "%s has no one concept for %s. The decisions on those are not applied, and mcn review lists them.",
                terminology.name,
                listing(sorted(set(idle))),
            )
        return verdicts


def read_decisions(out: UPath) -> tuple[int, Decisions]:
    return read_last(Journal(out / _FOLDER), Decisions)


def write_decisions(out: UPath, after: int, decisions: Decisions) -> None:
    write_next(Journal(out / _FOLDER), after, decisions)


def read_last(journal: Journal, kind: type[_Stored]) -> tuple[int, _Stored]:
    """The number of the last file, and what it holds."""
    if not (number := journal.last_number()):
        return 0, kind()
    path = journal.path(number)
    try:
        fields = journal.read(number)
        if fields["format_version"] <= kind.model_fields["format_version"].default:
            return number, kind.model_validate(fields)
    except (KeyError, TypeError, ValueError):
        raise InputError(
            f"{path} is damaged. Restore it, or remove it to go back to the one before."
        ) from None
    raise InputError(f"{path} was written by a newer mcn. Upgrade mcn.")


def write_next(journal: Journal, after: int, decisions: BaseModel) -> None:
    try:
        journal.append(after, decisions.model_dump_json(indent=1))
    except FileExistsError:
        raise InputError(
            f"Other decisions were saved in {journal.folder.parent} meanwhile, and these were not. Run it again."
        ) from None
