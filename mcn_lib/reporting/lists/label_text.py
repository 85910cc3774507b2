"""The reactions that a label's text names."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from mcn_lib.tagging.results import Mention
from mcn_lib.terminology import Terminology
from mcn_lib.terminology.linkable import linkable_concepts
from mcn_lib.terminology.wordings import entries
from mcn_lib.terminology.wordings.attaching import attach
from mcn_lib.text.dictionary import Dictionary, default_stop_terms
from mcn_lib.text.tokens import tokenize

Annotate = Callable[[list[str]], list[list[Mention]]]

_WRAPPED = re.compile(r"(?<=[a-z,])[ \t]*\n(?=[a-z])")
_BETWEEN_SENTENCES = re.compile(r"(?<=[a-z\d)\]][.!?])\s+(?=[A-Z\d(•])|[\n•]")
_IN_THE_CLAUSE = r"""(?:(?!\b(?:is|are|was|were|has|have|had|may|can|should|who|which|include[ds]?|developed|reported
    |experienced|treated|receiving|taking|showed)\b)[^{}:;()\d])*"""
# These tell who was treated. After the first, a list may follow.
_HISTORY = rf"\b(?:history\ of|(?:indicated|approved)\ for|pre-?existing)\b{_IN_THE_CLAUSE.format('')}"
_PATIENTS = rf"""\b(?:(?:patients?|subjects?|adults?|children|adolescents|women|men|those)\ with(?:out)?|treated\ for
    |to\ treat|(?:treatment|prevention|management|diagnosis)\ of|underlying|(?:trials?|stud(?:y|ies))\ (?:in|of|for)
    |(?:caution|needed|required|recommended|contraindicated|avoided)\ in)\b{_IN_THE_CLAUSE.format(",")}"""
_TRIALS = r"(?:\b[a-z]{1,30}\ ){1,2}(?=trials\b|studies\b)"
_NO_REACTION = [re.compile(pattern, re.IGNORECASE | re.VERBOSE) for pattern in (_HISTORY, _PATIENTS, _TRIALS)]
# The tagger takes a table's zeros for denials.
_DENIAL = re.compile(r"\b(?:no|not|never|without|neither|none)\b", re.IGNORECASE)
_DENIAL_REACH = 60
_SURE_SCORE = 0.85


def reactions_in(texts: Iterable[str], terminology: Terminology, annotate: Annotate) -> dict[str, set[str]]:
    """For each text, the concepts. Many labels share their sentences, and each is read once."""
    parts = {text: _sentences(text) for text in texts}
    distinct = list(dict.fromkeys(sentence for own in parts.values() for sentence in own))
    dictionary = _dictionary(terminology)
    found = {
        sentence: _reactions(sentence, mentions, dictionary) & terminology.by_id.keys()
        for sentence, mentions in zip(distinct, annotate(distinct), strict=True)
    }
    return {text: {id_ for sentence in own for id_ in found[sentence]} for text, own in parts.items()}


def _sentences(text: str) -> list[str]:
    return [part.strip() for part in _BETWEEN_SENTENCES.split(_WRAPPED.sub(" ", text)) if part.strip()]


def _dictionary(terminology: Terminology) -> Dictionary:
    """With the lay vocabulary's formal names, since labels are written in MedDRA's."""
    formal: dict[str, tuple[str, ...]] = {}
    for entry, id_ in attach(terminology).concept_ids.items():
        formal[id_] = formal.get(id_, ()) + entries()[entry].names
    concepts = linkable_concepts(terminology, None)
    named = [
        replace(c, synonyms=c.synonyms + formal[c.concept_id]) if c.concept_id in formal else c
        for c in concepts
    ]
    return Dictionary(named, default_stop_terms())


def _reactions(sentence: str, mentions: list[Mention], dictionary: Dictionary) -> set[str]:
    """The tagger knows posts, and loses its way in a flattened table. So exact terms come first."""
    tokens = tokenize(sentence)
    exact = [
        (tokens[span.first].start, tokens[span.last - 1].end, id_)
        for span, id_ in dictionary.find(sentence, tokens)
    ]
    taken = {at for start, end, _ in exact for at in range(start, end)}
    read = [
        (m.start, m.end, m.concept_id)
        for m in mentions
        if m.score >= _SURE_SCORE and m.role != "indication" and not taken.issuperset((m.start, m.end - 1))
    ]
    barred = {at for cue in _NO_REACTION for match in cue.finditer(sentence) for at in range(*match.span())}
    barred.update(at for m in mentions if _is_denied(m, sentence) for at in range(m.start, m.end))
    return {id_ for start, _, id_ in (*exact, *read) if start not in barred}


def _is_denied(mention: Mention, sentence: str) -> bool:
    around = (max(mention.start - _DENIAL_REACH, 0), mention.end + _DENIAL_REACH)
    return mention.negated and bool(_DENIAL.search(sentence, *around))
