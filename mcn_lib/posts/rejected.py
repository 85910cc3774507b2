"""When rejected rows stop a job."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping

from mcn_lib.errors import InputError
from mcn_lib.posts.settings import PostsSettings

log = logging.getLogger("mcn")

# An exception on an executor would reach the user as a Spark traceback, so the message travels as a row.
FILE_FAULT = "unreadable file: "
NOT_A_POST = "a system entry, not a post"
NO_WORDS = "a rating, a picture or a repost, with no words of its own"
HARMLESS = (NOT_A_POST, NO_WORDS)


def check_rejected(
    rows_by_reason: Mapping[str | None, int],
    settings: PostsSettings,
    source: object = None,
    first_place: str = "",
) -> None:
    """Stop on an unreadable file, an input with no posts, or too many bad rows; warn of fewer.

    The key None counts the usable rows. For the message, `source` is the path or table, and
    `first_place` is where the first bad row is.
    """
    reasons = {reason: count for reason, count in rows_by_reason.items() if reason and count}
    if faults := sorted(
        reason.removeprefix(FILE_FAULT) for reason in reasons if reason.startswith(FILE_FAULT)
    ):
        others = f" {len(faults) - 1:,} more of the files cannot be read." if faults[1:] else ""
        raise InputError(faults[0] + others)
    name = "The input" if source is None or hasattr(source, "sparkSession") else f"The input {source}"
    reasons = {reason: count for reason, count in reasons.items() if reason not in HARMLESS}
    usable, bad = rows_by_reason.get(None, 0), sum(reasons.values())
    if not usable + bad:
        raise InputError(f"{name} holds no posts.")
    if not bad:
        return
    summary = (
        f"{name} has {bad:,} of {usable + bad:,} rows that cannot be read: {'; '.join(_causes(reasons))}."
    )
    if first_place:
        summary += f" The first is {first_place}."
    if bad / (usable + bad) > settings.max_rejected_share:
        raise InputError(
            f"{summary} That is more than posts.max_rejected_share ({settings.max_rejected_share:g})."
        )
    if not usable:
        raise InputError(f"{summary} That leaves no posts.")
    log.warning(summary)


def _causes(reasons: Mapping[str, int]) -> Iterator[str]:
    """Every cause, commonest first. One that many files share names the worst, so that it hides no other."""
    alike = defaultdict(list)
    for reason in sorted(reasons, key=lambda reason: (-reasons[reason], reason)):
        alike[reason.rpartition(" has ")[2]].append(reason)
    for worst, *others in alike.values():
        elsewhere = f", and {sum(reasons[other] for other in others):,} in other files" if others else ""
        yield f"{worst.rstrip('.')} ({reasons[worst]:,}{elsewhere})"
