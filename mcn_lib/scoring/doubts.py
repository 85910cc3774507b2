"""Whether a row is really of the post whose key it has.

A lone short post that comes back under its id with other words, and no field against it, is taken for an
edit. That is all that an edit looks like in such a dump, so refusing it would refuse ordinary nights.
"""

from collections import Counter
from enum import StrEnum

from mcn_lib.files.rows import column_key
from mcn_lib.posts.columns import BOX_KEYS
from mcn_lib.posts.revisions import SHORTEST_UNIQUE_ID
from mcn_lib.scoring import likeness
from mcn_lib.scoring.entries import Entry

_KEPT_FOR_EACH_UNLIKE = 20


class Doubt(StrEnum):
    """Whether rows of one key are of one post, from the least doubt to the most."""

    NONE = "none"
    REWORDED = "reworded"
    """They share only some words, or only their author, as many posts do."""
    REWRITTEN = "rewritten"
    """The words are quite other, though a field bears the id out."""
    REPLACED = "replaced"
    """The words are quite other, and nothing else tells."""
    UNLIKE = "unlike"
    """The same, of two long texts."""
    SHRUNK = "shrunk"
    """A column that held some of the stored words is missing."""
    UNRELATED = "unrelated"


OF_OTHER_WORDS = (Doubt.REWORDED, Doubt.REWRITTEN, Doubt.REPLACED, Doubt.UNLIKE)
"""Each is an edit or another post, which only the rest of its dump can tell."""


def is_restarting(posts: Counter[str], *, is_row_numbered: bool = False) -> bool:
    """People rewrite a post now and then, but not most of those that a dump repeats."""
    kept, changed = posts[Doubt.NONE], sum(posts[doubt] for doubt in OF_OTHER_WORDS)
    if is_row_numbered and (posts[Doubt.REPLACED] > kept or changed > max(1, kept)):
        return True
    rewritten = changed - posts[Doubt.REWORDED]
    return rewritten > max(1, posts.total() / 2) or posts[Doubt.UNLIKE] * _KEPT_FOR_EACH_UNLIKE > kept


def doubt_of(post: Entry, row: Entry) -> Doubt:
    if likeness.has_had_its_words(post, row) and not post.boxes:
        return Doubt.NONE
    filled = [name for name, had in post.boxes.items() if had]
    is_plain = not row.boxes and len(filled) == 1 and column_key(filled[0]) not in BOX_KEYS
    if not (row.is_gone or post.is_gone or is_plain) and any(name not in row.boxes for name in filled):
        return Doubt.SHRUNK if sum(post.boxes.values()) > 1 or row.words != post.words else Doubt.NONE
    # Reddit's ids and long ones never restart, and a row with none came here by the evidence.
    is_sure = row.kind or len(row.post_id) >= SHORTEST_UNIQUE_ID or not (row.has_id and post.has_id)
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
    has_support = likeness.agree(post, row, "date", "url", "title")
    is_alike = likeness.alike(post, row)
    signs = by_its_author + has_support + is_dated + is_alike
    if signs > 1 or "text" not in row.values or likeness.grew_from(row, post):
        return Doubt.NONE
    if is_alike or by_its_author:
        return Doubt.REWORDED
    if is_dated or has_support:
        return Doubt.REWRITTEN
    return Doubt.UNLIKE if likeness.long_and_unlike(post, row) else Doubt.REPLACED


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
