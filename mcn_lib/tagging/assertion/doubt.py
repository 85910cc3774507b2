"""Mentions under a question, a condition, a possibility or a fear."""

from mcn_lib.tagging.assertion.generality import Voice
from mcn_lib.tagging.assertion.sentences import WORD, Piece, Sentence
from mcn_lib.text.tokens import word_set

_CUES = word_set("if may can risk belief asking hearsay after_doubt auxiliary wh people or")
_SCOPING = _CUES | word_set("relative_wh given turn because comma no i he")
_FILLERS = word_set("filler")
_DESCRIPTIONS = word_set("word filler article")
_CONJUNCTS = word_set("filler mention and or")
_BEFORE_CLAUSE = word_set("comma turn and or colon open mark link")
_INVERTED_SUBJECTS = word_set("i you he they people some_people this it my your")
_SUBJECTS = word_set("i he")
_QUESTION_OPENERS = word_set("wh relative_wh people auxiliary")
_LIST_PARTS = word_set("word filler mention article comma and or have sign open close the bring")
_STATING_VERBS = word_set("have bring be mention")
_LONGEST_RISK_GAP = 4


def doubts(sentence: Sentence, voice: Voice) -> dict[int, Piece]:
    """The cue of each doubted mention, by the mention's position."""
    found: dict[int, Piece] = {}
    if _CUES.isdisjoint(sentence.roles):
        return found
    # A question or hearsay lasts through commas, a condition or a possibility for its clause, a risk for a list.
    question = clause = risk = None
    opened = risk_gap = 0
    is_given = False
    for position, piece in enumerate(sentence.pieces):
        roles = piece.roles
        if "mention" in roles:
            risk_gap = 0
            cue = risk or (None if is_given else clause or question) or _cue_after(sentence, position)
            if cue and not _is_presupposed(sentence, position, cue, voice):
                found[position] = cue
            continue
        if risk:
            risk_gap += roles is WORD
            if risk_gap > _LONGEST_RISK_GAP or _LIST_PARTS.isdisjoint(roles) or "past" in roles:
                risk = None
        if _SCOPING.isdisjoint(roles):
            continue
        if "turn" in roles or _starts_report(sentence, position, opened):
            question = clause = None
            is_given = False
        elif clause and ("because" in roles or _ends_at_comma(sentence, position, clause)):
            clause = None
        is_given |= "given" in roles
        if "risk" in roles:
            risk, risk_gap = piece, 0
        if _opens_possibility(sentence, position, voice):
            clause, opened = (clause if clause and "if" in clause.roles else piece), position
        if (
            "asking" in roles
            or _is_hearsay(sentence, position)
            or (not question and _asks(sentence, position))
        ):
            question, opened = piece, position
    return found


def _cue_after(sentence: Sentence, mention: int) -> Piece | None:
    """As in "stroke risk", "stress can cause it" and "flu or a cold?"."""
    if "after_doubt" in sentence.at(mention + 1):
        return sentence.pieces[mention + 1]
    if sentence.asks and mention == 0 and "or" in sentence.at(1):
        return sentence.pieces[1]
    modal = sentence.next_after(mention, _CONJUNCTS)
    verb = sentence.next_after(modal, _FILLERS)
    is_modal = sentence.at(modal) & {"can", "may"} and "would" not in sentence.at(modal)
    if is_modal and "bring" in sentence.at(verb) and "me" not in sentence.at(verb + 1):
        return sentence.pieces[modal]
    return None


def _is_presupposed(sentence: Sentence, mention: int, cue: Piece, voice: Voice) -> bool:
    """The question "will it help my cough?" is about the help, and takes the cough as given."""
    position = sentence.next_after(mention, _CONJUNCTS, step=-1, reach=5)
    is_adjacent = sentence.at(position) is not WORD
    if not is_adjacent:
        position = sentence.next_after(position, _DESCRIPTIONS, step=-1, reach=2)
    before = sentence.at(position)
    if "my" in before or ("him" in before and "bring" not in sentence.at(position - 1)):
        return True
    if "your" in before:
        return voice != "reporting" and not sentence.asks and "if" not in sentence.roles
    if "this" in before:
        return not _is_pronoun(sentence, position, mention, is_adjacent)
    if "hearsay" in cue.roles:
        return False
    if "the" in before:
        return voice != "explaining" and is_adjacent and "you" not in sentence.roles
    is_asked_for = (
        voice == "reporting" or ("people" in sentence.at(1) and sentence.asks) or "i" in sentence.roles
    )
    return "remedy" in before and "risk" not in cue.roles and is_asked_for


def _is_pronoun(sentence: Sentence, this: int, mention: int, is_adjacent: bool) -> bool:
    """As in "can this worsen acne?" and "is this acne or not?", but not in "is this acne normal?"."""
    if not is_adjacent:
        return "auxiliary" in sentence.at(this - 1)
    following = sentence.at(mention + 1)
    return "be" in sentence.at(this - 1) and (not following or "or" in following | sentence.at(mention + 2))


def _starts_report(sentence: Sentence, subject: int, opened: int) -> bool:
    """Whether a subject opens a statement of its own, and not the clause that a cue just announced."""
    before = sentence.at(subject - 1)
    if _SUBJECTS.isdisjoint(sentence.at(subject)):
        return "comma" in before and "no" in sentence.at(subject)
    if subject - opened <= 1 or (subject - opened == 2 and "link" in before) or before & {"auxiliary", "or"}:
        return False
    return "would" in sentence.at(subject + 1) or "can" not in sentence.at(subject + 1)


def _ends_at_comma(sentence: Sentence, position: int, clause: Piece) -> bool:
    if "comma" not in sentence.at(position):
        return False
    if "if" not in clause.roles:
        return "it" in sentence.at(position + 1)
    following = sentence.at(sentence.next_after(position, _DESCRIPTIONS, reach=3))
    return not ("mention" in sentence.at(position - 1) and following & {"mention", "or", "comma"})


def _opens_possibility(sentence: Sentence, position: int, voice: Voice) -> bool:
    roles = sentence.at(position)
    if "if" in roles or "may" in roles:
        return True
    if "can" in roles:
        return _is_possibility(sentence, position, voice)
    return "belief" in roles and _is_belief(sentence, position)


def _is_possibility(sentence: Sentence, modal: int, voice: Voice) -> bool:
    """Not so "I can feel it", nor the habit in "it would wake me"."""
    verb = sentence.next_after(modal, _FILLERS)
    if "i" in sentence.at(sentence.next_after(modal, _FILLERS, step=-1)):
        return False
    if (
        voice != "explaining"
        and not sentence.asks
        and ("would" in sentence.at(modal) or "me" in sentence.at(verb + 1))
    ):
        return False
    return not _STATING_VERBS.isdisjoint(sentence.at(verb)) or "i" not in sentence.roles


def _is_belief(sentence: Sentence, position: int) -> bool:
    """One who thinks "I have flu" doubts the flu. One who thinks "the pill caused it" doubts only the cause."""
    subject = position + 1
    if "link" in sentence.at(subject) and sentence.at(subject + 1) & {"i", "he", "you", "it", "this"}:
        subject += 1
    roles = sentence.at(subject)
    if "mention" in roles or ("be" in roles and roles & {"it", "i", "he", "you"}):
        return True
    verb = sentence.at(sentence.next_after(subject, _FILLERS))
    if "i" in roles:
        return "have" in roles or bool(verb & {"have", "be", "may"})
    return bool(roles & {"he", "you", "it", "this"}) and bool(verb & {"have", "be", "can", "may"})


def _is_hearsay(sentence: Sentence, position: int) -> bool:
    """Not so "I can't drive or read", nor "according to my doctor"."""
    if "hearsay" not in sentence.at(position) or "my" in sentence.at(position + 1):
        return False
    return sentence.at(position - 1).isdisjoint(("or", "unable", "not", "can", "preposition"))


def _asks(sentence: Sentence, position: int) -> bool:
    roles = sentence.at(position)
    if _QUESTION_OPENERS.isdisjoint(roles):
        return False
    following = sentence.at(position + 1)
    opens_clause = position == 0 or not _BEFORE_CLAUSE.isdisjoint(sentence.at(position - 1))
    if "wh" in roles:
        return opens_clause and ("auxiliary" in following or (sentence.asks and "i" not in following))
    if "relative_wh" in roles:
        return position == 0 and sentence.asks and "i" not in following
    if "people" in roles:  # "Anyone had a rash?"
        return opens_clause and sentence.asks
    if "auxiliary" not in roles or following & {"have", "be", "not"}:
        return False
    if "people" in following and (opens_clause or roles.isdisjoint(("past", "be"))):
        return True
    is_inverted = not _INVERTED_SUBJECTS.isdisjoint(following)
    if sentence.asks:
        follows_comma = "comma" in sentence.at(position - 1) and roles.isdisjoint(("have", "past"))
        return (
            position == 0 or follows_comma or (opens_clause and is_inverted) or bool(following & {"i", "you"})
        )
    # Reviews drop their subject, so "Had this rash" is no question without its mark.
    if roles & {"have", "past"}:
        return opens_clause and "you" in following
    return (opens_clause and is_inverted) or (position == 0 and "mention" in following and "present" in roles)
