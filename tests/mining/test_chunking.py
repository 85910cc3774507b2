from mcn_lib.mining.chunking import chunk_by_tagger


def test_the_taggers_problems_are_a_posts_phrases(spark):
    posts = spark.sql(
        "SELECT 7L AS post_key, 0L AS person, 'My doctor is kind, but it gave me a Dry Mouth and nausea.' AS text"
    )
    assert sorted(map(tuple, chunk_by_tagger(posts).collect())) == [(7, 0, "dry mouth"), (7, 0, "nausea")]
