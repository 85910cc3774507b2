"""The posts inside a JSON value: an export's wrapper, a thread with its replies, or just one post."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, TypeGuard

from mcn_lib.files.rows import column_key
from mcn_lib.posts.columns import find_layout, member
from mcn_lib.posts.records import Item, Record, Unreadable
from mcn_lib.posts.rejected import NO_WORDS, NOT_A_POST
from mcn_lib.posts.settings import PostsSettings

_REPLIES = ("comments", "replies", "answers", "children")
_LISTS = (
    *("posts", "data", "items", "results", "records", "rows", "reviews", "messages", "threads", *_REPLIES),
    *("tweets", "statuses", "feed", "orderedItems"),
    *("comments_v2", "group_comments_v2", "group_posts_v2", "status_updates_v2"),
)
# The post that a repost repeats, and the one object that some exports put around each post.
_ORIGINALS, _ONE_INSIDE = ("retweeted_status", "reblog"), ("tweet", "post", "data")
_MARKS = frozenset(("post_stream", "cooked", "actor", "delete", *_LISTS, *_ORIGINALS, *_ONE_INSIDE))
_REMARKS = ("message", "description", "comment")  # beside a list of posts, these describe the export
_HANDED_DOWN = ("site", "forum", "thread_id", "drug", "condition", "country")
_OF_FACEBOOK = {"comment", "post", "update_timestamp", "backdated_timestamp"}
_SMALL_ACTION = 3  # Discourse's entry for "closed this topic" and the like


def unwrap(value: Any, position: int, settings: PostsSettings) -> Iterator[Item]:
    unwrapper = _Unwrapper(position, settings, {})
    if settings.records is None:
        return unwrapper.items(value)
    return unwrapper.along(list(map(column_key, settings.records.split("."))), value)


class _Unwrapper(NamedTuple):
    position: int
    settings: PostsSettings
    inherited: Mapping[str, Any]

    def along(self, path: Sequence[str], value: Any) -> Iterator[Item]:
        if isinstance(value, list):
            for each in value:
                yield from self.along(path, each)
        elif not path:
            yield from self.items(value)
        elif (inner := member(value, path[0])) is None:
            yield Unreadable(self.position, "nothing at the path of posts.records")
        else:
            yield from self._inside(value).along(path[1:], inner)

    def items(self, value: Any) -> Iterator[Item]:
        if isinstance(value, list) and value and all(isinstance(each, dict) for each in value):
            for each in value:
                yield from self.items(each)
        elif not isinstance(value, dict):
            yield Unreadable(self.position, "not a JSON object")
        elif "sender_name" in value and "timestamp_ms" in value:
            yield self._record(_from_facebook(value))
        elif _MARKS.isdisjoint(value):
            yield self._record(value)
        elif (of_a_platform := self._of_a_platform(value)) is not None:
            yield from of_a_platform
        elif original := _object_under(value, _ORIGINALS):
            yield from self.items(original)
        else:
            yield from self._post_or_wrapper(value)

    def _post_or_wrapper(self, value: dict[str, Any]) -> Iterator[Item]:
        lists = {name: members for name in _LISTS if (members := _listed(value.get(name), name)) is not None}
        inner = None if "data" in lists else _object_under(value, _ONE_INSIDE)
        own = {
            name: each for name, each in value.items() if name not in lists and not (inner and each is inner)
        }
        is_thread = not lists.keys().isdisjoint(_REPLIES)
        about = own if is_thread or not lists else {k: v for k, v in own.items() if k not in _REMARKS}
        fields, below = find_layout(list(about), self.settings).slots, self._inside(own)
        if not (lists or inner) or "text" in fields or (is_thread and "title" in fields):
            yield self._record({name: each for name, each in value.items() if name not in lists})
            post, names = own, [*_REPLIES, "posts"]
        elif inner:
            yield from below.items(inner)
            post, names = inner, list(_LISTS)
        else:
            yield from (item for members in lists.values() for each in members for item in below.items(each))
            return
        if (id_ := self._known(post).get("id")) is not None:
            below = below._replace(inherited={"thread_id": id_, **below.inherited, "parent": id_})
        for reply in (reply for name in names for reply in lists.get(name, ())):
            if isinstance(reply, dict) and not self._known(reply).keys().isdisjoint(("text", "deleted")):
                yield from below.items(reply)

    def _of_a_platform(self, value: dict[str, Any]) -> Iterator[Item] | None:
        if isinstance(stream := value.get("post_stream"), dict) and isinstance(stream.get("posts"), list):
            return (self._inside(value)._discourse_post(post, value) for post in stream["posts"])
        if "cooked" in value and "post_number" in value:
            return iter([self._discourse_post(value, {"title": value.get("topic_title")})])
        if value.get("kind") in ("Listing", "t1", "t3", "more") and isinstance(value.get("data"), dict):
            return self._reddit_thing(value["kind"], value["data"])
        if "actor" in value and "object" in value:
            return iter([self._activity(value)])
        if tweet_id := member(member(value.get("delete"), "status"), "idstr"):
            return iter([self._record({"id": tweet_id, "text": "[deleted]"})])
        return self._facebook_entry(value)

    def _discourse_post(self, post: Any, topic: dict[str, Any]) -> Item:
        if not isinstance(post, dict):
            return Unreadable(self.position, "not a JSON object")
        if post.get("post_type") == _SMALL_ACTION and not post.get("cooked"):
            return Unreadable(self.position, NOT_A_POST)
        by_staff = post.get("deleted_at") or topic.get("deleted_at")
        derived = {
            "title": topic.get("title") if post.get("post_number") == 1 else None,
            "topic_id": post.get("topic_id", topic.get("id")),
            "deleted": False,
            "removed_by_category": "moderator" if by_staff else None,
            "edited": None if post.get("version") == 1 else post.get("updated_at"),
        }
        return self._record(post | derived)

    def _reddit_thing(self, kind: str, data: dict[str, Any]) -> Iterator[Item]:
        if kind == "more":
            yield Unreadable(self.position, NOT_A_POST)
        elif kind == "Listing":
            children = data.get("children")
            for child in children if isinstance(children, list) else [children]:
                yield from self.items(child)
        else:
            yield self._record(data)
            if isinstance(data.get("replies"), dict):
                yield from self.items(data["replies"])

    def _activity(self, activity: dict[str, Any]) -> Item:
        """Of ActivityPub, as Mastodon's archive has them."""
        note = activity["object"]
        if activity.get("type") == "Delete":
            return self._record({"id": member(note, "id") or note, "text": "[deleted]"})
        is_own = isinstance(note, dict) and activity.get("type") != "Announce"
        return self._record(activity) if is_own else Unreadable(self.position, NO_WORDS)

    def _facebook_entry(self, entry: dict[str, Any]) -> Iterator[Item] | None:
        """Its title only says who did what, and is left out."""
        if "timestamp" not in entry or not _is_list_of_objects(parts := entry.get("data")):
            return None
        if not all(isinstance(part, dict) and part.keys() <= _OF_FACEBOOK for part in parts):
            return None
        words = [
            part.get("comment") or part["post"] for part in parts if part.get("comment") or part.get("post")
        ]
        posts = (own if isinstance(own, dict) else {"comment": own} for own in words or [""])
        return (
            self._record(_from_facebook({"timestamp": entry["timestamp"], "comment": ""} | post))
            for post in posts
        )

    def _record(self, fields: Mapping[str, Any]) -> Record:
        return Record.of(self.position, fields, self.inherited)

    def _known(self, value: Mapping[str, Any]) -> dict[str, Any]:
        return find_layout(list(value), self.settings).fields(list(value.values()))

    def _inside(self, wrapper: Mapping[str, Any]) -> "_Unwrapper":
        given = {name: value for name, value in self._known(wrapper).items() if name in _HANDED_DOWN}
        return self._replace(inherited={**self.inherited, **given})


def _from_facebook(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Its downloads write each byte of UTF-8 as a character. A field that is not so stays as it is."""
    decoded = dict(fields)
    for name, value in fields.items():
        if isinstance(value, str):
            with suppress(UnicodeError):
                decoded[name] = value.encode("latin-1").decode()
    return decoded


def _listed(value: Any, name: str) -> list[Any] | None:
    """Facebook's API puts a list under `data`, and some scrapers keep only each reply's words."""
    if name in _REPLIES and isinstance(value, dict):
        value = value.get("data")
    if (
        name in _REPLIES
        and isinstance(value, list)
        and all(isinstance(each, str) and " " in each for each in value)
    ):
        return [{"text": each} for each in value]
    return value if _is_list_of_objects(value) else None


def _object_under(value: dict[str, Any], names: Sequence[str]) -> dict[str, Any] | None:
    return next((value[name] for name in names if isinstance(value.get(name), dict)), None)


def _is_list_of_objects(value: Any) -> TypeGuard[list[dict[str, Any]]]:
    return isinstance(value, list) and (not value or any(isinstance(each, dict) for each in value))
