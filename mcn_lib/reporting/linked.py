"""The posts as the tables need them: each with its drugs, links and cases, and without its text."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import pyarrow as pa
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructType

from mcn_lib.files import storage
from mcn_lib.reporting.cases.correcting import Corrector
from mcn_lib.reporting.cases.reading import Case, CaseReader, Reaction, patient_of
from mcn_lib.reporting.conditions import condition_name
from mcn_lib.reporting.deaths import Deaths
from mcn_lib.reporting.linking import Link, Linker
from mcn_lib.reporting.patients import age_band, sex_of
from mcn_lib.scoring.ledger import post_key
from mcn_lib.text.tokens import words

UNKNOWN = "unknown"

_TYPES = {
    **dict.fromkeys(("start", "end", "sentence_start", "sentence_end"), pa.int32()),
    **dict.fromkeys(("is_treated", "serious", "pregnancy", "overdose", "misuse", "carer"), pa.bool_()),
    **dict.fromkeys(("stopped", "lack_of_effect"), pa.bool_()),
    **dict.fromkeys(("why_serious", "other_drugs", "stop_reason"), pa.list_(pa.string())),
    "reactions": pa.list_(pa.struct(dict.fromkeys(Reaction._fields, pa.string()))),
}
_OF_A_CASE = (*Case._fields, "case_id", "wording", "review", "reviewer", "review_reason")
_ADDED = pa.schema(
    {
        "drugs": pa.list_(pa.string()),
        "names": pa.list_(pa.struct({"drug": pa.string(), "name": pa.string()})),
        "links": pa.list_(pa.struct({name: _TYPES.get(name, pa.string()) for name in Link._fields})),
        "cases": pa.list_(pa.struct({name: _TYPES.get(name, pa.string()) for name in _OF_A_CASE})),
        **dict.fromkeys(("condition", "age", "sex", "wording"), pa.string()),
    }
)
_KEPT = ("key", "site", "forum", "author", "seconds", "first_run", "changed_run")
_OF_A_MENTION = ("field", "start", "end", "text", "concept_id", "name", "role")
_ASSERTION = ("negated", "hypothetical", "experiencer")
# Two people can both write "Made me dizzy".
_FEWEST_WORDS_OF_A_COPY = 10


class PostReader(NamedTuple):
    linker: Linker
    deaths: Deaths
    cases: CaseReader
    corrector: Corrector

    def read(self, post: dict[str, Any]) -> dict[str, Any]:
        linked = self.deaths.checked(self.linker.link(post))
        patient = patient_of(post, linked)
        read = self.cases.cases(post, linked, patient)
        cases, links = self.corrector.reviewed(post, linked.drugs, read, linked.links)
        about = next((case for case in cases if case.get("reviewer")), patient._asdict())
        return {
            **{"drugs": linked.drugs, "names": linked.names, "links": links, "cases": cases},
            **{"condition": condition_name(post["condition"]), "wording": _wording(post)},
            **{"age": age_band(about["age"]), "sex": sex_of(about["sex"])},
        }


def linked_posts(stored: DataFrame, reader: PostReader, partitions: int) -> DataFrame:
    """Of the posts with the same words and drugs, all but the earliest have `is_copy`. Months are UTC's.

    `reporter` is the same for an author's posts and their copies. With no author, a post is its own reporter.
    """

    def link(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            added = pa.RecordBatch.from_pylist(list(map(reader.read, batch.to_pylist())), _ADDED)
            yield pa.RecordBatch.from_arrays(
                [*batch.select(_KEPT).columns, *added.columns], [*_KEPT, *_ADDED.names]
            )

    mentions = F.transform(
        "mentions", lambda m: F.struct(*(m[n].alias(n) for n in _OF_A_MENTION + _ASSERTION))
    )
    # Format 1 noted only when a post was last read.
    runs = (F.coalesce(name, "read_in_run").alias(name) for name in ("first_run", "changed_run"))
    posts = stored.where("english").select(
        post_key(),
        *(
            "site",
            "post_id",
            "forum",
            "author",
            "title",
            "text",
            "drug",
            "condition",
            "age",
            "sex",
            "dose",
            "facts",
        ),
        F.expr("unix_seconds(date)").alias("seconds"),
        *runs,
        mentions.alias("mentions"),
    )
    linked = posts.mapInArrow(link, StructType([*posts.select(*_KEPT).schema, *from_arrow_schema(_ADDED)]))
    earliest_first = (F.asc_nulls_last("seconds"), "key")
    alike, copies = Window.partitionBy("wording"), Window.partitionBy("wording", "drugs")
    day = utc_day("seconds")
    return (
        linked.repartition(partitions, "wording")
        .withColumns(
            {name: F.coalesce(name, F.lit(UNKNOWN)) for name in ("site", "forum", "condition", "age", "sex")}
            | {name: F.min(name).over(copies) for name in ("first_run", "changed_run")}
            | {
                "day": day,
                "year": F.coalesce(F.year(day).cast("string"), F.lit(UNKNOWN)),
                "month": F.coalesce(F.substring(day.cast("string"), 1, 7), F.lit(UNKNOWN)),
                "month_number": F.year(day) * 12 + F.month(day) - 1,
                "is_copy": F.row_number().over(copies.orderBy(*earliest_first)) > 1,
                "reporter": F.first(F.coalesce("author", "key")).over(alike.orderBy(*earliest_first)),
            }
        )
        .drop("wording", "seconds")
    )


def utc_day(seconds: str) -> Column:
    """Whatever the session's zone. `seconds` is SQL."""
    return F.expr(f"date_from_unix_date(cast(floor({seconds} / 86400) as int))")


def _wording(post: dict[str, Any]) -> str:
    """The same for copies, whatever their title, case, spacing or markup."""
    spelled = words(post["text"] or "")
    if len(spelled) >= _FEWEST_WORDS_OF_A_COPY:
        return storage.digest(spelled)
    return storage.digest(spelled, words(post["title"] or ""), post["author"] or post["key"], post["drug"])
