"""The tables NOTE and NOTE_NLP of the OMOP Common Data Model 5.4."""

from collections.abc import Iterable
from itertools import accumulate

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from mcn_lib.reporting.linked import utc_day
from mcn_lib.reporting.passages import with_passages
from mcn_lib.reporting.study import Study
from mcn_lib.scoring.ledger import post_key
from mcn_lib.terminology import Concept
from mcn_lib.terminology.omop import ENGLISH

_PATIENT_SELF_REPORT, _UTF_8, _NO_CONCEPT = 32865, 32678, 0
_LONGEST_VALUE = 250
_BEFORE_A_TERM = 80
_AFTER_THE_TITLE = "\n\n"


def tables(study: Study) -> dict[str, DataFrame]:
    notes = _notes(study)
    writer = Window.partitionBy(F.col("author").isNull(), F.coalesce("author", post_key()))
    with_people = notes.withColumn("person_id", F.min("note_id").over(writer))
    return {
        "note": _note(with_people).orderBy("note_id"),
        "note_nlp": _note_nlp(notes, study).orderBy("note_nlp_id"),
        "note_post": notes.select("note_id", "site", "post_id", "url").orderBy("note_id"),
    }


def _notes(study: Study) -> DataFrame:
    """The model's ids are 32-bit integers, too short for a hash. Each part is numbered on from the one before."""
    parts = study.manifest.parts
    starts = zip(
        parts,
        _starts(p.posts for p in parts.values()),
        _starts(p.mentions for p in parts.values()),
        strict=False,
    )
    runs = [(run.run, int(run.finished.timestamp()), f"mcn {run.mcn_version}") for run in study.manifest.runs]
    create = study.spark.createDataFrame
    posts = study.stored.join(
        F.broadcast(create(list(starts), "in_part int, posts int, before int")), "in_part"
    )
    posts = posts.join(
        F.broadcast(create(runs, "read_in_run int, scored long, system string")), "read_in_run"
    )
    in_part = Window.partitionBy("in_part").orderBy("site", "post_id")
    heading = F.when(F.length("title") > 0, F.concat("title", F.lit(_AFTER_THE_TITLE))).otherwise("")
    return posts.withColumns(
        {
            "note_id": F.col("posts") + F.row_number().over(in_part),
            "before": F.col("before") + F.sum(F.size("mentions")).over(in_part) - F.size("mentions"),
            "note_text": F.concat_ws("", heading, "text"),
            "text_start": F.length(heading),
        }
    )


def _starts(sizes: Iterable[int]) -> Iterable[int]:
    return accumulate(sizes, initial=0)


def _note(notes: DataFrame) -> DataFrame:
    return notes.select(
        "note_id",
        "person_id",
        utc_day("coalesce(unix_seconds(date), scored)").alias("note_date"),
        F.col("date").alias("note_datetime"),
        F.lit(_PATIENT_SELF_REPORT).alias("note_type_concept_id"),
        F.lit(_NO_CONCEPT).alias("note_class_concept_id"),
        F.substring("title", 1, _LONGEST_VALUE).alias("note_title"),
        "note_text",
        F.lit(_UTF_8).alias("encoding_concept_id"),
        F.when(F.col("english"), int(ENGLISH)).otherwise(_NO_CONCEPT).alias("language_concept_id"),
        *_empty("int", "provider_id", "visit_occurrence_id", "visit_detail_id"),
        F.expr("if(date is null, 'forum post, date unknown', 'forum post')").alias("note_source_value"),
        *_empty("int", "note_event_id", "note_event_field_concept_id"),
    )


def _note_nlp(notes: DataFrame, study: Study) -> DataFrame:
    ids = study.stored.select(F.explode("mentions.concept_id")).distinct().collect()
    rows = [(id_, *_omop_ids(study.terminology.by_id[id_])) for (id_,) in ids]
    concepts = study.spark.createDataFrame(rows, "concept_id string, standard int, source int")
    placed = (
        notes.select("note_id", "text_start", "before", "scored", "system", F.posexplode("mentions"))
        .select("*", "col.*")
        .withColumn("offset", F.expr("start + if(field = 'text', text_start, 0)"))
        .drop("col", "candidates")
    )
    opening = f"greatest(`offset` - {_BEFORE_A_TERM}, 0)"
    texts = notes.selectExpr("note_id", "note_text as whole")
    quoted = with_passages(placed, texts, snippet=(opening, f"{opening} + {_LONGEST_VALUE}"))
    mentions = quoted.join(F.broadcast(concepts), "concept_id")
    modifiers = F.format_string(
        "Negation=%s;Subject=%s;Conditional=%s;Concept=%s;Score=%s",
        *("negated", F.expr("if(experiencer = 'self', 'patient', 'other')"), "hypothetical", "concept_id"),
        F.round("score", 3).cast("string"),
    )
    return mentions.select(
        F.expr("cast(before + pos + 1 as int)").alias("note_nlp_id"),
        "note_id",
        *_empty("int", "section_concept_id"),
        "snippet",
        F.col("offset").cast("string"),
        F.substring("text", 1, _LONGEST_VALUE).alias("lexical_variant"),
        F.col("standard").alias("note_nlp_concept_id"),
        F.col("source").alias("note_nlp_source_concept_id"),
        F.concat_ws(", model ", "system", "model_id").alias("nlp_system"),
        utc_day("scored").alias("nlp_date"),
        F.expr("timestamp_seconds(scored)").alias("nlp_datetime"),
        F.expr("if(negated or hypothetical or experiencer != 'self', 'N', 'Y')").alias("term_exists"),
        *_empty("string", "term_temporal"),
        modifiers.alias("term_modifiers"),
    )


def _omop_ids(concept: Concept) -> tuple[int, int]:
    """A concept that maps to several standard ones has none here, and the source id leads to them."""
    standard = concept.omop_standard_ids
    return int(standard[0]) if len(standard) == 1 else _NO_CONCEPT, int(concept.omop_id or _NO_CONCEPT)


def _empty(kind: str, *names: str) -> list[Column]:
    return [F.lit(None).cast(kind).alias(name) for name in names]
