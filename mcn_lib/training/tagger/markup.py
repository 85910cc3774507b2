"""Seed posts, whose markup says where each problem and each fact of a case is. ../seed/README.md defines it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from mcn_lib.tagging.labels import FACT_KINDS, ROLES, Role

SEED_FOLDER = Path(__file__).parent.with_name("seed")

_ROLES: dict[str, Role] = {role[0].upper(): role for role in ROLES}
_PIECE = re.compile(
    r"\[(?P<words>[^][{}|]+)\|(?P<role>[RIBU])(?P<flags>n?h?o?)\|[^][{}|]+\]"
    r"|(?P<opening>\{)|\|(?P<kind>\w+)\}|(?P<plain>[^][{}|]+)|(?P<stray>.)"
)


class Problem(NamedTuple):
    start: int
    end: int
    role: Role
    negated: bool
    hypothetical: bool
    someone_elses: bool


class MarkedFact(NamedTuple):
    start: int
    end: int
    kind: str


@dataclass(frozen=True)
class MarkedPost:
    text: str
    problems: tuple[Problem, ...]
    facts: tuple[MarkedFact, ...]


def parse(line: str) -> MarkedPost:
    text, problems, facts = "", [], []
    opened: int | None = None
    for piece in _PIECE.finditer(re.sub(" ?¶ ?", "\n", line)):
        if piece["words"]:
            start, text = len(text), text + piece["words"]
            flags = (flag in piece["flags"] for flag in "nho")
            problems.append(Problem(start, len(text), _ROLES[piece["role"]], *flags))
        elif piece["plain"]:
            text += piece["plain"]
        elif piece["opening"] and opened is None:
            opened = len(text)
        elif piece["kind"] in FACT_KINDS and opened is not None:
            facts.append(MarkedFact(opened, len(text), piece["kind"]))
            opened = None
        else:
            raise ValueError(f"Bad markup at {piece.string[piece.start() :][:50]!r}")
    if opened is not None:
        raise ValueError(f"A fact is not closed: {text[opened:][:50]!r}")
    return MarkedPost(text, tuple(problems), tuple(facts))


def seed_posts(folder: Path = SEED_FOLDER) -> Iterator[MarkedPost]:
    for path in sorted(folder.glob("*.txt")):
        yield from map(parse, path.read_text(encoding="utf-8").splitlines())


def not_problems() -> dict[str, list[str]]:
    """Phrases by kind, such as `drug`."""
    phrases: dict[str, list[str]] = defaultdict(list)
    for line in (SEED_FOLDER / "not_problems.tsv").read_text(encoding="utf-8").splitlines():
        kind, cell = line.split("\t")
        phrases[kind] += cell.split("|")
    return phrases
