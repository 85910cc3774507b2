"""The links that are kept beside each part, and passes over several shards."""

import json
import os
import re
from contextlib import closing
from datetime import UTC, datetime, timedelta
from random import Random

import pytest

from mcn_lib import Results
from mcn_lib.files import storage
from mcn_lib.reporting import kept_links, study, survey
from mcn_lib.scoring.record import Record


@pytest.fixture
def out(scored, marked):
    texts = {1: "It gave me [nausea].", 2: "It gave me a [rash]. It gave me no [headache:negated]."}
    return scored([marked(text, post_id=str(n), drug="Zoloft", in_part=n) for n, text in texts.items()])


def mentioned(spark, out, **settings):
    with closing(Results.load(spark, out, {"report": settings})) as results:
        return results._study.mentioned


def kept(out):
    return sorted(out.rglob("links-*"))


def without_part_2(out):
    record = Record(out)
    before = record.latest()
    return record.commit(before, before.model_copy(update={"parts": {1: before.parts[1]}}))


def test_links_are_made_once_for_each_setting_and_go_with_their_part(spark, out, monkeypatch):
    assert mentioned(spark, out) == {"nausea", "rash"}
    assert mentioned(spark, out, include=["negated"]) == {"nausea", "rash", "headache"}
    assert [path.parent.name for path in kept(out)] == ["1", "1", "2", "2"]
    Record(out).sweep(without_part_2(out))
    assert [path.parent.name for path in kept(out)] == ["1", "1"]
    with monkeypatch.context() as patch:
        patch.delattr(kept_links, "for_reader")
        assert mentioned(spark, out, min_posts=1) == {"nausea"}

    monkeypatch.setattr(kept_links, "_code", lambda: ["a later release"])
    monkeypatch.setattr(kept_links, "_MOST_OF_A_PART", 2)
    earlier = set(kept(out))
    assert mentioned(spark, out) == {"nausea"}
    assert earlier < set(kept(out))  # a notebook may still be reading them

    (in_use,) = set(kept(out)) - earlier
    for path in kept(out):
        os.utime(path, (0, 0))
    assert mentioned(spark, out) == {"nausea"}
    assert mentioned(spark, out, include=["negated"]) == {"nausea"}
    assert (len(kept(out)), in_use in kept(out)) == (2, True)


@pytest.mark.skipif(os.geteuid() != 0, reason="Only root can give a file away")
def test_links_belong_to_the_owner_of_their_part(spark, out):
    for path in out.rglob("*.parquet"):
        os.chown(path, 1234, 5678)
        path.chmod(0o640)
    mentioned(spark, out)
    assert {(s.st_uid, s.st_gid, s.st_mode & 0o777) for s in map(os.stat, kept(out))} == {(1234, 5678, 0o640)}


def test_no_links_stay_of_a_part_that_went_while_it_was_linked(spark, out):
    with closing(Results.load(spark, out)) as results:
        without_part_2(out)
        assert results._study.mentioned == {"nausea", "rash"}
    assert [path.parent.name for path in kept(out)] == ["1"]


@pytest.mark.parametrize("refused", ["write_bytes", "create"])
def test_a_folder_that_cannot_be_written_gives_the_same_answer(spark, out, monkeypatch, refused):
    def refuse(*_):
        raise PermissionError("Read-only")

    before = storage.contents(out)
    monkeypatch.setattr(storage if refused == "create" else type(out), refused, refuse)
    assert mentioned(spark, out) == {"nausea", "rash"}
    assert storage.contents(out) == before


def test_shards_change_neither_the_report_nor_the_digest(spark, scored, marked, tmp_path, monkeypatch):
    random, problems = Random(0), ["nausea", "rash", "migraine", "seizure", "pain"]
    posts = [
        marked(
            f"Post {n % 280} is one of many here. It gave me [{random.choice(problems)}], so I quit.",
            facts={"quit": "stopped"} if n % 3 else None,
            post_id=str(n),
            drug=random.choice(["Zoloft", "Advil", "Zoloft; Advil", "Lipitor"]),
            author=random.choice([None, str(random.randrange(40))]),
            forum=random.choice("ab"),
            date=datetime(2024, 1, 1, tzinfo=UTC) + timedelta(random.randrange(90)) if n % 9 else None,
            read_in_run=1 + (n > 250),
        )
        for n in range(300)
    ]
    out = scored(posts, counts=({}, {}))

    def answers():
        with closing(Results.load(spark, out)) as results:
            results.write_digest(tmp_path / "digest.json", since=1)
            page = storage.locate(results.write_report(tmp_path / "report.html")).read_text()
        data = re.search(r'application/json"[^>]*>(.*?)</script>', page, re.DOTALL)[1]
        return json.loads(data), json.loads((tmp_path / "digest.json").read_text())

    report, digest = answers()
    assert all([report["examples"], report["stoppedCases"], report["seriousCases"], digest["serious_cases"]])
    monkeypatch.setattr(study, "_POSTS_PER_TASK", 120)
    monkeypatch.setattr(survey, "_SHARDS_AT_ONCE", 2)
    monkeypatch.setattr(survey, "_ROWS_WORTH_MERGING", 0)
    assert answers() == (report, digest)
