"""Top-1 accuracy of the network's nearest target, with no synonym lookup, after each stage of the paper's schedule.

    python benchmarks/training_stages.py --run DIR --terminology T --benchmark FOLDER

DIR is the output of `mcn run` on that terminology. It is left as it is.

This is how Pattisapu et al. (2020) rank. They had SNOMED CT's synonyms and graph, which the open benchmarks lack.
"""

import os
import shutil
import tempfile
from pathlib import Path
from statistics import fmean

import click
from tabulate import tabulate

from mcn_lib.cli.options import terminology_option
from mcn_lib.config import load_config
from mcn_lib.encoders.starting import starting_encoder
from mcn_lib.evaluation.evaluate import current
from mcn_lib.evaluation.folds import TUNING_FOLDS, read_folds
from mcn_lib.files import storage
from mcn_lib.files.stages import Workspace
from mcn_lib.terminology import load_terminology
from mcn_lib.training.space import TargetSpace
from mcn_lib.training.stages import Training, load_network

SCHEDULES = (["synonyms"], ["synonyms", "pairs"], ["synonyms", "pairs", "synonyms"], ["both"])


@click.command(help=__doc__)
@click.option("--run", required=True, type=Path)
@terminology_option
@click.option("--benchmark", required=True)
def main(run: Path, terminology: str, benchmark: str) -> None:
    concepts, rows = load_terminology(terminology), []
    folds, ids = current(read_folds(benchmark), concepts), list(concepts.by_id)
    with tempfile.TemporaryDirectory(dir=run.parent) as folder:
        shutil.copytree(run, folder, copy_function=os.link, dirs_exist_ok=True)
        workspace = Workspace(storage.locate(folder), concepts.fingerprint)
        targets = workspace.finished("targets", "mcn run")
        mined = [workspace.finished(f"mining/{name}", "mcn run") for name in ("contexts", "pairs")]
        for stages in SCHEDULES:
            config = load_config({"training": {"stages": stages}})
            training = Training(
                None,
                workspace,
                starting_encoder(config.encoder, lay_vocabulary=config.lay_vocabulary),
                config.training,
                config.seed,
                config.lay_vocabulary,
                *mined,
            )
            network = load_network(training.run(concepts, targets))
            space, top1 = TargetSpace.read(targets.folder, config.training), {}
            for number, fold in folds.items():
                nearest = (network.encode([e.phrase for e in fold]) @ space.targets.T).argmax(axis=1)
                top1[number] = 100 * fmean(ids[r] == e.concept_id for r, e in zip(nearest, fold, strict=True))
            untouched = (figure for number, figure in top1.items() if number not in TUNING_FOLDS)
            rows.append([", ".join(stages), fmean(top1.values()), fmean(untouched)])
    print(tabulate(rows, ["training.stages", "all folds", "untouched folds"], "github", ".1f"))


if __name__ == "__main__":
    main()
