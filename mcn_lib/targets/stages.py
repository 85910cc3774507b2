"""The stage that writes `targets/`: a `vector` for each `concept_id`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
from upath import UPath

from mcn_lib.encoders.sentence import SentenceEncoder
from mcn_lib.files import storage
from mcn_lib.files.stages import Counts, Stage, Workspace
from mcn_lib.targets.settings import TargetsConfig
from mcn_lib.targets.sources import source_of
from mcn_lib.targets.text import projected
from mcn_lib.terminology import Concept, Terminology

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

_FILE = "targets.parquet"


def embed_targets(
    spark: "SparkSession | None",
    workspace: Workspace,
    terminology: Terminology,
    encoder: SentenceEncoder,
    config: TargetsConfig,
) -> Stage:
    source = source_of(spark, workspace, terminology, encoder, config)

    def compute(folder: UPath) -> Counts:
        vectors, counts = source.embed(), {"targets": len(terminology.concepts)}
        if source.gap:
            unplaced = np.flatnonzero(~vectors.any(axis=1))
            if len(unplaced):
                concepts = [terminology.concepts[row] for row in unplaced]
                vectors[unplaced] = projected(concepts, vectors.shape[1], encoder, config.seed)
            counts[source.gap] = len(unplaced)
        write_targets(folder, terminology.concepts, vectors)
        return counts

    made_with = {"encoder": encoder.fingerprint(), "settings": {"targets": config.targets.in_use()}}
    inputs = [terminology.fingerprint, made_with, config.seed, *source.inputs]
    return workspace.run("targets", inputs, compute, made_with=made_with)


def in_space_of(targets: Stage, encoder: SentenceEncoder) -> bool:
    """Whether the targets are this very encoder's vectors."""
    made_with = targets.made_with
    return (
        made_with["settings"]["targets"]["method"] in ("encoder", "joined")
        and made_with["encoder"] == encoder.fingerprint()
    )


def write_targets(folder: UPath, concepts: Sequence[Concept], vectors: np.ndarray) -> None:
    ids = [concept.concept_id for concept in concepts]
    storage.write_table(folder / _FILE, pa.table({"concept_id": ids, "vector": storage.to_lists(vectors)}))


def read_targets(folder: UPath) -> np.ndarray:
    """Rows are in the order of the terminology's concepts."""
    return storage.to_matrix(storage.read_table(folder / _FILE)["vector"])
