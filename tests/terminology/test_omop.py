import csv

import pytest

from mcn_lib.errors import InputError
from mcn_lib.terminology import Concept, Retired


def test_standard_concepts(load, release, noted):
    terminology = load(release("omop"))
    assert (terminology.name, terminology.release) == ("OMOP", "v5.0 01-JAN-31")
    assert [concept.name for concept in terminology.concepts] == ["Headache", '"Ache, any', "Head", "NA"]
    assert terminology.concepts[0] == Concept(
        "1",
        "Headache",
        ("Sore head",),
        ("2",),
        ("Condition", "Disorder"),
        attributes=(("Has finding site", "3"),),
        vocabulary="SNOMED",
        code="300",
        omop_id="1",
        omop_standard_ids=("1",),
    )
    assert list(terminology.edges()) == [("1", "2"), ("1", "3")]
    assert terminology.retired == (Retired("4", ("1",)),)
    assert noted(terminology, "edges to concepts that were") == noted(terminology, "edges to unknown") == 1


def test_source_codes_keep_the_omop_id(load, release):
    terminology = load(release("omop"), vocabularies=["SNOMED"], source_codes=True)
    assert [(c.concept_id, c.omop_id) for c in terminology.concepts] == [
        ("200", "2"),
        ("300", "1"),
        ("400", "3"),
    ]
    assert list(terminology.edges()) == [("300", "200"), ("300", "400")]
    assert terminology.current("600") == ("300",)


def test_named_vocabulary_keeps_concepts_that_are_not_standard(load, release):
    (concept,) = load(release("omop"), vocabularies=["MedDRA"]).concepts
    assert (concept.omop_id, concept.omop_standard_ids, concept.parents) == ("5", ("1",), ())


@pytest.mark.parametrize("delimiter", ",;")
def test_quoted_export_equals_the_download(load, release, delimiter):
    folder = release("omop")
    expected = load(folder)
    for file in folder.iterdir():
        header, *rows = (line.split("\t") for line in file.read_text().splitlines())
        with file.open("w", newline="") as stream:
            writer = csv.writer(stream, delimiter=delimiter, quoting=csv.QUOTE_ALL)
            writer.writerows([[name.upper() for name in header], *rows])
    assert load(folder) == expected


def test_rounded_code_is_refused(load, release):
    file = release("omop") / "CONCEPT.csv"
    file.write_text(file.read_text().replace("\t400\t", "\t4.1E+17\t"))
    with pytest.raises(InputError, match=r"CONCEPT\.csv, line 4: .*concept_code; a spreadsheet"):
        load(file.parent)


def test_a_row_with_a_tab_in_its_name_is_reported_and_the_rest_load(load, release, caplog):
    file = release("omop") / "CONCEPT.csv"
    whole = file.read_text()
    file.write_text(whole.replace("\tHead\t", "\tThe\thead\t"))
    assert [concept.name for concept in load(file.parent).concepts] == ["Headache", '"Ache, any', "NA"]
    assert "rows of CONCEPT.csv with a delimiter inside a cell, dropped: 3" in caplog.text
    file.write_text(whole.rstrip("\n") + "\n99\tCut sh")
    with pytest.raises(InputError, match="2 fields where"):
        load(file.parent)
