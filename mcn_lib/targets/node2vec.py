"""Node2Vec's second-order walks (Grover and Leskovec 2016), drawn exactly, with one join a step.

A walker that came from t weighs the way back 1/p, a neighbour of t 1, and any other exit 1/q. Each edge lists
the exits of the first two kinds that it leads to, so the tables grow with the graph's triangles. Alias tables
would grow with the square of a hub's degree.
"""

from functools import partial
from itertools import permutations

from graphframes import GraphFrame
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from upath import UPath

from mcn_lib.targets.walks import checkpoint, numbered_exits, walks_through

_DRAWS = 1 << 48


def biased_walks(
    graph: GraphFrame, per_vertex: int, length: int, seed: int, scratch: UPath, p: float, q: float
) -> DataFrame:
    exits = numbered_exits(graph, scratch)
    onward = exits.select(F.col("id").alias("next_id"), F.col("next_id").alias("third"), "exit")
    back = onward.select("next_id", F.col("third").alias("id"), F.col("exit").alias("next_back"))
    near = (
        _triangles(graph, scratch)
        .join(onward, ["next_id", "third"])
        .groupBy("id", "next_id")
        .agg(F.sort_array(F.collect_list("exit")).alias("next_near"))
    )
    exits = exits.join(back, ["id", "next_id"]).join(near, ["id", "next_id"], "left")
    exits = exits.withColumn("next_near", F.coalesce("next_near", F.array().cast("array<int>")))
    choose = partial(_biased_exit, p=p, q=q)
    return walks_through(checkpoint(exits, scratch), graph, per_vertex, length, seed, choose, scratch)


def _triangles(graph: GraphFrame, scratch: UPath) -> DataFrame:
    """Each in all six orders. The search follows edges towards the higher degree, so none fans out of a hub."""
    triplets = GraphFrame(graph.outDegrees, graph.edges).triplets
    rising = triplets.where("(src.outDegree, src.id) < (dst.outDegree, dst.id)").select("edge.*")
    upward = GraphFrame(graph.vertices, checkpoint(rising, scratch))
    found = upward.find("(a)-[]->(b); (b)-[]->(c); (a)-[]->(c)")
    orders = [F.array(*order) for order in permutations(("a.id", "b.id", "c.id"))]
    corners = found.select(F.explode(F.array(*orders)).alias("corners"))
    return corners.select(
        *(F.col("corners")[n].alias(name) for n, name in enumerate(("id", "next_id", "third")))
    )


def _biased_exit(draw: Column, p: float, q: float) -> Column:
    near_count = F.size("near")
    far_count = F.col("degree") - 1 - near_count
    # The weights lie end to end: the near exits, the way back, the far exits.
    point = F.pmod(draw, F.lit(_DRAWS)) / _DRAWS * (near_count + 1 / p + far_count / q)
    nth_far = F.least(F.floor((point - near_count - 1 / p) * q), far_count - 1).cast("int")
    not_far = F.sort_array(F.concat("near", F.array("back")))
    far = F.aggregate(not_far, nth_far, lambda exit_, skipped: exit_ + (skipped <= exit_).cast("int"))
    return (
        F.when(point < near_count, F.col("near")[point.cast("int")])
        .when((point < near_count + 1 / p) | (far_count == 0), F.col("back"))
        .otherwise(far)
    )
