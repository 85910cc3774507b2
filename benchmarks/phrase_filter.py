"""The share of lay phrases, and of news phrases, that a finished run's phrase filter keeps.

python benchmarks/phrase_filter.py --run DIR --benchmark FOLDER... --news FILE...

The news must not be what the filter was fitted on. Articles flagged `maybe_health` are left out.

Lay phrases are those of folds 0 and 1, on which the filter's settings were chosen. Its threshold was chosen with both
shares in view.
"""

import json
import random

import click
from tabulate import tabulate

from mcn_lib.evaluation.folds import TUNING_FOLDS, read_folds
from mcn_lib.files import read_lines, storage
from mcn_lib.mining.svm import PhraseFilter
from mcn_lib.text.news import news_phrases
from mcn_lib.text.tokens import phrase_key

ARTICLES = 200


@click.command(help=__doc__)
@click.option("--run", required=True)
@click.option("--benchmark", "benchmarks", multiple=True, required=True)
@click.option("--news", "news_files", multiple=True, required=True)
def main(run: str, benchmarks: tuple[str, ...], news_files: tuple[str, ...]) -> None:
    lay, news = {}, {}
    for folder in benchmarks:
        folds = read_folds(folder)
        lay[storage.locate(folder).name] = [
            phrase_key(e.phrase) for fold in TUNING_FOLDS for e in folds[fold]
        ]
    for file in news_files:
        articles = [
            row["text"] for row in map(json.loads, read_lines(file, "News")) if not row.get("maybe_health")
        ]
        sample = random.Random(0).sample(articles, min(ARTICLES, len(articles)))
        news[storage.locate(file).name] = sorted(news_phrases(sample))
    phrase_filter = PhraseFilter.load(storage.locate(run) / "mining/filter")
    rows = []
    for kind, sets in (("all lay phrases", lay), ("all news phrases", news)):
        kept = {name: (phrase_filter.margins(phrases) > 0).tolist() for name, phrases in sets.items()}
        kept[kind] = [verdict for verdicts in kept.values() for verdict in verdicts]
        rows += [
            [name, len(verdicts), 100 * sum(verdicts) / len(verdicts)] for name, verdicts in kept.items()
        ]
    print(tabulate(rows, ["", "phrases", "kept %"], floatfmt=".1f"))


if __name__ == "__main__":
    main()
