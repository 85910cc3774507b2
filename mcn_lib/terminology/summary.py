"""What `mcn terminology` prints."""

from collections import Counter

from mcn_lib.terminology.concepts import Terminology
from mcn_lib.terminology.wordings import entries
from mcn_lib.terminology.wordings.attaching import attach

_HEADINGS = {"left out": "Left out", "changed": "Changed", "problem": "Problems"}


def describe(terminology: Terminology, *, lay_vocabulary: bool = True) -> str:
    """The release, its counts, and what was left out and why."""
    concepts, nodes = terminology.concepts, terminology.nodes.values()
    followed = sum(bool(terminology.current(entry.concept_id)) for entry in terminology.retired)
    counts = {
        "concepts": len(concepts),
        "synonyms": sum(len(concept.synonyms) for concept in concepts),
        "definitions": sum(concept.definition is not None for concept in concepts),
        "cross-references": sum(len(concept.xrefs) for concept in concepts),
        "groups above the concepts": len(terminology.groups),
        "standardised MedDRA queries": len(terminology.smqs),
        "is-a edges": sum(len(node.parents) for node in nodes),
        "attribute edges": sum(len(node.attributes) for node in nodes),
        f"retired ids and aliases, of which {followed:,} lead to a concept": len(terminology.retired),
    }
    types = Counter(name for concept in concepts for name in concept.semantic_types)
    clinical = terminology.clinical_types
    sections = {
        f"{terminology.name}, release {terminology.release or 'not stated'}": [
            (count, what) for what, count in counts.items() if count
        ],
        "Semantic types" + (" (* linked by default)" if clinical else ""): [
            (count, name + (" *" if name in clinical else "")) for name, count in types.most_common()
        ],
    }
    for kind, heading in _HEADINGS.items():
        sections[heading] = [(note.count, str(note)) for note in terminology.notes if note.kind == kind]
    if lay_vocabulary:
        sections["Lay vocabulary (model-written)"] = _attached(terminology)
    return "\n\n".join(
        "\n".join([heading, *(f"{count:>12,}  {what}" for count, what in lines)])
        for heading, lines in sections.items()
        if lines
    )


def _attached(terminology: Terminology) -> list[tuple[int, str]]:
    attachment = attach(terminology)
    used = [entry for own in attachment.entries_of.values() for entry in own]
    return [
        (len(attachment.concept_ids), f"of its {len(entries()):,} problems attached to their own concept"),
        (len(used) - len(attachment.concept_ids), "attached to a broader concept"),
        (len(attachment.entries_of), "concepts with wordings"),
        (sum(len(entry.wordings) for entry in used), "wordings"),
    ]
