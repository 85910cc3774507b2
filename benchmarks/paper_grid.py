"""The models behind pattisapu_2020.py: one for each target and k, which share one mining and their targets."""

import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import SparkSession
from upath import UPath

from mcn_lib.config import Config, load_config
from mcn_lib.encoders.sentence import SentenceEncoder, best_device
from mcn_lib.encoders.settings import EncoderSettings
from mcn_lib.files import storage
from mcn_lib.files.stages import Counts, Stage, Workspace
from mcn_lib.mining.settings import MiningConfig
from mcn_lib.mining.stages import Mining
from mcn_lib.targets.settings import TargetsConfig
from mcn_lib.targets.stages import embed_targets, read_targets, write_targets
from mcn_lib.terminology import Terminology
from mcn_lib.training.space import TargetSpace
from mcn_lib.training.stages import Training, load_network


class Outputs(NamedTuple):
    """A trained model's vector for each test phrase, and each candidate's target."""

    phrases: np.ndarray
    targets: np.ndarray


@dataclass
class Grid:
    """Mining and the graph take in the whole terminology. Training and ranking take only the candidates."""

    work: Path
    terminology: Terminology
    candidates: Terminology
    phrases: Sequence[str]
    config: Config

    @cached_property
    def _stand_in(self) -> SentenceEncoder:
        """Ranks pairs where USE is missing. The encoder that is trained need not be fit for that."""
        return SentenceEncoder(EncoderSettings()).to(best_device())

    @cached_property
    def _encoder(self) -> SentenceEncoder:
        return SentenceEncoder(self.config.encoder).to(best_device())

    def mine(self, spark: SparkSession, posts: str, largest_k: int, earlier: Path | None) -> pa.Table:
        """The candidates' pairs. Those of a smaller k are the ones of lower rank."""
        for stage in earlier.glob("mining/*") if earlier else ():
            if not (self.work / "mining" / stage.name).exists():
                _link(stage, self.work / "mining" / stage.name)
        config = load_config(self.config, [f"pairs.k={largest_k}"])
        mined = Mining(spark, self._workspace(), self.terminology, config.part(MiningConfig)).run(
            posts, self._stand_in
        )
        pairs = storage.read_table(
            mined.folder, rows=pc.field("concept_id").isin(list(self.candidates.by_id))
        )
        return pairs.sort_by([("concept_id", "ascending"), ("rank", "ascending")])

    def embed(self, spark: SparkSession, method: str) -> Stage:
        config = load_config(self.config, [f"targets.method={method}"])
        workspace = self._workspace("targets", method)
        if method == "avgemb":
            storage.remove(workspace.root / "mining")
            _link(self.work / "mining/word_vectors", Path(workspace.root.path, "mining/word_vectors"))
        embedded = self.terminology if config.targets.needs_graph else self.candidates
        whole = embed_targets(spark, workspace, embedded, self._stand_in, config.part(TargetsConfig))

        def compute(folder: UPath) -> Counts:
            rows = {concept_id: row for row, concept_id in enumerate(embedded.by_id)}
            vectors = read_targets(whole.folder)[[rows[concept_id] for concept_id in self.candidates.by_id]]
            write_targets(folder, self.candidates.concepts, vectors)
            return {"targets": len(vectors)}

        inputs = [whole.fingerprint, self.candidates.fingerprint]
        return workspace.run("candidates", inputs, compute, made_with=whole.made_with)

    def outputs(self, method: str, targets: Stage, pairs: pa.Table, k: int) -> Outputs:
        """With k = 0 it is the paper's baseline, which learns from synonyms alone."""
        config = self.config if k else load_config(self.config, ["training.stages=[synonyms]"])
        top = pairs.filter(pc.field("rank") <= k).select(["phrase", "concept_id"])
        settings = config.model_dump(include={"training", "seed"})
        inputs = [targets.fingerprint, top.to_pydict(), self._encoder.fingerprint(), settings, self.phrases]

        def write_pairs(folder: UPath) -> Counts:
            storage.write_table(folder / "pairs.parquet", top)
            return {"pairs": len(top)}

        def compute(folder: UPath) -> Counts:
            scratch = Workspace(folder / "scratch", self.candidates.fingerprint)
            mined = scratch.run("pairs", inputs, write_pairs)
            fit = Training(
                None, scratch, self._encoder, config.training, config.seed, config.lay_vocabulary, pairs=mined
            ).run(self.candidates, targets)
            space = TargetSpace.read(targets.folder, config.training)
            np.savez(folder.path + "/outputs.npz", load_network(fit).encode(self.phrases), space.targets)
            # A grid's networks would fill tens of gigabytes.
            storage.remove(scratch.root)
            return fit.counts

        name = f"rows/{method}-k{k}-{storage.digest(inputs)}"
        stage = self._workspace().run(name, inputs, compute, resumable=True)
        with np.load(stage.folder.path + "/outputs.npz") as arrays:
            return Outputs(*arrays.values())

    def _workspace(self, *inner: str) -> Workspace:
        return Workspace(storage.locate(self.work.joinpath(*inner)), self.terminology.fingerprint)


def _link(source: Path, destination: Path) -> None:
    """A stage replaces its files and never writes into one, so the source is safe."""
    shutil.copytree(source, destination, copy_function=os.link)
