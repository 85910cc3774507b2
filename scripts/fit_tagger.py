"""Trains the tagger on the seed posts, and writes mcn_lib/tagging/weights.

    python scripts/fit_tagger.py

Run it after a change to the seed posts. It takes about half an hour on one core that has bfloat16 instructions.
"""

from pathlib import Path

import click
import torch

from mcn_lib import logs
from mcn_lib.tagging.tagger import WEIGHTS_FOLDER
from mcn_lib.training.tagger.fitting import Recipe, fit_tagger
from mcn_lib.training.tagger.markup import seed_posts
from mcn_lib.training.tagger.pieces import seed_pieces


@click.command(help=__doc__)
@click.option("--passes", default=Recipe.passes, show_default=True)
@click.option("--seed", default=Recipe.seed, show_default=True)
@click.option("--full-precision", is_flag=True, help="Faster on a processor with no bfloat16 instructions.")
@click.option("--out", type=Path, default=str(WEIGHTS_FOLDER))
def main(passes: int, seed: int, full_precision: bool, out: Path) -> None:
    logs.show_progress()
    torch.set_num_threads(1)  # the weights would otherwise depend on the number of cores
    posts, recipe = list(seed_posts()), Recipe(passes=passes, seed=seed, half_precision=not full_precision)
    fit_tagger(posts, seed_pieces(posts), recipe).export(out)


if __name__ == "__main__":
    main()
