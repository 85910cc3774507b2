"""Each post's phrases with that post's concepts, scored by the encoder, and the top k for each concept."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from mcn_lib.encoders.text_encoder import TextEncoder
from mcn_lib.linking.directions import CLEAR, Directions
from mcn_lib.mining.settings import PairSettings
from mcn_lib.mining.workers import BroadcastEncoder, worker_encoder
from mcn_lib.spark.frames import spread
from mcn_lib.targets.text import embed_concepts
from mcn_lib.terminology import Concept
from mcn_lib.terminology.wordings.attaching import Attachment

SCORED_SCHEMA = "phrase string, concept_id string, posts long, score double"
SCHEMA = f"{SCORED_SCHEMA}, rank int"

# A vector's last bits depend on its batch. Rounding keeps them from deciding a rank.
_SCORE_DECIMALS = 4


def cooccurrences(phrases: DataFrame, links: DataFrame) -> DataFrame:
    """How many posts hold both. The join is by post, so no concept's rows meet in one task."""
    return phrases.join(links, "post_key").groupBy("phrase", "concept_id").agg(F.count("*").alias("posts"))


def score_pairs(
    candidates: DataFrame,
    concepts: Sequence[Concept],
    encoder: TextEncoder,
    attachment: Attachment | None = None,
) -> DataFrame:
    """Rows are gathered by phrase, so that each phrase is encoded once.

    Posts that name one direction often speak of the other, so a phrase that may state the opposite scores -1.
    """
    spark = candidates.sparkSession
    rows = {concept.concept_id: row for row, concept in enumerate(concepts)}
    centers = embed_concepts(concepts, encoder)
    axes = Directions.fit(concepts, centers, attachment, encoder) if attachment else None
    shared_concepts = spark.sparkContext.broadcast((rows, centers, axes))
    shared_encoder = BroadcastEncoder.of(spark, encoder)

    def score(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        row_of, concept_vectors, directions = shared_concepts.value
        for batch in batches:
            vectors = worker_encoder(shared_encoder).encode(batch["phrase"].to_pylist())
            concept_ids, posts = batch["partners"].flatten().flatten()
            owners = batch["partners"].value_parent_indices()
            concept_rows = np.array([row_of[concept_id] for concept_id in concept_ids.to_pylist()])
            by_phrase = np.split(concept_rows, np.flatnonzero(np.diff(owners)) + 1)
            cosines = [concept_vectors[own] @ vector for own, vector in zip(by_phrase, vectors, strict=True)]
            if directions:
                for own, vector, scored in zip(by_phrase, vectors, cosines, strict=True):
                    scored[directions.agreement(vector[None], own[None])[0] < CLEAR] = -1
            scores = np.concatenate(cosines).astype(np.float64).round(_SCORE_DECIMALS)
            columns = [batch["phrase"].take(owners), concept_ids, posts, pa.array(scores)]
            yield pa.record_batch(columns, ["phrase", "concept_id", "posts", "score"])

    partners = F.collect_list(F.struct("concept_id", "posts")).alias("partners")
    return spread(candidates, "phrase").groupBy("phrase").agg(partners).mapInArrow(score, SCORED_SCHEMA)


def top_pairs(scored: DataFrame, settings: PairSettings) -> DataFrame:
    """Spark cuts each partition to its own top k first, so a frequent concept's task stays small."""
    best_first = [F.desc("score"), F.desc("posts"), F.asc("phrase"), F.asc("concept_id")]
    scored = scored.where(F.col("score") >= settings.min_score)
    if settings.best_concept_only:
        place = F.row_number().over(Window.partitionBy("phrase").orderBy(*best_first))
        scored = scored.withColumn("place", place).where("place = 1").drop("place")
    rank = F.row_number().over(Window.partitionBy("concept_id").orderBy(*best_first))
    ranked = scored.where(F.col("score") <= settings.max_score).withColumn("rank", rank)
    return ranked.where(F.col("rank") <= settings.k)
