"""The notebooks, one after another on local Spark, with stand-ins for what Databricks gives a notebook."""

import csv
import json
import re
import runpy
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from databricks.bundles.jobs import Job
from ruamel.yaml import YAML

from mcn_lib import highlight
from mcn_lib.cli import main

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def notebook(spark):
    def run(path, **given):
        assert (ROOT / path).read_text().startswith("# Databricks notebook source\n")
        defaults, shown = {}, SimpleNamespace(tables=[], pages=[])
        widgets = SimpleNamespace(text=defaults.__setitem__, get=lambda name: str((defaults | given)[name]))
        databricks = {
            "spark": spark,
            "dbutils": SimpleNamespace(widgets=widgets),
            "displayHTML": shown.pages.append,
        }
        databricks["display"] = lambda table: shown.tables.append(table.collect())
        shown.names = runpy.run_path(str(ROOT / path), databricks)
        assert given.keys() <= defaults.keys()
        return shown

    return run


@pytest.fixture(scope="module")
def bundle():
    return YAML(typ="safe").load(ROOT / "databricks.yml")


def test_the_bundles_job_has_only_fields_that_databricks_knows(bundle):
    job = bundle["resources"]["jobs"]["nightly"]
    assert Job.from_dict(job).as_dict() == job


def test_train_score_and_explore(
    notebook, bundle, finished_run, demo_posts, terminology_file, quick, tmp_path
):
    shutil.copytree(finished_run, tmp_path / "training")  # so that the stages are found done
    (config := tmp_path / "config.yaml").write_text(json.dumps(quick))
    given = {
        "posts": demo_posts,
        "terminology": terminology_file,
        "out": tmp_path / "training",
        "config": config,
    }
    trained = notebook("notebooks/1_train.py", **given)
    assert trained.tables[0][0].name == "Insomnia"
    assert "nausea <small><b>Nausea, negated</b>" in trained.pages[0]

    (tmp_path / "dumps").mkdir()
    posts = [
        {"drug": "Zoloft", "date": f"2024-0{n}-01", "text": f"Week {n} <b>. It gave me vertigo."}
        for n in (1, 2, 3)
    ]
    posts += [{"drug": "Advil", "text": "It cured my headache."}]
    (tmp_path / "dumps/night.json").write_text(json.dumps(posts))
    [task] = (nightly["notebook_task"] for nightly in bundle["resources"]["jobs"]["nightly"]["tasks"])
    parameters = {
        name: value.replace("${var.volume}", str(tmp_path)).replace("${var.config}", "")
        for name, value in task["base_parameters"].items()
    }
    scored = notebook(task["notebook_path"], **parameters)
    assert dict(scored.tables[0])["posts_in_table"] == 4
    assert "It gave me " in (tmp_path / "report.html").read_text()
    assert "<b>Sertraline:</b> Vertigo (3 cases)" in (tmp_path / "digest.html").read_text()

    explored = notebook("notebooks/3_explore.py", scores=tmp_path / "scores")
    explored.names["results"].close()
    [top], [signal], serious, stops, [trend], months = explored.tables
    assert (top.drug, top.name, top.posts, signal.cases) == ("Sertraline", "Vertigo", 3, 3)
    assert serious == stops == []
    assert (trend.change_per_year, len(months)) == (pytest.approx(0, abs=1e-6), 3)
    assert explored.pages[0].count("&lt;b&gt;. It gave me <mark") == 3


def test_the_mined_vocabulary_is_exported(finished_run, indexed_model, tmp_path, capsys):
    for model, status in ((finished_run / "model", "0"), (indexed_model, "2")):
        with pytest.raises(SystemExit, match=status):
            main(["export", "vocabulary", "--model", str(model), "--out", str(tmp_path / "lay.csv")])
    assert "has mined no phrases" in capsys.readouterr().err
    with open(tmp_path / "lay.csv", encoding="utf-8-sig") as file:
        rows = {row["phrase"]: row for row in csv.DictReader(file)}
    assert (rows["nausea"]["concept_id"], rows["nausea"]["name"]) == ("09", "Nausea")
    assert any(float(row["score"]) < 1 for row in rows.values())
    assert rows.keys().isdisjoint({"work", "time", "dad", "morning"})
    posts = [int(row["posts"]) for row in rows.values()]
    assert posts == sorted(posts, reverse=True)
    assert posts[-1] >= 2


def test_mentions_that_share_words_are_each_marked_once():
    about = {"negated": False, "hypothetical": False, "experiencer": "self", "concept_id": '"'}
    mentions = [
        SimpleNamespace(start=start, end=18, name=name, **about)
        for start, name in ((9, "<Neck>"), (0, "Back"))
    ]
    page = highlight("back and neck pain & more", mentions)
    assert re.sub("<.*?>", "", page) == "back and neck pain Back &lt;Neck&gt; &amp; more"
