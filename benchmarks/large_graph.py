"""Time, memory and AUC of `mcn targets` on a generated graph the size of SNOMED CT.

    python benchmarks/large_graph.py --work DIR

Each concept has one or more earlier ones as parents, half of them drawn in proportion to their degree, which
gives hubs. The default is DeepWalk; `--set targets.method=NAME` measures another.

Most of the time goes to gensim's one thread, which keeps the vectors repeatable.
"""

import random
import shutil
import sys
from pathlib import Path

import click
import resources
from graph_targets import edge_auc

from mcn_lib.cli.options import Overrides
from mcn_lib.files import storage
from mcn_lib.targets.stages import read_targets
from mcn_lib.terminology import load_terminology

_PARENT_COUNTS = (1, 1, 2, 2, 3, 4, 8)


def write_graph(path: Path, concepts: int) -> int:
    """Returns the number of edges."""
    shuffler, ends, edges = random.Random(0), [0], 0
    with path.open("w") as table:
        table.write("concept_id\tname\tparents\nC0\tconcept 0\t\n")
        for child in range(1, concepts):
            parents = {
                shuffler.choice(ends) if shuffler.random() < 0.5 else shuffler.randrange(child)
                for _ in range(shuffler.choice(_PARENT_COUNTS))
            }
            table.write(f"C{child}\tconcept {child}\t{'|'.join(f'C{p}' for p in sorted(parents))}\n")
            ends += sorted(parents)
            edges += len(parents)
    return edges


@click.command(help=__doc__)
@click.option("--work", required=True, type=Path)
@click.option("--concepts", default=370_000, type=click.IntRange(2), show_default=True)
@click.option("--set", "overrides", multiple=True, metavar="KEY=VALUE")
def main(work: Path, concepts: int, overrides: Overrides) -> None:
    graph, out = work / "generated-graph.tsv", work / "generated-graph"
    work.mkdir(parents=True, exist_ok=True)
    # A stage that is skipped would measure nothing.
    shutil.rmtree(out, ignore_errors=True)
    print(f"{concepts:,} concepts, {write_graph(graph, concepts):,} edges", flush=True)
    settings = [f"--set={override}" for override in ("targets.method=deepwalk", *overrides)]
    if status := resources.main(
        [*resources.MCN, "targets", f"--terminology={graph}", f"--out={out}", *settings]
    ):
        sys.exit(status)
    print(f"AUC: {edge_auc(load_terminology(graph), read_targets(storage.locate(out / 'targets'))):.3f}")


if __name__ == "__main__":
    main()
