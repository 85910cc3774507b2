"""Which input column holds which field of a post."""

import json
from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

from mcn_lib.files.lines import SURROGATE
from mcn_lib.files.rows import column_key
from mcn_lib.posts.settings import Column, PostsSettings
from mcn_lib.posts.values import is_missing

# Two names of one rank are a tie that the user must settle. The second rank often holds something else.
TEXT_NAMES = (
    (
        *("text", "body", "review", "selftext", "content", "message", "comment", "cooked", "full_text"),
        *(
            "post_text",
            "post_body",
            "post_content",
            "review_text",
            "review_body",
            "comment_text",
            "comment_body",
        ),
    ),
    ("post", "raw", "reviews", "comments", "question", "answer", "description", "tweet"),
)
# The first name that the input has wins. Beside a comment's own id, `post_id` is its thread's.
USUAL_NAMES: dict[Column, tuple[str, ...]] = {
    "id": (
        *("id_str", "id", "comment_id", "reply_id", "answer_id", "review_id", "message_id", "tweet_id"),
        *("post_id", "unique_id"),
    ),
    "site": ("site", "website"),
    "title": ("title", "post_title", "review_title", "subject", "heading", "post_heading", "post_subject"),
    "date": (
        *("date", "created_utc", "created_at", "creation_date", "created", "post_date", "review_date"),
        *("date_posted", "posted_at", "published_at", "timestamp", "datetime", "timestamp_ms", "post_time"),
        "date_added",
        "created_time",
    ),
    "edited": (
        *("edited", "edited_at", "last_edit_date", "updated_at", "modified_at", "last_modified"),
        *("post_edit_time", "timestamp_edited", "edited_timestamp"),
    ),
    "deleted": (
        "deleted",
        "is_deleted",
        "deleted_at",
        "deletion_date",
        "post_delete_time",
        "removed",
        "is_removed",
    ),
    "author": (
        *("author", "username", "author_name", "user", "author_id", "user_id", "owner_user_id"),
        *("poster_id", "sender_name", "screen_name", "from"),
    ),
    "forum": ("forum", "subreddit", "board", "community", "channel", "forum_id"),
    "thread_id": ("thread_id", "topic_id", "link_id"),
    "url": ("permalink", "url", "post_url", "post_link", "link"),
    "drug": ("drug", "drug_name", "medication", "medicine", "url_drug_name"),
    "condition": ("condition", "disease", "indication"),
    "age": ("age", "age_group", "age_range"),
    "sex": ("sex", "gender"),
    "rating": ("rating", "overall_rating", "stars", "satisfaction"),
    "country": ("country",),
    "dose": ("dose", "dosage", "duration_and_dosage"),
}
# A review form's other boxes. Of each kind the first is read: beside a review, `side_effects` is a grade.
SIDE_EFFECT_NAMES = ("side_effects_review", "side_effects", "side_effect", "adverse_effects")
BENEFIT_NAMES = ("benefits_review", "benefits", "benefit")
_BOX_NAMES = (BENEFIT_NAMES, SIDE_EFFECT_NAMES, ("pros",), ("cons",), ("comments_review",))

# An input that has all the columns on the left is read by the paths on the right, before the usual names.
KNOWN_LAYOUTS: dict[tuple[str, ...], dict[Column, list[str]]] = {
    # Tweets
    ("extended_tweet",): {"text": ["extended_tweet.full_text", "full_text", "text"]},
    ("note_tweet",): {"text": ["note_tweet.text", "text"]},
    ("full_text", "created_at"): {"text": ["extended_tweet.full_text", "full_text", "text"]},
    # Bluesky
    ("uri", "record"): {"id": ["uri"], "text": ["record.text"], "date": ["record.createdAt"]},
    # Mastodon's archive, and its API
    ("actor", "object"): {
        **{"id": ["object.id"], "text": ["object.content"], "title": ["object.summary"], "author": ["actor"]},
        **{"date": ["object.published", "published"], "edited": ["object.updated"], "url": ["object.url"]},
    },
    ("account", "spoiler_text"): {"text": ["content"], "title": ["spoiler_text"], "author": ["account.url"]},
    # A review form
    ("reason", "side_effects"): {"condition": ["reason"]},
}
_REDDIT_KEYS = frozenset(("subreddit", "subredditid", "selftext"))
# What a platform says of a post's removal, or of when it was fetched.
_MARK_KEYS = frozenset(
    (
        "removedbycategory",
        "meta",
        "postvisibility",
        "status",
        "hidden",
        "posttype",
        "userdeleted",
        "retrievedon",
        "retrievedutc",
    )
)
_OF_DISCOURSE = ("hidden", "posttype", "userdeleted")
_TEXT_KEYS = [set(map(column_key, rank)) for rank in TEXT_NAMES]
_USUAL_KEYS = {field: list(map(column_key, names)) for field, names in USUAL_NAMES.items()}
BOX_KEYS = frozenset(map(column_key, chain(*_BOX_NAMES)))
_LONGEST_NAME = 60


class Slot(NamedTuple):
    column: int
    inner: tuple[str, ...] = ()
    """The keys that lead into a nested value."""

    def pick(self, values: Sequence[Any]) -> Any:
        value = values[self.column]
        for key in self.inner:
            value = member(value, key)
        return value


def member(value: Any, key: str) -> Any:
    members = value.items() if isinstance(value, dict) else ()
    return next((each for name, each in members if column_key(str(name)) == key), None)


class Layout(NamedTuple):
    slots: dict[Column, tuple[Slot, ...]]
    """Of each field, the first that has a value counts."""
    boxes: dict[str, Slot]
    """By name, the columns that the text is joined from. Empty where it is just one."""
    extra: dict[str, Slot]
    marks: dict[str, Slot]
    conflict: str | None
    """Set where two columns could be meant."""
    is_reddit: bool
    doubtful_text: bool
    """The text column has a name of the second rank, which may also head a count or a number."""
    text_columns: tuple[str, ...]
    """The names of the boxes, or else of the one text column."""
    description: str = ""

    def used(self) -> list[int]:
        named = (*self.boxes.values(), *self.extra.values(), *self.marks.values())
        return sorted({slot.column for slot in chain(*self.slots.values(), named)})

    def deletion_marks(self, values: Sequence[Any]) -> list[Any]:
        return [slot.pick(values) for slot in self.slots.get("deleted", ())]

    def fields(self, values: Sequence[Any]) -> dict[str, Any]:
        picked = ((name, slot.pick(values)) for name, slots in self.slots.items() for slot in reversed(slots))
        return {name: value for name, value in picked if not is_missing(value, name)}


def find_layout(names: Sequence[str], settings: PostsSettings) -> Layout:
    keys = list(map(column_key, names))
    given = {field: mapped_names(field, settings) for field in settings.columns}
    if settings.text_columns:
        given["text"] = settings.text_columns
    known = next(
        (paths for marks, paths in KNOWN_LAYOUTS.items() if set(map(column_key, marks)) <= set(keys)), {}
    )
    choices = [
        (field, _named(name, names, keys)) for field, paths in (known | given).items() for name in paths
    ]
    # A column that is given to one field is not found again for another.
    taken = {slot.column for _, found in choices for slot in found if not slot.inner}
    free = ["" if index in taken else key for index, key in enumerate(keys)]
    doubtful = "text" not in known | given and _TEXT_KEYS[0].isdisjoint(free)
    if "text" not in given:
        rank = next(
            (rank for rank in _TEXT_KEYS[: 1 if "text" in known else 2] if rank.intersection(free)), set()
        )
        choices.append(("text", [Slot(index) for index, key in enumerate(free) if key in rank]))
    for field, usual in _USUAL_KEYS.items():
        if field not in given and (first := next((key for key in usual if key in free), None)):
            # Any one of several columns may mark a deletion.
            for name in usual if field == "deleted" else [first]:
                choices.append((field, [Slot(index) for index, key in enumerate(free) if key == name]))
    slots, conflict = _chosen(choices, names)
    boxes = _boxes(names, free, slots.get("text", ()), settings) if "text" not in settings.columns else {}
    if boxes:
        slots["text"] = tuple(boxes.values())
    extra = {name: found[0] for name in settings.keep if (found := _named(name, names, keys))}
    marks = {key: Slot(index) for index, key in enumerate(keys) if key in _MARK_KEYS}
    if "postnumber" not in keys:
        marks = {key: slot for key, slot in marks.items() if key not in _OF_DISCOURSE}
    text_columns = tuple(boxes or (_path(slot, names) for slot in slots.get("text", ())[:1]))
    layout = Layout(
        slots, boxes, extra, marks, conflict, not _REDDIT_KEYS.isdisjoint(keys), doubtful, text_columns
    )
    return layout._replace(description=_described(layout, names))


def _chosen(
    choices: list[tuple[Column, list[Slot]]], names: Sequence[str]
) -> tuple[dict[Column, tuple[Slot, ...]], str | None]:
    slots: dict[Column, tuple[Slot, ...]] = {}
    conflict = None
    for field, found in choices:
        # Databases add their own `_id` beside the post's.
        found = [slot for slot in found if not names[slot.column].startswith("_")] or found
        if len(found) > 1 and conflict is None:
            rivals = ", ".join(names[slot.column] for slot in found)
            conflict = f"has rival columns for the {field} ({rivals}). Choose one with posts.columns.{field}"
            conflict += ", or read them all with posts.text_columns." if field == "text" else "."
        if found:
            slots[field] = (*slots.get(field, ()), found[0])
    return slots, conflict


def _boxes(
    names: Sequence[str], free: list[str], text: Sequence[Slot], settings: PostsSettings
) -> dict[str, Slot]:
    if settings.text_columns:
        return {_path(slot, names): slot for slot in text}
    kinds = (next((key for key in map(column_key, kind) if key in free), None) for kind in _BOX_NAMES)
    others = [Slot(free.index(key)) for key in kinds if key]
    return {_path(slot, names): slot for slot in [*others, *text[:1]]} if others else {}


def _described(layout: Layout, names: Sequence[str]) -> str:
    fields = {field: [_path(slot, names) for slot in slots] for field, slots in layout.slots.items()}
    used = layout.used()
    unread = [name[:_LONGEST_NAME] for index, name in enumerate(names) if name and index not in used]
    return json.dumps({"fields": fields, "unread": sorted(unread)}, sort_keys=True)


def _path(slot: Slot, names: Sequence[str]) -> str:
    return SURROGATE.sub("\ufffd", ".".join([names[slot.column], *slot.inner]))


def mapped_names(field: Column, settings: PostsSettings) -> list[str]:
    names = settings.columns.get(field) or []
    return [names] if isinstance(names, str) else names


def missing_column(field: Column, settings: PostsSettings) -> str:
    if field == "text" and settings.text_columns:
        return f"has none of the columns that posts.text_columns names: {', '.join(settings.text_columns)}."
    if names := mapped_names(field, settings):
        return f"has no column {' or '.join(names)}, which posts.columns.{field} names."
    # The file's own names are not listed: where it has no header, they are someone's post.
    return f"has no text column, such as {', '.join(TEXT_NAMES[0][:4])}. Name it with posts.columns.text."


def score_header(cells: Sequence[str], settings: PostsSettings) -> int:
    """A header has a text column, or is that of a list of deletions."""
    fields = find_layout(cells, settings).slots.keys()
    return (
        len(fields) if "text" in fields or fields >= {"id", "deleted"} or fields >= {"url", "deleted"} else 0
    )


def word_columns(header: Sequence[str], settings: PostsSettings) -> set[int]:
    slots = find_layout(header, settings).slots
    return {slot.column for slot in (*slots.get("text", ()), *slots.get("title", ()))}


def _named(name: str, names: Sequence[str], keys: list[str]) -> list[Slot]:
    if exact := [Slot(index) for index, other in enumerate(names) if other == name]:
        return exact
    outer, *inner = map(column_key, name.split("."))
    return [Slot(index) for index, key in enumerate(keys) if key and key == column_key(name)] or [
        Slot(index, tuple(inner)) for index, key in enumerate(keys) if key and key == outer
    ]
