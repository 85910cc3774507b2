"""Whether a mention is affirmed, and whose it is."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from mcn_lib.tagging.assertion.doubt import doubts
from mcn_lib.tagging.assertion.generality import Voice, general_cue, voice_of
from mcn_lib.tagging.assertion.negation import negations
from mcn_lib.tagging.assertion.people import Cast, Owner
from mcn_lib.tagging.assertion.sentences import Piece, Sentence, read_sentences, spellings
from mcn_lib.text.spans import Span
from mcn_lib.text.tokens import Token


class Assertion(NamedTuple):
    negated: bool
    hypothetical: bool
    experiencer: Literal["self", "other"]
    cue: str | None
    """The deciding words as written, or None for an affirmed mention of the writer's own."""


def judge(text: str, tokens: Sequence[Token], spans: Sequence[Span]) -> list[Assertion]:
    """One for each span. Words inside a span are part of the symptom, as in "no appetite", and so are no cue."""
    if not spans:
        return []
    words = spellings(tokens)
    sentences = read_sentences(words, tokens, spans)
    cast = Cast(words)
    owners = [cast.owners(sentence) for sentence in sentences]
    voice = voice_of(sentences, has_sufferer=not cast.sufferers.isdisjoint(("writer", "other")))
    at_token: dict[int, Assertion] = {}
    for sentence, owner_at in zip(sentences, owners, strict=True):
        if not owner_at:
            continue
        negated, doubted = negations(sentence), doubts(sentence, voice)
        for position, owner in owner_at.items():
            negation, doubt = negated.get(position), doubted.get(position)
            if negation and doubt and doubt.roles.isdisjoint(("if", "hearsay", "auxiliary")):
                doubt = None  # "I don't think I have a fever" is a denial
            elif not doubt and (not negation or (voice == "explaining" and not owner)):
                doubt = _nobodys(sentence, position, owner, voice)
            other = _somebody_elses(owner, doubt)
            cue = negation or doubt or other
            written = text[tokens[cue.first].start : tokens[cue.last - 1].end] if cue else None
            assertion = Assertion(bool(negation), bool(doubt), "other" if other else "self", written)
            _, first, last = sentence.pieces[position]
            at_token |= dict.fromkeys(range(first, last), assertion)
    return [at_token[span.first] for span in spans]


def _nobodys(sentence: Sentence, mention: int, owner: Owner | None, voice: Voice) -> Piece | None:
    """The cue that makes a mention general, when no question or condition stands over it."""
    if not owner or owner.tie == "carried":
        return general_cue(sentence, mention, voice)
    if owner.who == "anyone" and (owner.tie == "owns" or voice != "reporting"):
        return owner.cue
    if owner.tie == "owns" or owner.who == "other":
        return None
    if owner.who == "reader" and voice != "reporting":
        return owner.cue
    return general_cue(sentence, mention, voice)


def _somebody_elses(owner: Owner | None, doubt: Piece | None) -> Piece | None:
    if owner and owner.who == "reader" and owner.tie == "owns":
        # "You may have flu" is about the reader, and "if you get flu" about anyone.
        return owner.cue if not doubt or doubt.roles & {"may", "belief", "risk"} else None
    if owner and owner.who == "other":
        is_general = (
            doubt
            and owner.tie == "carried"
            and not doubt.roles & {"risk", "may", "belief", "auxiliary", "if"}
        )
        return None if is_general else owner.cue
    return None
