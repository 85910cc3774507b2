"""The tables PERSON, NOTE and NOTE_NLP of the OMOP Common Data Model 5.4."""

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from mcn_lib.reporting.copies import utc_day
from mcn_lib.reporting.omop_ids import id_key, registered_ids
from mcn_lib.reporting.passages import with_passages
from mcn_lib.reporting.study import Study
from mcn_lib.scoring.record import Record
from mcn_lib.terminology import Concept
from mcn_lib.terminology.omop import ENGLISH

_PATIENT_SELF_REPORT, _UTF_8, _FEMALE, _MALE, _NO_CONCEPT = 32865, 32678, 8532, 8507, 0
_UNKNOWN_YEAR = 0
_LONGEST_VALUE, _LONGEST_SOURCE_VALUE = 250, 50
_BEFORE_A_TERM = 80
_AFTER_THE_TITLE = "\n\n"
# A spreadsheet's guard would put a quote before a cell that starts so.
_FORMULA_START = r"(?U)^(?:[\s\x1c-\x1f]*[=+\-@＝＋－＠]|[\t\r])"
_FORMULA_MARKS = r"(?U)^[\s\x1c-\x1f=+\-@＝＋－＠]+"
# PostgreSQL stores no NUL, and psql takes a line of `\.` for the end of the file, even inside quotes.
_UNLOADABLE = r"\x00|(?m)^\\(?=\.$)"
_AGE = r"(?i)^(\d{1,3})(?:\.0+)?(?:\s*(?:-|–|to)\s*(\d{1,3}))?\s*(?:y|yo|yrs?|years?(?: old)?)?$"
_OLDEST = 120


def tables(study: Study) -> dict[str, DataFrame]:
    """In the order in which they load."""
    posts = _posts(study)
    mentions = _mentions(posts)
    keys = posts.select(F.explode(F.array("note_key", "person_key")).alias("id_key"))
    ids = registered_ids(keys.union(mentions.select("note_nlp_key")), Record(study.out).folder / "omop_ids")

    def with_ids(frame: DataFrame, *names: str) -> DataFrame:
        for name in names:
            frame = frame.join(ids.toDF(f"{name}_key", f"{name}_id"), f"{name}_key").drop(f"{name}_key")
        return frame

    notes = with_ids(posts, "note")
    return {
        "person": _person(with_ids(posts, "person")).orderBy(F.desc("person_id")),
        "note": _note(with_ids(notes, "person")).orderBy(F.desc("note_id")),
        "note_nlp": _note_nlp(with_ids(mentions, "note", "note_nlp"), notes, study).orderBy(
            F.desc("note_nlp_id")
        ),
        "note_post": notes.select("note_id", "site", "post_id", "url").orderBy(F.desc("note_id")),
    }


def _posts(study: Study) -> DataFrame:
    runs = [(run.run, int(run.finished.timestamp()), f"mcn {run.mcn_version}") for run in study.manifest.runs]
    scored = study.spark.createDataFrame(runs, "read_in_run int, scored long, system string")
    heading = F.when(F.length("title") > 0, F.concat("title", F.lit(_AFTER_THE_TITLE))).otherwise("")
    whole = _loadable(F.concat_ws("", heading, "text"))
    # The guard is made part of the note, so that the offsets count it in every format.
    guard = F.when(whole.rlike(_FORMULA_START) & F.lit(study.settings.guard_formulas), "'").otherwise("")
    by_author = F.when(F.col("author").isNotNull(), id_key("author", "author"))
    return study.stored.join(F.broadcast(scored), "read_in_run").withColumns(
        {
            "note_key": id_key("note", "site", "post_id"),
            "person_key": by_author.otherwise(id_key("writer", "site", "post_id")),
            "note_text": F.concat(guard, whole),
            "title_start": F.length(guard),
            "text_start": F.length(guard) + F.length(heading),
        }
    )


def _mentions(posts: DataFrame) -> DataFrame:
    return (
        posts.select("note_key", "title_start", "text_start", "scored", "system", F.posexplode("mentions"))
        .select("*", "col.*")
        .withColumn(
            "note_nlp_key", id_key("mention", "note_key", "pos", "field", "start", "end", "concept_id")
        )
        .drop("col", "candidates")
    )


def _loadable(text: Column | str) -> Column:
    return F.regexp_replace(text, _UNLOADABLE, " ")


def _person(posts: DataFrame) -> DataFrame:
    """The year of birth is from the latest post that gives one. Posts that disagree on the sex give none."""
    youngest, oldest = (F.nullif(F.regexp_extract("age", _AGE, n), F.lit("")).cast("int") for n in (1, 2))
    age = F.floor((youngest + F.coalesce(oldest, youngest)) / 2)
    born = F.when(age <= _OLDEST, F.year(utc_day("unix_seconds(date)")) - age)
    sex = F.lower("sex")
    gender = F.when(sex.isin("f", "female", "woman"), _FEMALE).when(sex.isin("m", "male", "man"), _MALE)

    def latest(value: Column) -> Column:
        return F.max(F.when(value.isNotNull(), F.struct("date", value.alias("value"))))["value"]

    def source_value(text: Column) -> Column:
        return F.substring(_loadable(text), 1, _LONGEST_SOURCE_VALUE)

    people = posts.groupBy("person_id").agg(
        F.when(F.min(gender) == F.max(gender), F.min(gender)).alias("gender"),
        latest(born).alias("born"),
        latest(F.col("age")).alias("age"),
        latest(F.col("sex")).alias("sex"),
    )
    return people.select(
        "person_id",
        F.coalesce("gender", F.lit(_NO_CONCEPT)).alias("gender_concept_id"),
        F.coalesce("born", F.lit(_UNKNOWN_YEAR)).cast("int").alias("year_of_birth"),
        *_empty("int", "month_of_birth", "day_of_birth"),
        *_empty("timestamp", "birth_datetime"),
        F.lit(_NO_CONCEPT).alias("race_concept_id"),
        F.lit(_NO_CONCEPT).alias("ethnicity_concept_id"),
        *_empty("int", "location_id", "provider_id", "care_site_id"),
        source_value(F.concat_ws(", aged ", F.lit("forum writer"), "age")).alias("person_source_value"),
        source_value(F.col("sex")).alias("gender_source_value"),
        *_empty("int", "gender_source_concept_id"),
        *_empty("string", "race_source_value"),
        *_empty("int", "race_source_concept_id"),
        *_empty("string", "ethnicity_source_value"),
        *_empty("int", "ethnicity_source_concept_id"),
    )


def _note(notes: DataFrame) -> DataFrame:
    return notes.select(
        "note_id",
        "person_id",
        utc_day("coalesce(unix_seconds(date), scored)").alias("note_date"),
        F.col("date").alias("note_datetime"),
        F.lit(_PATIENT_SELF_REPORT).alias("note_type_concept_id"),
        F.lit(_NO_CONCEPT).alias("note_class_concept_id"),
        F.substring(F.regexp_replace(_loadable("title"), _FORMULA_MARKS, ""), 1, _LONGEST_VALUE).alias(
            "note_title"
        ),
        "note_text",
        F.lit(_UTF_8).alias("encoding_concept_id"),
        F.when(F.col("english"), int(ENGLISH)).otherwise(_NO_CONCEPT).alias("language_concept_id"),
        *_empty("int", "provider_id", "visit_occurrence_id", "visit_detail_id"),
        F.expr("if(date is null, 'forum post, date unknown', 'forum post')").alias("note_source_value"),
        *_empty("int", "note_event_id", "note_event_field_concept_id"),
    )


def _note_nlp(mentions: DataFrame, notes: DataFrame, study: Study) -> DataFrame:
    ids = study.stored.select(F.explode("mentions.concept_id")).distinct().collect()
    rows = [(id_, *_omop_ids(study.terminology.by_id[id_])) for (id_,) in ids]
    concepts = study.spark.createDataFrame(rows, "concept_id string, standard int, source int")
    term = F.regexp_replace(_loadable("text"), _FORMULA_MARKS, "")
    start = F.expr("start + if(field = 'text', text_start, title_start)")
    placed = mentions.withColumns({"offset": start + F.length("text") - F.length(term), "text": term})
    opening = f"greatest(`offset` - {_BEFORE_A_TERM}, 0)"
    texts = notes.selectExpr("note_id", "note_text as whole")
    quoted = with_passages(placed, texts, snippet=(opening, f"{opening} + {_LONGEST_VALUE}"))
    modifiers = F.format_string(
        "Negation=%s;Subject=%s;Conditional=%s;Concept=%s;Score=%s",
        *("negated", F.expr("if(experiencer = 'self', 'patient', 'other')"), "hypothetical", "concept_id"),
        F.round("score", 3).cast("string"),
    )
    return quoted.join(F.broadcast(concepts), "concept_id").select(
        "note_nlp_id",
        "note_id",
        *_empty("int", "section_concept_id"),
        F.regexp_replace("snippet", _FORMULA_MARKS, "").alias("snippet"),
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
