"""What a night's rows do to their post."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from mcn_lib.scoring import likeness
from mcn_lib.scoring.doubts import Doubt, doubt_of
from mcn_lib.scoring.entries import OF_THE_WRITER, Entry, digest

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


def decide(stored: Entry | None, rows: Sequence[Entry], replayed_files: frozenset[str | None]) -> Decision:
    """`stored` has the key that the post is to have. A row's own differs if it was moved there."""
    post, sources, doubts, is_outdated = stored, list[int | None](), [], True
    for row in sorted(rows, key=_order):
        if post and (post is stored or row.words != post.words or row.file != post.file):
            doubt = doubt_of(post, row)
            # A deletion that fits says nothing of whether the night's ids have restarted.
            doubts += [] if row.is_gone and doubt == Doubt.NONE else [doubt]
        if row.is_gone:
            new = _deleted(post, row, is_replay=row.file in replayed_files)
        elif post is None or post.is_gone:
            may_restore = post is stored and row.file not in replayed_files
            new = (
                _live(post, row) if post is None or _comes_back(post, row, may_restore=may_restore) else None
            )
        else:
            new = _revised(post, row)
        is_outdated &= new is None
        if new is None and post and not row.is_gone:
            # A later copy of this row must not pass for news.
            post = _having_seen(post, _row_digest(row))
        elif new and new is not post:
            post, sources = new, [] if new.is_gone else [row.row, *sources]
    assert post is not None
    action = Action.OUTDATED if is_outdated else _action(stored, post, has_sources=bool(sources))
    return Decision(action, post, sources, max(doubts, key=list(Doubt).index, default=None))


def _order(row: Entry) -> tuple[bool, int, int, str, int]:
    """Deletions come last, as only a later edit outlasts one."""
    return row.is_gone, row.edited or 0, row.file_time, row.file or "", row.position or 0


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
        and row.file_time > gone.file_time
        and row.values.get("text") not in gone.seen
    )


def _is_out_of_date(post: Entry, row: Entry) -> bool:
    if (row.edited or 0) > (post.edited or 0):
        return False
    has_former_words = likeness.differ(post, row, "text") and row.values["text"] in post.seen
    if has_former_words or _row_digest(row) in post.seen or row.file_time < post.file_time:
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
        file_time=row.file_time if likeness.differ(post, row, *row.values) else post.file_time,
        values={**post.values, **row.values},
        seen=post.seen,
        part=post.part,
    )
    former = [post.values["text"]] if likeness.differ(post, row, "text") else []
    return _having_seen(new, _row_digest(row), *former)


def _deleted(post: Entry | None, row: Entry, *, is_replay: bool) -> Entry | None:
    mark = digest(["deletion", row.standing])
    if post and post.is_gone:
        if _FINALITY.index(str(row.standing)) <= _FINALITY.index(str(post.standing)):
            return post
        return post._replace(standing=row.standing, edited=row.edited)
    if post and row.standing != "erased":
        was_restored = mark in post.seen and (is_replay or row.file_time < post.file_time)
        if was_restored or (row.edited and post.edited and row.edited + likeness.DAY < post.edited):
            return None
    known = post or row
    # With no id, only its writer tells it from another person's same words.
    writer = {name: known.values[name] for name in OF_THE_WRITER if name in known.values and not known.has_id}
    gone = Entry(known.key, known.handles, known.has_id, known.kind, row.standing, known.date, row.edited)
    return _having_seen(
        gone._replace(
            file_time=row.file_time, words=known.words, values=writer, seen=known.seen, part=known.part
        ),
        mark,
    )


def _row_digest(row: Entry) -> int:
    """Without the author, whose hash depends on the secret."""
    return digest(sorted(item for item in row.values.items() if item[0] != "author"))


def _having_seen(post: Entry, *digests: int) -> Entry:
    new = [value for value in digests if value not in post.seen]
    return post._replace(seen=[*post.seen, *new][-_MOST_SEEN:]) if new else post
