"""The names of all sources as one table, which travels to workers."""

import json
import re
import zlib
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

from mcn_lib.collector import collector_paused
from mcn_lib.files import storage
from mcn_lib.reporting.drugs.column import resolved
from mcn_lib.reporting.drugs.entries import Entry, Resolution, is_everyday, name_key
from mcn_lib.reporting.drugs.library import library_entries
from mcn_lib.reporting.drugs.matching import Matcher
from mcn_lib.reporting.drugs.prose import drugs_in
from mcn_lib.reporting.drugs.rxnorm import read_rxnorm
from mcn_lib.reporting.drugs.settings import DrugSettings
from mcn_lib.reporting.drugs.shipped import shipped_entries
from mcn_lib.text.spans import Span
from mcn_lib.text.tokens import Token

_SEVERAL_DRUGS = re.compile(r"[;|\n]")
_REMEMBERED_NAMES = 50_000


class Named(NamedTuple):
    span: Span
    drug: str


class DrugNames:
    """A drug is its ingredients in alphabetical order, or where no source knows it, its name as given."""

    def __init__(self, own_names: Mapping[str, str | None], rxnorm: Mapping[str, str] | None = None) -> None:
        self._use(_matcher(own_names, rxnorm or {}) if own_names or rxnorm else _default_matcher())
        self.fingerprint = storage.digest(list(own_names.items()), dict(rxnorm or {}))

    def resolve(self, name: str) -> Resolution:
        return self._resolved(name)

    def resolve_column(self, value: str | None) -> list[tuple[str, Resolution]]:
        """Each of the names in a cell."""
        names = filter(None, map(str.strip, _SEVERAL_DRUGS.split(value or "")))
        return [(name, self.resolve(name)) for name in names]

    def resolve_text(self, tokens: Sequence[Token]) -> list[tuple[Span, Resolution]]:
        found = drugs_in([token.text for token in tokens], self._matcher)
        return [(span, Resolution(entry.drug, entry.how)) for span, entry in found]

    def of_name(self, name: str) -> str | None:
        return self.resolve(name).drug

    def of_column(self, value: str | None) -> list[str]:
        return sorted({drug for _, (drug, _) in self.resolve_column(value) if drug})

    def in_text(self, tokens: Sequence[Token]) -> list[Named]:
        return [Named(span, drug) for span, (drug, _) in self.resolve_text(tokens) if drug]

    def __getstate__(self) -> bytes:
        return _packed(self._matcher)

    def __setstate__(self, packed: bytes) -> None:
        self._use(_unpacked(packed))

    def _use(self, matcher: Matcher) -> None:
        self._matcher = matcher
        self._resolved = lru_cache(_REMEMBERED_NAMES)(lambda name: resolved(name, matcher))


def load_drug_names(settings: DrugSettings) -> DrugNames:
    return DrugNames(settings.drug_names, None if settings.rxnorm is None else read_rxnorm(settings.rxnorm))


@cache
@collector_paused()
def _default_matcher() -> Matcher:
    return Matcher(library_entries() | shipped_entries())


def _matcher(own_names: Mapping[str, str | None], rxnorm: Mapping[str, str]) -> Matcher:
    entries = dict(_default_matcher().entries)
    entries |= {key: _of_rxnorm(key, drug, entries.get(key)) for key, drug in rxnorm.items()}
    exact = Matcher(entries, corrects=False)
    own = {name_key(name): resolved(drug or "", exact).drug for name, drug in own_names.items()}
    return Matcher(entries | {key: Entry(drug, "own list", "always") for key, drug in own.items() if key})


def _of_rxnorm(key: str, drug: str, known: Entry | None) -> Entry:
    """RxNorm says what a name means, but not whether people use the word for anything else."""
    if known:
        return known._replace(drug=drug, how="RxNorm")
    return Entry(drug, "RxNorm", "never" if is_everyday(key) else "always")


@lru_cache(2)
def _packed(matcher: Matcher) -> bytes:
    names_of: dict[Entry, list[str]] = {}
    for key, entry in matcher.entries.items():
        names_of.setdefault(entry, []).append(key)
    return zlib.compress(json.dumps(list(names_of.items()), separators=(",", ":")).encode(), 1)


@lru_cache(2)
@collector_paused()
def _unpacked(packed: bytes) -> Matcher:
    """A worker gets the same bytes with each task, and keeps what it has learnt of spellings."""
    groups: list[Any] = json.loads(zlib.decompress(packed))
    return Matcher({key: entry for fields, keys in groups for entry in [Entry(*fields)] for key in keys})
