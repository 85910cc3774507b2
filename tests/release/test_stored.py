"""What each release stored opens whole. The archives come from freeze.py, and never change."""

import json
import re
import shutil
import tarfile
from dataclasses import asdict
from pathlib import Path
from types import SimpleNamespace

import pyarrow.parquet as pq
import pytest

import mcn_lib
from mcn_lib import Normalizer, Results
from mcn_lib.files import storage
from mcn_lib.scoring.record import Record
from mcn_lib.tagging.labels import ROLES

ARCHIVES = sorted(Path(__file__).parent.glob("*.tar.xz"))
# The 8-bit encoder's last digits depend on the processor.
SCORES_WITHIN = 0.02
OF_THE_READING = ("score", "candidates", "cue", "abstentions")


@pytest.fixture(params=ARCHIVES, ids=lambda path: path.name.partition(".")[0])
def release(request, tmp_path, monkeypatch):
    with tarfile.open(request.param) as archive:
        archive.extractall(tmp_path / "stores", filter="data")
    answers = json.loads((tmp_path / "stores/answers.json").read_text())
    monkeypatch.setenv("MCN_AUTHOR_SECRET", answers["secret"])
    monkeypatch.chdir(tmp_path / "stores")
    return SimpleNamespace(**answers)


def table(name):
    return json.loads(json.dumps(pq.read_table(f"scores/{name}").to_pylist(), default=str))


def missing(rows, from_rows):
    """The released rows that are gone or changed. A later release may add columns."""
    return [row for row in rows if not any(row.items() <= other.items() for other in from_rows)]


@pytest.mark.parametrize("model", ["trained", "indexed", "translator"])
def test_a_model_gives_the_concepts_that_it_gave(release, cli, model):
    given = release.normalize[model]
    Path("phrases.txt").write_text("\n".join(row["phrase"] for row in given))
    now = list(map(json.loads, cli("normalize", "--model", model, "phrases.txt").stdout.splitlines()))
    assert [row["concept_id"] for row in now] == [row["concept_id"] for row in given]
    if model != "trained":  # whose labels no longer count against the concepts that have none
        assert [r["score"] for r in now] == pytest.approx([r["score"] for r in given], abs=SCORES_WITHIN)


@pytest.mark.parametrize("model", ["trained", "indexed"])
def test_a_model_finds_the_mentions_that_it_found(release, model):
    found = Normalizer.load(model).annotate(release.texts)
    for given, mentions in zip(release.annotate[model], found, strict=True):
        unscored = [{k: v for k, v in m.items() if k not in ("score", "candidates", "cue")} for m in given]
        assert missing(unscored, list(map(asdict, mentions))) == []


def test_a_setting_given_at_load_leaves_the_id_that_scores_were_stored_under(release):
    stored = json.loads(Path("indexed/manifest.json").read_text())
    settings = {k: v for k, v in stored["settings"]["normalizer"].items() if k != "gpu"} | {"candidates": 3}
    loaded = Normalizer.load("indexed", {"normalizer": {"candidates": 3}})
    assert loaded.model_id == storage.digest(stored["model_id"], settings)


def test_an_update_gives_a_model_the_lay_vocabulary(release, cli):
    cli("update", "--model", "indexed", "--out", "new")
    models = map(Normalizer.load, ("indexed", "new"))
    before, after = (model.accepted(model.normalize(["could not sleep"])[0]) for model in models)
    assert (before, after.name) == (None, "Insomnia")


def test_an_update_keeps_a_models_labels_and_what_its_posts_taught(release, cli):
    assert "36 labels kept, 0 dropped" in cli("update", "--model", "trained", "--out", "new").stdout
    old, new = (Normalizer.load(name).model.linker for name in ("trained", "new"))
    assert new.evidence.phrases == old.evidence.phrases != []
    assert new.evidence.word_posts == old.evidence.word_posts != {}
    assert (new.terms.targets == old.terms.targets).all()
    assert Normalizer.load("new").normalize(["threw up"])[0][0].name == "Vomiting"


def test_decisions_are_read(release, cli):
    cli("export", "labels", "--scores", "scores", "--out", "labels.csv")
    assert Path("labels.csv").read_text("utf-8-sig").splitlines() == [
        "phrase,concept_id",
        "feeling wobbly,11",
    ]


def test_a_scores_folder_takes_another_night_and_gives_a_report(release, spark, caplog):
    first_night = Path("night1.jsonl").read_text().splitlines()
    new = {"id": "new", "author": "ann", "drug": "Zoloft", "text": "Feeling wobbly, a rash, and insomnia."}
    Path("night3.jsonl").write_text("\n".join([first_night[0], first_night[3], json.dumps(new)]))
    counts = mcn_lib.score(spark, "indexed", "night3.jsonl", "scores")

    assert "the 11 stored posts are read again" in caplog.text
    assert counts["rescored"] == 11
    for name, rows in release.tables.items():
        kept = [{k: v for k, v in row.items() if k not in OF_THE_READING} for row in rows]
        assert missing(kept, table(name)) == [], name
    assert {mention["role"] for mention in table("mentions")} <= set(ROLES)
    assert mcn_lib.score(spark, "indexed", "night3.jsonl", "scores")["rescored"] == 0
    posts = {post["post_id"]: post for post in table("posts")}
    assert posts.keys() - {post["post_id"] for post in release.tables["posts"]} == {"new"}
    assert "4" not in posts, "a replayed dump must not bring back the deleted post"
    assert posts["new"]["author"] == posts["1"]["author"] not in (None, "ann")
    added = [(m["name"], m["reviewed"]) for m in table("mentions") if m["post_id"] == "new"]
    assert added == [("Vertigo", True), ("Insomnia", False)], "both decisions still apply"
    assert (counts["scored"], counts["posts_in_table"]) == (1, 12)

    # One author wrote all of these, and counts once.
    results = Results.load(spark, "scores", {"report": {"min_posts": 1}})
    assert re.search(r"Day \d+: a ", Path(results.write_report("report.html")).read_text())
    results.close()


def test_a_scores_folder_gives_roles_before_its_first_night_and_survives_a_kill_in_it(
    release, spark, monkeypatch
):
    def links():
        results = Results.load(spark, "scores")
        rows = results.links().select("post_id", "concept_id", "role").collect()
        results.close()
        return set(rows)

    before = links()
    assert "reaction" in {link.role for link in before} <= set(ROLES)
    commit = Record.commit

    def keep_what_a_kill_would_leave(*arguments):
        shutil.copytree("scores", "killed", ignore=shutil.ignore_patterns("locks"))
        return commit(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(Record, "commit", keep_what_a_kill_would_leave)
        assert mcn_lib.score(spark, "indexed", None, "scores")["rescored"] == 11
    unbroken = table("mentions")
    shutil.rmtree("scores")
    Path("killed").rename("scores")
    assert len(table("mentions")) == len(release.tables["mentions"])
    assert mcn_lib.score(spark, "indexed", None, "scores")["rescored"] == 11
    assert table("mentions") == unbroken
    assert before <= links()
