"""The line listing of cases, and why people stop. docs/outputs.md describes each column."""

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from mcn_lib.reporting.study import Study
from mcn_lib.scoring.ledger import post_key

NOT_STATED = "Not stated"

_COLUMNS = """case_id drug date serious why_serious serious_words reactions reaction_words unlabelled pregnancy overdose
    misuse age sex carer condition dose onset other_drugs stopped stop_reason outcome lack_of_effect title text url
    site post_id concept_ids follow_up first_run changed_run review reviewer review_reason"""


def each_case(study: Study, dismissed: bool = False) -> DataFrame:
    """With its post's `key`, `reporter` and runs, and no text. A reporter's later posts on a drug have `follow_up`."""
    rows = study.posts.where("not is_copy").selectExpr(
        "key", "reporter", "day", "first_run", "changed_run", "inline(cases)"
    )
    rows = rows if dismissed else rows.where("not review <=> 'dismissed'")
    in_order = Window.partitionBy("reporter", "drug").orderBy(F.asc_nulls_last("day"), "key")
    unlabelled = (
        "transform(filter(reactions, r -> not array_contains(expected_ids, r.concept_id)), r -> r.name)"
    )
    return (
        rows.withColumn("follow_up", F.row_number().over(in_order) > 1)
        .join(F.broadcast(study.expected), "drug", "left")
        .withColumn("unlabelled", F.expr(unlabelled))
        .drop("expected_ids")
    )


def line_listing(study: Study, cases: DataFrame, *more: str) -> DataFrame:
    """Serious cases first, and then the latest. A list is one cell, with semicolons."""
    posts = study.stored.select(post_key(), "site", "post_id", "url", "condition", "title", "text")
    lists = {name: name for name in ("why_serious", "unlabelled", "other_drugs", "stop_reason")}
    lists |= {"reactions": "reactions.name", "reaction_words": "reactions.words"}
    lists |= {"concept_ids": "reactions.concept_id"}
    cells = {name: F.expr(f"nullif(array_join({array}, '; '), '')") for name, array in lists.items()}
    table = cases.join(posts, "key").withColumns(cells | {"date": F.col("day")})
    return table.select(*_COLUMNS.split(), *more).orderBy(F.desc("serious"), F.desc("date"), "case_id")


def stops(cases: DataFrame) -> DataFrame:
    """A case with several reasons counts for each."""
    people = (
        cases.where("stopped")
        .groupBy("drug", "reporter")
        .agg(F.array_distinct(F.flatten(F.collect_list("stop_reason"))).alias("reasons"))
        .withColumn("stopped_cases", F.count("*").over(Window.partitionBy("drug")))
        .select("drug", "stopped_cases", F.explode_outer("reasons").alias("reason"))
        .fillna(NOT_STATED, "reason")
    )
    table = people.groupBy("drug", "reason", "stopped_cases").agg(F.count("*").alias("cases"))
    return table.selectExpr(
        "drug", "reason", "cases", "stopped_cases", "cases / stopped_cases as share"
    ).orderBy("drug", F.desc("cases"), "reason")
