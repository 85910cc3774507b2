"""Trains the default encoder on the lay vocabulary, and writes mcn_lib/encoders/adapter.safetensors.

    python scripts/fit_adapter.py

It is the background stage of `mcn run`, made long, with no posts. Run it after a change to the vocabulary.
"""

from pathlib import Path

import click

from mcn_lib import logs
from mcn_lib.encoders import adapter
from mcn_lib.training.adapting import STEPS, fit_adapter


@click.command(help=__doc__)
@click.option("--steps", default=STEPS, show_default=True)
@click.option("--seed", default=0, show_default=True)
@click.option("--out", type=Path, default=Path(adapter.__file__).with_name(adapter.ADAPTER_FILE))
def main(steps: int, seed: int, out: Path) -> None:
    logs.show_progress()
    fit_adapter(out, steps=steps, seed=seed)


if __name__ == "__main__":
    main()
