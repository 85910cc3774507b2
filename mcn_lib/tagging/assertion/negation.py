"""Mentions that the person does not have.

Most negative words in a post are about something else ("it didn't help the pain"), so a negation
reaches only across the words known to pass it on.
"""

from mcn_lib.tagging.assertion.sentences import WORD, Piece, Sentence
from mcn_lib.text.tokens import word_set

_CUES = word_set("no not none free after_negation")
_PASSING_VERBS = word_set("have bring sign")
_LINKING = word_set("filler past present")
_OBJECTS = word_set("me him you")
_ENDS = word_set(
    "turn because general link it i he you they my this if colon open close be auxiliary no not idiom can may mark"
)
_PREDICATES = word_set("be auxiliary past can")
_SEPARATORS = word_set("comma and or")
_CLAUSE_ENDS = word_set("turn because comma")
_LONGEST_MODIFIER = 3
_LONGEST_SCOPE = 40


def negations(sentence: Sentence) -> dict[int, Piece]:
    """The cue of each negated mention, by the mention's position."""
    found: dict[int, Piece] = {}
    if _CUES.isdisjoint(sentence.roles):
        return found
    is_unable = False
    for position, piece in enumerate(sentence.pieces):
        is_unable = "unable" in piece.roles or (is_unable and _CLAUSE_ENDS.isdisjoint(piece.roles))
        if "no" in piece.roles:
            if not (is_unable and "without" in piece.roles):
                found |= dict.fromkeys(_listed(sentence, position + 1, False), piece)
        elif "not" in piece.roles and (start := _object_of(sentence, position)):
            found |= dict.fromkeys(_listed(sentence, start, True), piece)
        elif "mention" in sentence.at(position - 1) and _denies_backwards(sentence, position):
            found[position - 1] = piece
        elif "mention" in piece.roles and _is_answered_no(sentence, position):
            found[position] = sentence.pieces[position + 2]
    return found


def _object_of(sentence: Sentence, cue: int) -> int | None:
    """Where the object of a negated verb starts, if the verb passes the negation on."""
    has_verb = "have" in sentence.at(cue)
    brings = believes = False
    for position in range(cue + 1, cue + 9):
        roles = sentence.at(position)
        if "mention" in roles or "article" in roles:
            return position
        if not _PASSING_VERBS.isdisjoint(roles):
            has_verb, brings = True, "bring" in roles
        elif "belief" in roles and "say" in roles:  # "I don't think I have"
            believes = True
        elif "the" in roles:  # "didn't get the rash", but "it isn't the rash" and "didn't cause the rash"
            return position if has_verb and not brings else None
        elif believes and roles & {"i", "he", "it", "be", "link"}:
            continue
        elif "risk" in roles and "auxiliary" in sentence.at(cue - 1) | sentence.at(
            cue
        ):  # "doesn't look like"
            has_verb = True
        elif ("it" in roles and has_verb) or "in" in roles:  # "didn't feel that anxious", "not in pain"
            return position + 1 if sentence.at(position + 1) & {"mention", "article"} else None
        elif roles & {"filler", "be"} or (brings and roles & _OBJECTS):
            continue
        else:
            is_modifier = "word" in roles and has_verb and not brings and position > cue + 1
            return position if is_modifier else None
    return None


def _listed(sentence: Sentence, start: int, after_verb: bool) -> list[int]:
    """The mentions in the noun phrase that starts here, and in those coordinated with it."""
    certain: list[int] = []
    # Past a comma, "no fever, headache, chills" may be a list or a new statement. What follows tells.
    pending: list[int] = []
    modifiers = commas = 0
    in_aside = False
    ends_in_etc = False
    for position in range(start, min(start + _LONGEST_SCOPE, len(sentence.pieces))):
        roles = sentence.at(position)
        if "until" in roles:
            return []
        if "mention" in roles:
            following = sentence.at(position + 1)
            if "after_undoing" in following and not (certain or pending):
                return []
            starts_clause = not _PREDICATES.isdisjoint(following) and (
                commas or "and" in sentence.at(position - 1)
            )
            if starts_clause:
                break
            if not in_aside and modifiers <= _LONGEST_MODIFIER:
                (pending if commas else certain).append(position)
            modifiers = 0
        elif "or" in roles:
            certain += pending
            pending, modifiers, commas, in_aside = [], 0, 0, False
        elif "comma" in roles:
            if position == start or _opens_statement(sentence, position + 1):
                break
            commas, modifiers, in_aside = commas + 1, 0, False
        elif "and" in roles:
            joins_mentions = "mention" in sentence.at(position - 1) and "mention" in sentence.at(position + 1)
            if not (joins_mentions or in_aside):
                break
        elif "colon" in roles and not (certain or pending) and "article" in sentence.at(position - 1):
            continue  # "I have not had any: ..."
        elif "etc" in roles:
            ends_in_etc = True
        elif "sign" in roles:
            modifiers = 0
        elif not _ENDS.isdisjoint(roles) and not (in_aside and "my" in roles):
            break
        elif "preposition" in roles:  # "no pain in my legs or swelling"
            if not (certain or pending):
                break
            in_aside = True
        elif "have" in roles or "bring" in roles:
            if position > start and "or" not in sentence.at(position - 1):
                break
        elif "filler" not in roles and "article" not in roles:
            modifiers += 1
    is_bare = all(_SEPARATORS & sentence.at(item - 1) for item in pending)
    is_list = (after_verb and is_bare) or (certain and is_bare and (commas > 1 or ends_in_etc))
    return certain + pending if is_list else certain


def _opens_statement(sentence: Sentence, position: int) -> bool:
    return not sentence.at(position).isdisjoint(("article", "the", "have", "past", "and"))


def _denies_backwards(sentence: Sentence, cue: int) -> bool:
    """A "pain free injection" gives no pain, but someone who is "pain free" had some."""
    if "free" in sentence.at(cue):
        return sentence.at(cue + 1) == WORD or "it" in sentence.at(
            sentence.next_after(cue - 1, _LINKING, step=-1)
        )
    return "after_negation" in sentence.at(cue)


def _is_answered_no(sentence: Sentence, mention: int) -> bool:
    """As on a form: "Fever: none"."""
    label_end, answer, following = (sentence.at(mention + offset) for offset in (1, 2, 3))
    return "none" in answer and bool(label_end & {"colon", "mark"}) and following <= {"comma", "turn"}
