"""Training, as stages under `training/`: first on the background ontology, then on the terminology."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from sklearn.linear_model import Ridge
from upath import UPath

from mcn_lib.encoders.network import Network
from mcn_lib.encoders.sentence import SentenceEncoder, best_device
from mcn_lib.files import storage
from mcn_lib.files.stages import Counts, Stage, Workspace
from mcn_lib.targets.stages import in_space_of, read_targets
from mcn_lib.terminology import Concept, Terminology
from mcn_lib.terminology.background import background_findings, background_ontology
from mcn_lib.terminology.wordings import vocabulary_digest
from mcn_lib.terminology.wordings.attaching import Attachment, attach
from mcn_lib.text.tokens import phrase_key
from mcn_lib.training.examples import (
    Contexts,
    draw_examples,
    read_contexts,
    synonym_examples,
    wording_examples,
)
from mcn_lib.training.launchers import launch
from mcn_lib.training.loop import CHECKPOINT_FILE, NETWORK_FOLDER, Job, write_network
from mcn_lib.training.settings import TrainingSettings
from mcn_lib.training.shards import Example, step_count, write_opposites, write_shards
from mcn_lib.training.space import TargetSpace
from mcn_lib.training.syllabus import Syllabus

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

_PROJECTION_SAMPLE = 10_000
_PROJECTION_RIDGE = 0.1
_BACKGROUND_CONCEPTS_PER_STEP = 15
_EXAMPLE_SETTINGS = {"batch_size", "ranks", "wording_share", "reworded_share", "context_share"}
_SHARD_SETTINGS = _EXAMPLE_SETTINGS | {"stages", "epochs", "min_steps", "max_steps", "center_targets"}
_FIT_SETTINGS = {"loss", "temperature", "learning_rate", "head_learning_rate", "dropout", "train_embeddings"}


@dataclass
class Training:
    """`contexts` and `pairs` are mining's stages, or None when training does without posts."""

    spark: "SparkSession | None"
    workspace: Workspace
    encoder: SentenceEncoder
    settings: TrainingSettings
    seed: int
    lay_vocabulary: bool
    contexts: Stage | None = None
    pairs: Stage | None = None

    def run(self, terminology: Terminology, targets: Stage) -> Stage:
        start = self.learn_background() if self.settings.background_steps else None
        shards = self.prepare_shards(terminology, targets, start)
        return self._fit("training/fit", self.job(shards, targets.folder, self.settings), shards)

    def learn_background(self) -> Stage:
        """Nothing here depends on the terminology, so a run with another one reuses it."""
        changes = {"loss": "contrastive", "center_targets": False}
        settings = self.settings.model_copy(
            update=changes | {"learning_rate": self.settings.background_learning_rate}
        )
        steps, seed = settings.background_steps, self.seed

        def compute(folder: UPath) -> Counts:
            findings = self._background_concepts()
            syllabus, contexts = (
                Syllabus.of(findings, self._attach(background_ontology()).around(findings)),
                self._contexts(findings),
            )
            syllabus.write(folder, self.encoder, contexts, settings, seed)
            return {"concepts": len(syllabus.taught), "contexts": sum(map(len, contexts)), "steps_1": steps}

        inputs = [background_ontology().fingerprint, steps, settings.model_dump(include=_EXAMPLE_SETTINGS)]
        shards = self.workspace.run("training/background/shards", [*inputs, *self._sources()], compute)
        return self._fit("training/background/fit", self.job(shards, shards.folder, settings), shards)

    def prepare_shards(self, terminology: Terminology, targets: Stage, start: Stage | None) -> Stage:
        settings, seed = self.settings, self.seed

        def compute(folder: UPath) -> Counts:
            concepts, attachment = terminology.concepts, self._attach(terminology)
            synonyms, wordings = synonym_examples(concepts), wording_examples(concepts, attachment)
            # What the vocabulary says of a phrase outranks what mining guessed.
            known = {phrase_key(wording.phrase) for wording in wordings}
            mined = self._pairs(terminology)
            pairs = [pair for pair in mined if pair.phrase not in known] or mined
            pools = {"synonyms": synonyms, "pairs": pairs, "both": synonyms + pairs}
            steps = [step_count(len(pools[source]), settings) for source in settings.stages]
            mentioned, shuffler = {pair.target_row for pair in mined}, random.Random(seed)
            contexts = self._contexts(self._background_concepts()) if self.contexts else Contexts()
            schedule = [
                draw_examples(
                    pools[source],
                    count * settings.batch_size,
                    mentioned,
                    contexts,
                    settings,
                    shuffler,
                    () if source == "pairs" else wordings,
                )
                for source, count in zip(settings.stages, steps, strict=True)
            ]
            write_opposites(folder, attachment.opposite_rows(concepts))
            write_shards(folder, schedule, self.encoder, settings, seed)
            encoder = load_network(start).encoder if start else self.encoder
            if in_space_of(targets, self.encoder):
                projection = np.eye(encoder.dimensions)
            else:
                projection = _projection(encoder, synonyms, read_targets(targets.folder), seed)
            origin = TargetSpace.read(targets.folder, settings).origin
            write_network(folder, Network.starting_at(encoder, projection, origin))
            counts = {f"steps_{number}": count for number, count in enumerate(steps, start=1)}
            return {"synonyms": len(synonyms), "wordings": len(wordings), "pairs": len(pairs), **counts}

        earlier = [stage and stage.fingerprint for stage in (targets, self.pairs, start)]
        inputs = [*earlier, settings.model_dump(include=_SHARD_SETTINGS), *self._sources()]
        return self.workspace.run("training/shards", inputs, compute)

    def job(self, shards: Stage, targets: UPath, settings: TrainingSettings) -> Job:
        steps = [count for name, count in shards.counts.items() if name.startswith("steps_")]
        return Job(shards.folder, targets, shards.folder.parent / "fit", steps, settings, self.seed)

    def _fit(self, name: str, job: Job, shards: Stage) -> Stage:
        def compute(folder: UPath) -> Counts:
            outcome = launch(self.spark, job)
            folder.fs.invalidate_cache()
            storage.remove(folder / CHECKPOINT_FILE)
            counts = {"steps": sum(job.stage_steps)}
            if outcome.resumed_at:
                counts["resumed_after_step"] = outcome.resumed_at
            if len(outcome.weights) > 1:
                counts["ranks_with_equal_weights"] = outcome.weights.count(outcome.weights[0])
            return counts

        # The other settings change how the loop runs, not what it learns: a checkpoint outlives a change to them.
        inputs = [shards.fingerprint, job.settings.model_dump(include=_FIT_SETTINGS | {"launcher"})]
        return self.workspace.run(name, inputs, compute, resumable=True)

    def _sources(self) -> list[object]:
        vocabulary = self.lay_vocabulary and vocabulary_digest()
        return [
            self.contexts and self.contexts.fingerprint,
            self.encoder.fingerprint(),
            self.seed,
            vocabulary,
        ]

    def _attach(self, terminology: Terminology) -> Attachment:
        return attach(terminology) if self.lay_vocabulary else Attachment()

    def _background_concepts(self) -> list[Concept]:
        """Those that posts name most come first, and then those with the most ways to be put."""
        rows = storage.read_table(self.contexts.folder).to_pylist() if self.contexts else []
        posts = {row["words"]: row["posts"] for row in rows if row["side"] == "concept"}
        ranked = sorted(background_findings(), key=lambda c: (-posts.get(c.concept_id, 0), -len(c.terms)))
        return ranked[: self.settings.background_steps * _BACKGROUND_CONCEPTS_PER_STEP or len(posts)]

    def _contexts(self, concepts: Sequence[Concept]) -> Contexts:
        if not (self.contexts and concepts and self.settings.context_share):
            return Contexts()
        return read_contexts(self.contexts.folder, concepts, self.encoder, self.seed)

    def _pairs(self, terminology: Terminology) -> list[Example]:
        if not self.pairs or set(self.settings.stages) == {"synonyms"}:
            return []
        rows = {concept.concept_id: row for row, concept in enumerate(terminology.concepts)}
        table = storage.read_table(self.pairs.folder, ["phrase", "concept_id"])
        return sorted(Example(pair["phrase"], rows[pair["concept_id"]]) for pair in table.to_pylist())


def load_network(fit: Stage) -> Network:
    with storage.local_copy(fit.folder / NETWORK_FOLDER) as folder:
        return Network.load(folder).to(best_device())


def _projection(
    encoder: SentenceEncoder, synonyms: list[Example], targets: np.ndarray, seed: int
) -> np.ndarray:
    """The linear map from the encoder's space to the targets' that the head starts as."""
    sample = random.Random(seed).sample(synonyms, min(len(synonyms), _PROJECTION_SAMPLE))
    vectors = encoder.encode([example.phrase for example in sample])
    wanted = targets[[example.target_row for example in sample]]
    return Ridge(_PROJECTION_RIDGE, fit_intercept=False).fit(vectors, wanted).coef_
