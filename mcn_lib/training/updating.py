"""`mcn update`: a model's network with other concepts or labels, and no training."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mcn_lib.linking.evidence import Evidence
from mcn_lib.linking.examples import Example
from mcn_lib.linking.linker import PhraseLinker
from mcn_lib.linking.terms import Terms
from mcn_lib.linking.usage import centers
from mcn_lib.normalizer.model import Model
from mcn_lib.terminology import Concept, Terminology
from mcn_lib.terminology.changes import Change, changes, with_concepts, with_terms
from mcn_lib.terminology.notes import listing
from mcn_lib.training.building import fit_model, index_terms
from mcn_lib.training.labelling import with_labels
from mcn_lib.training.settings import FittingConfig


@dataclass(frozen=True)
class Update:
    changes: list[Change]
    labels: int
    labels_dropped: int

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {"changes": [change._asdict() for change in self.changes]}

    def __str__(self) -> str:
        by_kind = defaultdict(list)
        for change in self.changes:
            by_kind[change.kind].append(str(change))
        lines = [f"{len(own):,} {kind}: {listing(own)}" for kind, own in sorted(by_kind.items())]
        if self.labels or self.labels_dropped:
            lines.append(f"{self.labels:,} labels kept, {self.labels_dropped:,} dropped with their concept")
        return "\n".join(lines or ["No concept changed."])


def updated(
    old: PhraseLinker,
    terminology: Terminology,
    added: Sequence[Concept],
    labels: Sequence[Example],
    config: FittingConfig,
) -> tuple[Model, Update]:
    """Any `labels` replace the model's own."""
    additions = [
        Concept(id_, name, tuple(synonyms), tuple(parents), tuple(types))
        for id_, name, synonyms, parents, types in old.evidence.additions
    ] + list(added)
    kept = dict.fromkeys((c.concept_id, c.name, c.synonyms, c.parents, c.semantic_types) for c in additions)
    terms, evidence = moved_to(
        old, with_concepts(terminology, additions, config.linker.semantic_types or ()), config
    )
    dropped = 0 if labels else len(old.evidence.label_ids) - len(evidence.label_ids)
    if labels:
        evidence = with_labels(terms, evidence, labels, config.normalizer)
    model = fit_model(terms, replace(evidence, additions=list(kept)), config)
    return model, Update(
        list(changes(old.terminology, model.linker.terminology)), len(evidence.label_ids), dropped
    )


def moved_to(old: PhraseLinker, terminology: Terminology, config: FittingConfig) -> tuple[Terms, Evidence]:
    """Only new terms are encoded. A retired concept's terms and labels go to its replacement, if it has just one."""
    former = old.evidence.former_terms | {
        c.concept_id: list(c.terms) for c in old.terminology.concepts if c.concept_id not in terminology.by_id
    }
    former = {id_: terms for id_, terms in former.items() if len(terminology.current(id_)) == 1}
    concepts = dict(terminology.by_id)
    for id_, terms in former.items():
        (heir,) = terminology.current(id_)
        concepts[heir] = with_terms(concepts[heir], tuple(terms))
    terminology = replace(terminology, concepts=tuple(concepts.values()))
    old_terms = (term for concept in old.terminology.concepts for term in concept.terms)
    known = dict(zip(old_terms, old.terms.vectors.vectors, strict=True))
    evidence = replace(_with_current_labels(old.evidence, terminology), former_terms=former)
    new = index_terms(old.terms.encoder, terminology, config, known=known)
    return replace(new, targets=_targets(old.terms, new)), evidence


def _with_current_labels(evidence: Evidence, terminology: Terminology) -> Evidence:
    current = [terminology.current(id_) for id_ in evidence.label_ids]
    kept = [row for row, ids in enumerate(current) if len(ids) == 1]
    return evidence.with_labels([current[row][0] for row in kept], evidence.label_vectors[kept])


def _targets(old: Terms, new: Terms) -> np.ndarray | None:
    """The network maps into the space of targets, so a new concept's terms say where its target lies."""
    if old.targets is None:
        return None
    known = dict(zip(old.catalog.rows, old.targets, strict=True))
    placed = zip(new.catalog.rows, centers(new.vectors), strict=True)
    return np.stack([known.get(id_, center) for id_, center in placed])
