"""Whether a row is really of the post whose key it has."""

from collections import Counter
from enum import StrEnum

from mcn_lib.scoring import likeness
from mcn_lib.scoring.entries import Entry

_SHORTEST_UNIQUE_ID = 15


class Doubt(StrEnum):
    """Whether rows of one key are of one post, from the least doubt to the most."""

    NONE = "none"
    REWRITTEN = "rewritten"
    """The words are quite other, and nothing else tells. That is an edit, unless most of a night's are so."""
    SHRUNK = "shrunk"
    """A column that held some of the stored words is missing."""
    UNRELATED = "unrelated"


def is_restarting(posts_by_doubt: Counter[str]) -> bool:
    """People rewrite a post now and then, but not most of those that a dump repeats."""
    return posts_by_doubt[Doubt.REWRITTEN] > max(1, posts_by_doubt.total() / 2)


def doubt_of(post: Entry, row: Entry) -> Doubt:
    if likeness.has_had_its_words(post, row) and not post.boxes:
        return Doubt.NONE
    if not (row.is_gone or post.is_gone) and any(
        had and name not in row.boxes for name, had in post.boxes.items()
    ):
        return Doubt.SHRUNK if sum(post.boxes.values()) > 1 or row.words != post.words else Doubt.NONE
    # Reddit's ids and long ones never restart, and a row with none came here by the evidence.
    is_sure = row.kind or len(row.post_id) >= _SHORTEST_UNIQUE_ID or not (row.has_id and post.has_id)
    if is_sure or likeness.at_one_moment(post, row) or likeness.has_had_its_words(post, row):
        return Doubt.NONE
    if row.is_gone:
        is_another = (
            _by_another(post, row) or likeness.on_other_days(post, row) or likeness.in_other_places(post, row)
        )
        return Doubt.UNRELATED if is_another else Doubt.NONE
    return _of_a_deleted(post, row) if post.is_gone else _of_other_words(post, row)


def _of_other_words(post: Entry, row: Entry) -> Doubt:
    by_its_author = likeness.agree(post, row, "author")
    if likeness.much_alike(post, row) or (by_its_author and likeness.extends(row, post)):
        return Doubt.NONE
    if _by_another(post, row) or likeness.on_other_days(post, row) or likeness.in_other_places(post, row):
        return Doubt.UNRELATED
    is_dated = row.edited != post.edited
    # One file has no reason to hold two revisions of a post without saying which is the later.
    if post.row is not None and post.file == row.file and not is_dated:
        is_an_edit = likeness.alike(post, row) and likeness.agree(post, row, "author", "date")
        return Doubt.NONE if is_an_edit or likeness.extends(row, post) else Doubt.UNRELATED
    if likeness.alike(post, row) or by_its_author or "text" not in row.values:
        return Doubt.NONE
    has_support = likeness.agree(post, row, "date", "url", "title")
    if is_dated and has_support:
        return Doubt.NONE
    return (
        Doubt.UNRELATED
        if likeness.long_and_unlike(post, row) and not (is_dated or has_support)
        else Doubt.REWRITTEN
    )


def _of_a_deleted(gone: Entry, row: Entry) -> Doubt:
    """Too little is left of it to compare with, yet it must not swallow a new post that has its id."""
    if likeness.on_other_days(gone, row) and not row.edited:
        return Doubt.UNRELATED
    on_its_day = gone.date is not None and gone.date == row.date
    if gone.words is None or row.edited or on_its_day or row.file_time <= gone.file_time:
        return Doubt.NONE
    return Doubt.UNRELATED if len(row.sketch) >= likeness.WORDS_OF_A_LONG_POST else Doubt.REWRITTEN


def _by_another(post: Entry, row: Entry) -> bool:
    """An author's hash depends on the site, which is part of the key."""
    return row.key == post.key and likeness.differ(post, row, "author")
