import csv

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcn_lib.errors import InputError
from mcn_lib.files import is_rounded_id, read_records


def records(path):
    return list(read_records(path, "The table", ["concept_id", "name"]))


def names(tmp_path, text, name="table.tsv"):
    (tmp_path / name).write_bytes(text.encode())
    return {row["concept_id"]: row["name"] for _, row in records(tmp_path / name)}


@pytest.mark.parametrize("name", ["table.csv", "table.tsv", "table.txt"])
@pytest.mark.parametrize(
    "text",
    [
        'concept_id,name\n1,"Pain, dull"\n2,NA\n',
        "\ufeffConcept ID;Name\r\n1;Pain, dull\r\n;\r\n\r\n2;NA",
        "sep=;\nconceptId;NAME;;\n1;Pain, dull;;\n2;NA\n",
        "Our terms, by name\nExported\t2024\n\nname\tconcept_id\nPain, dull\t1\nNA\t2\n",
        'concept_id, name\n1, "Pain, dull"\n2, NA\n',
        "concept_id|name\n1|Pain, dull\nconcept_id|name\n2|NA\n",
        '"concept_id","name"\r"1","Pain, dull"\r"2","NA"\r',
    ],
)
def test_tables_as_saved_read_alike(tmp_path, text, name):
    assert names(tmp_path, text, name) == {"1": "Pain, dull", "2": "NA"}


@pytest.mark.parametrize(
    "terms",
    [['"Flat" mood', "Rash"], ['"Pins', "Rash", 'Over 6"'], ['"Open', "Rash"], ['Lump of 2"', 'The "blues"']],
)
def test_raw_quotes_in_a_tsv_are_text(tmp_path, terms):
    text = "concept_id\tname\n" + "".join(f"{number}\t{term}\n" for number, term in enumerate(terms))
    assert list(names(tmp_path, text).values()) == terms


@given(
    st.lists(st.text('a,;|"\n é', min_size=1).filter(str.strip), max_size=6),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_a_csv_writer_wrote_comes_back(tmp_path_factory, terms, delimiter, quoting):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with path.open("w", newline="", encoding="utf-8") as stream:
        writer = csv.writer(stream, delimiter=delimiter, quoting=quoting)
        writer.writerows([("concept_id", "name"), *enumerate(terms)])
    assert [row["name"] for _, row in records(path)] == terms


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "has no column concept_id, name"),
        ("concept_id,label\n1,Rash\n", "has no column name"),
        ("concept_id,name,Name\n1,Rash,Itch\n", "more than one column name"),
        ('concept_id,name\n1,"a\nb"\n2,Pain, dull\n', "line 4, has more cells"),
        ('concept_id,name\n1,"Pain\n2,Rash\n', "line 2, is cut short, or has a quote"),
        ('concept_id,name\n1,"Pain\n2,"Rash"\n', "line 2, has a quote"),
        ("concept_id,name,parents\nC1,Head\nache,C2\n", "line 2, has a line break"),
        (
            "concept_id,name\n25064002,Ache\n10629511000119100,Rash\n1088851000119100,Itch\n",
            "turned to zeros",
        ),
    ],
)
def test_faults_are_named(tmp_path, text, cause):
    with pytest.raises(InputError, match=rf"table\.csv.*{cause}"):
        names(tmp_path, text, "table.csv")


def test_a_workbook_reads_as_it_shows(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["About this file"])
    sheet = workbook.create_sheet("Terms")
    for row in (["Terms"], [], ["Concept ID", "Name"], [7.0, "NA"], [], [42, "a_x000D_\nb"], [1.23e17, "c"]):
        sheet.append(row)
    sheet["A6"].number_format = "00000"
    workbook.save(path := tmp_path / "table.xlsx")
    assert [(line, *row.values()) for line, row in records(path)] == [
        (4, "7", "NA"),
        (6, "00042", "a\r\nb"),
        (7, "1.23000000000000E+17", "c"),
    ]
    workbook.copy_worksheet(sheet)
    workbook.save(path)
    with pytest.raises(InputError, match=r"several sheets.*Terms, Terms Copy"):
        records(path)


@pytest.mark.parametrize(("name", "cause"), [("table.xlsx", "no xlsx workbook"), ("table.xls", "Save it as")])
def test_what_is_no_workbook_is_refused(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        names(tmp_path, "concept_id,name\n", name)


def test_rounded_ids_are_told_from_real_ones():
    assert all(map(is_rounded_id, ["1.23E+17", "1,23E+17", "9E+17", "1.5e17"]))
    assert not any(map(is_rounded_id, ["1e5", "E11.9", "250.0", "900000000000013009", "1E50.0"]))
