"""Which of a post's drugs each mention goes with, and in what role."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

from mcn_lib.reporting.conditions import Treated
from mcn_lib.reporting.drugs import DrugNames, Named, ingredients
from mcn_lib.reporting.settings import ReportSettings
from mcn_lib.tagging.labels import Role
from mcn_lib.tagging.tagger import shipped_tagger
from mcn_lib.text.quotes import without_quotes
from mcn_lib.text.sentences import sentences
from mcn_lib.text.spans import Span, covered, span_of
from mcn_lib.text.tokens import tokenize, word_set, words

Row = Mapping[str, Any]

_BETWEEN_JOINT_DRUGS = word_set(", and or & / + plus along with of mg mcg xr xl er sr the my ( )")
_BEFORE_ITS_DRUG = word_set("from on with of to by taking")
_OWN_DRUG = word_set("this these")
_REACH_FORWARD = 5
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


class Linked(NamedTuple):
    drugs: list[str]
    names: list[tuple[str, str]]
    """Each drug with a name that the post gave it."""
    links: list[Link]


class _Field:
    def __init__(self, text: str, mentions: list[Row], names: DrugNames) -> None:
        self.tokens = tokenize(without_quotes(text))
        self.words = [token.text for token in self.tokens]
        self.mentions = _with_roles(mentions, text)
        self.spans = [span_of(self.tokens, mention["start"], mention["end"]) for mention in mentions]
        # "Insulin resistance" names no drug.
        self.mentioned = covered(self.spans)
        self.named = [n for n in names.in_text(self.tokens) if self.mentioned.isdisjoint(range(*n.span))]

    def named_in(self, sentence: Span) -> list[Named]:
        first, last = (bisect_left(self.named, edge, key=lambda named: named.span.first) for edge in sentence)
        while first and self.named[first - 1].span.last > sentence.first:
            first -= 1
        return self.named[first:last]

    def quote(self, mention: Row, sentence: Span) -> tuple[int, int]:
        """The offsets of as much of the sentence as is near the mention."""
        earliest, latest = mention["start"] - _REACH_OF_A_QUOTE, mention["end"] + _REACH_OF_A_QUOTE
        first = bisect_left(self.tokens, earliest, sentence.first, sentence.last - 1, key=attrgetter("start"))
        last = bisect_right(self.tokens, latest, first + 1, sentence.last, key=attrgetter("end"))
        return max(self.tokens[first].start, earliest), min(self.tokens[last - 1].end, latest)

    def in_sentences(self) -> Iterator[tuple[Row, Span, Span]]:
        """A mention may reach across a stop, as "gained 5 lbs. a week" does."""
        found = list(sentences(self.tokens)) if self.spans else []
        ends = [sentence.last for sentence in found]
        for mention, span in zip(self.mentions, self.spans, strict=True):
            own = [span, *found[bisect_right(ends, span.first) : bisect_left(ends, span.last) + 1]]
            yield mention, span, Span(min(own).first, max(sentence.last for sentence in own))


class Linker:
    def __init__(self, settings: ReportSettings) -> None:
        self._settings = settings
        self._names = DrugNames(settings.drug_names)

    def link(self, post: Row) -> Linked:
        fields = [
            _Field(post[name] or "", [m for m in post["mentions"] if m["field"] == name], self._names)
            for name in ("title", "text")
        ]
        given = self._names.of_column(post["drug"])
        for field in fields:
            field.named = _as_given(field, given)
        drugs, names = set(given), {(given[0], post["drug"])} if len(given) == 1 else set()
        if self._settings.drugs_in_text in (("always",) if given else ("always", "unless_column")):
            for field in fields:
                drugs.update(named.drug for named in field.named)
                names.update((drug, span.phrase(field.tokens)) for span, drug in field.named)
        return Linked(
            sorted(drugs), sorted(names), list(self._links(fields, drugs, given, post["condition"]))
        )

    def _links(
        self, fields: list[_Field], drugs: set[str], given: list[str], condition: str | None
    ) -> Iterator[Link]:
        subjects = given or sorted(drugs)
        default = subjects if len(subjects) == 1 else []
        treated = Treated(condition)
        for field in fields:
            for mention, span, sentence in field.in_sentences():
                if not self._counts(mention):
                    continue
                nearest = _nearest_drugs(field, span, sentence, has_default=bool(default)) or default
                where = (mention["field"], mention["start"], mention["end"], mention["concept_id"])
                role = treated.role(mention)
                around = field.quote(mention, sentence)
                linked = [Link(*where, drug, role, *around) for drug in nearest if drug in drugs]
                yield from linked or [Link(*where, None, role, *around)]

    def _counts(self, mention: Row) -> bool:
        kinds = {"negated": mention["negated"], "hypothetical": mention["hypothetical"]}
        kinds["other"] = mention["experiencer"] == "other"
        return all(kind in self._settings.include for kind, holds in kinds.items() if holds)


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
    groups = _joint(field.named_in(sentence), field.words)
    earlier = [group for group in groups if group[0].span.first < mention.first]
    later = groups[len(earlier) :]
    between = field.words[mention.last : later[0][0].span.first] if later else []
    if 0 < len(between) <= _REACH_FORWARD and between[-1] in _BEFORE_ITS_DRUG and "switched" not in between:
        chosen = later[0]
    elif earlier:
        since = field.words[earlier[-1][-1].span.last : mention.first]
        chosen = [] if has_default and not _OWN_DRUG.isdisjoint(since) else earlier[-1]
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
