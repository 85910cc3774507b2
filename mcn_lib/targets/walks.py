"""Random walks over the concept graph, which repeat for a given seed.

GraphFrames' own walks draw from each partition's generator. Here a step is a hash of the seed, the
walk and the step's number, so it depends on neither the partitioning nor a retried task.
"""

import uuid
from collections.abc import Callable, Iterator

import numpy as np
from graphframes import GraphFrame
from pyspark.sql import Column, DataFrame, SparkSession, Window
from pyspark.sql import functions as F
from upath import UPath

from mcn_lib.spark.frames import write_frame
from mcn_lib.terminology import Terminology

_STEPS_PER_CHECKPOINT = 10


def concept_graph(spark: SparkSession, terminology: Terminology) -> GraphFrame:
    """Vertices are numbered: the concepts by their row, then the groups above them."""
    rows = {node_id: row for row, node_id in enumerate(terminology.nodes)}
    pairs = [(rows[first], rows[second]) for first, second in terminology.edges(groups=True)]
    return graph_of(spark, len(rows), pairs)


def graph_of(spark: SparkSession, vertex_count: int, pairs: list[tuple[int, int]]) -> GraphFrame:
    """Edges run both ways."""
    edges = spark.createDataFrame(pairs, "src int, dst int")
    both_ways = edges.union(edges.select("dst", "src")).distinct()
    return GraphFrame(spark.range(vertex_count).select(F.col("id").cast("int")), both_ways)


def shuffled_edges(graph: GraphFrame, seed: int) -> np.ndarray:
    """A row for each edge, taken one way."""
    edges = graph.edges.where("src < dst").orderBy(F.xxhash64(F.lit(seed), "src", "dst"))
    return np.fromiter(edges.toLocalIterator(), dtype=(np.int32, 2))


def random_walks(graph: GraphFrame, per_vertex: int, length: int, seed: int, scratch: UPath) -> DataFrame:
    """Uniform walks from every vertex that has an edge. They rest on files in `scratch`."""
    return walks_through(numbered_exits(graph, scratch), graph, per_vertex, length, seed, any_exit, scratch)


def checkpoint(frame: DataFrame, scratch: UPath) -> DataFrame:
    """Spark's local checkpoint is lost with an executor, and its reliable one would change the caller's session."""
    schema = ", ".join(f"`{name}` {kind}" for name, kind in frame.dtypes)
    return write_frame(frame, scratch / uuid.uuid4().hex, schema)


def streamed(walks: DataFrame) -> Iterator[list[int]]:
    """The driver holds one partition at a time. The ids are hashes, so the order is shuffled and repeatable."""
    return (row.walk for row in walks.orderBy("walk_id").toLocalIterator())


def numbered_exits(graph: GraphFrame, scratch: UPath) -> DataFrame:
    """They make a step a join on (vertex, exit), which spreads a hub's walkers over tasks."""
    exits = GraphFrame(graph.outDegrees, graph.edges).triplets.select(
        F.col("src.id").alias("id"),
        (F.row_number().over(Window.partitionBy("src.id").orderBy("dst.id")) - 1).alias("exit"),
        F.col("dst.id").alias("next_id"),
        F.col("dst.outDegree").alias("next_degree"),
    )
    return checkpoint(exits, scratch)


def any_exit(draw: Column) -> Column:
    return F.pmod(draw, F.col("degree"))


def walks_through(
    exits: DataFrame,
    graph: GraphFrame,
    per_vertex: int,
    length: int,
    seed: int,
    choose: Callable[[Column], Column],
    scratch: UPath,
) -> DataFrame:
    """`choose` turns a hash into an exit, after a uniform first step.

    It sees each `next_X` column of the exit that the walker last took, as `X`.
    """
    carried = [F.col(name).alias(name.removeprefix("next_")) for name in exits.columns if "next_" in name]
    walks = graph.outDegrees.withColumn(
        "turn", F.explode(F.sequence(F.lit(0), F.lit(per_vertex - 1)))
    ).select(
        F.xxhash64(F.lit(seed), "id", "turn").alias("walk_id"),
        F.array("id").alias("walk"),
        "id",
        F.col("outDegree").alias("degree"),
    )
    for step in range(1, length):
        exit_ = (any_exit if step == 1 else choose)(F.xxhash64("walk_id", F.lit(step)))
        chosen = walks.select("walk_id", "walk", "id", exit_.alias("exit"))
        walks = chosen.join(exits, ["id", "exit"]).select(
            "walk_id", F.concat("walk", F.array("next_id")).alias("walk"), *carried
        )
        if step % _STEPS_PER_CHECKPOINT == 0:
            walks = checkpoint(walks, scratch)
    return walks.select("walk_id", "walk")
