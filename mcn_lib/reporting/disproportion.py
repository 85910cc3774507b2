"""How much more often a drug's cases have a concept than other drugs' cases do.

A case is one reporter's account of a drug. Their later posts on it are follow-ups, which add to the first.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from mcn_lib.reporting import measures

SIZES = ("cases", "total_cases", "comparator_cases", "comparator_total_cases")
MEASURES = tuple(f"{name}{bound}" for name in ("ror", "prr", "ic") for bound in ("", "_low", "_high"))

_COUNTS = pa.schema(
    {
        "drug": pa.string(),
        "concept_id": pa.string(),
        **dict.fromkeys(SIZES, pa.int64()),
        "expected": pa.float64(),
    }
)
_TABLE = pa.schema([*_COUNTS, *((name, pa.float64()) for name in MEASURES)])


class _Tally(NamedTuple):
    """Cases by stratum."""

    own: dict[str, dict[int, int]]
    compared: dict[int, int]
    shared: dict[str, dict[int, int]]
    """Those among `compared` that are also cases of the drug, and so are on its side alone."""

    @classmethod
    def of(cls, rows: Iterable[Mapping[str, Any]]) -> "_Tally":
        tally = cls(defaultdict(dict), {}, defaultdict(dict))
        for row in rows:
            if row["drug"] is None:
                tally.compared[row["stratum"]] = row["compared"]
            else:
                tally.own[row["drug"]][row["stratum"]] = row["own"]
                tally.shared[row["drug"]][row["stratum"]] = row["compared"]
        return tally

    def sides(self, drug: str, stratum: int) -> tuple[int, int]:
        return self.own[drug].get(stratum, 0), self.compared.get(stratum, 0) - self.shared[drug].get(
            stratum, 0
        )

    def totals(self) -> dict[str, tuple[int, int]]:
        compared = sum(self.compared.values())
        return {
            d: (sum(own.values()), compared - sum(self.shared[d].values())) for d, own in self.own.items()
        }


def disproportion(hits: DataFrame, strata: Sequence[str], comparator: Sequence[str]) -> DataFrame:
    """For each drug and concept, `SIZES`, `expected` and `MEASURES`. Only posts with one of `hits` are cases."""

    def tallied(cases: DataFrame, having: Column, *keys: str) -> DataFrame:
        """A row with no drug is for all of them."""
        is_compared = (
            F.arrays_overlap(having, F.array(*map(F.lit, comparator))) if comparator else F.lit(True)
        )
        rows = cases.withColumn("drug", F.explode(F.expr("concat(array(null), map_keys(of_drug))")))
        own = F.array_contains(having, F.col("drug"))
        counts = (
            F.count(F.when(holds, 1)).alias(name) for name, holds in (("own", own), ("compared", is_compared))
        )
        return rows.groupBy(*keys, "drug", "stratum").agg(*counts)

    cases = _cases(hits, strata)
    everything = _Tally.of(row.asDict() for row in tallied(cases, F.map_keys("of_drug")).collect())
    by_concept = cases.withColumn(
        "concept_id", F.explode(F.expr("array_distinct(flatten(map_values(of_drug)))"))
    )
    having = F.expr("map_keys(map_filter(of_drug, (drug, concepts) -> array_contains(concepts, concept_id)))")
    concepts = (
        tallied(by_concept.withColumn("having", having), F.col("having"), "concept_id")
        .groupBy("concept_id")
        .agg(F.collect_list(F.struct("drug", "stratum", "own", "compared")).alias("rows"))
    )

    def measure(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        totals = everything.totals()
        for batch in batches:
            rows = (row for concept in batch.to_pylist() for row in _counts(concept, everything, totals))
            yield _with_measures(pa.RecordBatch.from_pylist(list(rows), _COUNTS))

    return concepts.mapInArrow(measure, from_arrow_schema(_TABLE))


def _cases(hits: DataFrame, strata: Sequence[str]) -> DataFrame:
    """Each with its `stratum`, and the concepts `of_drug`, since one post may be the first on several."""
    stratum = F.xxhash64(F.lit(0), *strata).alias("stratum")
    accounts = hits.groupBy("reporter", "drug").agg(
        F.min(F.struct(F.isnull("day"), "day", "key", stratum)).alias("first"),
        F.collect_set("concept_id").alias("concepts"),
    )
    of_drug = F.map_from_entries(F.collect_list(F.struct("drug", "concepts")))
    return accounts.groupBy("first.key", "first.stratum").agg(of_drug.alias("of_drug"))


def _counts(
    concept: Mapping[str, Any], everything: _Tally, totals: Mapping[str, tuple[int, int]]
) -> Iterator[dict[str, Any]]:
    having = _Tally.of(concept["rows"])
    for drug, (cases, others) in having.totals().items():
        if cases:
            expected = sum(
                size * sum(having.sides(drug, stratum)) / sum(everything.sides(drug, stratum))
                for stratum, size in sorted(everything.own[drug].items())
            )
            sizes = dict(zip(SIZES, (cases, totals[drug][0], others, totals[drug][1]), strict=True))
            yield {"drug": drug, "concept_id": concept["concept_id"], **sizes, "expected": expected}


def _with_measures(counts: pa.RecordBatch) -> pa.RecordBatch:
    sizes = [counts[name].to_numpy() for name in SIZES]
    figures = (
        *measures.reporting_odds_ratio(*sizes),
        *measures.proportional_reporting_ratio(*sizes),
        *measures.information_component(sizes[0], counts["expected"].to_numpy()),
    )
    return pa.record_batch(
        [*counts.columns, *(pa.array(figure, from_pandas=True) for figure in figures)], _TABLE.names
    )
