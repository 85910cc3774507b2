import json
import re
import shutil

import pandas as pd
import pytest

import mcn_lib
from mcn_lib import InputError, Normalizer, demo
from mcn_lib.config import load_config
from mcn_lib.files import storage
from mcn_lib.mining.corpus import whole_text
from mcn_lib.pipeline import Pipeline
from mcn_lib.text.tokens import phrase_key


@pytest.fixture
def out(finished_run, tmp_path):
    return shutil.copytree(finished_run, tmp_path / "out")


def stages_run(spark, posts, terminology, out, config):
    pipeline = Pipeline(spark, terminology, storage.locate(out), config)
    pipeline.run(posts)
    return [stage.name for stage in pipeline._workspace.stages if not stage.reused]


def test_posts_become_pairs_and_a_model(finished_run):
    counts = json.loads((finished_run / "mining/posts/_stage.json").read_text())["counts"]
    assert counts == {
        "rows_read": 300,
        "rejected": 0,
        "superseded": 0,
        "deleted": 0,
        "too_short": 10,
        "duplicates": 6,
        "posts": 284,
    }
    pairs = pd.read_parquet(finished_run / "mining/pairs")
    assert ("cant sleep", "06") in set(zip(pairs.phrase, pairs.concept_id, strict=True))
    assert pairs.groupby("concept_id").size().max() <= 9
    assert "13" not in set(pairs.concept_id), "a greeting is no disease"
    assert list(pd.read_parquet(finished_run / "targets").columns) == ["concept_id", "vector"]
    for search in ("terms", "targets"):
        normalizer = Normalizer.load(finished_run / "model", {"normalizer": {"search": search}})
        assert normalizer.normalize(["cant sleep 2nite"])[0][0].name == "Insomnia"


def test_a_run_stores_no_post_no_author_and_no_phrase_of_one_person(finished_run, demo_posts, all_stored):
    posts = [json.loads(line) for line in demo_posts.read_text(encoding="utf-8").splitlines()]
    stored = all_stored(finished_run / "mining")
    assert not [post["id"] for post in posts if len(post["text"]) > 40 and post["text"][:40] in stored]
    assert not re.search(r"user\d|demo-\d", stored)
    assert [path.name for path in (finished_run / "mining/phrases").iterdir()] == ["_stage.json"]
    written = [(f" {phrase_key(whole_text(p.get('title'), p['text']))} ", p) for p in posts]
    columns = {"medical_phrases": "phrase", "pairs": "phrase", "words": "word", "word_vectors": "word"}
    for stage, column in columns.items():
        for phrase in pd.read_parquet(finished_run / "mining" / stage)[column]:
            assert len({p.get("author") or p["id"] for text, p in written if f" {phrase} " in text}) >= 2


def test_one_persons_many_posts_give_no_phrase(spark, demo_posts, terminology_file, out, quick, monkeypatch):
    monkeypatch.delenv("MCN_AUTHOR_SECRET", raising=False)
    posts = spark.read.json(str(demo_posts)).selectExpr("id", "text", "'ann' as author")
    with pytest.raises(InputError, match="no word was written by 2 different people"):
        mcn_lib.run(spark, posts, terminology_file, out, quick)


def test_a_rerun_redoes_only_what_changed(spark, demo_posts, small_terminology, out, quick):
    same_posts = spark.read.json(str(demo_posts)).repartition(3)
    assert stages_run(spark, same_posts, small_terminology, out, load_config(quick)) == []
    redone = stages_run(spark, demo_posts, small_terminology, out, load_config(quick, ["pairs.k=1"]))
    assert redone == ["mining/pairs", "training/shards", "training/fit", "model"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a short headache", r"mining\.min_post_characters"),
        ("The weather was lovely all through the holiday. " * 3, "finds no concept"),
    ],
)
def test_posts_that_give_no_pairs_leave_the_earlier_model(spark, terminology_file, out, text, cause):
    before = storage.content_digest(storage.locate(out / "model"))
    with pytest.raises(InputError, match=cause):
        mcn_lib.run(spark, spark.createDataFrame([(text,)], "text string"), terminology_file, out)
    assert storage.content_digest(storage.locate(out / "model")) == before


@pytest.mark.parametrize("setting", ["mining.min_phrase_posts=250", "pairs.min_score=0.999"])
def test_a_setting_that_leaves_no_pairs_is_named(spark, demo_posts, terminology_file, out, quick, setting):
    with pytest.raises(InputError, match=setting.partition("=")[0]):
        mcn_lib.run(spark, demo_posts, terminology_file, out, load_config(quick, [setting]))


def test_metamap_output_stands_in_for_the_linker(spark, demo_posts, out, quick, tmp_path):
    posts = [json.loads(line) for line in demo_posts.read_text(encoding="utf-8").splitlines()]
    lines = [
        f"{p['id']}|MMI|5.1|Sleeplessness|C0917801|[sosy]|[]|TX|1/2|" for p in posts if "sleep" in p["text"]
    ]
    (tmp_path / "out.mmi").write_text(
        "\n".join([*lines, "demo-001|MMI|3.0|Other|C0000001|[sosy]|[]|TX|1/2|"])
    )
    (tmp_path / "umls.csv").write_text("concept_id,name\nC0917801,Agrypnia\nC0018681,Headache\n")
    config = load_config(
        quick, ["linker.method=metamap", f"linker.mmi={tmp_path}/*.mmi", "pairs.min_score=-1"]
    )
    terminology = mcn_lib.terminology.load_terminology(tmp_path / "umls.csv")
    pipeline = Pipeline(spark, terminology, storage.locate(out), config)
    pipeline.mine(demo_posts)
    assert set(pd.read_parquet(out / "mining/pairs").concept_id) == {"C0917801"}
    assert json.loads((out / "mining/links/_stage.json").read_text())["counts"]["unmapped_cuis"] == 1


def test_more_ranks_than_slots_are_refused_at_once(spark, demo_posts, small_terminology, tmp_path):
    config = load_config({"training": {"launcher": "horovod", "ranks": 4}})
    with pytest.raises(InputError, match="has 2 task slots"):
        stages_run(spark, demo_posts, small_terminology, tmp_path, config)


def test_train_alone_records_how_its_inputs_were_made(small_terminology, out):
    training = {"background_steps": 0, "max_steps": 1, "batch_size": 16}
    config = load_config({"training": training, "targets": {"method": "deepwalk"}})
    Pipeline(None, small_terminology, storage.locate(out), config).train()
    settings = json.loads((out / "model/manifest.json").read_text())["settings"]
    assert (settings["mining"]["min_phrase_posts"], settings["targets"]["method"]) == (2, "encoder")
    assert settings["training"]["batch_size"] == 16


def test_the_demo_does_not_replace_a_real_run(finished_run):
    with pytest.raises(InputError, match="holds a real run"):
        demo.check_out(storage.locate(finished_run))


def test_an_output_inside_the_posts_folder_is_refused(spark, terminology_file, indexed_model, tmp_path):
    with pytest.raises(InputError, match="inside the folder of posts"):
        mcn_lib.run(spark, tmp_path, terminology_file, tmp_path / "out")
    with pytest.raises(InputError, match="inside the folder of posts"):
        mcn_lib.score(spark, indexed_model, str(tmp_path), tmp_path)
