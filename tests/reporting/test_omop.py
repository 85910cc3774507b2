import csv
import json
import os
import shutil
import subprocess
import tempfile
from contextlib import closing
from datetime import UTC, date, datetime
from pathlib import Path

import pytest

from mcn_lib import InputError, Results
from mcn_lib.files import storage
from mcn_lib.reporting import omop_ids

# From OHDSI's field list and PostgreSQL DDL of CDM 5.4: each field's name and type, with a star if it is required.
CDM = {
    "person": """person_id:integer* gender_concept_id:integer* year_of_birth:integer* month_of_birth:integer
        day_of_birth:integer birth_datetime:datetime race_concept_id:integer* ethnicity_concept_id:integer*
        location_id:integer provider_id:integer care_site_id:integer person_source_value:50 gender_source_value:50
        gender_source_concept_id:integer race_source_value:50 race_source_concept_id:integer
        ethnicity_source_value:50 ethnicity_source_concept_id:integer""",
    "note": """note_id:integer* person_id:integer* note_date:date* note_datetime:datetime
        note_type_concept_id:integer* note_class_concept_id:integer* note_title:250 note_text:MAX*
        encoding_concept_id:integer* language_concept_id:integer* provider_id:integer visit_occurrence_id:integer
        visit_detail_id:integer note_source_value:50 note_event_id:integer note_event_field_concept_id:integer""",
    "note_nlp": """note_nlp_id:integer* note_id:integer* section_concept_id:integer snippet:250 offset:50
        lexical_variant:250* note_nlp_concept_id:integer note_nlp_source_concept_id:integer nlp_system:250
        nlp_date:date* nlp_datetime:datetime term_exists:1 term_temporal:50 term_modifiers:2000""",
}
FIELDS = {table: dict(field.split(":") for field in listed.split()) for table, listed in CDM.items()}
SPARK_TYPES = {"integer": "int", "date": "date", "datetime": "timestamp"}
SQL_TYPES = {"integer": "integer", "date": "date", "datetime": "timestamp", "MAX": "text"}


def create_table(table):
    columns = []
    for field, written in FIELDS[table].items():
        kind = written.rstrip("*")
        columns.append(
            f'"{field}" {SQL_TYPES.get(kind, f"varchar({kind})")}' + " not null" * (kind != written)
        )
    keys = {"note": "person", "note_nlp": "note"}
    foreign = [f"foreign key ({keys[table]}_id) references {keys[table]}"] if table in keys else []
    return f"create table {table} ({', '.join([*columns, f'primary key ({table}_id)', *foreign])})"


@pytest.fixture
def psql():
    """A server of its own, which listens only on a socket in its folder. PostgreSQL refuses to run as root."""
    if not (servers := sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))):
        pytest.skip("Debian's package postgresql is not installed")
    programs = servers[-1].parent
    user = "postgres" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        if user:
            shutil.chown(folder, user)

        def server(program, *arguments):
            subprocess.run([programs / program, "-D", "data", *arguments], cwd=folder, user=user, check=True)

        def run(command):
            client = [
                programs / "psql",
                "-h",
                folder,
                "-p",
                "5432",
                "-U",
                "mcn",
                "-XAt",
                "postgres",
                "-c",
                command,
            ]
            return subprocess.run(client, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout

        server("initdb", "-U", "mcn", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        server("pg_ctl", "-l", "log", "-o", f"-c listen_addresses= -k {folder} -p 5432", "start")
        try:
            yield run
        finally:
            server("pg_ctl", "-m", "immediate", "stop")


def test_the_tables_follow_the_published_fields(results):
    tables = results.omop()
    for name, fields in FIELDS.items():
        assert tables[name].dtypes == [
            (f, SPARK_TYPES.get(k.rstrip("*"), "string")) for f, k in fields.items()
        ]
    rows = {name: table.collect() for name, table in tables.items()}
    notes = {post.post_id: note for post, note in zip(rows["note_post"], rows["note"], strict=True)}
    assert (len(rows["person"]), len(notes), len(rows["note_nlp"])) == (7 + 2, 13, 21)
    assert sorted(row[0] for name in FIELDS for row in rows[name]) == list(range(-9 - 13 - 21, 0))
    assert notes["z1"].person_id == notes["z2"].person_id
    assert notes["z2"].note_date == date(2024, 1, 31)
    undated = notes["z5"]
    assert (undated.note_date, undated.note_datetime) == (date(2025, 6, 7), None)
    assert undated.note_source_value == "forum post, date unknown"
    terms = (term for term in rows["note_nlp"] if term.note_id == undated.note_id)
    cured, denied = sorted(terms, key=lambda term: int(term.offset))
    assert (cured.term_exists, cured.note_nlp_concept_id) == ("Y", 0)
    assert (denied.term_exists, denied.note_nlp_concept_id) == ("N", 31967)
    assert denied.term_modifiers.startswith("Negation=true;Subject=patient;Conditional=false;Concept=nausea;")


def test_the_default_csv_loads_beside_a_real_patient(spark, cli, scored, marked, psql, tmp_path):
    may = datetime(2024, 5, 1, tzinfo=UTC)
    posts = [
        marked("=1+1 🤢 it gave me [nausea]", author="ann", age="35-44", sex="Female", date=may),
        marked(
            'A "[rash]",\r\n\\.\nthen\0 ' + "- " * 60 + "[pain]",
            title="-" + "é" * 300 + " [rash]",
            author="ann",
        ),
        marked("\t[headache]", age="61", sex="M", date=may),
        marked("Fine", age="75 or over", sex="non-binary", date=may),
        marked("Fine", author="bob", age="6 months", sex="f", date=may),
        marked("Fine", author="bob", sex="m"),
    ]
    out = scored([post | {"post_id": str(number)} for number, post in enumerate(posts)])
    cli("export", "omop", "--scores", out, "--out", tmp_path)

    psql(";".join(map(create_table, FIELDS)))
    psql("insert into person values (1, 8507, 1950, null, null, null, 0, 0)")
    for table in FIELDS:
        psql(f"\\copy {table} from '{tmp_path / table}.csv' with (format csv, header, encoding 'utf8')")
        with open(tmp_path / f"{table}.csv", encoding="utf-8-sig", newline="") as file:
            texts = [cell for row in csv.reader(file) for cell in row if not cell.lstrip("-").isdigit()]
        assert not any(text.lstrip().startswith(("=", "+", "-", "@")) for text in texts)

    def select(query):
        return [tuple(row.values()) for row in json.loads(psql(f"select json_agg(q) from ({query}) q"))]

    quoted = select(
        """select lexical_variant, substr(note_text, "offset"::int + 1, length(lexical_variant)),
        strpos(snippet, lexical_variant) > 0 as is_in_snippet from note_nlp join note using (note_id) order by 1"""
    )
    assert quoted == [(term, term, True) for term in ("headache", "nausea", "pain", "rash", "rash")]
    people = select(
        """select year_of_birth, gender_concept_id, person_source_value, count(note_id)
        from person left join note using (person_id) group by person_id order by 1, 3"""
    )
    assert people == [
        (0, 0, "forum writer, aged 6 months", 2),
        (0, 0, "forum writer, aged 75 or over", 1),
        (1950, 8507, None, 0),
        (1963, 8507, "forum writer, aged 61", 1),
        (1985, 8532, "forum writer, aged 35-44", 2),
    ]


def test_ids_stay_as_posts_come_and_go(spark, scored, marked):
    def ids(out):
        with closing(Results.load(spark, out)) as results:
            tables = results.omop()
            joined = tables["note_post"].join(tables["note"], "note_id").join(tables["note_nlp"], "note_id")
            return {
                post: own for post, *own in joined["post_id", "person_id", "note_id", "note_nlp_id"].collect()
            }

    def night(**authors):
        return scored([marked("A [rash]", post_id=id_, author=author) for id_, author in authors.items()])

    first, second = night(b="ann", c="ann", d=None), night(a="bob", c="ann", d=None, e="ann")
    before = ids(first)
    shutil.copytree(first / "_record/omop_ids", second / "_record/omop_ids")
    after = ids(second)
    assert (after["c"], after["d"], after["e"][0]) == (before["c"], before["d"], before["b"][0])
    assert sorted([*after["a"], *after["e"][1:]]) == list(range(-13, -8))


def test_a_damaged_or_full_register_is_refused(spark, tmp_path, monkeypatch):
    def register(count):
        keys = spark.range(count).select(omop_ids.id_key("note", "id").alias("id_key"))
        return omop_ids.registered_ids(keys, storage.locate(tmp_path))

    monkeypatch.setattr(omop_ids, "MOST_IDS", 3)
    assert register(3).count() == 3
    with pytest.raises(InputError, match="no 32-bit ids left"):
        register(4)
    next(tmp_path.glob("*/*.parquet")).unlink()
    with pytest.raises(InputError, match="is damaged"):
        register(3)
