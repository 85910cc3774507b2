"""MetaMap's fielded (MMI) output, in place of the built-in linker.

The placeholders for a missing id are those seen in public programs that call MetaMap and MetaMapLite. Neither
was run.
"""

from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame, Row, SparkSession
from pyspark.sql import functions as F

from mcn_lib.errors import InputError
from mcn_lib.files import storage
from mcn_lib.terminology import Terminology
from mcn_lib.terminology.cuis import cui_pairs
from mcn_lib.terminology.umls import CUI

# Only the id and the CUI are needed. Both come before the fields that vary between versions of MetaMap, and
# the bracket of the semantic types marks the CUI off from a name that holds a pipe. pymetamap puts
# quotes around an id that is a string.
_CONCEPT_LINE = rf"^\x{{FEFF}}?\s*'?(\S.*?)'?\s*\|MMI\|[^|]*\|.*?\|({CUI})\|\["
_ABBREVIATION_LINE = r"^[^|]*\|(AA|UA)\|"
# What MetaMap and MetaMapLite write where the input had no ids.
_NO_ID = r"^(USER|0{8}|\d{8}\.(tx|TX)|0{5}\.txt)$"
_KINDS = ("concept_lines", "abbreviation_lines", "lines_without_id", "malformed_lines", "other_lines")


def metamap_links(
    spark: SparkSession, source: storage.Location, terminology: Terminology, mrconso: str | None = None
) -> tuple[DataFrame, dict[str, int]]:
    """Distinct (post_id, concept_id) rows, and counts of what was read and what could not be used.

    `source` is a file, folder or glob. A negated mention is a link too: its phrase still names the concept.
    """
    pairs = cui_pairs(terminology, mrconso)
    if not pairs:
        cause = f"{mrconso} holds none of its codes" if mrconso else "it has no cross-references to them"
        raise InputError(
            f"MetaMap's CUIs cannot be mapped to {terminology.name}: {cause}. "
            "Set linker.mrconso to an MRCONSO.RRF that includes its vocabulary."
        )
    lines = _lines(spark, source)
    # A row for each CUI, so its size is bounded by UMLS and not by the posts.
    tally = lines.groupBy("kind", "cui").count().collect()
    counts = _counts(tally, {cui for cui, _ in pairs})
    if not counts["concept_lines"]:
        if counts["lines_without_id"]:
            raise InputError(
                f"The MetaMap output {source} has no post ids. "
                "Give MetaMap lines of `id|text`, with its option --sldiID."
            )
        raise InputError(
            f"The MetaMap output {source} has no line of the form id|MMI|score|name|CUI|[types] "
            "in UTF-8. Run MetaMap with -N."
        )
    if counts["unmapped_lines"] == counts["concept_lines"]:
        raise InputError(
            f"None of the {counts['cuis']:,} CUIs in {source} maps to a concept of {terminology.name}. "
            "Check the terminology's filters, or set linker.mrconso to an MRCONSO.RRF with its vocabulary."
        )
    seen = {row.cui for row in tally}
    mapping = spark.createDataFrame(sorted(p for p in pairs if p[0] in seen), "cui string, concept_id string")
    mentions = lines.where(F.col("kind") == "concept_lines")
    return mentions.join(F.broadcast(mapping), "cui").select("post_id", "concept_id").distinct(), counts


def _lines(spark: SparkSession, source: storage.Location) -> DataFrame:
    """Each line that is not blank: its kind, and a concept line's post id and CUI."""
    path = storage.locate(source)
    uri = storage.spark_read_uri(path) if path.exists() else storage.spark_uri(path)
    try:
        text = spark.read.option("recursiveFileLookup", True).text(uri)
        _ = text.schema  # Spark Connect looks for the files only now
    except AnalysisException as error:
        raise InputError(f"The MetaMap output: there is no file at {path}.") from error
    line = F.col("value")
    post_id, cui = (F.regexp_extract(line, _CONCEPT_LINE, group) for group in (1, 2))
    kind = (
        F.when(post_id.rlike(_NO_ID), "lines_without_id")
        .when(cui != "", "concept_lines")
        .when(line.rlike(_ABBREVIATION_LINE), "abbreviation_lines")
        .when(line.contains("|MMI|"), "malformed_lines")
        .otherwise("other_lines")
    )
    return text.where(line.rlike(r"[^\s\x{FEFF}]")).select(
        kind.alias("kind"), post_id.alias("post_id"), cui.alias("cui")
    )


def _counts(tally: list[Row], mapped: set[str]) -> dict[str, int]:
    """The kinds of line add up to `lines`."""
    counts = dict.fromkeys(("lines", *_KINDS, "cuis", "unmapped_cuis", "unmapped_lines"), 0)
    for kind, cui, lines in tally:
        counts["lines"] += lines
        counts[kind] += lines
        if kind == "concept_lines":
            counts["cuis"] += 1
            if cui not in mapped:
                counts["unmapped_cuis"] += 1
                counts["unmapped_lines"] += lines
    return counts
