"""What `mcn run` costs with its defaults, beside another checkout of mcn.

    git worktree add ../release 177f41c
    python benchmarks/run_cost.py --posts POSTS --against ../release --work DIR

Both run in this environment, one after the other. DIR must be new, since `mcn run` keeps the stages that it finds.
"""

from pathlib import Path

import click
from resources import MCN, Usage, measured
from tabulate import tabulate

_THIS_CHECKOUT = Path(__file__).parents[1]


def _cost(checkout: Path, posts: Path, out: Path) -> Usage:
    # Without the first variable, Python would prefer an mcn in the current folder.
    environment = ["env", "PYTHONSAFEPATH=1", f"PYTHONPATH={checkout.resolve()}"]
    return measured(*environment, *MCN, "run", f"--posts={posts}", f"--out={out}")


@click.command(help=__doc__)
@click.option("--posts", required=True, type=Path)
@click.option("--against", required=True, type=Path, help="The other checkout.")
@click.option("--work", required=True, type=Path)
def main(posts: Path, against: Path, work: Path) -> None:
    if not (against / "mcn_lib").is_dir() or work.exists():
        raise click.UsageError("--against must be a checkout of mcn, and --work a new folder.")
    costs = _cost(_THIS_CHECKOUT, posts, work / "this"), _cost(against, posts, work / "other")
    ours, theirs = ([usage.seconds / 60, usage.cpu_seconds / 60, usage.peak / 1e9] for usage in costs)
    ratios = (own / other for own, other in zip(ours, theirs, strict=True))
    rows = [["This checkout", *ours], ["The other", *theirs], ["Ratio (target: at most 1)", *ratios]]
    print(tabulate(rows, ["`mcn run`", "minutes", "CPU-minutes", "all processes, GB"], "github", ".2f"))


if __name__ == "__main__":
    main()
