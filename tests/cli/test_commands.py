import json
import os

import pandas as pd
import pytest


@pytest.mark.slow
def test_demo(mcn, tmp_path):
    settings = ["training.background_steps=4", "spark.conf.spark.sql.shuffle.partitions=2"]
    done = mcn("demo", "--out", "out", *(f"--set={setting}" for setting in settings), cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    lines = [" ".join(line.split()) for line in done.stdout.splitlines()]
    assert any(line.startswith("cant sleep 2nite HP:0100785 Insomnia") for line in lines)
    assert {"duplicates 6", "posts 284"} <= set(lines)
    report = tmp_path / lines[-1].removeprefix("Report: ")
    assert report.samefile(tmp_path / "out/report.html")
    digest = (tmp_path / "out/digest.html").read_text()
    assert "<h3>Zorvaxeline: hospital, Seizure</h3>" in digest
    assert "<b>Glumbetrix:</b> Myalgia (not on the label)" in digest.partition("Signals that appeared")[2]
    posts = pd.concat(pd.read_json(path, lines=True) for path in tmp_path.glob("out/demo_*.jsonl")).set_index(
        "id"
    )
    mentions = pd.read_parquet(tmp_path / "out/mentions")
    assert len(mentions) > 200
    assert all(posts[m.field][m.post_id][m.start : m.end] == m.text for m in mentions.itertuples())
    assert not any(text[:40] in done.stdout + done.stderr for text in posts.text)


@pytest.mark.slow
def test_targets_train_and_normalize_need_no_spark(mcn, terminology_file, tmp_path):
    common = ["--terminology", terminology_file, "--out", tmp_path, "--set", "training.use_posts=false"]
    for command in ("targets", "train"):
        done = mcn(command, *common, "--set", "training.background_steps=0", hidden=["pyspark"])
        assert done.returncode == 0, done.stderr
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "empty")}
    phrases = "cant sleep 2nite\n\nquarterly tax return\n"
    done = mcn("normalize", "--model", tmp_path / "model", input=phrases, hidden=["pyspark"], env=offline)
    sleep, blank, tax = map(json.loads, done.stdout.splitlines())
    assert list(sleep) == ["phrase", "concept_id", "name", "score", "candidates"]
    assert sleep["candidates"][0] == {"concept_id": "06", "name": "Insomnia", "score": sleep["score"]}
    assert (sleep["concept_id"], blank["concept_id"], tax["concept_id"]) == ("06", None, None)
    assert (len(blank["candidates"]), len(tax["candidates"])) == (0, 5)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run --posts absent.jsonl --out out", "absent.jsonl"),
        ("run --posts empty.jsonl --out out", "empty.jsonl"),
        ("run --posts posts.jsonl --terminology header.csv --out out", "no concepts"),
        ("run --posts posts.jsonl --out out --set pairs.kk=1", "pairs.kk: unknown key"),
        ("run --posts posts.jsonl --out out", 'pip install ".[spark]"'),
        ("score --model absent --posts posts.jsonl --out out", "not a model folder"),
        ("normalize --model absent posts.jsonl", "not a model folder"),
        ("demo --out .", "not written by mcn"),
        ("index --terminology absent.obo --out out", "absent.obo"),
    ],
)
def test_bad_input_exits_2_before_spark_or_torch_is_needed(mcn, tmp_path, arguments, message):
    (tmp_path / "mentions").mkdir()
    (tmp_path / "mentions" / "mine.csv").touch()
    (tmp_path / "empty.jsonl").write_text("")
    (tmp_path / "posts.jsonl").write_text('{"text": "a rash"}\n')
    (tmp_path / "header.csv").write_text("concept_id,name\n")
    done = mcn(*arguments.split(), hidden=["pyspark", "torch"], cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, ""), done.stderr
    assert message in done.stderr
    assert "Traceback" not in done.stderr
    assert not (tmp_path / "out").exists()
