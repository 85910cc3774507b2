from datetime import UTC, datetime
from decimal import Decimal

import pytest

from mcn_lib.errors import InputError
from mcn_lib.posts.reading import read_posts
from mcn_lib.posts.rejected import check_rejected
from mcn_lib.posts.schema import SCHEMA
from mcn_lib.posts.settings import PostsSettings

WHEN = datetime(2024, 2, 25, 18, tzinfo=UTC)
ROWS = [
    {"id": "1", "text": 'so "dizzy",\n🤢', "date": WHEN, "deleted": False, "thread_id": "t"},
    {"id": None, "text": "no id", "date": None, "deleted": True, "thread_id": "t"},
]


def collect(spark, source, **options):
    posts = read_posts(spark, source, PostsSettings(**options))
    assert posts.columns == SCHEMA.names
    return [
        tuple(row)
        for row in posts.selectExpr("post_id", "text", "bigint(date)", "deleted", "rejected").collect()
    ]


@pytest.fixture
def in_tokyo(spark):
    zone = spark.conf.get("spark.sql.session.timeZone")
    spark.conf.set("spark.sql.session.timeZone", "Asia/Tokyo")
    yield
    spark.conf.set("spark.sql.session.timeZone", zone)


@pytest.mark.usefixtures("in_tokyo")
def test_files_frames_and_tables_give_the_same_posts(spark, tmp_path, writers, read):
    for name, write in writers.items():
        (tmp_path / name).write_bytes(write(ROWS))
    hashed = read(tmp_path / "posts.csv")[1].post_id
    expected = [("1", ROWS[0]["text"], WHEN.timestamp(), False, None), (hashed, "no id", None, True, None)]
    frame = spark.createDataFrame(ROWS)
    frame.createOrReplaceTempView("forum_posts")
    frame.coalesce(1).write.parquet(str(tmp_path / "by_spark"))
    config = spark.sql("SET").collect()

    assert collect(spark, tmp_path) == expected * (len(writers) + 1)
    assert collect(spark, frame) == expected
    assert collect(spark, "forum_posts") == expected
    assert spark.sql("SET").collect() == config


def test_a_frame_may_have_any_names_and_types(spark):
    schema = "`Post.ID` decimal(20), `the story` binary, user struct<name: string>, extra map<string, string>"
    rows = [
        (Decimal(900000000000013009), b"sore", ("ann",), {"drug": "Calmol"}),
        (Decimal(2), b"\xff", None, None),
    ]
    settings = PostsSettings(columns={"text": "The Story", "author": "user.name", "drug": "extra.drug"})
    good, bad = read_posts(spark, spark.createDataFrame(rows, schema), settings).collect()
    assert (good.post_id, good.text, good.author, good.drug) == (
        "900000000000013009",
        "sore",
        "ann",
        "Calmol",
    )
    assert "posts.encoding" in bad.rejected


def test_values_that_python_cannot_hold_reject_their_rows(spark):
    values = "('a', NULL), (string(X'FF'), NULL), ('c', timestamp_seconds(1e12))"
    frame = spark.sql(f"SELECT * FROM VALUES {values} AS t(text, date)")
    assert [row[-1] is None for row in collect(spark, frame.coalesce(1))] == [True, False, False]


def test_a_fault_on_an_executor_is_one_message(spark, tmp_path):
    (tmp_path / "a.csv").write_text("text\nsore\n")
    (tmp_path / "b.csv").write_text("body,review\nx,y\n")
    counts = dict(read_posts(spark, tmp_path, PostsSettings()).groupBy("rejected").count().collect())
    with pytest.raises(InputError, match=r"^The posts: \S*b\.csv has rival columns"):
        check_rejected(counts, PostsSettings())


def test_a_frames_other_rows_settle_the_order_of_a_date(spark):
    frame = spark.sql("SELECT * FROM VALUES ('a', '01/02/2024'), ('b', '25/02/2024') AS t(text, date)")
    assert [row[2] for row in collect(spark, frame)] == [1706745600, 1708819200]


def test_bad_sources_are_refused_before_any_job(spark):
    for source, cause in [
        ("no_such.posts", "no file, folder or readable table"),
        ("missing.csv", "no file or folder"),
        (spark.range(1), "no text column"),
        (spark.sql("SELECT 'a' AS body, 'b' AS review"), r"posts\.columns\.text"),
    ]:
        with pytest.raises(InputError, match=cause):
            read_posts(spark, source, PostsSettings())
