"""The posts behind the report's rows."""

from collections import defaultdict

from pyspark.sql import DataFrame, Row, Window
from pyspark.sql import functions as F

from mcn_lib.reporting.excerpts import READ, excerpt, web_address
from mcn_lib.reporting.page.budget import Example, clipped
from mcn_lib.reporting.passages import field_texts, with_passages
from mcn_lib.reporting.study import Study
from mcn_lib.scoring.ledger import post_key

_MOST_EXAMPLES, _MOST_OF_A_CELL = 30_000, 30


def read_examples(study: Study, by_period: DataFrame) -> dict[int, list[Example]]:
    """Drawn by a hash, so that none is picked for what it says: one from each period, and then a second.

    `by_period` has a `link` for each cell, period and reporter.
    """
    draw = ("is_repeat", F.xxhash64("link.key"))
    of_reporter = Window.partitionBy("cell", "reporter").orderBy(F.asc_nulls_last("period"))
    wait = "if(number = 1, 0, cast(cell + 1 as long) * if(turn = 1, 1, number))"
    drawn = (
        by_period.withColumn("is_repeat", F.row_number().over(of_reporter) > 1)
        .withColumn("turn", F.row_number().over(Window.partitionBy("cell", "period").orderBy(*draw)))
        .where(f"turn = 1 or (turn <= {_MOST_OF_A_CELL} and not is_repeat)")
        .withColumn("number", F.row_number().over(Window.partitionBy("cell").orderBy("turn", *draw)))
        .where(f"turn = 1 or number <= {_MOST_OF_A_CELL}")
        # A mention serves many cells, and its words are fetched once.
        .groupBy("link", "period", "is_repeat")
        .agg(F.collect_list(F.array("cell", "number")).alias("places"), F.min(F.expr(wait)).alias("wait"))
        .orderBy("wait", "link")
        .limit(_MOST_EXAMPLES)
        .select("places", "period", "is_repeat", "link.*")
    )
    posts = study.stored.select(post_key(), "site", "forum", "post_id", "url")
    rows = with_passages(
        posts.join(F.broadcast(drawn), "key"),
        field_texts(study.stored),
        before=(f"start - {READ}", "start"),
        span=("start", f"least(`end`, start + {READ})"),
        after=("`end`", f"`end` + {READ}"),
    )
    numbered = defaultdict[int, dict[int, Example]](dict)
    for row in rows.collect():
        day, drug = row.day and str(row.day), row.drug and clipped(row.drug)
        about = (row.period, day, drug, row.role, source(row), web_address(row.url), row.is_repeat)
        example = Example(*excerpt(row.before, row.span, row.after), *about)
        for cell, number in row.places:
            numbered[cell][number] = example
    return {cell: [found[number] for number in sorted(found)] for cell, found in numbered.items()}


def source(post: Row) -> str:
    return " · ".join(clipped(part, 60) for part in (post.site, post.forum, post.post_id) if part)
