"""The `rules` chunker: phrases found from the function words around them, with no tagger.

Any word outside the closed classes below is content. Patterns over those classes then give noun
phrases, and also the verb and adjective phrases in which patients put symptoms.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

from mcn_lib.text.tokens import Token, tokenize

_REMEMBERED_WORDS = 100_000
_CLASSES = {
    # Negation and inability
    "N": """no not never cant cannot couldnt wont dont didnt doesnt unable able hardly barely without""",
    # Verbs of state
    "F": """feel feels feeling felt get gets getting got gotten become becomes became keep keeps kept""",
    # Degree
    "I": """so very too really super extremely quite pretty totally completely constantly always more less
        slightly somewhat""",
    "B": """is are was were be been being am""",
    # Prepositions that join the parts of one complaint
    "L": """of in on at to with behind around under like""",
    "D": """a an the my his her your their our its any both""",
    # Particles
    "P": """up down out off over""",
    # Everything else that is never part of a phrase
    "x": """i me you he she it we they him them us im ive id ill youre youve youll hes shes theyre theyve
        weve thats theres whats myself yourself himself herself itself themselves mine yours this that these
        those there here who whom whose which what when where why how and or but if because as than then
        though although while since until till unless whether however also just only even still yet again
        ever now already often sometimes usually maybe perhaps probably actually definitely almost about
        after before during for from by into onto through between against within per via have has had
        having do does did doing done will would can could shall should may might must isnt arent wasnt
        werent hasnt havent hadnt wouldnt shouldnt some all each every other others another such same much
        many most few several lot lots bit either neither anyone anybody anything someone somebody something
        everyone everything nothing else one two three etc ago today yesterday tomorrow hi hello hey thanks
        thank please yes ok okay take takes taking took taken started start starting said say says told tell
        know knew think thought try tried trying want wanted use used using make makes made making give gives
        gave given go goes going went gone come comes came seem seems seemed cause causes caused causing
        experience experienced experiencing notice noticed""",
}
_CLASS_OF = {word: letter for letter, members in _CLASSES.items() for word in members.split()}

# W is a content word. Every pattern is tried at every token, so phrases overlap.
_PATTERNS = [
    re.compile(f"(?=({pattern}))")
    for pattern in (
        r"(?<!W)W{1,4}(?!W)",  # "dry mouth"
        r"(?<=W)W{2,3}(?!W)",  # the head of a longer run: "(horrible) dry mouth"
        r"(?<!W)WW(?=W)",  # its start: "dry mouth (lasted)"
        r"(?<!W)W{1,2}P",  # "throwing up"
        r"(?<!N)N{1,3}L?F?[LD]?W",  # "can't focus", "not able to sleep"
        r"(?<!N)N{1,3}L?F?[LD]?W[WP]",  # "can't stay asleep"
        r"(?<!I)I{1,2}W{1,2}(?!W)",  # "so dizzy"
        r"FI?(?:LD?)?W{1,2}(?!W)",  # "feel like a zombie"
        r"(?<!W)W{1,2}LD?W{1,2}(?!W)",  # "pain in my neck"
        r"(?<!W)W{1,2}(?:[BF]I?|I)WP?(?!W)",  # "head is pounding"
    )
]


class Span(NamedTuple):
    """A run of tokens, end exclusive."""

    first: int
    last: int

    def phrase(self, tokens: Sequence[Token]) -> str:
        return " ".join(token.text for token in tokens[self.first : self.last])


def candidate_spans(tokens: Sequence[Token]) -> list[Span]:
    classes = _word_classes(tokens)
    return sorted({Span(*match.span(1)) for pattern in _PATTERNS for match in pattern.finditer(classes)})


def _word_classes(tokens: Sequence[Token]) -> str:
    """A letter for each token."""
    return "".join([word_class(word) if is_word else "." for word, _, _, is_word in tokens])


def candidate_phrases(text: str) -> set[str]:
    tokens = tokenize(text)
    return {span.phrase(tokens) for span in candidate_spans(tokens)}


@lru_cache(_REMEMBERED_WORDS)
def word_class(word: str) -> str:
    if word[0].isdigit():
        return "."
    if word == "ill":  # without its apostrophe, "I'll" is a symptom
        return "W"
    return _CLASS_OF.get(word.replace("'", ""), "W")


def span_of(tokens: Sequence[Token], start: int, end: int) -> Span:
    return Span(*(bisect_left(tokens, offset, key=attrgetter("start")) for offset in (start, end)))


def covered(spans: Iterable[Span]) -> set[int]:
    return {position for span in spans for position in range(*span)}
