"""A post as the tables need it: with its drugs, links and cases, and without its text."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from mcn_lib.collector import collector_paused
from mcn_lib.files import storage
from mcn_lib.reporting.cases.correcting import Corrector
from mcn_lib.reporting.cases.reading import Case, CaseReader, Reaction, patient_of
from mcn_lib.reporting.conditions import condition_name
from mcn_lib.reporting.deaths import Deaths
from mcn_lib.reporting.linking import Link, Linker
from mcn_lib.reporting.patients import age_band, sex_of
from mcn_lib.scoring.case_decisions import case_id, wording_of
from mcn_lib.scoring.ledger import post_key
from mcn_lib.terminology.cells import cells
from mcn_lib.text.tokens import words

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
        **dict.fromkeys(("condition", "age", "sex", "wording", "case_stem", "case_wording"), pa.string()),
    }
)
_KEPT = pa.schema(
    dict.fromkeys(("key", "site", "post_id", "forum", "author"), pa.string())
    | dict.fromkeys(("in_part", "first_run", "changed_run"), pa.int32())
    | {"seconds": pa.int64()}
)
LINKED = pa.schema([*_KEPT, *_ADDED])

_READ = ("site", "post_id", "author", "title", "text", "drug", "condition", "age", "sex", "dose")
_OF_A_MENTION = ("field", "start", "end", "text", "concept_id", "name", "role")
_ASSERTION = ("negated", "hypothetical", "experiencer")
_POSTS_AT_ONCE = 1000
# Two people can both write "Made me dizzy".
_FEWEST_WORDS_OF_A_COPY = 10


class PostReader(NamedTuple):
    linker: Linker
    deaths: Deaths
    cases: CaseReader

    def read(self, post: dict[str, Any]) -> dict[str, Any]:
        linked = self.deaths.checked(self.linker.link(post))
        patient, wording = patient_of(post, linked), wording_of(post["title"], post["text"])
        cases = [
            case._asdict()
            | {"case_id": case_id(post["site"], post["post_id"], case.drug), "wording": wording}
            for case in self.cases.cases(post, linked, patient)
        ]
        return {
            **{"drugs": linked.drugs, "names": linked.names, "links": linked.links, "cases": cases},
            **{"condition": condition_name(post["condition"]), "wording": _wording(post, linked.spelled)},
            **{"age": age_band(patient.age), "sex": sex_of(patient.sex), "case_wording": wording},
            "case_stem": case_stem(case_id(post["site"], post["post_id"], "")),
        }

    def link(self, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        """From the columns of `for_reader` to those of `LINKED`."""
        for batch in batches:
            for first in range(0, len(batch), _POSTS_AT_ONCE):
                yield self._linked(batch.slice(first, _POSTS_AT_ONCE))

    @collector_paused()
    def _linked(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        columns = {name: cells(batch[name]) for name in ("key", *_READ)}
        columns |= {name: _records(batch[name]) for name in ("mentions", "facts")}
        posts = (dict(zip(columns, post, strict=True)) for post in zip(*columns.values(), strict=True))
        added = pa.RecordBatch.from_pylist(list(map(self.read, posts)), _ADDED)
        return pa.RecordBatch.from_arrays([*batch.select(_KEPT.names).columns, *added.columns], schema=LINKED)


def for_reader(stored: DataFrame) -> DataFrame:
    mentions = F.arrays_zip(*(f"mentions.{name}" for name in _OF_A_MENTION + _ASSERTION))
    # Format 1 noted only when a post was last read.
    runs = (F.coalesce(name, "read_in_run").alias(name) for name in ("first_run", "changed_run"))
    return stored.where("english").select(
        post_key(),
        *(*_READ, "forum", "in_part", "facts"),
        mentions.alias("mentions"),
        *runs,
        F.expr("unix_seconds(date)").alias("seconds"),
    )


def case_stem(id_: str) -> str:
    """What the ids of a post's cases share."""
    return id_.partition("-")[0]


def as_reviewed(linked: DataFrame, corrector: Corrector, stems: DataFrame) -> DataFrame:
    """Only the posts with a `case_stem` among `stems` pass through Python."""

    def correct(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            yield pa.RecordBatch.from_pylist(
                [_reviewed(post, corrector) for post in batch.to_pylist()], LINKED
            )

    decided, others = (
        linked.join(F.broadcast(stems), "case_stem", how).select(*LINKED.names) for how in ("semi", "anti")
    )
    return others.union(decided.mapInArrow(correct, from_arrow_schema(LINKED)))


def _reviewed(post: dict[str, Any], corrector: Corrector) -> dict[str, Any]:
    read = (
        Case(*map(case.get, Case._fields))._replace(reactions=[Reaction(**r) for r in case["reactions"]])
        for case in post["cases"]
    )
    cases, links = corrector.reviewed(post, post["drugs"], read, [Link(**link) for link in post["links"]])
    if about := next((case for case in cases if case.get("reviewer")), None):
        post |= {"age": age_band(about["age"]), "sex": sex_of(about["sex"])}
    return post | {"cases": cases, "links": links}


def _records(lists: pa.ListArray) -> list[list[dict[str, Any]] | None]:
    """As `to_pylist` gives them, several times as fast."""
    items = lists.flatten()
    names = [field.name for field in items.type]
    records = (dict(zip(names, item, strict=True)) for item in cells(items))
    return [
        None if size is None else list(islice(records, size)) for size in lists.value_lengths().to_pylist()
    ]


def _wording(post: dict[str, Any], spelled: list[str]) -> str:
    """The same for copies, whatever their title, case, spacing or markup."""
    if len(spelled) >= _FEWEST_WORDS_OF_A_COPY:
        return storage.digest(spelled)
    return storage.digest(spelled, words(post["title"] or ""), post["author"] or post["key"], post["drug"])
