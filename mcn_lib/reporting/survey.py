"""Many questions in one pass over the posts. Each task answers for its shard, and the driver merges the answers.

A question of its own in Spark would cost seconds, whatever the size. The driver holds each answer whole, so one
must be bounded by drugs and concepts, or by a constant.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence

import pandas as pd
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import to_arrow_schema

from mcn_lib.reporting.copies import with_reporters
from mcn_lib.reporting.shards import UNDATED, Shard

Question = Callable[[Shard], Sequence[pd.DataFrame]]
Merge = Callable[[pd.DataFrame], pd.DataFrame]
"""From the rows of several answers to one answer."""

_OF_A_LINK = ("concept_id", "drug", "role", "is_treated")
_OF_A_CASE = ("case_id", "wording", "drug", "serious", "outcome", "review")
_SHARDS_AT_ONCE = 8
_ROWS_WORTH_MERGING = 1_000_000


def by_reporter(
    linked: DataFrame,
    shards: int,
    strata: Sequence[str],
    *,
    copies: bool = False,
    columns: Sequence[str] = (),
    of_link: Sequence[str] = (),
    of_case: Sequence[str] = (),
) -> DataFrame:
    """A partition for each shard, with what every question needs and the columns and fields that are asked for."""
    fields = {"links": (*_OF_A_LINK, *of_link), "cases": (*_OF_A_CASE, *of_case)}
    narrow = {array: F.arrays_zip(*(f"{array}.{name}" for name in names)) for array, names in fields.items()}
    posts = with_reporters(linked.withColumns(narrow), shards)
    return (
        (posts if copies else posts.where("not is_copy"))
        .selectExpr(
            *("key", "in_part", "reporter", "first_run", "changed_run", "is_copy", *fields, *columns),
            f"coalesce(unix_date(day), {UNDATED}) as day",
            f"xxhash64({', '.join(['0', *strata])}) as stratum",
        )
        .repartition(shards, "reporter")
    )


class Survey:
    def __init__(self, posts: DataFrame, shards: int) -> None:
        """`posts` is from `by_reporter`."""
        self._posts, self._shards = posts, shards
        self._waiting: list[tuple[Question, list[_Answer]]] = []

    def ask(self, question: Question, *merges: Merge) -> Callable[[], list[pd.DataFrame]]:
        """It gives a table for each of `merges`. The first call for an answer gets those of all that wait."""
        answers = list(map(_Answer, merges))
        self._waiting.append((question, answers))

        def tables() -> list[pd.DataFrame]:
            if any(answers is waiting for _, waiting in self._waiting):
                self._run()
            return [answer.table() for answer in answers]

        return tables

    def _run(self) -> None:
        questions = [question for question, _ in self._waiting]
        answers = [answer for _, own in self._waiting for answer in own]

        def tables_of(posts: pa.Table) -> Iterator[pd.DataFrame]:
            shard = Shard(posts)
            return (table for question in questions for table in question(shard))

        def answer_all(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            if posts := list(batches):
                for number, table in enumerate(tables_of(pa.Table.from_batches(posts))):
                    yield pa.record_batch([[number], [_packed(table)]], ["number", "table"])

        found = self._posts.mapInArrow(answer_all, "number long, table binary")
        if self._shards <= _SHARDS_AT_ONCE:
            rows = iter(found.collect())
        else:  # the shuffle has all tasks run at once, though the driver takes a few answers at a time
            rows = found.repartition(self._shards // _SHARDS_AT_ONCE + 1).toLocalIterator()
        for number, packed in rows:
            answers[number].add(pa.ipc.open_stream(packed).read_all().to_pandas())
        if not any(answer.tables for answer in answers):
            nothing = tables_of(to_arrow_schema(self._posts.schema).empty_table())
            for answer, table in zip(answers, nothing, strict=True):
                answer.add(table)
        self._waiting = []


class _Answer:
    def __init__(self, merge: Merge) -> None:
        self._merge = merge
        self.tables: list[pd.DataFrame] = []

    def add(self, table: pd.DataFrame) -> None:
        self.tables.append(table)
        if sum(map(len, self.tables[1:])) > max(len(self.tables[0]), _ROWS_WORTH_MERGING):
            self.table()

    def table(self) -> pd.DataFrame:
        filled = [table for table in self.tables if len(table)] or self.tables[:1]
        self.tables = [self._merge(pd.concat(filled, ignore_index=True)).reset_index(drop=True)]
        return self.tables[0]


def _packed(table: pd.DataFrame) -> bytes:
    rows, sink = pa.Table.from_pandas(table, preserve_index=False, nthreads=1), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, rows.schema, options=pa.ipc.IpcWriteOptions(compression="lz4")) as stream:
        stream.write_table(rows)
    return sink.getvalue().to_pybytes()
