"""Which of a post's drugs each mention and each fact goes with, and in what role."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from operator import attrgetter
from typing import Any, NamedTuple

from mcn_lib.reporting import patients
from mcn_lib.reporting.conditions import Treated
from mcn_lib.reporting.drugs import DrugNames, Named, ingredients
from mcn_lib.reporting.settings import ReportSettings
from mcn_lib.tagging.labels import FactKind, Role
from mcn_lib.tagging.results import Field
from mcn_lib.tagging.tagger import shipped_tagger
from mcn_lib.text.quotes import without_quotes
from mcn_lib.text.sentences import sentences
from mcn_lib.text.spans import Span, covered, span_of
from mcn_lib.text.tokens import tokenize, word_set, words

Row = Mapping[str, Any]

_FIELDS: tuple[Field, ...] = ("title", "text")
_BETWEEN_JOINT_DRUGS = word_set(", and or & / + plus along with of mg mcg xr xl er sr the my ( )")
_BEFORE_ITS_DRUG = word_set("from on with of to by taking")
_OWN_DRUG = word_set("this these")
_TAKEN_TOGETHER = word_set("it this along together combined combination conjunction mixed")
_FIRST_PERSON = word_set("i me my im i'm")
_REACH_FORWARD = 5
_WORDS_AFTER = 2
# Characters on each side of a mention. A sentence's tokens are few, but they and their gaps can be of any length.
_REACH_OF_A_QUOTE = 250


class Link(NamedTuple):
    field: str
    start: int
    end: int
    concept_id: str
    drug: str | None
    """None for a mention that goes with none of the post's drugs."""
    role: Role
    sentence_start: int
    sentence_end: int
    is_treated: bool = False
    """Whether the post's `condition` names it."""


class Finding(NamedTuple):
    """A link, with what only a case needs."""

    link: Link
    name: str
    words: str
    is_own: bool
    before: list[str]
    """The words of its sentence up to it."""
    after: list[str]
    """The next few."""


class LinkedFact(NamedTuple):
    kind: FactKind
    confidence: float
    drugs: list[str]
    words: str
    field: str
    start: int
    before: list[str]
    after: list[str]


class Linked(NamedTuple):
    drugs: list[str]
    names: list[tuple[str, str]]
    """Each drug with a name that the post gave it."""
    findings: list[Finding]
    suspected: list[Finding]
    """Reactions that would count, were they not hypothetical."""
    facts: list[LinkedFact]
    named: list[str]
    """The drugs in its text, whether or not it counts for them."""
    relatives: list[str]
    speaks_of_self: bool
    spelled: list[str]
    """The words of its text, with those that it quotes."""

    @property
    def links(self) -> list[Link]:
        return [finding.link for finding in self.findings]


class _Field:
    def __init__(self, text: str, mentions: list[Row], names: DrugNames) -> None:
        self.text = text
        self._unquoted = without_quotes(text)
        self.tokens = tokenize(self._unquoted)
        self.words = [token.text for token in self.tokens]
        self.mentions = _with_roles(mentions, text)
        self.spans = [span_of(self.tokens, mention["start"], mention["end"]) for mention in mentions]
        # "Insulin resistance" names no drug.
        self.mentioned = covered(self.spans)
        found = names.in_text(self.tokens) if self.tokens else []
        self.named = [n for n in found if self.mentioned.isdisjoint(range(*n.span))]

    def all_words(self) -> list[str]:
        return [t.text for t in self.tokens if t.is_word] if self._unquoted == self.text else words(self.text)

    def named_in(self, sentence: Span) -> list[Named]:
        first, last = (bisect_left(self.named, edge, key=lambda named: named.span.first) for edge in sentence)
        while first and self.named[first - 1].span.last > sentence.first:
            first -= 1
        return self.named[first:last]

    def quote(self, mention: Row, sentence: Span) -> tuple[int, int]:
        """The offsets of as much of the sentence as is near the mention."""
        if sentence.first == sentence.last:  # it lies in what has no tokens, such as a quotation
            return mention["start"], mention["end"]
        earliest, latest = mention["start"] - _REACH_OF_A_QUOTE, mention["end"] + _REACH_OF_A_QUOTE
        first = bisect_left(self.tokens, earliest, sentence.first, sentence.last - 1, key=attrgetter("start"))
        last = bisect_right(self.tokens, latest, first + 1, sentence.last, key=attrgetter("end"))
        return max(self.tokens[first].start, earliest), min(self.tokens[last - 1].end, latest)

    def sentence_of(self, span: Span) -> Span:
        """A mention may reach across a stop, as "gained 5 lbs. a week" does."""
        ends = attrgetter("last")
        first = bisect_right(self._sentences, span.first, key=ends)
        own = [span, *self._sentences[first : bisect_left(self._sentences, span.last, key=ends) + 1]]
        return Span(min(own).first, max(sentence.last for sentence in own))

    def after(self, span: Span) -> list[str]:
        return self.words[span.last : span.last + _WORDS_AFTER]

    def topic(self, span: Span) -> list[str]:
        """The drugs that were named last before it."""
        before = bisect_left(self._joint, span.first, key=lambda group: group[0].span.first)
        return sorted({named.drug for named in self._joint[before - 1]}) if before else []

    @cached_property
    def _sentences(self) -> list[Span]:
        return list(sentences(self.tokens))

    @cached_property
    def _joint(self) -> list[list[Named]]:
        return _joint(self.named, self.words)


class _Subjects(NamedTuple):
    """The drugs that a post is about."""

    every: set[str]
    given: list[str]
    first_named: list[str]

    def of(self, field: _Field, span: Span, sentence: Span, needs_one: bool) -> list[str]:
        """A reaction in a sentence that names no drug goes with the one under discussion."""
        subjects = self.given or sorted(self.every)
        default = subjects if len(subjects) == 1 else []
        nearest = _nearest_drugs(field, span, sentence, has_default=bool(default)) or default
        if needs_one and not nearest:
            nearest = self.given or field.topic(span) or self.first_named
        return [drug for drug in nearest if drug in self.every]


class Linker:
    def __init__(self, settings: ReportSettings, names: DrugNames) -> None:
        self._names, self._drugs_in_text, self._include = (
            names,
            settings.drugs_in_text,
            sorted(settings.include),
        )
        self.fingerprint = [names.fingerprint, self._drugs_in_text, self._include]

    def link(self, post: Row) -> Linked:
        fields = {
            name: _Field(post[name] or "", [m for m in post["mentions"] if m["field"] == name], self._names)
            for name in _FIELDS
        }
        given = self._names.of_column(post["drug"])
        for field in fields.values():
            field.named = _as_given(field, given)
        named = [(drug, span.phrase(field.tokens)) for field in fields.values() for span, drug in field.named]
        drugs, names = set(given), {(given[0], post["drug"])} if len(given) == 1 else set()
        if self._drugs_in_text in (("always",) if given else ("always", "unless_column")):
            drugs.update(drug for drug, _ in named)
            names.update(named)
        subjects = _Subjects(drugs, given, [drug for drug, _ in named[:1]])
        relatives = patients.relatives([word for field in fields.values() for word in field.words])
        treated = Treated(post["condition"])
        found = [f for field in fields.values() for f in self._findings(field, subjects, treated, relatives)]
        findings = [finding for counts, finding in found if counts]
        is_own = any(finding.is_own for finding in findings)
        return Linked(
            sorted(drugs),
            sorted(names),
            findings,
            [finding for counts, finding in found if not counts],
            [] if patients.are_all_pets(relatives) and not is_own else list(_facts(post, fields, subjects)),
            sorted({drug for drug, _ in named}),
            relatives,
            any(not _FIRST_PERSON.isdisjoint(field.words) for field in fields.values()),
            fields["text"].all_words(),
        )

    def _findings(
        self, field: _Field, subjects: _Subjects, treated: Treated, relatives: list[str]
    ) -> Iterator[tuple[bool, Finding]]:
        """Each with whether it counts. Those that do not are suspected reactions."""
        for mention, span in zip(field.mentions, field.spans, strict=True):
            sentence, is_treated = field.sentence_of(span), treated.covers(mention)
            role: Role = "indication" if is_treated and mention["role"] == "unclear" else mention["role"]
            drugs = subjects.of(field, span, sentence, needs_one=role == "reaction")
            is_own, before = mention["experiencer"] == "self", field.words[sentence.first : span.first]
            is_the_takers = is_own or (
                mention["role"] != "unclear"
                and bool(drugs)
                and not patients.are_all_pets(relatives)
                and not patients.addresses_the_reader(before)
            )
            kinds = {name: mention[name] for name in ("negated", "hypothetical")} | {
                "other": not is_the_takers
            }
            barred = {kind for kind, holds in kinds.items() if holds}.difference(self._include)
            if not barred or (barred == {"hypothetical"} and role == "reaction"):
                where = (mention["field"], mention["start"], mention["end"], mention["concept_id"])
                around = field.quote(mention, sentence)
                for drug in list[str | None](drugs) or [None]:
                    link = Link(*where, drug, role, *around, is_treated)
                    yield (
                        not barred,
                        Finding(link, mention["name"], mention["text"], is_own, before, field.after(span)),
                    )


def _facts(post: Row, fields: Mapping[Field, _Field], subjects: _Subjects) -> Iterator[LinkedFact]:
    facts = post["facts"]
    if facts is None:  # format 1 stored none
        facts = [f._asdict() for name in _FIELDS for f in shipped_tagger().tag(fields[name].text).facts(name)]
    for fact in facts:
        field, start, end = fields[fact["field"]], fact["start"], fact["end"]
        span = span_of(field.tokens, start, end)
        sentence = field.sentence_of(span)
        drugs, before = (
            subjects.of(field, span, sentence, needs_one=True),
            field.words[sentence.first : span.first],
        )
        said = field.text[start:end], fact["field"], start, before, field.after(span)
        yield LinkedFact(fact["kind"], fact["confidence"], drugs, *said)


def _with_roles(mentions: list[Row], text: str) -> list[Row]:
    """Format 1 stored none, and a report may come before the first night that reads its posts again."""
    if all(mention["role"] for mention in mentions):
        return mentions
    tagged = shipped_tagger().tag(text)
    return [
        {**mention, "role": tagged.status_at(mention["start"], mention["end"]).role} for mention in mentions
    ]


def _as_given(field: _Field, given: list[str]) -> list[Named]:
    """An ingredient of the column's drug is that drug, as is the column's word for one that the library lacks."""
    if not field.words:
        return []
    named = {
        span: next((own for own in given if ingredients(drug) <= ingredients(own)), drug)
        for span, drug in field.named
    }
    taken = field.mentioned | covered(named)
    for own in given:
        spelled = words(own)
        for first in (i for i, word in enumerate(field.words) if word == spelled[0]):
            span = Span(first, first + len(spelled))
            if taken.isdisjoint(range(*span)) and field.words[first : span.last] == spelled:
                named[span] = own
                taken.update(range(*span))
    return [Named(*item) for item in sorted(named.items())]


def _nearest_drugs(field: _Field, mention: Span, sentence: Span, has_default: bool) -> list[str]:
    """Those of "nausea from A", else the last before the mention, else the first after. "A and B" go together."""
    if not field.named or not (groups := _joint(field.named_in(sentence), field.words)):
        return []
    earlier = [group for group in groups if group[0].span.first < mention.first]
    later = groups[len(earlier) :]
    between = field.words[mention.last : later[0][0].span.first] if later else []
    between = between[:-1] if between[-1:] in (["the"], ["my"]) else between
    if 0 < len(between) <= _REACH_FORWARD and between[-1] in _BEFORE_ITS_DRUG and "switched" not in between:
        chosen = later[0]
    elif earlier:
        since = field.words[earlier[-1][-1].span.last : mention.first]
        leading = field.words[max(earlier[-1][0].span.first - 2, 0) : earlier[-1][0].span.first]
        is_beside_it = leading[1:] == ["with"] and leading[0] in _TAKEN_TOGETHER
        chosen = [] if has_default and (is_beside_it or not _OWN_DRUG.isdisjoint(since)) else earlier[-1]
    else:
        chosen = later[0] if later and not has_default else []
    return sorted({named.drug for named in chosen})


def _joint(named: Sequence[Named], spelled: Sequence[str]) -> list[list[Named]]:
    groups: list[list[Named]] = []
    for one in named:
        between = spelled[groups[-1][-1].span.last : one.span.first] if groups else ["."]
        if all(word in _BETWEEN_JOINT_DRUGS or word[0].isdigit() for word in between):
            groups[-1].append(one)
        else:
            groups.append([one])
    return groups
