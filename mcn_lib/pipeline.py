"""The stages in order, from posts and a terminology to a model folder.

Only the model folder's format is stable. The other folders are a cache, which holds no post's text or author,
and no phrase or word that too few people wrote. Deleting a stage's folder forces it to run again.
"""

import logging
import time
from contextlib import suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING

from upath import UPath

from mcn_lib.config import Config, load_config
from mcn_lib.encoders.phrase_encoder import PhraseEncoder
from mcn_lib.encoders.sentence import SentenceEncoder, best_device
from mcn_lib.encoders.starting import starting_encoder
from mcn_lib.errors import InputError
from mcn_lib.files import storage
from mcn_lib.files.stages import Stage, Workspace, funnel
from mcn_lib.linking.evidence import Evidence
from mcn_lib.linking.labels import read_labels
from mcn_lib.mining.evidence import gather_evidence
from mcn_lib.mining.settings import MiningConfig
from mcn_lib.models import self_contained, write_new_model
from mcn_lib.normalizer.manifest import check_writable, read_manifest
from mcn_lib.posts.placing import check_apart
from mcn_lib.preflight import needed_jars
from mcn_lib.spark.progress import watch
from mcn_lib.spark.session import check_jars, is_connect
from mcn_lib.targets.settings import TargetsConfig
from mcn_lib.targets.stages import embed_targets
from mcn_lib.terminology import Terminology
from mcn_lib.training.building import index_terms
from mcn_lib.training.launchers import check_slots
from mcn_lib.training.settings import FittingConfig
from mcn_lib.training.space import TargetSpace
from mcn_lib.training.stages import Training, load_network

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession

log = logging.getLogger("mcn")


class Pipeline:
    """`spark` may be None for the stages that the config lets run without it."""

    def __init__(
        self, spark: "SparkSession | None", terminology: Terminology, out: UPath, config: Config
    ) -> None:
        if spark and is_connect(spark):
            raise InputError(
                "Mining and training need a classic Spark session. On Spark Connect, only scoring runs."
            )
        self._spark, self._terminology, self._config = spark, terminology, self_contained(config)
        self._workspace = Workspace(out, terminology.fingerprint, partial(watch, spark))
        self.model = out / "model"
        self._labels = read_labels(config.labels, terminology)
        release = f", {terminology.release}" if terminology.release else ""
        log.info(
            "terminology: %s%s, %s concepts", terminology.name, release, f"{len(terminology.concepts):,}"
        )

    @cached_property
    def _encoder(self) -> SentenceEncoder:
        config = self._config
        return starting_encoder(config.encoder, lay_vocabulary=config.lay_vocabulary).to(best_device())

    def run(self, posts: "storage.Location | DataFrame") -> None:
        assert self._spark is not None
        check_writable(self.model)
        check_jars(self._spark, needed_jars(self._config, "run"))
        check_slots(self._spark, self._config.training)
        self.mine(posts)
        self.embed_targets()
        self._train()

    def mine(self, posts: "storage.Location | DataFrame") -> None:
        from mcn_lib.mining.stages import Mining

        assert self._spark is not None
        check_apart(posts, self._workspace.root)
        Mining(self._spark, self._workspace, self._terminology, self._config.part(MiningConfig)).run(
            posts, self._encoder
        )

    def embed_targets(self) -> None:
        embed_targets(
            self._spark, self._workspace, self._terminology, self._encoder, self._config.part(TargetsConfig)
        )

    def train(self) -> None:
        check_writable(self.model)
        if self._spark:
            check_slots(self._spark, self._config.training)
        self._train()

    def _train(self) -> None:
        workspace, config = self._workspace, self._config
        targets = workspace.finished("targets", "mcn targets")
        names = (
            ("contexts", "pairs", "medical_phrases", "words", "scores") if config.training.use_posts else ()
        )
        mined = {name: workspace.finished(f"mining/{name}", "mcn mine") for name in names}
        training = Training(
            self._spark,
            workspace,
            self._encoder,
            config.training,
            config.seed,
            config.lay_vocabulary,
            mined.get("contexts"),
            mined.get("pairs"),
        )
        fit = training.run(self._terminology, targets)
        # The model records how its pairs and targets were really made, whatever this command was told.
        made_with = (mined["pairs"].made_with["settings"] if mined else {}) | targets.made_with["settings"]
        self._publish(fit, targets, mined, load_config(config.model_dump() | made_with))

    def funnel(self) -> str:
        return funnel(self._workspace.stages)

    def _publish(self, fit: Stage, targets: Stage, mined: dict[str, Stage], config: Config) -> None:
        """An ordinary stage empties its folder first, but the earlier model must stay until the new one is whole."""
        sources = [stage.fingerprint for stage in (fit, *mined.values())]
        built_from = storage.digest(
            sources,
            config.model_dump(include={"normalizer", "linker", "mining", "lay_vocabulary"}),
            self._labels,
        )
        started, reused = time.monotonic(), False
        with suppress(InputError):
            reused = read_manifest(self.model).built_from == built_from
        if not reused:
            with self._workspace.watch("model"):
                encoder = PhraseEncoder.of(load_network(fit), quantize=config.normalizer.quantize)
                evidence = Evidence()
                if mined:
                    evidence = gather_evidence(mined, self._terminology, encoder, config.mining.max_phrases)
                space = TargetSpace.read(targets.folder, config.training)
                terms = index_terms(encoder, self._terminology, config.part(FittingConfig), space.targets)
                write_new_model(self.model, terms, evidence, self._labels, config, built_from)
        counts = {"terms_indexed": sum(len(concept.terms) for concept in self._terminology.concepts)}
        if self._labels:
            counts["labels"] = len(self._labels)
        self._workspace.record(
            Stage("model", self.model, built_from, counts, time.monotonic() - started, reused)
        )
