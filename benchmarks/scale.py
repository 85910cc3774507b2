"""What scoring, a small night and the reports cost, each as a ratio to something else of the same run.

    python benchmarks/scale.py --posts POSTS --model MODEL --work DIR [--count N] [--mining]

POSTS is a folder of .jsonl.gz files. Twenty of its posts are set aside as the night. The others are scored once, and
so is a tenth of them. The night follows a digest of the stored posts, as it would in use.
`annotate` reads the titles and texts of as many posts as each of Spark's cores does.
"""

import gzip
import json
import os
import random
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import median

import click
from more_itertools import map_reduce
from post_sample import read_source
from resources import MCN, Usage, measured
from speed import on_one_core
from tabulate import tabulate

from mcn_lib.spark.session import one_machine_conf

_NIGHT, _TIMES = 20, 10
_BARE, _TUNED = "bare job", "bare job with mcn's Spark settings"
_LATER_REPORT = "report after a digest"
_BARE_JOB = """
import json, sys
from pyspark.sql import SparkSession
conf = {"spark.ui.showConsoleProgress": "false"} | json.loads(sys.argv[3])
spark = SparkSession.builder.master("local[*]").config(map=conf).getOrCreate()
spark.read.json(sys.argv[1]).write.parquet(sys.argv[2])
spark.stop()
"""

Post = tuple[str, dict[str, str]]
"""The name of its file, and all its columns."""
Costs = dict[str, Usage]


def _write(posts: Sequence[Post], folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "posts").mkdir(parents=True)
    for name, own in map_reduce(posts, lambda post: post[0], lambda post: post[1]).items():
        with gzip.open(folder / "posts" / name, "wt", encoding="utf-8", compresslevel=1) as lines:
            lines.writelines(json.dumps(post) + "\n" for post in own)


def _score(folder: Path, model: str) -> Usage:
    return measured(*MCN, "score", f"--model={model}", f"--posts={folder}/posts", f"--out={folder}/scores")


def _from_scores(folder: Path, command: str, file: str) -> Usage:
    return measured(*MCN, *command.split(), f"--scores={folder}/scores", f"--out={folder / file}")


def _from_new_scores(folder: Path, command: str, file: str) -> Usage:
    """On a copy, so that no command gains by what another has kept."""
    shutil.copytree(folder / "scores", folder / command.split()[-1] / "scores")
    return _from_scores(folder / command.split()[-1], command, file)


def _corpus_costs(posts: Sequence[Post], folder: Path, model: str, mining: bool) -> Costs:
    _write(posts, folder)
    costs = {
        "scoring": _score(folder, model),
        "signals": _from_new_scores(folder, "export signals", "signals.csv"),
        "digest": _from_new_scores(folder, "digest", "digest.html"),
    }
    if mining:
        costs["mining"] = measured(*MCN, "mine", f"--posts={folder}/posts", f"--out={folder}/mined")
    return costs


def _night_costs(posts: Sequence[Post], folder: Path, stored: Path, model: str) -> Costs:
    _write([("night.jsonl.gz", post) for _, post in posts], folder)
    shutil.copytree(stored, folder / "scores")
    bare = (sys.executable, "-c", _BARE_JOB, folder / "posts")
    return {
        _BARE: measured(*bare, folder / "bare", "{}"),
        _TUNED: measured(*bare, folder / "tuned", json.dumps(one_machine_conf([]))),
        "scoring": _score(folder, model),
        "digest": _from_scores(folder, "digest", "digest.html"),
    }


def _times(parts: Sequence[Usage], other: Usage) -> list[float]:
    return [
        sum(part.seconds for part in parts) / other.seconds,
        sum(part.cpu_seconds for part in parts) / other.cpu_seconds,
    ]


def _gigabytes(usage: Usage) -> list[float]:
    return [peak / 1e9 for peak in (usage.worker_own_peak, usage.worker_peak, usage.peak)]


def _ratios(whole: Costs, tenth: Costs, night: Costs, alone: float, cores: int) -> list[list[object]]:
    """`alone` is the CPU-seconds that `annotate` would take for the whole corpus."""
    scoring, both = whole["scoring"], [night["scoring"], night["digest"]]
    shares = alone / cores / scoring.seconds, alone / scoring.cpu_seconds
    rows: list[list[object]] = [
        ["`mcn score` per core, against `annotate`", *shares, None, "at least 0.75"],
        ["The night with its digest, against the bare job", *_times(both, night[_BARE]), None, "at most 4"],
        ["The night's scoring alone, against it", *_times(both[:1], night[_BARE]), None, None],
        [f"The night with its digest, against the {_TUNED}", *_times(both, night[_TUNED]), None, None],
        ["`mcn report`, against scoring", *_times([whole["report"]], scoring), None, "at most 0.25"],
        [f"The {_LATER_REPORT}, against scoring", *_times([whole[_LATER_REPORT]], scoring), None, None],
    ]
    for job, small in tenth.items():
        memory = whole[job].worker_peak / small.worker_peak if small.worker_peak else None
        target = "at most 11, and 1.5 in memory"
        rows.append([f"Ten times the posts: {job}", *_times([whole[job]], small), memory, target])
    return rows


@click.command(help=__doc__)
@click.option("--posts", "folder", required=True, type=Path)
@click.option("--model", required=True)
@click.option("--work", required=True, type=Path, help="Its folders whole, tenth and night are replaced.")
@click.option("--count", type=click.IntRange(_TIMES), help="How many posts to store. Unset: all.")
@click.option("--rounds", default=3, help="The night's figures are the medians of this many runs.")
@click.option("--mining", is_flag=True, help="Also mine both corpora.")
def main(folder: Path, model: str, work: Path, count: int | None, rounds: int, mining: bool) -> None:
    os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    posts = [(path.name, post) for path in sorted(folder.glob("*.jsonl.gz")) for post in read_source(path)]
    random.Random(0).shuffle(posts)
    new, posts, cores = posts[:_NIGHT], posts[_NIGHT:][:count], len(os.sched_getaffinity(0))

    tenth = _corpus_costs(posts[: len(posts) // _TIMES], work / "tenth", model, mining)
    whole = _corpus_costs(posts, work / "whole", model, mining)
    whole["report"] = _from_new_scores(work / "whole", "report", "report.html")
    whole[_LATER_REPORT] = _from_scores(work / "whole/digest", "report", "report.html")
    nights = [_night_costs(new, work / "night", work / "whole/digest/scores", model) for _ in range(rounds)]
    night = {job: Usage(*map(median, zip(*(each[job] for each in nights), strict=True))) for job in nights[0]}
    texts = [f"{post.get('title') or ''}\n{post['text']}".lstrip() for _, post in posts[::cores]]
    _, speed, _, _ = on_one_core(sys.executable, "mcn", texts, model=model, config={})

    figures = [
        [size, job, usage.seconds, usage.cpu_seconds, *_gigabytes(usage)]
        for size, costs in ((len(posts), whole), (len(posts) // _TIMES, tenth), (len(new), night))
        for job, usage in costs.items()
    ]
    headings = [
        "posts",
        "",
        "seconds",
        "CPU-seconds",
        "a worker's own GB",
        "with mapped files",
        "all processes",
    ]
    print(tabulate(figures, headings, "github", ("", "", ".1f", ".1f", ".2f", ".2f", ".2f"), intfmt=","))
    print(f"\nannotate reads {speed:.0f} posts a CPU-second. Spark had {cores} cores.\n")
    headings = [f"With {len(posts):,} posts", "time", "CPU time", "worker memory", "target"]
    print(tabulate(_ratios(whole, tenth, night, len(posts) / speed, cores), headings, "github", ".2f"))


if __name__ == "__main__":
    main()
