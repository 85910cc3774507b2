"""The evidence that two rows are, or are not, of one post."""

from mcn_lib.scoring.entries import MINUTE, SKETCH_WORDS, Entry, Handle

DAY = 86_400 * 10**6
WORDS_OF_A_LONG_POST = 5

_ROWS_OF_A_WHOLE_EXPORT = 10
_OF_ITS_PLACE = ("drug", "condition", "forum", "thread_id", "url", "age", "sex")


def alike(one: Entry, other: Entry) -> bool:
    """Half of the shorter text's words are in the other."""
    common, *sizes = _overlap(one, other)
    return same_words(one, other) or (common > 0 and common >= min(sizes) / 2)


def much_alike(one: Entry, other: Entry) -> bool:
    """More than chance or a shared subject gives."""
    common, *sizes = _overlap(one, other)
    return same_words(one, other) or (common >= 3 and common >= 0.8 * min(sizes) and common >= max(sizes) / 3)


def extends(longer: Entry, shorter: Entry) -> bool:
    """It has all of the other's words, and more."""
    common, of_longer, of_shorter = _overlap(longer, shorter)
    return 0 < common == of_shorter < of_longer


def grew_from(longer: Entry, shorter: Entry) -> bool:
    """It extends the other, and not by so much that chance could have given it those words."""
    common, of_longer, _ = _overlap(longer, shorter)
    return extends(longer, shorter) and common >= of_longer / 3


def nearly_the_same(one: Entry, other: Entry) -> bool:
    """Two people would not write so many of the same words."""
    common, *sizes = _overlap(one, other)
    return common >= WORDS_OF_A_LONG_POST and common >= 0.75 * max(sizes)


def long_and_unlike(one: Entry, other: Entry) -> bool:
    return min(len(one.sketch), len(other.sketch)) >= WORDS_OF_A_LONG_POST and not alike(one, other)


def has_had_its_words(post: Entry, row: Entry) -> bool:
    return row.words is not None and Handle.WORDS.of(row.words) in post.handles


def same_words(one: Entry, other: Entry) -> bool:
    return one.words is not None and one.words == other.words


def agree(one: Entry, other: Entry, *fields: str) -> bool:
    return any(name in one.values and one.values[name] == other.values.get(name) for name in fields)


def differ(one: Entry, other: Entry, *fields: str) -> bool:
    return any(
        one.values[name] != other.values[name]
        for name in fields
        if name in one.values and name in other.values
    )


def in_other_places(one: Entry, other: Entry) -> bool:
    return differ(one, other, *_OF_ITS_PLACE)


def on_other_days(one: Entry, other: Entry) -> bool:
    """An export may change its time zone, or drop the time."""
    return one.date is not None and other.date is not None and abs(one.date - other.date) > DAY


def at_other_times(one: Entry, other: Entry) -> bool:
    """Stricter: only a day with no time of day may stand for another time."""
    if one.date is None or other.date is None or one.date == other.date:
        return False
    return one.date // DAY != other.date // DAY or bool(one.date % DAY and other.date % DAY)


def at_one_moment(one: Entry, other: Entry) -> bool:
    """Many posts share a day, and few a time of day."""
    return one.date is not None and one.date == other.date and one.date % DAY != 0


def at_one_second(one: Entry, other: Entry) -> bool:
    return one.date is not None and one.date == other.date and one.date % MINUTE != 0


def came_before(one: Entry, other: Entry) -> bool:
    """By their files: what those hold, or else the days in their paths, or else their times."""
    if ends_sooner(one, other) or ends_sooner(other, one):
        return ends_sooner(one, other)
    mine, its = one.file_reach, other.file_reach
    goes_further = mine and its and mine[0] == its[0] and mine[1] > its[1] and mine[2] > its[2]
    if one.file_day and other.file_day and one.file_day != other.file_day and not goes_further:
        return one.file_day < other.file_day
    return one.file_time < other.file_time


def ends_sooner(one: Entry, other: Entry) -> bool:
    """Its file is an earlier export of the other's source: it starts at the same post, and lacks the latest."""
    if not (one.file_falls_short and one.file_reach and other.file_reach):
        return False
    if extends(one, other) or 0 < (other.file_day or 0) < (one.file_day or 0):
        return False
    (first, last, rows), (its_first, its_last, its_rows) = one.file_reach, other.file_reach
    # A few rows may as well be one night's edits.
    is_whole = rows >= _ROWS_OF_A_WHOLE_EXPORT or (rows > 1 and extends(other, one))
    return is_whole and first == its_first and last < its_last and rows < its_rows


def _overlap(one: Entry, other: Entry) -> tuple[int, int, int]:
    """Among the hashes that are low enough for both sketches to hold them."""
    limit = min(
        (entry.sketch[-1] for entry in (one, other) if len(entry.sketch) == SKETCH_WORDS), default=2**31
    )
    first, second = ({value for value in entry.sketch if value <= limit} for entry in (one, other))
    return len(first & second), len(first), len(second)
