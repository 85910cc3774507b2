"""A shard's cases, as the report and the digest choose among them, and the whole of those that they chose."""

from collections.abc import Mapping, Set
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from pyspark.sql import Row
from pyspark.sql import functions as F

from mcn_lib.reporting.shards import Shard, as_date
from mcn_lib.reporting.signals import are_unlabelled

if TYPE_CHECKING:
    from mcn_lib.reporting.study import Study

FOR_SHOWING = ["case_id", "key", "in_part", "day", "first_run", "changed_run", "follow_up"]


def standing_cases(shard: Shard, labels: Mapping[str, Set[str]]) -> pd.DataFrame:
    """Those that were not dismissed. By `gravity`, deaths come first, and then a reaction that the label lacks."""
    cases, links = shard.cases[shard.cases.review != "dismissed"], shard.links[shard.links.role == "reaction"]
    off_label = links.loc[are_unlabelled(labels, links.drug, links.concept_id), ["post", "drug"]]
    pairs = set(off_label.itertuples(index=False))
    is_off_label = np.array([pair in pairs for pair in zip(cases.post, cases.drug, strict=True)], bool)
    return cases.assign(
        follow_up=cases.duplicated(["reporter", "drug"]),
        gravity=2 * (cases.outcome != "died") + ~is_off_label,
    )


def in_full(study: "Study", cases: pd.DataFrame) -> list[Row]:
    """Each has `FOR_SHOWING`, and gains all of its case, `unlabelled`, and its post if text may be shown."""
    if cases.empty:
        return []
    is_wanted = F.col("in_part").isin(cases.in_part.unique().tolist()) & F.col("key").isin(
        cases.key.unique().tolist()
    )
    read = {
        case.case_id: case for case in study.linked.where(is_wanted).selectExpr("inline(cases)").collect()
    }
    posts = {}
    if study.settings.text:
        posts = {post.key: post.asDict() for post in study.quotable.where(is_wanted).collect()}
    rows = []
    for chosen in cases.to_dict("records"):
        case = read[chosen["case_id"]]
        label = study.labels.get(case.drug)
        unlabelled = None if label is None else [r.name for r in case.reactions if r.concept_id not in label]
        added = {"day": as_date(chosen["day"]), "unlabelled": unlabelled}
        rows.append(Row(**chosen | case.asDict() | posts.get(chosen["key"], {}) | added))
    return rows
