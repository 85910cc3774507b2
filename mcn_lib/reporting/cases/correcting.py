"""Cases and links as a reviewer left them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from mcn_lib.reporting.cases.reading import GROUNDS, OUTCOMES, Case, Reaction
from mcn_lib.reporting.linking import Link
from mcn_lib.scoring.case_decisions import CaseDecision, case_id
from mcn_lib.terminology import Terminology

DECIDED = {"confirm": "confirmed", "correct": "corrected", "dismiss": "dismissed"}

_GROUND_OF: dict[str | None, str] = {OUTCOMES[kind]: GROUNDS[kind] for kind in OUTCOMES if kind in GROUNDS}


class Corrector:
    def __init__(
        self, decisions: Mapping[str, CaseDecision], terminology: Terminology, serious: frozenset[str]
    ) -> None:
        self._decisions, self._serious = decisions, serious
        cells = [cells for decision in decisions.values() for cells in (decision.kept, decision.changed)]
        ids = {id_ for own in cells for id_ in own.get("reactions", ())}
        self._today = {
            id_: [(new, terminology.by_id[new].name) for new in terminology.current(id_)] for id_ in ids
        }

    def reviewed(
        self, post: Mapping[str, Any], drugs: list[str], cases: Iterable[Case], links: list[Link]
    ) -> tuple[list[dict[str, Any]], list[Link]]:
        """A reviewed case stays as it was left, whatever a later model reads. A dismissed one's reactions go."""
        rows, read = [], {case.drug: case for case in cases}
        wording = post["case_wording"]
        for drug in drugs:
            review: dict[str, Any] = {
                "case_id": case_id(post["site"], post["post_id"], drug),
                "wording": wording,
            }
            decision, case = self._decisions.get(review["case_id"]), read.get(drug)
            if decision and decision.wording != wording:
                review["review"] = "edited since review"
            elif decision:
                review |= {"review": DECIDED[decision.decision], "reviewer": decision.reviewer}
                review |= {"review_reason": decision.reason}
                case = self._corrected(self._with(case or Case(drug), decision.kept), decision.changed)
                links = _only(links, drug, [] if decision.decision == "dismiss" else case.reactions)
            if case:
                rows.append(case._asdict() | review)
        return rows, links

    def _with(self, case: Case, cells: Mapping[str, Any]) -> Case:
        if "reactions" not in cells:
            return case._replace(**cells)
        said = {reaction.concept_id: reaction.words for reaction in case.reactions}
        concepts = dict(pair for id_ in cells["reactions"] for pair in self._today[id_])
        reactions = [Reaction(id_, name, said.get(id_, "")) for id_, name in concepts.items()]
        return case._replace(**{**cells, "reactions": reactions})

    def _corrected(self, before: Case, changed: Mapping[str, Any]) -> Case:
        """What rests on a changed cell follows it, unless the reviewer changed that too."""
        after = self._with(before, changed)
        gone = {name for _, name, _ in before.reactions} - {name for _, name, _ in after.reactions}
        gone |= {_GROUND_OF.get(before.outcome, "")} if "outcome" in changed else set()
        added = [
            r.name for r in after.reactions if r.concept_id in self._serious and r not in before.reactions
        ]
        added += [_GROUND_OF[after.outcome]] if changed.get("outcome") in _GROUND_OF else []
        why = list(dict.fromkeys([*(ground for ground in after.why_serious if ground not in gone), *added]))
        serious = changed.get("serious", before.serious if why == list(before.why_serious) else bool(why))
        return after._replace(
            serious=serious,
            why_serious=why if serious else [],
            serious_words=after.serious_words if serious else None,
            stop_reason=[reason for reason in after.stop_reason if reason not in gone and after.stopped],
        )


def _only(links: list[Link], drug: str, reactions: Sequence[Reaction]) -> list[Link]:
    """A reaction that the reviewer added has no place in the text."""
    wanted = {reaction.concept_id for reaction in reactions}
    own = [link for link in links if link.drug == drug and link.role == "reaction"]
    added = sorted(wanted - {link.concept_id for link in own})
    kept = [
        link for link in links if (link.drug, link.role) != (drug, "reaction") or link.concept_id in wanted
    ]
    return kept + [Link("text", 0, 0, id_, drug, "reaction", 0, 0) for id_ in added]
