"""The jobs, their faults, and what must hold after each."""

import json
import shutil
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq
from downloads import ROOT
from services import BUCKET, HDFS, Cluster, Fault, check

MODEL = f"{BUCKET}/run/model"

_SCORES, _FIRST_SCORES = f"{BUCKET}/scores", f"{BUCKET}/first-scores"
_NIGHTS = (1, 2)
_TINY_RUN = (
    "chunker.tagger=tagged.conllu",
    "mining.min_phrase_posts=2",
    "training.background_steps=2",
    "training.min_steps=4",
    "training.max_steps=4",
    "training.batch_size=8",
    "training.checkpoint_seconds=0",
)
# Night 2 commits in this order: Spark's files, the manifest that names them, and then the tables.
_CUTS = {
    "files": r"PUT /\S+/_record/files/00000002-\w+/(?!\S*_temporary)\S*part%3D\S+\.parquet",
    "manifest": r"PUT /\S+/_record/manifests/00000002\.json",
    "tables": r"PUT /\S+/scores/mentions/part-",
}


def train(cluster: Cluster) -> None:
    """conf/cluster.yaml, losing a worker in the graph's walks and one in training. A second call keeps the mining."""
    store, run = cluster.store, f"{BUCKET}/run"
    _clear(cluster, f"{run}/targets", f"{run}/training", MODEL)
    shutil.copy(ROOT / "tests/data/tagged.conllu", cluster.driver.disk / "home")
    store.put_file(ROOT / "tests/data/terminology.tsv", f"{BUCKET}/terminology.tsv")
    store.put_file(ROOT / "mcn_lib/demo/posts.jsonl", f"{BUCKET}/dumps/posts.jsonl")
    cluster.workers()
    moments = [f"{run}/targets/walks/*/_SUCCESS", f"{run}/training/fit/checkpoint.pt"]

    def lose_workers() -> bool:
        time.sleep(1)
        if store.glob(moments[0]):
            cluster.replace(cluster.workers()[0])
            del moments[0]
        return not moments

    paths = {"posts": "dumps", "terminology": "terminology.tsv", "out": "run"}
    arguments = [f"--{option}=s3a://{BUCKET}/{path}" for option, path in paths.items()]
    arguments += [f"--set={setting}" for setting in (*_TINY_RUN, f"encoder.name={cluster.encoder}")]
    cluster.submit("train", "run", "--config=conf/cluster.yaml", *arguments, fault=lose_workers)
    counts = json.loads(store.cat_file(f"{run}/training/fit/_stage.json"))["counts"]
    print(f"train: {counts}")
    check("resumed_after_step" in counts, "Training did not go on from a checkpoint.")
    check(counts["ranks_with_equal_weights"] == 2, "Training did not end with two equal ranks.")


def local(cluster: Cluster) -> None:
    """The mentions that the other steps must match: that model's, on a local master with local files."""
    home = cluster.driver.disk / "home"
    cluster.store.get(MODEL, str(home / "model"), recursive=True)
    for night in _NIGHTS:
        (home / f"night-{night}.jsonl").write_text(_dump(night))
        paths = ["--model=model", f"--posts=night-{night}.jsonl", "--out=scores"]
        cluster.submit(f"local-{night}", "score", *paths, "--set=spark.master=local[1]")
        _expected(cluster, night).write_text(json.dumps(_rows(home / "scores/mentions")))
    first, second = (set(json.loads(_expected(cluster, night).read_text())) for night in _NIGHTS)
    print(
        f"local: night 2 keeps {len(first & second)}, drops {len(first - second)}, adds {len(second - first)}"
    )
    check(all((first & second, first - second, second - first)), "The nights would prove too little.")


def night_1(cluster: Cluster) -> None:
    """On the object store. It loses the first worker to load the model, and the store's answer to its commit."""
    _clear(cluster, _SCORES, _FIRST_SCORES)
    copies = "tmp/mcn-models-*/files-*"
    for copy in [copy for worker in cluster.workers() for copy in worker.disk.glob(copies)]:
        shutil.rmtree(copy)

    def lose_a_worker() -> bool:
        busy = [worker for worker in cluster.workers() if any(worker.disk.glob(copies))]
        if busy:
            cluster.replace(busy[0])
        return bool(busy)

    with cluster.gate.cut_at(r"PUT /\S+/_record/manifests/00000001\.json", lasting=False) as cut:
        printed = _score(cluster, "night-1", 1, fault=lose_a_worker)
    check("Lost executor" in printed, "The job never missed the worker.")
    check(cut.is_set(), "The commit's answer was not lost.")
    _compare(cluster, f"{_SCORES}/mentions", 1, cluster.store)
    _page(cluster, "digest")
    _copy(cluster, _SCORES, _FIRST_SCORES)


def night_2(cluster: Cluster) -> None:
    """It loses the store as it writes its manifest, fails, and is run again."""
    _second_night(cluster, "manifest")


def more_cuts(cluster: Cluster) -> None:
    """The same night, losing the store before its manifest and then after it."""
    _second_night(cluster, "files", "tables")


def report(cluster: Cluster) -> None:
    """The report of those nights."""
    _page(cluster, "report")


def digest(cluster: Cluster) -> None:
    """The second night's digest, which must cover the run that was cut off as well as its rerun."""
    check("Runs 2 to 3" in _page(cluster, "digest"), "The digest does not cover runs 2 and 3.")


def hdfs(cluster: Cluster) -> None:
    """Two nights with posts, model and output on HDFS, which is no host's default file system."""
    upload = cluster.driver.disk / "home/upload"
    cluster.store.get(MODEL, str(upload / "model"), recursive=True)
    for night in _NIGHTS:
        (upload / f"night-{night}.jsonl").write_text(_dump(night))
    cluster.hdfs_shell("-put", "upload", f"{HDFS}/mcn")
    cluster.workers()
    for night in _NIGHTS:
        _submit_score(cluster, f"hdfs-{night}", f"{HDFS}/mcn", "model", night)
        cluster.hdfs_shell("-get", f"{HDFS}/mcn/scores/mentions", f"hdfs-{night}")
        _compare(cluster, cluster.driver.disk / f"home/hdfs-{night}", night)


STEPS: dict[str, Callable[[Cluster], None]] = {
    step.__name__.replace("_", "-"): step
    for step in (train, local, night_1, night_2, report, digest, more_cuts, hdfs)
}


def _dump(night: int) -> str:
    """The second repeats some posts of the first, edits five, deletes five and adds the rest."""
    posts = list(map(json.loads, (ROOT / "mcn_lib/demo/posts.jsonl").read_text().splitlines()))
    edits = [post | {"text": f"Nausea again. {post['text']}", "edited": "2026-01-01"} for post in posts[:5]]
    deletions = [{"id": post["id"], "site": post["site"], "deleted": True} for post in posts[5:10]]
    rows = posts[:200] if night == 1 else edits + deletions + posts[150:]
    return "".join(f"{json.dumps(row)}\n" for row in rows)


def _score(cluster: Cluster, log: str, night: int, fault: Fault | None = None, fails: bool = False) -> str:
    cluster.store.pipe_file(f"{BUCKET}/night-{night}.jsonl", _dump(night).encode())
    return _submit_score(cluster, log, f"s3a://{BUCKET}", "run/model", night, fault=fault, fails=fails)


def _submit_score(cluster: Cluster, log: str, root: str, model: str, night: int, **how: Any) -> str:
    cluster.workers()
    paths = [f"--model={root}/{model}", f"--posts={root}/night-{night}.jsonl", f"--out={root}/scores"]
    return cluster.submit(log, "score", *paths, "--set=scoring.posts_per_part=100", **how)


def _second_night(cluster: Cluster, *cuts: str) -> None:
    _clear(cluster, _SCORES)
    _copy(cluster, _FIRST_SCORES, _SCORES)
    for name in cuts:
        with cluster.gate.cut_at(_CUTS[name], lasting=True) as cut:
            _score(cluster, f"night-2-cut-at-{name}", 2, fault=cut.is_set, fails=True)
        if name != "tables":
            _compare(cluster, f"{_SCORES}/mentions", 1, cluster.store)
    _score(cluster, "night-2", 2)
    _compare(cluster, f"{_SCORES}/mentions", 2, cluster.store)


def _page(cluster: Cluster, job: str) -> str:
    page = f"{BUCKET}/{job}.html"
    _clear(cluster, page)
    cluster.workers()
    cluster.submit(job, job, f"--scores=s3a://{_SCORES}", f"--out=s3a://{page}")
    cluster.store.get_file(page, copy := cluster.work / f"{job}.html")
    check("</html>" in (text := copy.read_text()), f"{copy} is not whole.")
    return text


def _copy(cluster: Cluster, source: str, destination: str) -> None:
    for file in cluster.store.find(source):
        if not file.endswith("/"):
            cluster.store.cp_file(file, destination + file.removeprefix(source))


def _clear(cluster: Cluster, *paths: str) -> None:
    for path in filter(cluster.store.exists, paths):
        cluster.store.rm(path, recursive=True)


def _expected(cluster: Cluster, night: int) -> Path:
    return cluster.work / f"local-{night}.json"


def _rows(mentions: Path | str, store: Any = None) -> list[str]:
    return sorted(map(json.dumps, pq.read_table(mentions, filesystem=store).to_pylist()))


def _compare(cluster: Cluster, mentions: Path | str, night: int, store: Any = None) -> None:
    """In every column."""
    check(_expected(cluster, night).exists(), "Run the step `local` first.")
    found, expected = _rows(mentions, store), json.loads(_expected(cluster, night).read_text())
    differing = sorted(set(found) ^ set(expected))
    check(
        found == expected,
        f"{mentions} has {len(found)} mentions, and the local run {len(expected)}. They differ in {differing[:2]}",
    )
    print(f"  the same {len(found)} mentions as the local run's night {night}", flush=True)
