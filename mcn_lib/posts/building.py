"""From an input row to a post, by the same rules for every format."""

import hashlib
import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property, lru_cache, partial
from typing import Any

from mcn_lib.files.cells import FORMULA_ERRORS
from mcn_lib.files.lines import SURROGATE
from mcn_lib.posts.columns import Layout, find_layout
from mcn_lib.posts.dates import AmbiguousDate, order_shown_by, parse_date
from mcn_lib.posts.deletions import is_tombstone, standing
from mcn_lib.posts.records import BadConvention, BadValue, Item, Record, Unreadable
from mcn_lib.posts.rejected import NO_WORDS
from mcn_lib.posts.schema import Post, Section
from mcn_lib.posts.settings import Column, DateOrder, PostsSettings
from mcn_lib.posts.values import as_flag, as_id, as_label, as_text, is_blank, is_distinct_id, is_missing

MAX_LABEL_CHARS = 10_000
_RAW_CHARS = 10_000
_NUMBER = re.compile(r"\s*\d[\d.,]*\s*")
_KEPT_IF_REJECTED = ("id", "site", "title", "text", "date", "edited", "deleted", "drug", "condition")
_NOBODY = ("anonymous", "anon", "guest", "unknown", "deleted user")
_LABELS = ("id", "site", "forum", "thread_id", "url", "drug", "condition", "author")
_DETAILS = ("age", "sex", "rating", "country", "dose")
_BETWEEN_BOXES = "\n\n"
_REPOST = re.compile(r"RT @\w+: ")


@dataclass
class PostBuilder:
    settings: PostsSettings
    file: str | None = None
    file_modified: datetime | None = None
    defaults: Mapping[Column, str] = field(default_factory=dict)
    """Fields that the file's place gives, such as a folder named `site=example.org`."""
    every_item: Callable[[], Iterable[Item]] = tuple
    """Reads the input again, which is done only if a date's day and month could be in either order."""
    boxes: Sequence[str] = ()
    """The text columns of a file whose rows leave out the empty ones."""

    def __post_init__(self) -> None:
        self.file = self.file and SURROGATE.sub("\ufffd", self.file)  # a name need not be UTF-8
        # Each line of JSON has its own keys, but most lines have the same ones.
        self.layout = lru_cache(maxsize=4096)(partial(find_layout, settings=self.settings))
        self._authors_by_hash: dict[str, dict[str, int]] = defaultdict(dict)

    def build(self, item: Item) -> Post:
        if isinstance(item, Unreadable):
            return self.reject(item)
        layout = self.layout(item.names)
        fields: dict[Any, Any] = {**self.defaults, **item.inherited, **layout.fields(item.values)}
        try:
            if layout.conflict:
                raise BadConvention(layout.conflict)
            return self._post(fields, layout, item)
        except BadValue as error:
            reason = f"{self.file or 'the table'} {error}" if isinstance(error, BadConvention) else str(error)
            # Where its own cell is empty, the author may have slipped into another.
            raw = None if "author" in layout.slots and "author" not in fields else _without_author(fields)
            return self.reject(Unreadable(item.position, reason))._replace(raw=raw)

    def reject(self, row: Unreadable) -> Post:
        reason = SURROGATE.sub("\ufffd", row.reason)
        return Post(file=self.file, file_modified=self.file_modified, position=row.position, rejected=reason)

    def _post(self, fields: dict[str, Any], layout: Layout, record: Record) -> Post:
        title, (text, sections) = (
            self._words(fields.get("title", ""), "title"),
            self._text(fields, layout, record),
        )
        if len(title) + len(text) > self.settings.max_post_characters:
            raise BadValue("longer than posts.max_post_characters")
        marks = {key: slot.pick(record.values) for key, slot in layout.marks.items()}
        state = standing(fields, layout.deletion_marks(record.values), marks, self.settings)
        deleted = state not in (None, "live")
        if not (text or title or (deleted and ("id" in fields or "url" in fields))):
            # A rating or a picture can be posted with no words. Only a row with no place for any is at fault.
            raise BadValue(NO_WORDS if "text" in layout.slots or "rating" in fields else "no text")
        if _REPOST.match(text):
            raise BadValue(NO_WORDS)
        labels = {name: self._label(fields[name], name) for name in _LABELS + _DETAILS if name in fields}
        if self.settings.site:
            labels.setdefault("site", self.settings.site)
        if is_tombstone(author := labels.get("author", "")) or author.lower() in _NOBODY:
            del labels["author"]
        kind = _complete_reddit(labels, title, record.names) if layout.is_reddit else None
        date = self._date(fields, "date")
        extra = {name: slot.pick(record.values) for name, slot in layout.extra.items()}
        return Post(
            **{name: labels.get(name) for name in _LABELS[1:] + _DETAILS},
            post_id=self._id(labels, fields.get("parent")) or self._own_hash(title, text, date, labels),
            title=title or None,
            text=text,
            date=date,
            # Reddit writes false for a post never edited, and once wrote true for one edited at an unknown time.
            edited=self._date(fields, "edited") if as_flag(fields.get("edited", False)) is None else None,
            deleted=deleted,
            extra={name: self._label(value, name) for name, value in extra.items() if not is_blank(value)}
            or None,
            sections=sections,
            has_id="id" in labels,
            kind=kind,
            standing=state,
            layout=layout.description,
            file=self.file,
            file_modified=_retrieved(marks) or self.file_modified,
            position=record.position,
        )

    def _text(
        self, fields: dict[str, Any], layout: Layout, record: Record
    ) -> tuple[str, list[Section] | None]:
        text, sections = "", []
        if not layout.boxes:
            text = self._words(fields.get("text", ""), "text")
            if layout.doubtful_text and _NUMBER.fullmatch(text):
                raise BadConvention(
                    "has numbers in the column taken for the text. Name it with posts.columns.text."
                )
            if self.boxes:
                sections = [Section(column=column, start=0, end=len(text)) for column in layout.text_columns]
        for column, slot in layout.boxes.items():
            words = self._box(slot.pick(record.values))
            text += _BETWEEN_BOXES * bool(text and words)
            sections.append(Section(column=column, start=len(text), end=len(text) + len(words)))
            text += words
        left_out = (column for column in self.boxes if column not in layout.text_columns)
        return text, [*sections, *(Section(column=column, start=0, end=0) for column in left_out)] or None

    def _box(self, value: Any) -> str:
        """A count or a tick is no words, and a list of them is."""
        if isinstance(value, list):
            value = ", ".join(each for each in value if isinstance(each, str))
        is_words = isinstance(value, str | bytes) and not is_missing(value, "text")
        return "" if not is_words or _NUMBER.fullmatch(words := self._words(value, "text")) else words

    def _words(self, value: Any, name: str) -> str:
        if isinstance(value, dict | list | bool):
            raise BadValue(f"the {name} is not a string (see posts.columns.{name})")
        words = as_text(value, self.settings.encoding)
        if words in FORMULA_ERRORS:
            raise BadValue(f"a spreadsheet has replaced the {name} with an error")
        return "" if words.isspace() else words

    def _label(self, value: Any, name: str) -> str:
        text = unicodedata.normalize("NFC", as_text(as_label(value, name), self.settings.encoding).strip())
        if len(text) > MAX_LABEL_CHARS:
            raise BadValue(f"the {name} is longer than {MAX_LABEL_CHARS:,} characters")
        return as_id(text, name) if name in ("id", "thread_id") else text

    def _id(self, labels: dict[str, str], parent: Any) -> str | None:
        """Replies inside a post may be numbered apart from the posts, or from one."""
        own = labels.get("id")
        return (
            own
            if parent is None or own is None or is_distinct_id(own)
            else f"{self._label(parent, 'id')}/{own}"
        )

    def _own_hash(self, title: str, text: str, date: datetime | None, labels: dict[str, str]) -> str:
        """Two people who write the same are numbered in the order of the file."""
        hashed = _hash_id(title, text, date, labels)
        if not (person := [labels[name] for name in ("author", "age", "sex") if name in labels]):
            return hashed
        authors = self._authors_by_hash[hashed]
        number = authors.setdefault(person[0] if "author" in labels else str(person), len(authors) + 1)
        return hashed if number == 1 else f"{hashed}-{number}"

    def _date(self, fields: dict[str, Any], name: str) -> datetime | None:
        if name not in fields:
            return None
        read = partial(parse_date, fields[name], pattern=self.settings.date_format)
        try:
            try:
                return read(self.settings.date_order)
            except AmbiguousDate:
                return read(self._order_of_the_file)
        except ValueError:
            raise BadConvention(
                f"has {name} values in no known date form. Set posts.date_format or posts.columns.{name}."
            ) from None

    @cached_property
    def _order_of_the_file(self) -> DateOrder | None:
        rows = (self.layout(r.names).fields(r.values) for r in self.every_item() if isinstance(r, Record))
        return order_shown_by(row.get(name) for row in rows for name in ("date", "edited"))


def _without_author(fields: dict[str, Any]) -> str:
    """An object might hold the author anywhere, and a URL or a forum may be named after them."""
    kept = {name: value for name, value in fields.items() if name in _KEPT_IF_REJECTED}
    raw = json.dumps({k: v for k, v in kept.items() if not isinstance(v, dict | list)}, default=str)
    if isinstance(author := fields.get("author"), str) and len(author := author.strip()) > 2:
        raw = re.sub(re.escape(json.dumps(author)[1:-1]), "***", raw, flags=re.IGNORECASE)
    return raw[:_RAW_CHARS]


def _retrieved(marks: dict[str, Any]) -> datetime | None:
    try:
        return parse_date(marks.get("retrievedon") or marks.get("retrievedutc"))
    except (ValueError, BadValue):
        return None


def _complete_reddit(labels: dict[str, str], title: str, names: Sequence[str]) -> str | None:
    """Returns whether it is a comment, `t1`, or a submission, `t3`, if the row shows that."""
    is_submission = bool(title) or "selftext" in names
    labels.setdefault("site", "reddit.com")
    if labels.get("url", "").startswith("/"):
        labels["url"] = f"https://www.reddit.com{labels['url']}"
    if thread := labels.get("thread_id") or (labels.get("id") if is_submission else None):
        labels["thread_id"] = thread.removeprefix("t3_")
    return "t3" if is_submission else "t1" if "body" in names or "link_id" in names else None


def _hash_id(title: str, text: str, date: datetime | None, labels: dict[str, str]) -> str:
    """Stored results are keyed by this, so it must never change.

    It leaves out the author, whom an unkeyed hash could reveal, and ignores what saving a file can alter.
    """
    context = [labels.get(name) for name in ("forum", "thread_id", "url", "drug", "condition")]
    words = [unicodedata.normalize("NFC", part).split() for part in (title, text)]
    content = [*words, date and date.isoformat(), *context]
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:32]
