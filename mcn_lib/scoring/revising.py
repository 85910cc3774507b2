"""What a night's rows do to their post.

A later `edited` time always wins. Otherwise words that the post has had before never replace newer ones, so a
replayed dump changes nothing, and new words win unless their file is the older. A field that a row lacks
stays.
"""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from mcn_lib.scoring import likeness
from mcn_lib.scoring.doubts import Doubt, doubt_of
from mcn_lib.scoring.entries import Entry, digest

_MOST_SEEN, _MOST_HANDLES = 64, 32
_FINALITY = ("removed", "flagged", "listed", "deleted", "erased")


class Action(StrEnum):
    SCORE = "score"
    RELABEL = "relabel"
    DELETE = "delete"
    UNMATCHED = "unmatched"
    """A deletion of no post that is known. It is kept, since the post may yet come."""
    SAME = "same"
    OUTDATED = "outdated"


CHANGES = (Action.SCORE, Action.DELETE, Action.RELABEL)


class Decision(NamedTuple):
    action: Action
    entry: Entry
    sources: list[int | None]
    """The rows to take the post from, the latest first. A field that one lacks comes from the next, or stays."""
    doubt: Doubt | None
    """None where there was nothing to compare."""
    doubted: Entry | None
    """The row that raised it."""


class Repeats(NamedTuple):
    """The night's files whose posts were all given before, as one file."""

    replayed: frozenset[str | None] = frozenset()
    """Under the same name."""
    copied: frozenset[str | None] = frozenset()
    """Under any."""

    def is_news(self, row: Entry, post: Entry) -> bool:
        """A quiet forum's export is just as it was once a removal is undone. Nothing else brings a file back."""
        has_a_later_day = 0 < (post.file_day or 0) < (row.file_day or 0)
        is_an_export = row.file not in self.copied or row.file_reach == post.file_reach or has_a_later_day
        return is_an_export and row.file not in self.replayed


def decide(stored: Entry | None, rows: Sequence[Entry], repeats: Repeats) -> Decision:
    """`stored` has the key that the post is to have. A row's own differs if it was moved there."""
    post, sources, doubts, is_outdated = stored, list[int | None](), [], True
    for row in sorted(_without_undone_removals(rows), key=_order):
        if post and (post is stored or row.words != post.words or row.file != post.file):
            doubt = doubt_of(post, row)
            # A deletion that fits says nothing of whether the night's ids have restarted.
            doubts += [] if row.is_gone and doubt == Doubt.NONE else [(doubt, row)]
        if row.is_gone:
            new = _deleted(post, row, repeats)
        elif post is None or post.is_gone:
            may_restore = post is not None and post is stored and repeats.is_news(row, post)
            new = (
                _live(post, row) if post is None or _comes_back(post, row, may_restore=may_restore) else None
            )
        else:
            new = _revised(post, row)
        is_outdated &= new is None
        if (
            new is None
            and post
            and not row.is_gone
            and not likeness.ends_sooner(row, post)
            and not likeness.extends(row, post)
        ):
            # A later copy of this row must not pass for news. If its file ends sooner, so will the copy.
            post = _having_seen(post, _row_digest(row))
        elif new and new is not post:
            post, sources = new, [] if new.is_gone else [row.row, *sources]
    assert post is not None
    action = Action.OUTDATED if is_outdated else _action(stored, post, has_sources=bool(sources))
    worst = max(reversed(doubts), key=lambda pair: list(Doubt).index(pair[0]), default=(None, None))
    return Decision(action, post, sources, *worst)


def _without_undone_removals(rows: Sequence[Entry]) -> list[Entry]:
    """A folder of several nights may hold a removal and, under a later day, the restored post."""
    last_seen = max((row.file_day or 0 for row in rows if not row.is_gone), default=0)
    return [row for row in rows if not (row.standing == "removed" and 0 < (row.file_day or 0) < last_seen)]


def _order(row: Entry) -> tuple[bool, int, int, int, str, int]:
    """Deletions come last, as only a later edit outlasts one."""
    return row.is_gone, row.edited or 0, row.file_day or 0, row.file_time, row.file or "", row.position or 0


def _action(stored: Entry | None, post: Entry, *, has_sources: bool) -> Action:
    was_live = stored is not None and not stored.is_gone
    if post.is_gone:
        if was_live or (stored is None and post.words is not None):
            return Action.DELETE
        return Action.UNMATCHED if stored is None else Action.SAME
    if not has_sources:
        return Action.SAME
    has_its_words = (
        stored and was_live and all(stored.values.get(n) == post.values.get(n) for n in ("title", "text"))
    )
    return Action.RELABEL if has_its_words else Action.SCORE


def _live(gone: Entry | None, row: Entry) -> Entry:
    return _having_seen(row._replace(standing=None, seen=gone.seen if gone else ()), _row_digest(row))


def _comes_back(gone: Entry, row: Entry, *, may_restore: bool) -> bool:
    """What an author deleted does so only by a later edit. What a moderator removed, by being in a new dump."""
    if gone.standing == "erased":
        return False
    is_new = row.standing == "live" or not likeness.has_had_its_words(gone, row)
    if gone.edited and row.edited and row.edited > gone.edited and is_new:
        return True
    is_restorable = gone.standing == "removed" or (gone.standing == "flagged" and row.standing == "live")
    return (
        may_restore
        and is_restorable
        and likeness.came_before(gone, row)
        and row.values.get("text") not in gone.seen
    )


def _is_out_of_date(post: Entry, row: Entry) -> bool:
    if (row.edited or 0) > (post.edited or 0):
        return False
    has_former_words = likeness.differ(post, row, "text") and row.values["text"] in post.seen
    if has_former_words or _row_digest(row) in post.seen or likeness.came_before(row, post):
        return True
    # A dump may have lost its times of editing, but the first revision does not have all of a later one's words.
    return row.edited != post.edited and not (row.edited is None and likeness.extends(row, post))


def _revised(post: Entry, row: Entry) -> Entry | None:
    """The post itself if the row says nothing new, and None if the row is out of date."""
    if row.values.items() <= post.values.items():
        return post._replace(has_id=True) if row.has_id and not post.has_id else post
    if likeness.differ(post, row, *row.values) and _is_out_of_date(post, row):
        return None
    if "text" in post.values and "text" not in row.values:
        row = row._replace(words=post.words, sketch=post.sketch, boxes=post.boxes)
    new = row._replace(
        key=post.key,
        handles=list(dict.fromkeys([post.handles[0], *row.handles[1:], *post.handles]))[:_MOST_HANDLES],
        has_id=post.has_id or row.has_id,
        kind=post.kind or row.kind,
        standing=None,
        date=row.date or post.date,
        edited=row.edited or post.edited,
        values={**post.values, **row.values},
        seen=post.seen,
        part=post.part,
    )
    if not likeness.differ(post, row, *row.values):
        new = _from_the_file_of(post, new)
    former = [post.values["text"]] if likeness.differ(post, row, "text") else []
    return _having_seen(new, _row_digest(row), *former)


def _deleted(post: Entry | None, row: Entry, repeats: Repeats) -> Entry | None:
    mark = digest(["deletion", row.standing])
    if post and post.is_gone:
        if _FINALITY.index(str(row.standing)) <= _FINALITY.index(str(post.standing)):
            return post
        return post._replace(standing=row.standing, edited=row.edited)
    if post and row.standing != "erased":
        was_restored = mark in post.seen and (
            likeness.came_before(row, post) or not repeats.is_news(row, post)
        )
        if was_restored or (row.edited and post.edited and row.edited + likeness.DAY < post.edited):
            return None
    known = post or row
    gone = Entry(known.key, known.handles, known.has_id, known.kind, row.standing, known.date, row.edited)
    gone = gone._replace(words=known.words, values=known.writer, seen=known.seen, part=known.part)
    return _having_seen(_from_the_file_of(row, gone), mark)


def _from_the_file_of(source: Entry, post: Entry) -> Entry:
    return post._replace(
        **{name: getattr(source, name) for name in Entry._fields if name.startswith("file_")}
    )


def _row_digest(row: Entry) -> int:
    """Without the author, whose hash depends on the secret."""
    return digest(sorted(item for item in row.values.items() if item[0] != "author"))


def _having_seen(post: Entry, *digests: int) -> Entry:
    new = [value for value in digests if value not in post.seen]
    return post._replace(seen=[*post.seen, *new][-_MOST_SEEN:]) if new else post
