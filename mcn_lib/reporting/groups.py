"""Related concepts that are counted together."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from mcn_lib.reporting.lists import ListSettings, shipped_rows
from mcn_lib.reporting.lists.names import concept_names
from mcn_lib.reporting.lists.own import ListedConcepts
from mcn_lib.terminology import Terminology

Kind = Literal["HLT", "HLGT", "SMQ", "shipped", "own"]
_LEVELS: tuple[Kind, ...] = ("HLT", "HLGT")


class GroupSettings(ListSettings):
    groups_file: str | None = None
    """A table of your own groups, with the columns `group` and `concept`. Each replaces any built-in
    group of the same name."""


class Group(NamedTuple):
    group_id: str
    """MedDRA's code, or else `group:` and the name."""
    name: str
    kind: Kind
    members: frozenset[str]
    """Ids of concepts. There is at least one."""


def load_groups(terminology: Terminology, settings: GroupSettings) -> list[Group]:
    standard = list(_of_meddra(terminology)) or _shipped(terminology)
    groups = {group.group_id: group for group in (*standard, *_own(terminology, settings))}
    return [group for group in groups.values() if group.members]


def _of_meddra(terminology: Terminology) -> Iterator[Group]:
    """A level holds its secondary terms too, since a group is a search and no sum is taken over groups."""
    for level in _LEVELS:
        for node in terminology.groups:
            if node.vocabulary == "MedDRA" and level in node.semantic_types:
                yield Group(node.concept_id, node.name, level, _below(terminology, [node.concept_id]))
    for smq in terminology.smqs:
        yield Group(smq.smq_id, smq.name, "SMQ", _concepts(terminology, smq.narrow))


def _shipped(terminology: Terminology) -> Iterator[Group]:
    under = concept_names(terminology).under
    for name, names, exceptions in shipped_rows("groups.tsv"):
        # A group of one would only repeat that concept's row.
        if len(members := _concepts(terminology, under(names, exceptions))) > 1:
            yield Group(_id_of(name), name, "shipped", members)


def _own(terminology: Terminology, settings: GroupSettings) -> Iterator[Group]:
    if settings.groups_file is None:
        return
    names, tops = dict[str, str](), defaultdict(list)
    listed = ListedConcepts(terminology).by(
        "group", settings.groups_file, "report.groups_file", settings.encoding
    )
    for name, concept_id in listed:
        names.setdefault(_id_of(name), name)
        tops[_id_of(name)].append(concept_id)
    yield from (Group(id_, name, "own", _below(terminology, tops[id_])) for id_, name in names.items())


def _id_of(name: str) -> str:
    return "group:" + "-".join(name.casefold().split())


def _below(terminology: Terminology, tops: list[str]) -> frozenset[str]:
    return _concepts(terminology, terminology.descendants(tops))


def _concepts(terminology: Terminology, ids: Iterable[str]) -> frozenset[str]:
    return frozenset(id_ for id_ in ids if id_ in terminology.by_id)
