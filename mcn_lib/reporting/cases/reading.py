"""A post's cases, from its links and facts. docs/outputs.md describes their fields."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from mcn_lib.reporting import patients
from mcn_lib.reporting.deaths import DEATHS
from mcn_lib.reporting.linking import Finding, Linked, LinkedFact
from mcn_lib.reporting.lists.names import concept_names
from mcn_lib.tagging.labels import FactKind
from mcn_lib.terminology import Terminology
from mcn_lib.text.tokens import plain_text, word_set

LACK_OF_EFFECT, UNCERTAIN = "Lack of effect", " (uncertain)"
OUTCOMES: dict[FactKind, str] = {"death": "died", "disability": "lasting harm", "recovered": "recovered"}
GROUNDS: dict[FactKind, str] = {
    "death": "death",
    "danger": "life-threatening",
    "hospital": "hospital",
    "disability": "disability",
    "defect": "birth defect",
}

# Chosen on the tuning half. Below these, most facts are stray words.
_LEAST_CONFIDENCE: dict[FactKind, float] = {
    **{"hospital": 0.2, "disability": 0.4, "death": 0.5},
    **{"stopped": 0.2, "ineffective": 0.25, "dose": 0.2, "onset": 0.2},
}
_USUAL_CONFIDENCE = 0.3
# A reaction to one of these states the fact too.
_CONCEPTS_OF: dict[FactKind, list[str]] = {
    "death": DEATHS,
    "hospital": ["Hospitalization"],
    "danger": ["Suicide attempt"],
    "pregnancy": ["Unintended pregnancy", "Pregnancy on contraception", "Miscarriage", "Ectopic pregnancy"],
    "overdose": ["Overdose"],
    "misuse": ["Drug abuse", "Drug misuse", "Drug dependence"],
    "ineffective": ["Drug ineffective"],
}
_CAUSES = word_set("because due cause caused causing causes cuz gave made makes effects")
_MOSTLY_HISTORY = ["Cancer", "Neoplasm", "Epilepsy", *DEATHS]
_MOST_STATEMENTS, _LONGEST_STATEMENT = 5, 200


class Reaction(NamedTuple):
    concept_id: str
    name: str
    words: str


class Case(NamedTuple):
    """What the post does not say is None or empty."""

    drug: str
    reactions: Sequence[Reaction] = ()
    serious: bool = False
    why_serious: Sequence[str] = ()
    serious_words: str | None = None
    pregnancy: bool | None = None
    overdose: bool | None = None
    misuse: bool | None = None
    carer: bool | None = None
    age: str | None = None
    sex: str | None = None
    dose: str | None = None
    onset: str | None = None
    other_drugs: Sequence[str] = ()
    stopped: bool | None = None
    stop_reason: Sequence[str] = ()
    outcome: str | None = None
    lack_of_effect: bool | None = None


class Patient(NamedTuple):
    carer: bool | None
    age: str | None
    sex: str | None


class CaseReader:
    """It holds only ids, so that it can travel to workers."""

    def __init__(self, terminology: Terminology, serious: frozenset[str]) -> None:
        self.serious = serious
        under = concept_names(terminology).under
        self._history = under(_MOSTLY_HISTORY, [])
        self._kind_of = {id_: kind for kind, names in _CONCEPTS_OF.items() for id_ in under(names, [])}

    def cases(self, post: Mapping[str, Any], linked: Linked, patient: Patient) -> Iterator[Case]:
        """A drug has one if the post reports a reaction to it, or something else that a regulator asks for."""
        for drug in linked.drugs:
            findings = [f for f in linked.findings if f.link.drug == drug and f.link.role == "reaction"]
            # In "I got a rash, and was given prednisone in hospital", the nearest drug is only the remedy.
            facts = [
                fact
                for fact in filter(_is_likely, linked.facts)
                if drug in fact.drugs or (findings and not fact.drugs and fact.kind in GROUNDS)
            ]
            kinds = {fact.kind for fact in facts}
            kinds |= {self._kind_of[id_] for f in findings if (id_ := f.link.concept_id) in self._kind_of}
            doubtful = self._doubtful(linked, drug, findings) if post["drug"] else []
            if not (findings or doubtful) and kinds.isdisjoint(
                {*GROUNDS, "pregnancy", "overdose", "misuse", "ineffective"}
            ):
                continue
            reactions = _reactions(findings)
            why = [ground for kind, ground in GROUNDS.items() if kind in kinds]
            events = [reaction for reaction in reactions if reaction.concept_id in self.serious]
            why += [event.name for event in events if self._kind_of.get(event.concept_id) != "death"]
            why += [event.name + UNCERTAIN for event in doubtful]
            said = [
                *(event.words for event in events + doubtful),
                *{
                    f.kind: f.words for f in sorted(facts, key=lambda f: f.confidence) if f.kind in GROUNDS
                }.values(),
            ]
            yield Case(
                drug=drug,
                reactions=reactions,
                serious=bool(why),
                why_serious=why,
                serious_words=_statements(said),
                pregnancy="pregnancy" in kinds or None,
                overdose="overdose" in kinds or None,
                misuse="misuse" in kinds or None,
                **patient._asdict(),
                dose=post["dose"] or _statements(fact.words for fact in facts if fact.kind == "dose"),
                onset=_statements(fact.words for fact in facts if fact.kind == "onset" and findings),
                other_drugs=sorted({*linked.named, *linked.drugs} - {drug}),
                stopped="stopped" in kinds or None,
                stop_reason=self._stop_reasons(findings, facts, kinds) if "stopped" in kinds else [],
                outcome=next((outcome for kind, outcome in OUTCOMES.items() if kind in kinds), None),
                lack_of_effect="ineffective" in kinds or None,
            )

    def _doubtful(self, linked: Linked, drug: str, reactions: list[Finding]) -> list[Reaction]:
        """Serious events that a review explains in no other way, or that it suspects beside other reactions."""
        settled = {
            f.link.concept_id for f in linked.findings if f.link.role != "unclear" or f.link.drug != drug
        }
        suspected = [finding for finding in linked.suspected if finding.link.drug == drug and reactions]
        return _reactions(
            [
                finding
                for finding in linked.findings + suspected
                if (id_ := finding.link.concept_id) in self.serious
                and id_ not in settled
                and id_ not in self._history
            ]
        )

    def _stop_reasons(
        self, findings: list[Finding], facts: list[LinkedFact], kinds: set[FactKind]
    ) -> list[str]:
        """The reactions in the sentence that says so, or else all. What followed the stop is no reason for it."""
        stops = sorted(_place(fact.field, fact.start) for fact in facts if fact.kind == "stopped")
        possible = [
            finding
            for finding in findings
            if not finding.link.is_treated
            and self._kind_of.get(finding.link.concept_id) != "ineffective"
            and "withdrawal" not in finding.name.lower()
        ]
        led_to_it = [
            finding
            for finding in possible
            if _place(finding.link.field, finding.link.start) < stops[-1]
            or not _CAUSES.isdisjoint(finding.before)
        ]
        beside_it = [
            finding
            for finding in led_to_it
            for link in [finding.link]
            for stop in stops[:_MOST_STATEMENTS]
            if _place(link.field, link.sentence_start) <= stop < _place(link.field, link.sentence_end)
        ]
        reasons = list(dict.fromkeys(finding.name for finding in beside_it or led_to_it or possible))
        return reasons + [LACK_OF_EFFECT] * ("ineffective" in kinds)


def _place(field: str, offset: int) -> tuple[bool, int]:
    return field == "text", offset


def patient_of(post: Mapping[str, Any], linked: Linked) -> Patient:
    """A site's columns may describe the writer, so for a carer's report the words come first."""
    taken = [f for f in linked.findings if f.link.drug and f.link.role != "unclear"]
    reactions = [finding for finding in taken if finding.link.role == "reaction"] or taken
    is_carers = 2 * sum(finding.is_own for finding in reactions) < len(reactions)
    facts = sorted(filter(_is_likely, linked.facts), key=lambda fact: -fact.confidence)
    ages = [
        patients.stated_age(fact.words, " ".join(["", *fact.after])) for fact in facts if fact.kind == "age"
    ]
    sexes = [patients.sex_of(fact.words) for fact in facts if fact.kind == "sex"]
    sex = patients.sex_of(post["sex"])
    if is_carers:
        theirs = next(finding for finding in reactions if not finding.is_own)
        relative = patients.relatives(theirs.before)[-1:] or linked.relatives[:1]
        return Patient(
            True,
            _first([*ages, post["age"]]),
            _first([*map(patients.sex_of, relative), *sexes, sex]),
        )
    return Patient(None, _first([post["age"], *ages]), _first([sex, *sexes]))


def _is_likely(fact: LinkedFact) -> bool:
    return fact.confidence >= _LEAST_CONFIDENCE.get(fact.kind, _USUAL_CONFIDENCE)


def _first(values: Sequence[str | None]) -> str | None:
    return next(filter(None, values), None)


def _reactions(findings: list[Finding]) -> list[Reaction]:
    """Each concept once, in the words that first state it."""
    first: dict[str, Reaction] = {}
    for link, name, words, *_ in findings:
        first.setdefault(link.concept_id, Reaction(link.concept_id, name, _readable(words)))
    return list(first.values())


def _statements(said: Iterable[str]) -> str | None:
    return "; ".join(list(dict.fromkeys(map(_readable, said)))[:_MOST_STATEMENTS]) or None


def _readable(words: str) -> str:
    return " ".join(plain_text(words[:_LONGEST_STATEMENT]).split())
