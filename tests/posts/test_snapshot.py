import json

import pytest

from mcn_lib import InputError
from mcn_lib.posts.settings import PostsSettings
from mcn_lib.posts.snapshot import snapshot


def test_a_deletion_or_else_the_latest_edit_stands_for_its_post(spark):
    rows = [
        ("1", "second", "2024-01-02", False),
        ("1", "zero", None, False),
        ("1", "the first", "2024-01-01", False),
        ("2", "edited", "2024-01-01", False),
        ("2", "", None, True),
    ]
    frame = spark.createDataFrame(rows, "id string, text string, edited string, deleted boolean")
    with snapshot(spark, frame.selectExpr("*", "'2023-12-31' as date"), PostsSettings()) as read:
        assert read.counts == {"rows_read": 5, "rejected": 0, "superseded": 3}
        assert sorted((p.post_id, p.text, p.deleted) for p in read.posts.collect()) == [
            ("1", "second", False),
            ("2", "", True),
        ]


def test_different_posts_all_stay_and_deleted_ones_go(spark, tmp_path):
    second, page = {"date": "2024-01-01 10:20:30", "thread_id": "t"}, {"url": "a.org/page"}
    files = {
        "stay": [
            *({"id": 0, "text": text} for text in ("one night", "the next night")),
            *({"id": 1, "text": f"edited {n}", "updated_at": f"2024-01-0{n}"} for n in (1, 2)),
            {"id": "c0a", "subreddit": "s", "body": "a comment"},
            {"id": "c0a", "subreddit": "s", "selftext": "a submission"},
            {"id": "c0b", "subreddit": "s", "body": "not the deleted submission"},
            {"id": 2, "text": "not the deleted day's", "date": "2024-03-01"},
            {"id": 3, "text": "back", "edited": "2024-02-02"},
            {"id": 4, "site": "a", "text": "not the other site's"},
            *(page | {"text": f"review {n}"} for n in (1, 2)),
        ],
        "go": [
            {"id": "c0b", "subreddit": "s", "selftext": "listed by its kind"},
            {"id": "c0c", "subreddit": "s", "body": "listed with no site"},
            {"id": 2, "text": "by its day", "date": "2024-01-01"},
            {"url": "http://a.org/1", "text": "by its URL"},
            second | {"text": "by its moment"},
        ],
        "deletions": [
            *({"id": post_id, "deleted": True} for post_id in ("t3_c0b", "c0c")),
            {"id": 2, "text": "[deleted]", "date": "2024-01-01"},
            {"id": 3, "deleted": True, "edited": "2024-02-01"},
            {"id": 4, "site": "b", "deleted": True},
            *(row | {"text": "[deleted]"} for row in ({"url": "www.a.org/1?utm_id=2"}, second, page)),
        ],
    }
    for name, rows in files.items():
        (tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))
    with snapshot(spark, tmp_path, PostsSettings()) as read:
        assert sorted(post.text for post in read.posts.where("not deleted").collect()) == sorted(
            row.get("text") or row.get("body") or row["selftext"] for row in files["stay"]
        )


def test_the_first_bad_row_is_located(spark, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "fine"}\n{"text": "cut sho\n{"text": "fine too"}\n')
    with (
        pytest.raises(InputError, match=r"The first is row 2 of .*a\.jsonl"),
        snapshot(spark, tmp_path, PostsSettings()),
    ):
        pass
