"""Nobody reports their own death, so what reads as one is a narrow escape, an attempt, or a figure of speech."""

import re
from collections.abc import Iterator

from mcn_lib.reporting.linking import Finding, Linked, LinkedFact
from mcn_lib.reporting.lists.names import concept_names
from mcn_lib.terminology import Terminology
from mcn_lib.text.tokens import word_set, words

DEATHS = ["Fatal outcome", "=Death", "Sudden death", "Completed suicide"]

_THE_WRITER = word_set("i me myself im i'm ive i've i'd i'll")
_SOMEONE_ELSE = word_set("he she him his her they their patient")
_NO_OWNERS = word_set("it's that's there's what's")
_DYING = word_set("died passed killed committed")
_NARROWLY = re.compile(r"\b(?:almost|nearly|near (?:to )?death|close to)\b")
_REACH_OF_NARROWLY = 3


class Deaths:
    def __init__(self, terminology: Terminology) -> None:
        names = concept_names(terminology)
        self._deaths, self._suicides = names.under(DEATHS, []), names.called("Completed suicide")
        acts = sorted(names.called("Suicidal behavior") & terminology.by_id.keys())
        self._act = (acts[0], terminology.by_id[acts[0]].name) if acts else None

    def checked(self, linked: Linked) -> Linked:
        if not any(f.link.concept_id in self._deaths for f in linked.findings) and not any(
            fact.kind == "death" for fact in linked.facts
        ):
            return linked
        findings, facts = [], list(self._facts(linked))
        for finding in linked.findings:
            link = finding.link
            if link.concept_id not in self._deaths or link.role != "reaction" or _is_a_death(finding, linked):
                findings.append(finding)
            elif link.concept_id in self._suicides and self._act:
                findings.append(
                    finding._replace(link=link._replace(concept_id=self._act[0]), name=self._act[1])
                )
            elif _is_narrow(finding) and link.drug:
                said = (finding.words, link.field, link.start, finding.before, finding.after)
                facts.append(LinkedFact("danger", 1.0, [link.drug], *said))
        return linked._replace(findings=findings, facts=facts)

    def _facts(self, linked: Linked) -> Iterator[LinkedFact]:
        for fact in linked.facts:
            if fact.kind != "death" or _is_a_death(fact, linked):
                yield fact
            elif _is_narrow(fact):
                yield fact._replace(kind="danger")


def _is_narrow(said: Finding | LinkedFact) -> bool:
    return bool(_NARROWLY.search(" ".join([*said.before[-_REACH_OF_NARROWLY:], said.words.lower()])))


def _is_a_death(said: Finding | LinkedFact, linked: Linked) -> bool:
    """By the last person whom its sentence names. With none, by whether the post's other problems are the writer's."""
    spelled = words(said.words)
    if _is_narrow(said):
        return False
    if (isinstance(said, Finding) and not said.is_own) or said.after[:2] in (["of", "my"], ["of", "our"]):
        return True
    for word in reversed([*said.before, *spelled]):
        if (
            word in _SOMEONE_ELSE
            or word in linked.relatives
            or (word.endswith("'s") and word not in _NO_OWNERS)
        ):
            return True
        if word in _THE_WRITER:
            return False
        if word == "my":  # "my lodger died", but "my fingers are dead"
            return not _DYING.isdisjoint(spelled)
    return not linked.speaks_of_self or not all(finding.is_own for finding in linked.findings)
