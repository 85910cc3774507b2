"""Posts per CPU-second of `annotate` and of its peers, each on one core of a new Linux process.

    python benchmarks/speed.py --posts POSTS --model MODEL [--medcat PYTHON] [--sentence-transformers PYTHON]

POSTS is a folder of .jsonl.gz files that MODEL did not mine. Each PYTHON is an interpreter with that package. Further
models, such as one of a million terms, may be named with --model again.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

import click
import numpy as np
from post_sample import some_texts
from resources import MCN
from tabulate import tabulate

from mcn_lib import Normalizer
from mcn_lib.terminology.linkable import linkable_concepts
from mcn_lib.text.spans import candidate_phrases

# The slow peer reads only the first posts.
_FEW_POSTS = 100
_COMMAND_RUNS = 3
# Correcting a word loads the list of English ones.
_PHRASES = ("cant sleep 2nite", "terible headche")


def on_one_core(python: str, system: str, posts: list[Any], **given: Any) -> tuple[int, float, float, float]:
    """The posts, how many a CPU-second reads, the CPU-seconds of loading, and the process's own memory in GB."""
    with tempfile.NamedTemporaryFile("w") as file:
        json.dump({"posts": posts, **given}, file)
        file.flush()
        command = [python, str(Path(__file__).with_name("speed_peers.py")), system, file.name]
        printed = subprocess.check_output(command, env=os.environ | {"OMP_NUM_THREADS": "1"}, text=True)
    loading, reading, memory = json.loads(printed.splitlines()[-1])
    return len(posts), len(posts) / reading, loading, memory / 1e9


def _one_phrase_seconds(model: str, phrase: str) -> float:
    command = [*MCN, "normalize", "--model", model]
    seconds = []
    for _ in range(_COMMAND_RUNS):
        started = time.monotonic()
        subprocess.run(command, input=phrase.encode(), check=True, capture_output=True)
        seconds.append(time.monotonic() - started)
    return sorted(seconds)[_COMMAND_RUNS // 2]


@click.command(help=__doc__)
@click.option("--posts", "folder", required=True, type=Path)
@click.option("--model", "models", required=True, multiple=True)
@click.option("--count", default=5000, help="How many posts to draw.")
@click.option("--rounds", default=3, help="Each figure is the median of this many runs.")
@click.option("--medcat", metavar="PYTHON")
@click.option("--sentence-transformers", metavar="PYTHON")
def main(
    folder: Path,
    models: tuple[str, ...],
    count: int,
    rounds: int,
    medcat: str | None,
    sentence_transformers: str | None,
) -> None:
    posts, normalizer = some_texts(folder, count, 0), Normalizer.load(models[0])
    systems = {
        f"mcn, {m}": partial(on_one_core, sys.executable, "mcn", posts, model=m, config={}) for m in models
    }
    if medcat:
        concepts = linkable_concepts(normalizer.model.linker.terminology, None)
        terms = [(c.concept_id, term, term == c.name) for c in concepts for term in c.terms]
        systems["MedCAT"] = partial(on_one_core, medcat, "medcat", posts, terms=terms)
    if sentence_transformers:
        phrases = [sorted(candidate_phrases(post)) for post in posts[:_FEW_POSTS]]
        encoder = normalizer.manifest.settings["encoder"]["name"]
        systems["sentence-transformers"] = partial(
            on_one_core, sentence_transformers, "sentence-transformers", phrases, encoder=encoder
        )
    # In turns, so that a busy minute on the host does not fall on one system.
    runs = np.median([[measure() for measure in systems.values()] for _ in range(rounds)], axis=0)
    rows = dict(zip(systems, runs.tolist(), strict=True))
    ours = next(iter(rows.values()))[1]
    lines = [[name, read, speed, ours / speed, *rest] for name, (read, speed, *rest) in rows.items()]
    headings = ["", "posts", "posts per CPU-second", "the first is faster by", "loading, s", "own memory, GB"]
    print(tabulate(lines, headings, "github", ("", ".0f", ".1f", ".2f", ".1f", ".2f")))
    print(f"\nMean post: {sum(map(len, posts)) / len(posts):.0f} characters")
    for model in models:
        for phrase in _PHRASES:
            print(f'"{phrase}" through `mcn normalize`, {model}: {_one_phrase_seconds(model, phrase):.2f} s')


if __name__ == "__main__":
    main()
