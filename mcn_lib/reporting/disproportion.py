"""How much more often a drug's cases have a concept than other drugs' cases do.

A case is one reporter's account of a drug. Their later posts on it are follow-ups, which add to the first.
"""

from collections.abc import Iterable, Iterator, Sequence

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import DoubleType, StructField, StructType

from mcn_lib.reporting import measures

SIZES = ("cases", "total_cases", "comparator_cases", "comparator_total_cases")
MEASURES = tuple(f"{name}{bound}" for name in ("ror", "prr", "ic") for bound in ("", "_low", "_high"))


def disproportion(hits: DataFrame, strata: Sequence[str], comparator: Sequence[str]) -> DataFrame:
    """For each drug and concept, `SIZES`, `expected` and `MEASURES`. Only posts with one of `hits` are cases.

    A case of both the drug and a comparator is on the drug's side alone.
    """

    def compares(drug: Column) -> Column:
        return drug.isin(list(comparator)) if comparator else drug.isNotNull()

    def count_if(condition: str) -> Column:
        return F.count(F.when(F.expr(condition), 1))

    stratum = F.xxhash64(F.lit(0), *strata).alias("stratum")
    accounts = hits.groupBy("reporter", "drug").agg(
        F.min(F.struct(F.isnull("day"), "day", "key", stratum)).alias("first"),
        F.collect_set("concept_id").alias("concepts"),
    )
    cases = (
        accounts.groupBy("first.key", "first.stratum")
        .agg(F.map_from_entries(F.collect_list(F.struct("drug", "concepts"))).alias("of_drug"))
        .withColumn("drugs", F.map_keys("of_drug"))
        .withColumn("compared", F.exists("drugs", compares))
    )
    # A row with no concept counts the cases themselves, so one pass gives totals and counts alike.
    concepts = F.expr("concat(array(null), array_distinct(flatten(map_values(of_drug))))")
    having = F.expr("filter(drugs, d -> concept_id is null or array_contains(of_drug[d], concept_id))")
    counted = (
        cases.withColumn("concept_id", F.explode(concepts))
        .withColumn("having", having)
        .withColumn("compared", F.exists("having", compares))
        .withColumn("drug", F.explode(F.expr("concat(array(null), drugs)")))
        .groupBy("drug", "concept_id", "stratum")
        .agg(count_if("array_contains(having, drug)").alias("own"), count_if("compared").alias("compared"))
    )
    return _with_measures(_tabled(counted))


def _tabled(counted: DataFrame) -> DataFrame:
    """The sizes over all strata, and the sum of each stratum's expected count."""

    def part(has_drug: bool, has_concept: bool, prefix: str) -> DataFrame:
        rows = counted.where(
            (F.col("drug").isNotNull() == has_drug) & (F.col("concept_id").isNotNull() == has_concept)
        )
        keys = [*["drug"] * has_drug, *["concept_id"] * has_concept, "stratum"]
        return rows.select(*keys, *(F.col(name).alias(f"{prefix}_{name}") for name in ("own", "compared")))

    pairs, drugs = part(True, True, "pair"), part(True, False, "drug")
    concepts, everything = part(False, True, "concept"), part(False, False, "all")
    reported = pairs.where("pair_own > 0").select("drug", "concept_id").distinct()
    in_strata = (
        reported.join(drugs.join(everything, "stratum"), "drug")
        .join(concepts, ["concept_id", "stratum"], "left")
        .join(pairs, ["drug", "concept_id", "stratum"], "left")
        .fillna(0)
    )
    share = "(pair_own + concept_compared - pair_compared) / (drug_own + all_compared - drug_compared)"
    summed = in_strata.groupBy("drug", "concept_id").agg(
        *(F.sum(name).alias(name) for name in ("pair_own", "pair_compared", "drug_own", "drug_compared")),
        F.sum(F.expr(f"drug_own * {share}")).alias("expected"),
    )
    of_concept = concepts.groupBy("concept_id").agg(F.sum("concept_compared").alias("concept_compared"))
    return (
        summed.join(of_concept, "concept_id")
        .crossJoin(everything.agg(F.sum("all_compared").alias("all_compared")))
        .selectExpr(
            *("drug", "concept_id", "pair_own as cases", "drug_own as total_cases"),
            "concept_compared - pair_compared as comparator_cases",
            "all_compared - drug_compared as comparator_total_cases",
            "expected",
        )
    )


def _with_measures(table: DataFrame) -> DataFrame:
    def measure(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            sizes = [batch[name].to_numpy() for name in SIZES]
            figures = (
                *measures.reporting_odds_ratio(*sizes),
                *measures.proportional_reporting_ratio(*sizes),
                *measures.information_component(sizes[0], batch["expected"].to_numpy()),
            )
            added = (pa.array(figure, from_pandas=True) for figure in figures)
            yield pa.record_batch([*batch.columns, *added], [*batch.schema.names, *MEASURES])

    return table.mapInArrow(
        measure, StructType([*table.schema, *(StructField(n, DoubleType()) for n in MEASURES)])
    )
