"""How well each graph method ranks an edge above a random pair of concepts: the AUC of their cosines.

    python benchmarks/graph_targets.py --terminology hpo

The edges are those that the vectors were fitted on, so this measures how well they hold the graph.
"""

import tempfile
import time

import click
import numpy as np
from sklearn.metrics import roc_auc_score
from tabulate import tabulate

from mcn_lib import logs
from mcn_lib.cli import exit_on_input_error
from mcn_lib.cli.options import Overrides, config_options, terminology_option
from mcn_lib.cli.session import command_session
from mcn_lib.config import load_config
from mcn_lib.files import storage
from mcn_lib.targets.graph import embed_graph
from mcn_lib.targets.settings import GRAPH_METHODS
from mcn_lib.terminology import Terminology, load_terminology

_RANDOM_PAIRS = 100_000


def edge_auc(terminology: Terminology, vectors: np.ndarray) -> float:
    rows = {concept_id: row for row, concept_id in enumerate(terminology.by_id)}
    edges = np.array([(rows[first], rows[second]) for first, second in terminology.edges()])
    others = np.random.default_rng(0).choice(np.unique(edges), (_RANDOM_PAIRS, 2))
    first, second = np.concatenate([edges, others[others[:, 0] != others[:, 1]]]).T
    cosines = np.einsum("pd,pd->p", vectors[first], vectors[second])
    return roc_auc_score(np.arange(len(cosines)) < len(edges), cosines)


@click.command(help=__doc__)
@terminology_option
@click.option("--method", "methods", multiple=True, type=click.Choice(GRAPH_METHODS), default=GRAPH_METHODS)
@config_options
def main(terminology: str, methods: tuple[str, ...], config_file: str | None, overrides: Overrides) -> None:
    logs.show_progress()
    configs = [load_config(config_file, [*overrides, f"targets.method={method}"]) for method in methods]
    concepts, rows = load_terminology(terminology, configs[0].terminology), []
    if not (edge_count := sum(1 for _ in concepts.edges())):
        raise click.UsageError(f"{concepts.name} has no edges.")
    with command_session(configs[0], "targets") as spark, tempfile.TemporaryDirectory() as folder:
        for config in configs:
            started = time.monotonic()
            vectors = embed_graph(
                spark, concepts, config.targets, config.seed, storage.locate(folder) / "walks"
            )
            rows.append(
                [config.targets.method, edge_auc(concepts, vectors), round(time.monotonic() - started)]
            )
    print(f"{concepts.name}: {len(concepts.concepts):,} concepts, {edge_count:,} edges\n")
    print(tabulate(rows, ["method", "AUC", "seconds"], "github", floatfmt=".3f"))


if __name__ == "__main__":
    with exit_on_input_error():
        main()
