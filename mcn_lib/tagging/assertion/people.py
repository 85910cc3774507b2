"""Whose each mention is, following the subject from sentence to sentence."""

from typing import Literal, NamedTuple

from mcn_lib.tagging.assertion.sentences import Piece, Roles, Sentence
from mcn_lib.text.tokens import word_set

Who = Literal["writer", "other", "reader", "anyone"]

_PERSONS = word_set("i me my you your he him relative dependant clinician people some_people in_family")
_NOTED = _PERSONS | {"mention"}
_NEWS = _NOTED - word_set("i me my")
_ADVERBS = word_set("filler not can may")
_AUXILIARIES = word_set("filler not can may be auxiliary")
_DESCRIPTIONS = word_set("word filler")
_POSSESSIVES = word_set("my your him our")
_DETERMINERS = _POSSESSIVES | word_set("article dependant the")
_OWNING = word_set("have be take mention")
_DESCRIBING = word_set("relative_wh have mention with")
_TAKING = word_set("take")
_THINKING = word_set("say belief risk asking hearsay")
_BEFORE_CLAUSE = word_set("comma turn because and link if colon open mark say belief auxiliary")
_PRONOUNS: dict[str, Who] = {
    **dict.fromkeys(("i", "im", "my", "me"), "writer"),
    **dict.fromkeys(("his", "her", "him", "he", "she"), "other"),
    **dict.fromkeys(("your", "you"), "reader"),
}
# How many sentences another person stays the subject for, in a post that is also about its writer.
_MEMORY = 2
# How many pieces may lie between "you" and a mention that is theirs.
_READER_REACH = 8


class Owner(NamedTuple):
    who: Who
    cue: Piece
    tie: Literal["owns", "near", "carried"]
    """Whether the person is said to have something, is only named in the sentence, or was named before it."""


class Cast:
    """The people of one text. Give it the sentences in order."""

    def __init__(self, words: list[str]) -> None:
        self._words = words
        self._subject: Owner | None = None
        self._sentences_since = 0
        self._last_named: Literal["clinician", "relative"] | None = None
        self.sufferers: set[Who] = set()
        """Those who are said to have a mention."""

    def owners(self, sentence: Sentence) -> dict[int, Owner | None]:
        """By the position of each mention."""
        found: dict[int, Owner | None] = {}
        self._sentences_since += 1
        # The commonest sentence, a writer going on about themselves, changes nothing.
        if _NEWS.isdisjoint(sentence.roles) and (not self._subject or self._subject.who == "writer"):
            return found
        current = None
        for position, piece in enumerate(sentence.pieces):
            if _NOTED.isdisjoint(piece.roles):
                continue
            if "mention" not in piece.roles:
                current = self._person(sentence, position, current) or current
            elif owner := self._named_inside(piece) or self._named_beside(sentence, position) or current:
                if owner.who == "reader" and piece.first - owner.cue.last > _READER_REACH:
                    owner = owner._replace(tie="near")
                found[position] = owner
                self._remember(owner)
                if owner.tie == "owns":
                    self.sufferers.add(owner.who)
            else:
                found[position] = self._carried()
        if current and (current.tie == "owns" or current.who == "writer" or not self._subject):
            self._remember(current)
        return found

    def _remember(self, owner: Owner) -> None:
        self._subject, self._sentences_since = owner, 0

    def _carried(self) -> Owner | None:
        if not self._subject:
            return None
        is_passing = "writer" in self.sufferers or self._subject.who not in self.sufferers
        if is_passing and self._sentences_since > _MEMORY:
            return None
        return Owner(self._subject.who, self._subject.cue, "carried")

    def _person(self, sentence: Sentence, position: int, current: Owner | None) -> Owner | None:
        """The person whom the mentions that follow belong to, if this piece changes that."""
        piece = sentence.pieces[position]
        roles = piece.roles
        if "clinician" in roles:
            self._last_named = "clinician"
            return None
        verb = _verb_after(sentence, position)
        is_affected = "bring" in sentence.at(position - 1) and roles & {"me", "him"}
        owns = is_affected or (not _OWNING.isdisjoint(verb) and _THINKING.isdisjoint(verb))
        who: Who | None
        if roles & {"i", "me", "my"}:
            who = self._writer(sentence, position, current, verb, bool(owns))
        elif roles & {"you", "your"}:
            owns = owns or ("your" in roles and _possesses_mention(sentence, position))
            who = "reader" if owns or not current else None
        elif roles & {"relative", "dependant"}:
            who = self._relative(sentence, position, current, verb) or self._people(
                sentence, position, current, verb
            )
        elif roles & {"he", "him"}:
            who = self._third_person(sentence, position, current, verb, bool(owns))
        elif "in_family" in roles:
            owns = _possesses_mention(sentence, position)
            who = "other" if owns else None
        else:
            who = self._people(sentence, position, current, verb)
        owns = owns or (who == "anyone" and not _DESCRIBING.isdisjoint(verb | roles))
        return Owner(who, piece, "owns" if owns else "near") if who else None

    def _is_carers(self, current: Owner | None) -> bool:
        """Whether the text so far is about somebody else alone."""
        subject = current or self._carried()
        if not subject or subject.who != "other" or "writer" in self.sufferers:
            return False
        return "other" in self.sufferers or "relative" in subject.cue.roles or self._last_named == "relative"

    def _writer(
        self, sentence: Sentence, position: int, current: Owner | None, verb: Roles, owns: bool
    ) -> Who | None:
        """A carer writes "I" too: "I noticed a rash", "I am worried about the fits"."""
        roles = sentence.at(position)
        if "my" in roles:
            noun = sentence.at(sentence.next_after(position, _DESCRIPTIONS))
            if noun & {"relative", "dependant"} or (
                current and self._is_carers(current) and "mention" not in noun
            ):
                return None
        is_joined = "and" in sentence.at(position - 1) and "relative" in sentence.at(position - 2)
        if owns or is_joined:
            return "writer"
        if "i" in roles and _THINKING.isdisjoint(verb) and _is_before_mention(sentence, position):
            return "writer"
        if self._is_carers(current) or verb & {"belief", "asking", "hearsay"}:
            return None
        return "writer"

    def _relative(self, sentence: Sentence, position: int, current: Owner | None, verb: Roles) -> Who | None:
        determiner = sentence.at(sentence.next_after(position, _DESCRIPTIONS, step=-1, reach=3))
        is_young = (
            "the" in determiner and not _OWNING.isdisjoint(verb) and "people" not in sentence.at(position)
        )
        if "relative" not in sentence.at(position) and _POSSESSIVES.isdisjoint(determiner) and not is_young:
            return None
        before = sentence.at(sentence.next_after(position, _DETERMINERS, step=-1))
        if "article" in determiner and _describes_writer(sentence, position):
            return None
        self._last_named = "relative"
        if "say" in verb:
            return None if current or "writer" in self.sufferers or "me" in sentence.roles else "other"
        is_object = current and current.who == "writer" and _BEFORE_CLAUSE.isdisjoint(before)
        if "relative_wh" in verb:  # "a friend who has"
            return "other" if not _OWNING.isdisjoint(_verb_after(sentence, position + 1)) else None
        if "by" in before:  # "suggested by a friend", "like my mother had"
            return None
        is_patient = not _OWNING.isdisjoint(verb) or "remedy" in verb or before & {"bring", "remedy"}
        return "other" if is_patient or not is_object else None

    def _third_person(
        self, sentence: Sentence, position: int, current: Owner | None, verb: Roles, owns: bool
    ) -> Who | None:
        """In a post about its writer, "he" and "she" are most often the doctor."""
        if "say" in verb or "me" in sentence.at(position + 2):
            return None
        subject = current or self._carried()
        if subject and subject.who == "other":
            return "other"
        if self._last_named == "clinician":
            return "other" if owns and verb & {"have", "mention"} else None
        is_subject = "he" in sentence.at(position) or not current
        return (
            "other" if owns or (is_subject and (self._last_named or "writer" not in self.sufferers)) else None
        )

    def _people(self, sentence: Sentence, position: int, current: Owner | None, verb: Roles) -> Who | None:
        roles = sentence.at(position)
        if roles.isdisjoint(("people", "some_people")) or ("say" in verb and "bring" not in verb):
            return None
        if _describes_writer(sentence, position):
            return "writer"
        if "some_people" in roles and ("past" in verb or sentence.at(position + 1) & {"have", "bring"}):
            return "other"
        is_described = not _DESCRIBING.isdisjoint(verb | roles)
        return "anyone" if is_described or not (current or self._is_carers(current)) else None

    def _named_inside(self, mention: Piece) -> Owner | None:
        for position in range(mention.first, mention.last):
            if who := _PRONOUNS.get(self._words[position]):
                return Owner(who, Piece(mention.roles, position, position + 1), "owns")
        return None

    def _named_beside(self, sentence: Sentence, mention: int) -> Owner | None:
        """As in "a rash on his arm" and "it runs in the family"."""
        if "my" in sentence.at(mention - 1):
            return Owner("writer", sentence.pieces[mention - 1], "owns")
        following = sentence.at(mention + 1)
        if "in_family" in following:
            return Owner("other", sentence.pieces[mention + 1], "owns")
        if following & {"in", "on"}:
            place = mention + 2 + ("my" in sentence.at(mention + 2))
            if sentence.at(place) & {"him", "relative"}:
                return Owner("other", sentence.pieces[place], "owns")
            if "people" in sentence.at(place) and "in" in following:
                return Owner("anyone", sentence.pieces[place], "owns")
        return None


def _verb_after(sentence: Sentence, subject: int) -> Roles:
    """The roles of a subject's verb. In "am worried" and "have read", the second word is what counts."""
    main = sentence.at(sentence.next_after(subject, _AUXILIARIES))
    if "take" in main and ("say" not in main or "be" in sentence.at(subject + 1)):
        return _TAKING  # "was prescribed" takes, and "prescribed" only says
    if not _THINKING.isdisjoint(main):
        return main
    contracted = (sentence.at(subject) | sentence.at(subject + 1)) & {"have", "be"}  # "I'm", "haven't"
    return sentence.at(sentence.next_after(subject, _ADVERBS)) | contracted


def _describes_writer(sentence: Sentence, noun: int) -> bool:
    """As in "I am a mother who has" and "as someone who has"."""
    position = sentence.next_after(noun, _DESCRIPTIONS | {"article", "dependant"}, step=-1, reach=5)
    before = sentence.at(position)
    return "as" in before or ("be" in before and "i" in before | sentence.at(position - 1))


def _is_before_mention(sentence: Sentence, subject: int) -> bool:
    return "mention" in sentence.at(sentence.next_after(subject, _DESCRIPTIONS | _ADVERBS))


def _possesses_mention(sentence: Sentence, possessive: int) -> bool:
    return "mention" in sentence.at(sentence.next_after(possessive, _DESCRIPTIONS, reach=3))
