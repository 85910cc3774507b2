"""What the background stage teaches, whatever the terminology: HPO's findings, and the lay vocabulary."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from upath import UPath

from mcn_lib.encoders.grid import unit
from mcn_lib.encoders.network import Network
from mcn_lib.encoders.sentence import SentenceEncoder
from mcn_lib.targets.stages import write_targets
from mcn_lib.targets.text import embed_concepts
from mcn_lib.terminology import Concept
from mcn_lib.terminology.background import background_ontology, with_neighbours
from mcn_lib.terminology.wordings import entries
from mcn_lib.terminology.wordings.attaching import Attachment
from mcn_lib.training.examples import Contexts, draw_examples, synonym_examples, wording_examples
from mcn_lib.training.loop import write_network
from mcn_lib.training.settings import TrainingSettings
from mcn_lib.training.shards import write_opposites, write_shards

_WORDINGS_IN_A_TARGET = 6
_WEIGHT_OF_WORDINGS = 0.5
_AWAY_FROM_OPPOSITE = 0.3


@dataclass(frozen=True)
class Syllabus:
    taught: list[Concept]
    attachment: Attachment

    @classmethod
    def of(cls, findings: Sequence[Concept], attachment: Attachment) -> "Syllabus":
        """An entry that HPO lacks is a concept of its own here, since other terminologies have it."""
        known, ids = background_ontology().by_id, attachment.concept_ids
        lacking = [
            Concept(name, name, entries()[name].names[1:]) for name in attachment.offered if name not in ids
        ]
        taught = {c.concept_id: c for c in (*findings, *map(known.__getitem__, ids.values()), *lacking)}
        return cls(
            list(taught.values()),
            Attachment({n: ids.get(n, n) for n in attachment.offered}, attachment.offered),
        )

    def write(
        self,
        folder: UPath,
        encoder: SentenceEncoder,
        contexts: Contexts,
        settings: TrainingSettings,
        seed: int,
    ) -> None:
        """The targets, shards and starting network of `background_steps` steps."""
        concepts, shuffler = with_neighbours(self.taught, len(self.taught)), random.Random(seed)
        opposites = self.attachment.opposite_rows(concepts)
        write_targets(folder, concepts, self._targets(concepts, opposites, encoder, shuffler))
        write_opposites(folder, opposites)
        terms, wordings = synonym_examples(self.taught), wording_examples(concepts, self.attachment)
        count = settings.background_steps * settings.batch_size
        examples = draw_examples(terms, count, (), contexts, settings, shuffler, wordings)
        write_shards(folder, [examples], encoder, settings, seed)
        write_network(folder, Network(encoder))

    def _targets(
        self,
        concepts: Sequence[Concept],
        opposites: Mapping[int, list[int]],
        encoder: SentenceEncoder,
        shuffler: random.Random,
    ) -> np.ndarray:
        """An encoder puts opposites side by side, so their targets are moved apart."""
        targets, samples = embed_concepts(concepts, encoder), {}
        for row, concept in enumerate(concepts):
            if own := self.attachment.wordings(concept.concept_id):
                first, *others = shuffler.sample(own, min(len(own), _WORDINGS_IN_A_TARGET))
                samples[row] = Concept(concept.concept_id, first, tuple(others))
        if samples:
            targets[list(samples)] += _WEIGHT_OF_WORDINGS * embed_concepts(list(samples.values()), encoder)
        targets, away = unit(targets), np.zeros_like(targets)
        for row, contrary in opposites.items():
            away[row] = targets[row] - targets[contrary].mean(axis=0)
        return unit(targets + _AWAY_FROM_OPPOSITE * unit(away))
