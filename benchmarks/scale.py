"""Time and worker memory of scoring and of mining, on some posts and on ten times as many.

    python benchmarks/scale.py --posts POSTS --model MODEL --work DIR [--count N] [--job score]

POSTS is a folder of .jsonl.gz files. Plain copies would measure only the caches, so the larger corpus is perturbed:
in each further copy of a post, some words are misspelt and some give way to another word of the corpus.
Scoring is also set beside `annotate` on one core, over the smaller corpus.
"""

import json
import os
import random
import re
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

import click
import resources
from post_sample import some_texts
from speed import on_one_core
from tabulate import tabulate

from mcn_lib.text.spans import candidate_phrases, word_class

TIMES = 10

_WORD = re.compile(r"[a-z]{4,}")
_MISSPELT, _REPLACED = 0.01, 0.08
_POSTS_PER_FILE = 20_000
_POSTS_COMPARED = 2000


def perturbed(text: str, others: Sequence[str], shuffler: random.Random) -> str:
    def change(match: re.Match[str]) -> str:
        word, draw = match[0], shuffler.random()
        if draw < _MISSPELT:
            place = shuffler.randrange(1, len(word) - 1)
            return word[:place] + word[place + 1] + word[place] + word[place + 2 :]
        return shuffler.choice(others) if draw < _MISSPELT + _REPLACED and word_class(word) == "W" else word

    return _WORD.sub(change, text)


def write_corpus(texts: list[str], times: int, folder: Path) -> float:
    """Returns the share of the last copy's phrases that its originals lack."""
    shuffler = random.Random(0)
    others = [
        word for text in texts[:_POSTS_PER_FILE] for word in _WORD.findall(text) if word_class(word) == "W"
    ]
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for copy in range(times):
        own = [perturbed(text, others, shuffler) for text in texts] if copy else texts
        for start in range(0, len(own), _POSTS_PER_FILE):
            with (folder / f"{copy}-{start}.jsonl").open("w") as lines:
                for number, text in enumerate(own[start : start + _POSTS_PER_FILE], start):
                    lines.write(json.dumps({"id": f"{copy}-{number}", "text": text}) + "\n")
    before, after = (
        {p for t in some[:_POSTS_COMPARED] for p in candidate_phrases(t)} for some in (texts, own)
    )
    return len(after - before) / len(after)


@click.command(help=__doc__)
@click.option("--posts", "folder", required=True, type=Path)
@click.option("--model", required=True)
@click.option("--work", required=True, type=Path)
@click.option("--count", default=sys.maxsize, help="Posts in the smaller corpus. Unset: all.")
@click.option("--job", "jobs", multiple=True, type=click.Choice(["score", "mine"]), default=("score", "mine"))
def main(folder: Path, model: str, work: Path, count: int, jobs: tuple[str, ...]) -> None:
    texts = some_texts(folder, count, 0)
    write_corpus(texts, 1, work / "1")
    print(
        f"Phrases of a copy that are new: {write_corpus(texts, TIMES, work / str(TIMES)):.0%}\n", flush=True
    )
    for job in jobs:
        small, large = (_run(job, work, times, model) for times in (1, TIMES))
        figures = [
            [usage.seconds / 60, usage.cpu_seconds / 60, usage.worker_peak / 1e9, usage.peak / 1e9]
            for usage in (small, large)
        ]
        rows = [
            [f"{len(texts):,} posts", *figures[0]],
            [f"{len(texts) * TIMES:,} posts", *figures[1]],
            ["Ratio", *(after / before for before, after in zip(*figures, strict=True))],
        ]
        headings = [job, "minutes", "CPU-minutes", "largest worker, GB", "all processes, GB"]
        print(tabulate(rows, headings, "github", ".2f"), end="\n\n", flush=True)
        if job == "score":
            _, alone, _, _ = on_one_core(sys.executable, "mcn", texts, model=model, config={})
            print(f"annotate: {alone:.0f} posts a CPU-second")
            for times, usage in ((1, small), (TIMES, large)):
                per_core = len(texts) * times / usage.seconds / len(os.sched_getaffinity(0))
                print(
                    f"Spark, corpus {times}: {per_core:.0f} a second and core, {per_core / alone:.0%} of it"
                )


def _run(job: str, work: Path, times: int, model: str) -> resources.Usage:
    shutil.rmtree(out := work / f"{job}-{times}", ignore_errors=True)
    arguments = [f"--posts={work / str(times)}", f"--out={out}", *[f"--model={model}"] * (job == "score")]
    usage = resources.measure([*resources.MCN, job, *arguments])
    if usage.status:
        sys.exit(usage.status)
    return usage


if __name__ == "__main__":
    main()
