"""Standardised MedDRA queries, from the rows of smq_list.asc and smq_content.asc.

Their algorithms and weights are not applied. The layout was checked against public programs that read these
files, and not against a release.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from mcn_lib.terminology.concepts import Smq
from mcn_lib.terminology.hierarchy import reachable
from mcn_lib.terminology.notes import Notes

_ACTIVE, _SUB_QUERY, _PREFERRED_TERM, _NARROW, _BROAD = "A", "0", "4", "2", "1"

Rows = Iterable[tuple[str, ...]]


def flattened_smqs(
    listed: Rows, content: Rows, preferred: Mapping[str, str], notes: Notes
) -> tuple[Smq, ...]:
    """`preferred` leads from any term's code to its preferred term's."""
    queries = {code: (name, status) for code, name, status in listed}
    active = {code for code, (_, status) in queries.items() if status == _ACTIVE}
    notes.add("left out", "inactive SMQs", queries.keys() - active)

    children, strays = defaultdict[str, list[str]](list), []
    stated, implied = defaultdict[str, dict[str, str | None]](dict), defaultdict[str, dict[str, str]](dict)
    for query, code, level, scope, status in content:
        if query not in queries or code not in (queries if level == _SUB_QUERY else preferred):
            strays += [f"{query} -> {code}"] * (status == _ACTIVE)
        elif level == _SUB_QUERY:
            children[query] += [code] * (status == _ACTIVE and code in active)
        elif level == _PREFERRED_TERM and preferred[code] == code:
            stated[query][code] = scope if status == _ACTIVE else None
        elif status == _ACTIVE:
            implied[query][preferred[code]] = max(scope, implied[query].get(preferred[code], _BROAD))
    notes.add("problem", "SMQ rows with unknown codes, dropped", strays)

    def terms(query: str, wanted: str) -> set[str]:
        family = reachable([query], children.__getitem__)
        return {
            term for own in family for term, scope in (implied[own] | stated[own]).items() if scope == wanted
        }

    smqs = []
    for code in sorted(active):
        narrow = terms(code, _NARROW)
        smqs.append(
            Smq(code, queries[code][0], tuple(sorted(narrow)), tuple(sorted(terms(code, _BROAD) - narrow)))
        )
    return tuple(smqs)
