"""The evidence that two rows are, or are not, of one post."""

from mcn_lib.scoring.entries import SKETCH_WORDS, Entry

_DAY = 86_400 * 10**6
_OF_ITS_PLACE = ("drug", "condition", "forum", "thread_id", "url")


def alike(one: Entry, other: Entry) -> bool:
    """Half of the shorter text's words are in the other."""
    common, *sizes = _overlap(one, other)
    return same_words(one, other) or (common > 0 and common >= min(sizes) / 2)


def much_alike(one: Entry, other: Entry) -> bool:
    """More than chance or a shared subject gives."""
    common, *sizes = _overlap(one, other)
    return same_words(one, other) or (common >= 3 and common >= 0.8 * min(sizes) and common >= max(sizes) / 3)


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
    return one.date is not None and other.date is not None and abs(one.date - other.date) > _DAY


def at_one_moment(one: Entry, other: Entry) -> bool:
    """Many posts share a day, and few a time of day."""
    return one.date is not None and one.date == other.date and one.date % _DAY != 0


def _overlap(one: Entry, other: Entry) -> tuple[int, int, int]:
    """Among the hashes that are low enough for both sketches to hold them."""
    limit = min(
        (entry.sketch[-1] for entry in (one, other) if len(entry.sketch) == SKETCH_WORDS), default=2**31
    )
    first, second = ({value for value in entry.sketch if value <= limit} for entry in (one, other))
    return len(first & second), len(first), len(second)
