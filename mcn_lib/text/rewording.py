"""A term as a patient might put it: "Decreased X" as "not much X". The rules are grammar, and name no symptom."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from mcn_lib.text.tokens import word_set

_LONGEST_SUBJECT = 3

_RULES = [
    (
        r"(?:decreased|reduced|diminished|low|poor|absent|(?:decrease|reduction) (?:in|of)|(?:loss|lack|absence) of)"
        r" (?!ability to )(.+)|(.+) (?:loss|decreased|reduced|deficiency)",
        "less _|no _|low _|little _|lost my _|losing _|not enough _|_ is gone|_ went down|_ dropped|zero _"
        "|not much _|lack of _|loss of _|decreased _|_ decreased|don't have any _",
    ),
    (
        r"(?:increased|elevated|excessive|high|(?:increase|elevation) (?:in|of)) (.+)"
        r"|(.+) (?:gain|increased|elevated)",
        "more _|too much _|high _|_ went up|_ is up|a lot of _|gained _|_ increased|_ increase|increased _"
        "|extra _|_ through the roof",
    ),
    (
        r"(?:inability|unable|(?:diminished|decreased|reduced|impaired|poor|loss of) ability) to (.+)",
        "can't _|cant _|cannot _|couldn't _|could not _|hard to _|can barely _|not able to _|unable to _"
        "|struggle to _",
    ),
    (
        r"(?:difficulty|difficulties|trouble|problems?)(?: in| with)? (\w+ing\b.*)",
        "trouble _|hard time _|not _|problems _|not _ well|difficulty _",
    ),
    (
        r"(?:impaired|abnormal|disturbed|(?:abnormality|disturbance|disorder|impairment) of(?: the)?) (.+)"
        r"|(.+) (?:abnormality|impairment|disturbances?|dysfunction|disorder|problems?|difficulties)",
        "_ problems|_ issues|trouble with _|problems with my _|bad _|_ is messed up|_ is off",
    ),
    (
        r"(?:painful|pain in(?: the)?) (.+)|(.+) (?:pain|ache)",
        "_ hurts|my _ hurt|sore _|aching _|pain in my _|_ aches|_ is sore",
    ),
    (
        r"(?:swollen|swelling of(?: the)?) (.+)|(.+) (?:swelling|edema)",
        "swollen _|_ swelled up|puffy _|swelling in my _",
    ),
]
_RULES_OF_AMOUNT = 4
_COMPILED = [(re.compile(pattern), wordings.split("|")) for pattern, wordings in _RULES]


# These say too little of a direction to be read back as a term: "a lot of weight", "not working".
_LOOSE = {"a lot of _", "more _", "extra _", "little _", "not _", "bad _"}
_LAY = [
    re.compile("|".join(re.escape(w).replace("_", "(.+)") for w in wordings if w not in _LOOSE))
    for _, wordings in _COMPILED
]
# Each pattern and wording has one of these, which is far quicker to test.
_KEY_WORDS = {
    form
    for word in re.findall(r"[a-z']{2,}", " ".join(chain(*_RULES)))
    for form in (word, word.removesuffix("s"))
} - word_set("a i in of the my is to with")


class Statement(NamedTuple):
    """What a term says, and of what: "Decreased X" and "Loss of X" make the same one."""

    rule: int
    subject: str

    @property
    def is_of_amount(self) -> bool:
        """Whether it says that there is too little or too much of something, or that something cannot be done."""
        return self.rule < _RULES_OF_AMOUNT


def statement_of(term: str) -> Statement | None:
    for rule, (pattern, _) in enumerate(_COMPILED):
        if match := pattern.fullmatch(term.lower()):
            subject = match[match.lastindex or 0]
            if len(subject.split()) <= _LONGEST_SUBJECT:
                return Statement(rule, subject)
    return None


def rewordings(term: str) -> list[str]:
    statement = statement_of(term)
    return [w.replace("_", statement.subject) for w in _COMPILED[statement.rule][1]] if statement else []


def lay_statements(phrase: str) -> Iterator[Statement]:
    """The statements of which a lower-case phrase is a wording, lay or clinical."""
    if _KEY_WORDS.isdisjoint(phrase.split()):
        return
    if statement := statement_of(phrase):
        yield statement
    for rule, pattern in enumerate(_LAY):
        if match := pattern.fullmatch(phrase):
            yield Statement(rule, match[match.lastindex or 0].removeprefix("my "))
