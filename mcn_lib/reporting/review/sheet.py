"""`mcn decide`: a review sheet, as a person hands it back."""

from collections import Counter
from collections.abc import Mapping
from datetime import UTC, datetime
from itertools import islice

from upath import UPath

from mcn_lib.errors import InputError
from mcn_lib.files import read_records, storage
from mcn_lib.files.cells import BadCell, term_of
from mcn_lib.reporting.destinations import SPREADSHEETS, check_name
from mcn_lib.reporting.review.case_sheet import decide_cases
from mcn_lib.reporting.review.faults import check_sheet
from mcn_lib.scoring.concepts import read_output
from mcn_lib.scoring.decisions import Decision, Decisions, read_decisions, write_decisions
from mcn_lib.terminology.choosing import ConceptChooser
from mcn_lib.text.tokens import phrase_key

ANSWERS = ("accept", "correct", "reject", "undo")

_SPELLINGS = {answer: answer for answer in ANSWERS} | {
    "accepted": "accept",
    "yes": "accept",
    "corrected": "correct",
    "rejected": "reject",
}


def check_new_sheet(path: UPath) -> None:
    check_name(path, SPREADSHEETS)
    if path.exists():
        raise InputError(
            f"{path} exists, and may hold someone's decisions. Remove it, or choose another --out."
        )


def decide(out: UPath, file: storage.Location, encoding: str | None, reviewer: str | None) -> dict[str, int]:
    """Adds the sheet's decisions to the stored ones: all of them, or none."""
    _, terminology = read_output(out)
    if _is_of_cases(file, encoding):
        return decide_cases(out, file, encoding, terminology, reviewer)
    answers = _read_sheet(file, encoding, ConceptChooser(terminology))
    number, before = read_decisions(out)
    phrases, now = dict(before.phrases), datetime.now(UTC)
    for phrase, (answer, concept_id) in answers.items():
        if answer == "undo":
            phrases.pop(phrase, None)
        elif phrase not in phrases or phrases[phrase].concept_id != concept_id:
            name = concept_id and terminology.by_id[concept_id].name
            phrases[phrase] = Decision(concept_id=concept_id, name=name, decided=now, reviewer=reviewer)
    if phrases != before.phrases:
        write_decisions(out, number, Decisions(phrases=dict(sorted(phrases.items()))))
    given = Counter(answer for answer, _ in answers.values())
    return {answer: given[answer] for answer in ANSWERS} | {"stored": len(phrases)}


def labels(out: UPath) -> list[tuple[str, str]]:
    """The accepted and corrected phrases, with today's ids."""
    verdicts = read_decisions(out)[1].verdicts(read_output(out)[1])
    if rows := [(phrase, meaning.concept_id) for phrase, meaning in verdicts.items() if meaning]:
        return rows
    raise InputError(f"{out} holds no accepted or corrected phrases. Store some with mcn decide.")


def _is_of_cases(file: storage.Location, encoding: str | None) -> bool:
    rows = read_records(
        file, "The review", ["decision"], encoding, optional=["case_id"], setting="--encoding"
    )
    return any("case_id" in row for _, row in islice(rows, 1))


def _read_sheet(
    file: storage.Location, encoding: str | None, chooser: ConceptChooser
) -> dict[str, tuple[str, str | None]]:
    answers: dict[str, tuple[str, str | None]] = {}
    first_rows: dict[str, int] = {}
    faults = []
    optional = ("suggestion", "correction")
    for number, row in read_records(
        file, "The review", ["phrase", "decision"], encoding, optional=optional, setting="--encoding"
    ):
        try:
            if not (answer := _answer(row, chooser)):
                continue
            if not (phrase := phrase_key(term_of(row["phrase"]))):
                raise BadCell("has a decision, and no phrase.")
            if _effect(answers.setdefault(phrase, answer)) != _effect(answer):
                raise BadCell(
                    f"decides the phrase of row {first_rows[phrase]} another way. Keep one of them."
                )
            first_rows.setdefault(phrase, number)
        except BadCell as error:
            faults.append(f"row {number} {error}")
    check_sheet(file, faults, bool(answers))
    return answers


def _effect(answer: tuple[str, str | None]) -> str:
    return answer[1] or answer[0]


def _answer(row: Mapping[str, str], chooser: ConceptChooser) -> tuple[str, str | None] | None:
    written, correction = term_of(row["decision"]), term_of(row.get("correction", ""))
    if not written and not correction:
        return None
    if (answer := _SPELLINGS.get(written.casefold().rstrip(".") or "correct")) is None:
        raise BadCell(f"has the decision {written[:40]!r}. Write {', '.join(ANSWERS)}, or nothing.")
    if answer == "correct":
        if not correction:
            raise BadCell("says correct, and has no correction. Give a concept there, or write accept.")
        return answer, chooser.one_of(correction)
    concept_id = None
    if answer == "accept":
        if not (suggestion := term_of(row.get("suggestion", ""))):
            raise BadCell("says accept, and has no suggestion. Write correct, and give a correction.")
        concept_id = chooser.one_of(suggestion)
    if correction and (concept_id is None or chooser.one_of(correction) != concept_id):
        raise BadCell(f"says {answer}, and also has a correction. Remove one of them.")
    return answer, concept_id
