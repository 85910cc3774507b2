import dataclasses
import hashlib
import hmac
import json
import shutil
from itertools import takewhile

import pandas as pd
import pytest

import mcn_lib
from mcn_lib import InputError, Normalizer
from mcn_lib.files import storage
from mcn_lib.scoring.concepts import read_output


def queries(spark):
    """Those that the session has run, the latest first."""
    # The default wait is ten seconds, which a busy machine can exceed.
    spark.sparkContext._jsc.sc().listenerBus().waitUntilEmpty(600_000)
    stored = spark._jsparkSession.sharedState().statusStore().executionsList()
    return map(stored.apply, reversed(range(stored.size())))


def plans(some_queries):
    return "".join(query.physicalPlanDescription() for query in some_queries)


def and_whether_it_encodes(spark, action):
    last = next(queries(spark)).executionId()
    result = action()
    return result, "encode_posts" in plans(
        takewhile(lambda query: query.executionId() > last, queries(spark))
    )


def test_every_row_is_counted(nights):
    first, second = (counts | {"abstentions": 0} for counts in nights.counts)
    assert first == {
        **{
            "rows_read": 10,
            "scored": 7,
            "unchanged": 1,
            "duplicate": 1,
            "rejected": 1,
            "unmatched_deletions": 1,
        },
        **{"abstentions": 0},
        **{"mentions": 7, "parts_written": 4, "posts_in_table": 7, "mentions_in_table": 7},
    }
    assert second == {
        **{"rows_read": 8, "scored": 4, "unchanged": 2, "duplicate": 1, "rejected": 1, "deleted": 1},
        **{"relabelled": 1, "mentions": 3, "abstentions": 0, "parts_written": 3},
        **{"posts_in_table": 8, "mentions_in_table": 8},
    }
    runs = pd.read_parquet(nights.second / "runs")
    assert runs[["run", "source", "rows_read"]].values.tolist() == [
        [1, str(nights.dumps[0]), 10],
        [2, str(nights.dumps[1]), 8],
    ]


def test_the_latest_revision_stands_and_absence_deletes_nothing(nights, all_stored):
    posts = pd.read_parquet(nights.second / "posts").fillna({"site": ""}).set_index(["site", "post_id"])
    mentions = pd.read_parquet(nights.second / "mentions").fillna({"site": ""})
    [hashed] = posts.index[posts.text == "a headache, and no id"]
    assert sorted(mentions[["site", "post_id", "field", "text"]].itertuples(index=False)) == [
        ("", hashed[1], "text", "headache"),
        ("", "restored", "text", "insomnia"),
        ("a", "007", "text", "rash"),
        ("a", "007", "title", "Headache"),
        ("a", "edited", "text", "vomiting"),
        ("a", "relabelled", "text", "nausea all day"),
        ("b", "007", "text", "insomnia"),
        ("c", "new", "text", "nausea"),
    ]
    assert posts.drug["a", "relabelled"] == "y"
    assert posts.date["c", "new"] == pd.Timestamp("2023-01-02", tz="UTC")
    for gone in ("Timbuktu", "Zanzibar"):
        assert gone in all_stored(nights.first)
        assert gone not in all_stored(nights.second)


def test_a_night_rewrites_only_the_parts_that_it_changes(nights, stamps):
    for table in ("posts", "mentions"):
        first, second = stamps(nights.first / table), stamps(nights.second / table)
        same = {name for name in first if name.startswith("part") and first[name] == second[name]}
        assert same == {"part-000001.parquet", "part-000002.parquet"}


def test_the_order_of_nights_makes_no_difference(nights, score, tables, tmp_path):
    score(nights.dumps[1], tmp_path)
    counts = score(nights.dumps[0], f"file://{tmp_path}", posts_per_part=100)
    assert (counts["outdated"], counts["duplicate"]) == (4, 5)
    reversed_order, usual = (tables(out, ["mentions", "posts"]) for out in (tmp_path, nights.second))
    for post in reversed_order["posts"] + usual["posts"]:
        # An edit that names no author keeps the stored one, but a row that comes too late adds nothing.
        del post["first_run"], post["changed_run"], post["author"]
    assert reversed_order == usual


def test_unchanged_text_is_not_encoded_and_an_old_dump_cannot_win(
    spark, nights, out, score, dump, stamps, texts
):
    before = [stamps(out / table) for table in ("mentions", "posts", "rejected")]
    counts, encodes = and_whether_it_encodes(spark, lambda: score(nights.dumps[1], out))
    assert (counts["unchanged"], "scored" in counts, encodes) == (6, False, False)
    assert [stamps(out / table) for table in ("mentions", "posts", "rejected")] == before

    # Copying gives an old dump a new time, which changes nothing.
    counts, encodes = and_whether_it_encodes(spark, lambda: score(dump(nights.rows[0], day=9), out))
    assert ("relabelled" in counts, counts["outdated"], encodes) == (False, 4, False)
    assert texts(out) == texts(nights.second)

    between = [
        {"id": "quiet", "text": "from day 5"},
        {"id": "deleted", "text": "back", "edited": "2024-01-04"},
    ]
    unseen = {"id": "late", "text": "first seen now"}
    counts, encodes = and_whether_it_encodes(spark, lambda: score(dump([*between, unseen], day=5), out))
    assert (counts["outdated"], counts["scored"], encodes) == (1, 2, True)
    assert texts(out) == texts(nights.second) | {"late": "first seen now", "quiet": "from day 5"}


def test_a_dataframe_is_as_new_as_its_run_and_an_empty_table_opens(spark, score, texts, tmp_path):
    def night(text, **scoring):
        return score(spark.sql(f"select 7 as id, '{text}' as text"), tmp_path, **scoring)

    night("a rash", as_of="2024-01-01")
    night("nausea")
    assert night("vertigo", as_of="2024-02-02")["outdated"] == 1
    assert texts(tmp_path) == {"7": "nausea"}
    night("[deleted]", compact_every=2)
    for table in ("mentions", "posts", "rejected"):
        with_pandas, with_spark = pd.read_parquet(tmp_path / table), spark.read.parquet(str(tmp_path / table))
        assert (len(with_pandas), with_spark.columns) == (0, list(with_pandas))
    [manifest] = (tmp_path / "_record/manifests").iterdir()
    assert len(json.loads(manifest.read_text())["ledger"]) <= 2


def test_annotate_transform_and_score_agree_whatever_the_partitioning(
    spark, indexed_model, demo_posts, score, tables, tmp_path
):
    posts = pd.read_json(demo_posts, lines=True).drop_duplicates("id").head(40).fillna("")
    posts = [
        *posts[["id", "title", "text"]].values.tolist(),
        ["emoji", "", "🤢🤢 no <b>nausea</b>, dad has a rash"],
    ]
    posts.append(
        ["french", "", "Depuis que je prends ce médicament, j'ai des nausées et je ne dors plus du tout."]
    )
    normalizer = Normalizer.load(indexed_model)

    def comparable(mentions):
        rows = [
            {**m, "site": None, "reviewed": False, "column": None, "candidates": list(m["candidates"])}
            for m in mentions
        ]
        return sorted(rows, key=lambda m: (m["post_id"], m["field"], m["start"], m["end"], m["concept_id"]))

    readings = {post_id: normalizer.read_posts([(title, text)])[0] for post_id, title, text in posts}
    expected = comparable(
        {"post_id": post_id, **dataclasses.asdict(mention)}
        for post_id, reading in readings.items()
        for mention in reading.mentions
    )
    assert len(expected) > 10
    for post_id, title, text in posts:
        assert title or normalizer.annotate([text]) == [readings[post_id].mentions]
    frame = spark.createDataFrame(posts, "id string, title string, text string")
    for partitions in (1, 5):
        found = normalizer.transform(frame.repartition(partitions)).collect()
        assert comparable(row.asDict(recursive=True) for row in found) == expected

    counts = score(frame, tmp_path, posts_per_part=9)
    assert comparable(tables(tmp_path)["mentions"]) == expected
    stored = spark.read.parquet(str(tmp_path / "posts")).collect()
    assert {p.post_id: (p.english, p.abstentions) for p in stored} == {
        post_id: (reading.english, reading.abstentions) for post_id, reading in readings.items()
    }
    assert counts.get("not_english", 0) == sum(not reading.english for reading in readings.values())
    assert counts.get("abstentions", 0) == sum(len(reading.abstentions) for reading in readings.values())


def test_a_changed_model_is_refused_or_rescores_the_stored_posts(nights, out, score, dump, stamps, tables):
    before, other = stamps(out), {"candidates": 2}
    with pytest.raises(InputError, match=r"scoring\.rescore"):
        score(nights.dumps[1], out, other)
    assert stamps(out) == before

    changes = [{"id": "restored", "deleted": True}, {"id": "quiet", "text": "thanks everyone", "drug": "z"}]
    counts = score(dump([*changes, {"id": "late", "text": "vertigo"}], day=3), out, other, rescore=True)
    assert (counts["rescored"], counts["scored"], counts["posts_in_table"]) == (7, 2, 8)
    mentions = tables(out)["mentions"]
    [model_id] = {mention["model_id"] for mention in mentions}
    assert (
        model_id
        == pd.read_parquet(out / "runs").model_id[2]
        != tables(nights.second)["mentions"][0]["model_id"]
    )
    assert len(mentions) == 8


def test_authors_are_stored_only_as_keyed_hashes(spark, nights, secret, all_stored):
    key = hashlib.scrypt(secret.encode(), salt=b"mcn authors", n=2**14, r=8, p=1, dklen=32)
    on_a, on_b = (hmac.digest(key, f'["{site}", "ann"]'.encode(), "sha256").hex()[:32] for site in "ab")
    assert sorted(pd.read_parquet(nights.first / "posts").author.dropna()) == sorted([on_a, on_a, on_b])
    # Until its commit, a run keeps the input among its working files.
    uncommitted = next(image for step, image in nights.images if step.startswith("os.link"))
    assert list(uncommitted.glob("_record/files/*/input/*.parquet"))
    seen = all_stored(uncommitted) + all_stored(nights.second) + plans(queries(spark))
    assert [word for word in (secret, key.hex(), "Quixote", "'ann'") if word in seen] == []


def test_a_changed_secret_is_refused_or_forgets_the_authors(nights, out, score, all_stored, monkeypatch):
    [old, *_] = pd.read_parquet(out / "posts").author.dropna()
    for secret, message in [("another", "holds another"), ("", "is not set")]:
        monkeypatch.setenv("MCN_AUTHOR_SECRET", secret)
        with pytest.raises(InputError, match=message):
            score(nights.dumps[1], out)
    score(None, out, forget_authors=True)
    assert old not in all_stored(out)

    monkeypatch.setenv("MCN_AUTHOR_SECRET", "another")
    assert score(nights.dumps[0], out)["relabelled"] == 2
    assert pd.read_parquet(out / "posts").author.count() == 2
    assert old not in all_stored(out)


def test_rejected_rows_are_kept_for_a_while_and_too_many_change_nothing(
    nights, out, score, dump, stamps, tables
):
    first, second = tables(out)["rejected"]
    assert first == {
        **{"run": 1, "file": str(nights.dumps[0]), "position": 10, "reason": "not valid JSON"},
        "row": None,
    }
    assert json.loads(second["row"]) == {"id": "undated", "text": "a rash", "date": "soon"}

    before = stamps(out)
    with pytest.raises(InputError, match="max_rejected_share"):
        score(dump([{"id": "quiet", "deleted": True}, "{broken"], day=3), out)
    assert stamps(out) == before

    score(None, out, rescore=True, rejected_runs=2)
    assert tables(out)["rejected"] == [second]


def test_compaction_merges_the_ledger_and_mends_the_tables(spark, nights, out, score, tables):
    shutil.rmtree(out / "posts")
    (out / "mentions/part-000001.parquet").write_bytes(b"PAR1")
    mcn_lib.compact(spark, out)
    assert tables(out) == tables(nights.second)
    [ledger] = out.glob("_record/files/*/ledger*/*.parquet")
    assert len(pd.read_parquet(ledger)) == 9
    assert "scored" not in score(nights.dumps[0], out)


def test_the_record_says_what_types_its_model_looks_for(nights):
    assert read_output(storage.locate(nights.second))[0].searched_types == []


def test_erased_posts_and_authors_leave_everything_and_no_dump_brings_them_back(
    spark, nights, out, score, dump, all_stored, monkeypatch
):
    assert mcn_lib.erase(spark, out, ["new", "undated"], "ann") == 4
    again = {"site": "b", "id": "later", "text": "a rash in Xanadu", "author": "ann"}
    edited = {
        "site": "c",
        "id": "new",
        "text": "no nausea in Xanadu",
        "edited": "2024-01-02",
        "deleted": False,
    }
    assert score(dump([*nights.rows[0], *nights.rows[1], again, edited], day=9), out)["posts_in_table"] == 4
    assert [
        words for words in ("and a rash", "no nausea", "Xanadu", '"soon"') if words in all_stored(out)
    ] == []
    monkeypatch.setenv("MCN_AUTHOR_SECRET", "another")
    with pytest.raises(InputError, match="as it was for scoring"):
        mcn_lib.erase(spark, out, authors="bob")
