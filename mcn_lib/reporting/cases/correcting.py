"""Cases and links as a reviewer left them."""

from collections.abc import Iterable, Mapping
from typing import Any

from mcn_lib.reporting.cases.reading import Case, Reaction
from mcn_lib.reporting.linking import Link
from mcn_lib.scoring.case_decisions import CaseDecision, case_id, wording_of
from mcn_lib.terminology import Terminology

_PAST = {"confirm": "confirmed", "correct": "corrected", "dismiss": "dismissed"}


class Corrector:
    def __init__(
        self, decisions: Mapping[str, CaseDecision], terminology: Terminology, serious: frozenset[str]
    ) -> None:
        self._decisions, self._serious = decisions, serious
        ids = {id_ for decision in decisions.values() for id_ in decision.fields.get("reactions", ())}
        self._today = {
            id_: [(new, terminology.by_id[new].name) for new in terminology.current(id_)] for id_ in ids
        }

    def reviewed(
        self, post: Mapping[str, Any], cases: Iterable[Case], links: list[Link]
    ) -> tuple[list[dict[str, Any]], list[Link]]:
        """A dismissed case stays, marked, and its reactions leave the links."""
        rows, wording = [], wording_of(post["title"], post["text"])
        for case in cases:
            review: dict[str, Any] = {"case_id": case_id(post["site"], post["post_id"], case.drug)}
            decision = self._decisions.get(review["case_id"])
            if decision and decision.wording != wording:
                review["review"] = "edited since review"
            elif decision:
                review |= {"review": _PAST[decision.decision], "reviewer": decision.reviewer}
                review |= {"review_reason": decision.reason}
                case = self._corrected(case, decision.fields)
                links = _only(links, case.drug, [] if decision.decision == "dismiss" else case.reactions)
            rows.append(case._asdict() | review | {"wording": wording})
        return rows, links

    def _corrected(self, case: Case, fields: Mapping[str, Any]) -> Case:
        corrected = case._replace(**{name: value for name, value in fields.items() if name != "reactions"})
        if "reactions" not in fields:
            return corrected
        said = {reaction.concept_id: reaction.words for reaction in case.reactions}
        concepts = dict(pair for id_ in fields["reactions"] for pair in self._today[id_])
        reactions = [Reaction(id_, name, said.get(id_, "")) for id_, name in concepts.items()]
        # What rests on the reactions follows them, unless the reviewer changed that too.
        gone = {reaction.name for reaction in case.reactions} - set(concepts.values())
        added = [name for id_, name in concepts.items() if id_ in self._serious and id_ not in said]
        why = [ground for ground in corrected.why_serious if ground not in gone] + added
        return corrected._replace(
            reactions=reactions,
            serious=fields.get("serious", bool(why)),
            why_serious=list(dict.fromkeys(why)) if fields.get("serious", True) else [],
            stop_reason=[reason for reason in corrected.stop_reason if reason not in gone],
        )


def _only(links: list[Link], drug: str, reactions: list[Reaction]) -> list[Link]:
    """A reaction that the reviewer added has no place in the text."""
    wanted = {reaction.concept_id for reaction in reactions}
    own = [link for link in links if link.drug == drug and link.role == "reaction"]
    added = sorted(wanted - {link.concept_id for link in own})
    kept = [
        link for link in links if (link.drug, link.role) != (drug, "reaction") or link.concept_id in wanted
    ]
    return kept + [Link("text", 0, 0, id_, drug, "reaction", 0, 0) for id_ in added]
