"""Seed posts as labelled words, varied anew for each pass as real posts vary."""

import random
import string
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from mcn_lib.tagging.labels import BEGINS, FACT_KINDS, GOES_ON, OUTSIDE, ROLES
from mcn_lib.tagging.words import CAPITALIZED, CAPITALS, LOWER, case_of, own_tokens
from mcn_lib.terminology.wordings import entries
from mcn_lib.text.spans import span_of, word_class
from mcn_lib.text.tokens import word_set
from mcn_lib.training.tagger.markup import MarkedPost, not_problems

UNLABELLED = -100

_OF_A_NOUN = (False, False, False)
_STOPS = word_set(". ! ?") | {"\n"}
_SEPARATORS = (",", ",", ",", ",", ".", ";", "and", "/", "\n", "&")
_FROM_THE_VOCABULARY, _FROM_ANOTHER_POST = 0.08, 0.12
_NO_PROBLEM_INSTEAD, _ANOTHER_WORD = 0.04, 0.03
_LISTS_PER_POST = 0.06
_PART_OF_A_POST = 0.25
_TYPO = 0.02


class Word(NamedTuple):
    text: str
    case: int = LOWER
    place: int = OUTSIDE
    role: int = UNLABELLED
    flags: tuple[int, ...] = (UNLABELLED,) * 3
    fact: int = 0


def labelled_words(post: MarkedPost) -> list[Word]:
    tokens = own_tokens(post.text)
    words = [Word(token.text, case_of(post.text[token.start : token.end])) for token in tokens]
    for start, end, role, *flags in post.problems:
        first, last = span_of(tokens, start, end)
        for position in range(first, last):
            words[position] = words[position]._replace(
                place=BEGINS if position == first else GOES_ON,
                role=ROLES.index(role),
                flags=tuple(map(int, flags)),
            )
    for start, end, kind in post.facts:
        for position in range(*span_of(tokens, start, end)):
            words[position] = words[position]._replace(fact=1 + FACT_KINDS.index(kind))
    return words


class Examples:
    def __init__(self, posts: Sequence[MarkedPost], pieces: Iterable[str], seed: int) -> None:
        self._random = random.Random(seed)
        self._posts = [list(_runs(words)) for post in posts if (words := labelled_words(post))]
        self._lay = [
            [Word(token.text) for token in own_tokens(text)]
            for entry in entries().values()
            for text in (entry.names[0], *entry.wordings)
        ]
        self._others = {
            kind: [[Word(token.text) for token in own_tokens(phrase)] for phrase in phrases]
            for kind, phrases in not_problems().items()
        }
        self._drugs = {drug[0].text for drug in self._others["drug"] if len(drug) == 1}
        self._any_other = [phrase for phrases in self._others.values() for phrase in phrases]
        of_problems = {word.text for wording in self._lay for word in wording}
        of_problems |= {word.text for post in self._posts for run in post for word in run if word.place}
        self._rare_words = [piece for piece in pieces if piece.isalpha() and piece not in of_problems]
        self._lay_by_form, self._problems_by_use = defaultdict(list), defaultdict(list)
        for wording in self._lay:
            self._lay_by_form[_form(wording)].append(wording)
        for run in (run for post in self._posts for run in post if run[0].place == BEGINS):
            self._problems_by_use[_form(run), run[0].role].append(run)

    def one_pass(self) -> list[list[Word]]:
        posts = [self._part_of([word for run in post for word in self._swapped(run)]) for post in self._posts]
        lists = [self._list() for _ in range(round(_LISTS_PER_POST * len(posts)))]
        return [self._careless(words) for words in posts + lists]

    def _swapped(self, run: list[Word]) -> list[Word]:
        """Another problem in its place, so that the words around it have to tell what it is."""
        first, chance, form = run[0], self._random.random(), _form(run)
        if first.place != BEGINS:
            return [new for word in run for new in self._reworded(word)]
        if form == _OF_A_NOUN and not first.fact and chance > 1 - _NO_PROBLEM_INSTEAD:
            return self._random.choice(self._any_other)
        if first.fact or chance > _FROM_THE_VOCABULARY + _FROM_ANOTHER_POST:
            return run
        others = (
            self._lay_by_form[form]
            if chance < _FROM_THE_VOCABULARY
            else self._problems_by_use[form, first.role]
        )
        return _as_problem(self._random.choice(others or [run]), first)

    def _reworded(self, word: Word) -> list[Word]:
        """Otherwise, any word that the tagger had not met would look like a problem."""
        if word.text in self._drugs and self._random.random() < 0.5:
            new = self._random.choice(self._others["drug"])
        elif not word.fact and self._random.random() < _ANOTHER_WORD and _is_content(word.text):
            rare = self._random.random() < 0.5
            new = (
                [Word(self._random.choice(self._rare_words))]
                if rare
                else self._random.choice(self._any_other)
            )
        else:
            return [word]
        return [word._replace(text=other.text) for other in new]

    def _list(self) -> list[Word]:
        """It shows the vocabulary's words, and says nothing of roles or facts."""
        item, separator = Word("", fact=UNLABELLED), Word(self._random.choice(_SEPARATORS))
        wordings = self._random.sample(self._lay, self._random.randint(1, 8))
        return [word for wording in wordings for word in (*_as_problem(wording, item), separator)][:-1]

    def _part_of(self, words: list[Word]) -> list[Word]:
        """A title is read apart from its text, and many a post is one sentence."""
        if self._random.random() > _PART_OF_A_POST:
            return words
        breaks = [n + 1 for n, word in enumerate(words[:-1]) if word.text in _STOPS and word.place == OUTSIDE]
        if not breaks:
            return words
        cut = self._random.choice(breaks)
        # Whose problem it is, and its role, may rest on the part that is gone.
        return words[:cut] if self._random.random() < 0.7 or cut > breaks[0] else words[cut:]

    def _careless(self, words: list[Word]) -> list[Word]:
        chance = self._random.random
        case = self._random.choices((None, LOWER, CAPITALS), (0.8, 0.15, 0.05))[0]
        lost_marks = self._random.choices((0.02, 0.5, 1.0), (0.87, 0.1, 0.03))[0]
        varied = []
        for word in words:
            if not word.text.isalpha():
                if word.text not in ",." or word.place != OUTSIDE or chance() > lost_marks:
                    varied.append(word)
                continue
            if len(word.text) > 3 and chance() < _TYPO * (1 + 2 * (word.place != OUTSIDE)):
                word = word._replace(text=self._misspelt(word.text))
            if case is not None or (word.place == BEGINS and chance() < 0.04):
                word = word._replace(case=CAPITALIZED if case is None else case)
            varied.append(word)
        return varied or words

    def _misspelt(self, word: str) -> str:
        at = self._random.randrange(1, len(word) - 1)
        letter = self._random.choice("aeiou" if word[at] in "aeiouy" else string.ascii_lowercase)
        pair = word[at : at + 2]
        slip = self._random.choice(
            (pair[1], pair[::-1], letter + pair[1], pair[0] + pair, pair[0], pair + letter)
        )
        return word[:at] + slip + word[at + 2 :]


def _runs(words: list[Word]) -> Iterator[list[Word]]:
    """Each problem, and the stretches between them."""
    number = 0

    def key(word: Word) -> tuple[int, bool]:
        nonlocal number
        number += word.place == BEGINS
        return number, word.place == OUTSIDE

    return (list(run) for _, run in groupby(words, key))


def _is_content(word: str) -> bool:
    return len(word) > 3 and word_class(word) == "W"


def _form(words: Sequence[Word]) -> tuple[bool, bool, bool]:
    """Roughly its grammar, so that a clause is not put where a noun stood."""
    classes, first = "".join(word_class(word.text) for word in words), words[0].text
    return (
        "N" in classes,
        any(kind in classes for kind in "FBx") or first.endswith("ed"),
        first.endswith("ing"),
    )


def _as_problem(words: Sequence[Word], like: Word) -> list[Word]:
    return [
        like._replace(text=word.text, case=word.case if n else like.case, place=GOES_ON if n else BEGINS)
        for n, word in enumerate(words)
    ]
