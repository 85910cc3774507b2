"""`mcn decide`: a sheet of cases, as a person hands it back."""

import logging
import re
from collections import Counter
from collections.abc import Mapping
from datetime import UTC, datetime

from upath import UPath

from mcn_lib.files import read_records, storage
from mcn_lib.files.cells import BadCell, term_of
from mcn_lib.reporting.review.case_cells import CORRECTABLE, FREE_TEXT, CellReader, is_a_date, read_check
from mcn_lib.reporting.review.faults import check_sheet
from mcn_lib.scoring.case_decisions import (
    CaseDecision,
    CaseDecisions,
    read_case_decisions,
    write_case_decisions,
)
from mcn_lib.terminology import Terminology
from mcn_lib.terminology.notes import listing

log = logging.getLogger("mcn")

ANSWERS = ("confirm", "correct", "dismiss", "undo")

_SPELLINGS = {spelling: answer for answer in ANSWERS for spelling in (answer, f"{answer}ed")}
_SPELLINGS |= {"accept": "confirm", "reject": "dismiss"}
_CASE_ID = re.compile(r"c[0-9a-f]+-[0-9a-f]+")


def decide_cases(
    out: UPath, file: storage.Location, encoding: str | None, terminology: Terminology, reviewer: str | None
) -> dict[str, int]:
    number, before = read_case_decisions(out)
    answers = _read_sheet(file, encoding, CellReader(terminology), reviewer, before)
    after = CaseDecisions(cases=dict(before.cases))
    for id_, decision in answers.items():
        if not _is_stored(decision, history := before.cases.get(id_, [])):
            after.cases[id_] = [*history, decision]
    if after != before:
        write_case_decisions(out, number, after)
    given = Counter(str(decision.decision) for decision in answers.values())
    return {answer: given[answer] for answer in ANSWERS} | {"stored": len(after.standing())}


def _is_stored(decision: CaseDecision, history: list[CaseDecision]) -> bool:
    """A sheet may be handed back again with more rows filled in, and by someone else."""
    about = {"decided", "reviewer"}
    return bool(history) and decision.model_dump(exclude=about) == history[-1].model_dump(exclude=about)


def _read_sheet(
    file: storage.Location,
    encoding: str | None,
    cells: CellReader,
    reviewer: str | None,
    stored: CaseDecisions,
) -> dict[str, CaseDecision]:
    answers, faults, ignored, now = dict[str, CaseDecision](), [], [], datetime.now(UTC)
    required, optional = ["case_id", "decision", "check"], (*CORRECTABLE, "concept_ids", "reason", "reviewer")
    for number, row in read_records(
        file, "The review", required, encoding, optional=optional, setting="--encoding"
    ):
        try:
            check = read_check(row)
            answer = _answer(row, check.changed)
            taken = [name for name in check.changed if answer == "correct" and not is_a_date(name, row)]
            ignored += [str(number)] * (taken != check.changed)
            if not answer:
                continue
            if not _CASE_ID.fullmatch(id_ := term_of(row["case_id"])):
                raise BadCell("has lost its `case_id`. Leave that column as mcn review wrote it.")
            if not (who := term_of(row.get("reviewer", "")) or term_of(reviewer or "")):
                raise BadCell("has a decision, and no reviewer. Fill in that column, or give --reviewer.")
            kept = [
                name for name in CORRECTABLE if name in row and answer != "undo" and name not in check.changed
            ]
            decision = CaseDecision.model_validate(
                {"decision": answer, "reviewer": who, "reason": term_of(row.get("reason", "")) or None}
                | {"decided": now, "wording": check.wording}
                | {
                    "kept": {n: cells.value(n, row) for n in kept},
                    "changed": {n: cells.value(n, row) for n in taken},
                }
            )
            since = stored.cases.get(id_, [])[check.decisions :]
            if since and since[-1].reviewer != who and not _is_stored(decision, since):
                raise BadCell(
                    f"was decided by {since[-1].reviewer} after this sheet was written. "
                    "Clear its decision, or write a new sheet."
                )
            if answers.setdefault(id_, decision) != decision:
                raise BadCell("decides a case that an earlier row decides another way. Keep one of them.")
        except BadCell as error:
            faults.append(f"row {number} {error}")
    check_sheet(file, faults, bool(answers))
    if ignored:
        log.warning(
            "%s: a changed cell was not stored where its row does not say correct, or where it is a date: rows %s.",
            file,
            listing(ignored),
        )
    return answers


def _answer(row: Mapping[str, str], changed: list[str]) -> str | None:
    """A spreadsheet turns an age of 7-12 into a date by itself, so a change of free text is no fault."""
    written, meant = term_of(row["decision"]), [name for name in changed if name not in FREE_TEXT]
    if written and written.casefold().rstrip(".") not in _SPELLINGS:
        raise BadCell(f"has the decision {written[:40]!r}. Write {', '.join(ANSWERS)}, or nothing.")
    answer = _SPELLINGS.get(written.casefold().rstrip("."))
    if meant and answer in (None, "confirm"):
        raise BadCell(f"has a change of {meant[0]}. Write correct as its decision, or change it back.")
    if answer == "correct" and not changed:
        raise BadCell("says correct, and has no change. Change the cells that are wrong, or write confirm.")
    if answer in ("correct", "dismiss") and not term_of(row.get("reason", "")):
        raise BadCell(f"says {answer}, and gives no reason. Fill in that column.")
    return answer
