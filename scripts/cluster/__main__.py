"""Runs mcn on a test cluster of separate hosts, through faults, and compares its mentions with a local run's.

    python scripts/cluster --work DIR [STEP]...

With no step named, it runs them all. A step can be run alone in the same DIR, once those that it builds on have passed.
docs/cluster.md says what it needs.
"""

from pathlib import Path

import click
from downloads import fetch
from hosts import shut_in
from services import Cluster
from steps import MODEL, STEPS


@click.command(help=__doc__, epilog="\n\n".join(f"{name}: {step.__doc__}" for name, step in STEPS.items()))
@click.option("--work", required=True, type=click.Path(resolve_path=True, path_type=Path))
@click.option("--model", type=click.Path(exists=True), help="A model folder to take the place of `train`'s.")
@click.argument("names", metavar="[STEP]...", nargs=-1, type=click.Choice(list(STEPS)))
def main(work: Path, model: str | None, names: tuple[str, ...]) -> None:
    fetch(work / "parts")
    shut_in(work / "parts/python/bin/python", work)
    cluster = Cluster(work)
    if model:
        if cluster.store.exists(MODEL):
            cluster.store.rm(MODEL, recursive=True)
        cluster.store.put(f"{model}/", f"{MODEL}/", recursive=True)
    for name in names or [name for name in STEPS if not (model and name == "train")]:
        STEPS[name](cluster)
        print(f"Passed: {name}", flush=True)


if __name__ == "__main__":
    main()
