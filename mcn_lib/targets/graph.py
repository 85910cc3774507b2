"""Targets from the concept graph alone: DeepWalk, Node2Vec, LINE and HARP."""

import logging
from collections.abc import Iterator
from functools import partial

import numpy as np
from graphframes import GraphFrame
from pyspark.sql import SparkSession
from sklearn.preprocessing import normalize
from upath import UPath

from mcn_lib.files import storage
from mcn_lib.targets.harp import Level, coarsened, embed_levels
from mcn_lib.targets.line import embed_edges
from mcn_lib.targets.node2vec import biased_walks
from mcn_lib.targets.settings import TargetSettings
from mcn_lib.targets.skip_gram import Embedding, fit_skip_gram
from mcn_lib.targets.walks import concept_graph, graph_of, random_walks, shuffled_edges, streamed
from mcn_lib.terminology import Terminology

log = logging.getLogger("mcn")


def embed_graph(
    spark: SparkSession, terminology: Terminology, settings: TargetSettings, seed: int, scratch: UPath
) -> np.ndarray:
    """A unit vector for each concept, or zeros where it has no edge."""
    graph, count = concept_graph(spark, terminology), len(terminology.nodes)

    def embed(graph: GraphFrame, start: Embedding) -> Embedding:
        walks = walks_of(graph, settings, seed, scratch)
        return fit_skip_gram(walks, start, settings.window, settings.epochs, seed)

    def embed_level(level: Level, start: Embedding) -> Embedding:
        log.info("targets: a level of %s vertices", f"{level.vertex_count:,}")
        return embed(graph_of(spark, level.vertex_count, level.edges.tolist()), start)

    if settings.method == "line":
        vectors = embed_edges(shuffled_edges(graph, seed), count, settings, seed)
    elif settings.method == "harp":
        levels = coarsened(shuffled_edges(graph, seed), count, settings.coarsest, seed)
        vectors = embed_levels(levels, settings.dimensions, embed_level)
    else:
        vectors = embed(graph, Embedding.blank(count, settings.dimensions)).vectors
    return normalize(vectors[: len(terminology.concepts)])


def walks_of(graph: GraphFrame, settings: TargetSettings, seed: int, scratch: UPath) -> Iterator[list[int]]:
    """`scratch` is a folder that the executors share. It is removed after the last walk."""
    walk = (
        partial(biased_walks, p=settings.p, q=settings.q) if settings.method == "node2vec" else random_walks
    )
    yield from streamed(walk(graph, settings.walks_per_concept, settings.walk_length, seed, scratch))
    storage.remove(scratch)
