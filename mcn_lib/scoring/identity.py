"""Which post a row is of, where that is not the post of its own key. Each call sees the entries of one handle.

Dumps change, so a row with a new key is still of a stored post if it has only gained or lost its site, has
that post's words or URL where one of them has no id, or with no id or URL shows the signs of an edit. With
less evidence an edit looks just like a second post, and both are kept.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from more_itertools import unique_everseen

from mcn_lib.posts.urls import plain_name
from mcn_lib.posts.values import is_distinct_id
from mcn_lib.scoring import likeness
from mcn_lib.scoring.entries import OF_THE_WRITER, Entry, Handle, bare_id, digest, key_of

MOST_OF_A_HANDLE = 200
"""Words or a URL that more entries share identify nothing."""

# Of several answers for one row, the least counts.
_CERTAIN, _BY_ID, _BY_WORDS, _BY_URL, _BY_OCCASION, _APART = range(6)


class Move(NamedTuple):
    claim: str
    rank: int
    key: str | None
    """None for a deletion that could be of several posts."""
    next_claim: str | None = None
    """Of the row that it joins, which may itself be moved."""
    is_remembered: bool = False


def moves(
    handle: int, entries: Sequence[Entry], files_that_share_urls: frozenset[str | None]
) -> Iterator[Move]:
    group = _Group(entries)
    for row in group.rows:
        if handle & 3 == Handle.ID:
            move = group.by_id(row)
        elif not group.is_new(row):
            continue
        elif handle & 3 == Handle.WORDS:
            move = group.by_words(row)
        elif handle & 3 == Handle.URL:
            move = group.by_url(row, is_shared=row.file in files_that_share_urls)
        else:
            move = group.by_occasion(row)
        if move:
            yield move
        else:
            group.add(row)


def alias(row: Entry, key: str) -> Entry:
    """The entry by which later nights know where rows of this one's key belong."""
    return Entry(row.key, row.handles[:1], row.has_id, standing=row.standing, values=row.writer, same_as=key)


class _Group:
    """Tonight's rows are taken in order. Each either joins a post that is there, or is one for the later rows."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        stored = {
            entry.key: entry
            for entry in sorted((e for e in entries if e.version), key=lambda e: e.version or 0)
        }
        tonight = sorted((entry for entry in entries if not entry.version), key=_precedence)
        self.rows = list(unique_everseen(tonight, attrgetter("claim")))
        self._aliases = {key: entry for key, entry in stored.items() if entry.same_as}
        self._by_file_and_words: dict[tuple[str | None, int], list[Entry]] = defaultdict(list)
        for row in tonight:
            if row.words is not None:
                self._by_file_and_words[row.file, Handle.WORDS.of(row.words)].append(row)
        self._edited: set[tuple[str | None, str]] = set()
        """Each file with the keys of the posts that it edits, which it does once."""
        self._posts: dict[str, Entry] = {}
        self._by_site: dict[str | None, list[Entry]] = defaultdict(list)
        for entry in stored.values():
            if not entry.same_as:
                self.add(entry)
        self._taken = {entry.same_as for entry in stored.values() if entry.has_id and not entry.is_gone}
        """A post has one id of its own in each form of a dump, so a second such row is another post."""

    def add(self, row: Entry) -> None:
        if self._posts.setdefault(row.key, row) is row:
            self._by_site[row.site and plain_name(row.site)].append(row)

    def is_new(self, row: Entry) -> bool:
        holder = self._posts.get(row.key)
        return holder is None or (not row.has_id and likeness.differ(row, holder, *OF_THE_WRITER))

    def by_id(self, row: Entry) -> Move | None:
        if move := self._by_id_and_words(row):
            return move
        if known := self._aliases.get(row.key):
            is_anothers = likeness.differ(row, known, *OF_THE_WRITER)
            return _apart(row) if is_anothers else Move(row.claim, _CERTAIN, known.same_as)
        if holder := self._posts.get(row.key):
            if not _of_one_kind(row, holder):
                return Move(row.claim, _CERTAIN, key_of(row.site, f"{row.kind}_{bare_id(row.post_id)[1]}"))
            return _apart(row) if self.is_new(row) else None
        posts = self._of_its_site(row)
        if row.is_gone:
            posts = [post for post in posts if _is_deleted_by_id(post, row)]
            return Move(row.claim, _BY_ID, None) if len(posts) > 1 else self._joined(row, posts, _BY_ID)
        return self._joined(row, [post for post in posts if _has_gained_or_lost_its_site(post, row)], _BY_ID)

    def _by_id_and_words(self, row: Entry) -> Move | None:
        """A row that has lost its site may have the key of another forum's post, and the very words of its own."""
        usual = self._posts.get(self._aliases.get(row.key, row).same_as or row.key)
        if usual is None or not row.has_id or likeness.has_had_its_words(usual, row):
            return None
        post = next((post for post in self._of_its_site(row) if likeness.has_had_its_words(post, row)), None)
        return post and Move(row.claim, _CERTAIN, post.key, None if post.version else post.claim)

    def by_words(self, row: Entry) -> Move | None:
        def is_same(post: Entry) -> bool:
            if _are_twins(row, post):
                return likeness.agree(row, post, *OF_THE_WRITER)
            if row.boxes and post.boxes and not likeness.has_had_its_words(post, row):
                return False  # they share only one box
            is_telling = bool(row.sketch) or likeness.agree(row, post, "date", "author", "url")
            return is_telling and not likeness.differ(row, post, "title")

        posts = [
            post for post in self._with_no_id_against(row) if _nothing_disagrees(row, post) and is_same(post)
        ]
        return self._joined(row, posts, _BY_WORDS)

    def by_url(self, row: Entry, *, is_shared: bool) -> Move | None:
        """Many posts may have the URL of their thread, or of their drug's page."""
        is_own = not is_shared and sum(post.words is not None for post in self._posts.values()) <= 1
        posts = [post for post in self._with_no_id_against(row) if _is_at_its_url(post, row, is_own=is_own)]
        return self._joined(row, posts if len(posts) == 1 else [], _BY_URL)

    def by_occasion(self, row: Entry) -> Move | None:
        """With no id, an edit is a new row that takes the place of one much like it."""
        is_alone = len(self._posts) == 1
        posts = [
            post
            for post in self._of_its_site(row)
            if (post.version or post.file != row.file)
            and _is_of_its_occasion(post, row, is_alone=is_alone)
            and not self._has_another_row(row, post)
        ]
        if move := self._joined(row, posts if len(posts) == 1 else [], _BY_OCCASION):
            self._edited.add((row.file, posts[0].key))
        return move

    def _has_another_row(self, row: Entry, post: Entry) -> bool:
        """In this row's file, which then shows them to be two posts."""
        others = (
            each for words in post.handles for each in self._by_file_and_words.get((row.file, words), ())
        )
        return (row.file, post.key) in self._edited or any(
            other.claim != row.claim and not _by_others(other, post) for other in others
        )

    def _with_no_id_against(self, row: Entry) -> list[Entry]:
        return [post for post in self._of_its_site(row) if not (row.has_id and post.has_id)]

    def _of_its_site(self, row: Entry) -> list[Entry]:
        """The posts of its kind whose site is its own, where both have one."""
        site = row.site and plain_name(row.site)
        posts = self._posts.values() if site is None else self._by_site[None] + self._by_site[site]
        return [post for post in posts if _of_one_kind(row, post)]

    def _joined(self, row: Entry, posts: list[Entry], rank: int) -> Move | None:
        takes_it = row.has_id and not row.is_gone and (rank != _BY_ID or row.site is not None)
        if not (free := [post for post in posts if not (takes_it and post.key in self._taken)]):
            return None
        post = min(free, key=lambda post: (post.version is None, post.key))
        if takes_it:
            self._taken.add(post.key)
        # A session in its URL gives such a row another key each night.
        is_found_again = (
            not row.has_id and likeness.same_words(row, post) and likeness.agree(row, post, "url")
        )
        is_remembered = row.key not in self._posts and not is_found_again
        return Move(row.claim, rank, post.key, None if post.version else post.claim, is_remembered)


def _apart(row: Entry) -> Move:
    return Move(row.claim, _APART, f"{row.key}-{digest(row.claim) % 16**8:08x}")


def _precedence(row: Entry) -> tuple[bool, bool, bool, int, str]:
    return row.is_gone, not row.has_id, row.site is None, row.file_time, row.claim


def _nothing_disagrees(row: Entry, post: Entry) -> bool:
    return not (
        likeness.at_other_times(row, post) or likeness.in_other_places(row, post) or _by_others(row, post)
    )


def _by_others(row: Entry, post: Entry) -> bool:
    """An author's hash depends on the site."""
    return row.site == post.site and likeness.differ(row, post, *OF_THE_WRITER)


def _is_at_its_url(post: Entry, row: Entry, *, is_own: bool) -> bool:
    in_one_file = post.file is not None and post.file == row.file
    if _are_twins(row, post) or _by_others(row, post) or (in_one_file and not row.is_gone):
        return False
    if is_own and likeness.much_alike(row, post) and len(row.sketch) > 2:
        return True  # though its thread has moved, or its date is that of the edit
    if not _nothing_disagrees(row, post):
        return False
    if likeness.at_one_moment(row, post) and likeness.agree(row, post, "author"):
        return True
    on_one_day = row.date is not None and post.date is not None
    if not is_own:
        return likeness.much_alike(row, post) and (on_one_day or likeness.agree(row, post, "author"))
    if row.is_gone:
        return on_one_day or not in_one_file
    if post.is_gone:
        return likeness.has_had_its_words(post, row) or on_one_day or post.standing == "listed"
    if likeness.long_and_unlike(row, post):
        return likeness.at_one_moment(row, post) or (on_one_day and row.edited != post.edited)
    return row.edited != post.edited or on_one_day or likeness.alike(row, post)


def _is_of_its_occasion(post: Entry, row: Entry, *, is_alone: bool) -> bool:
    if _are_twins(row, post) or not _nothing_disagrees(row, post):
        return False
    by_its_author = likeness.agree(row, post, "author")
    if row.is_gone or post.is_gone:  # so only one has words, and the other may have lost its author
        is_exact = likeness.at_one_second(row, post) and likeness.agree(row, post, "thread_id")
        return is_alone and (is_exact or (by_its_author and likeness.at_one_moment(row, post)))
    if is_alone and by_its_author and likeness.at_one_second(row, post):
        return True
    if likeness.differ(row, post, "title") and not likeness.at_one_moment(row, post):
        return False
    if likeness.has_had_its_words(post, row):
        return by_its_author and not post.boxes
    if row.date is None:  # a diary's entries are much alike
        return likeness.agree(row, post, "thread_id") and likeness.grew_from(row, post)
    is_similar = (
        likeness.much_alike(row, post) or likeness.grew_from(row, post) or likeness.grew_from(post, row)
    )
    if not by_its_author:
        is_placed = likeness.agree(row, post, "thread_id", "title") or likeness.extends(row, post)
        return (is_placed and likeness.nearly_the_same(row, post)) or (
            is_similar and likeness.at_one_second(row, post)
        )
    is_marked = likeness.at_one_moment(row, post) or (row.edited or 0) > (post.edited or 0)
    is_telling = is_marked or min(len(row.sketch), len(post.sketch)) >= 2
    return (is_similar and is_telling) or (is_marked and likeness.alike(row, post))


def _of_one_kind(one: Entry, other: Entry) -> bool:
    return None in (one.kind, other.kind) or one.kind == other.kind


def _are_twins(one: Entry, other: Entry) -> bool:
    """Two people's same words, whose hashed ids differ only in their ending."""
    return (
        not (one.has_id or other.has_id) and one.post_id.partition("-")[0] == other.post_id.partition("-")[0]
    )


def _is_deleted_by_id(post: Entry, deletion: Entry) -> bool:
    if likeness.on_other_days(post, deletion) or likeness.in_other_places(post, deletion):
        return False
    # A list of deletions seldom names the site.
    is_listed = deletion.site is None and deletion.standing in ("listed", "flagged", "erased")
    is_its_site = None not in (post.site, deletion.site)
    is_sure = is_listed or is_its_site or is_distinct_id(deletion.post_id)
    return is_sure or likeness.agree(post, deletion, "date", "url")


def _has_gained_or_lost_its_site(post: Entry, row: Entry) -> bool:
    if likeness.on_other_days(post, row) or likeness.in_other_places(post, row):
        return False
    is_only_respelled = None not in (post.site, row.site) or "://" in row.post_id
    if is_only_respelled or likeness.has_had_its_words(post, row):
        return True
    if post.words is None:
        return is_distinct_id(row.post_id) or post.standing == "erased"
    return likeness.much_alike(post, row) or (
        likeness.alike(post, row) and likeness.agree(post, row, "date", "url")
    )
