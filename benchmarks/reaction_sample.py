"""The posts that reactions are measured on: seeded draws of reviews, forum posts and posts rich in assertions."""

import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from post_sample import read_source

REVIEW_SOURCES = ("drugscom_reviews_scrape", "medinify_reviews", "webmd_reviews")
_FORUM_SOURCES = (
    "drugscom_answers",
    "patient_info",
    "reddit_diabetes_heart_2025",
    "reddit_top_2013",
    "webmd_boards",
)
# Labelling every problem of a longer post is unreliable.
_LONGEST_POST = 2000
_DENIAL = re.compile(
    r"\b(?:no|without|never had|(?:did|have)n'?t (?:have|had|get)) (?!side|one|idea|longer|more)", re.I
)
_DENIAL_OF_A_LIST = re.compile(
    r"\bno \w+(?: \w+)?(?:, no| or) |n'?t (?:had|have|experienced?|noticed?) any (?!side|prob|iss|of|other)",
    re.I,
)
_RELATIVE = re.compile(
    r"\bmy (?:son|daughter|husband|wife|mom|mother|dad|father|sister|brother|friend)\b", re.I
)


class DrawnPost(NamedTuple):
    group: str
    """`reviews`, `forums`, or `assertions` for the posts that were chosen by a word and are no fair sample."""
    half: str
    post: dict[str, Any]


def draw(folder: Path) -> Iterator[DrawnPost]:
    def posts_of(sources: tuple[str, ...]) -> list[dict[str, Any]]:
        posts = (post for source in sources for post in read_source(folder / f"{source}.jsonl.gz"))
        return list({p["text"]: p for p in posts if len(p["text"]) <= _LONGEST_POST}.values())

    reviews, forums = posts_of(REVIEW_SOURCES), posts_of(_FORUM_SOURCES)
    short = [post for post in reviews + forums if len(post["text"]) <= _LONGEST_POST // 3]
    taken: set[str] = set()
    for group, pool, count in (
        ("reviews", reviews, 400),
        ("forums", forums, 200),
        ("assertions", [post for post in short if _DENIAL.search(post["text"])], 240),
        ("assertions", [post for post in short if _RELATIVE.search(post["text"])], 100),
        ("assertions", [post for post in short if _DENIAL_OF_A_LIST.search(post["text"])], 140),
    ):
        free = [post for post in pool if post["text"] not in taken]
        for number, post in enumerate(random.Random(f"{group} {count}").sample(free, count)):
            taken.add(post["text"])
            yield DrawnPost(group, "untouched" if number % 2 else "tuning", post)
