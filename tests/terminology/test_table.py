import openpyxl
import pytest

from mcn_lib.errors import InputError
from mcn_lib.files.storage import locate
from mcn_lib.terminology.concepts import Concept
from mcn_lib.terminology.table import read_table


def read(tmp_path, text, saved_as="utf-8", **options):
    (tmp_path / "terms.csv").write_bytes(text.encode(saved_as))
    return read_table(locate(tmp_path / "terms.csv"), **options).concepts


def test_every_column_is_read(tmp_path):
    text = (
        "Concept ID;Name;Synonyms;Parents;Semantic Type;Definition\n"
        "900000000000013009; Rash ;spots | NA||Rash;007;Finding;Red skin\n"
        "007;null\n"
    )
    assert read(tmp_path, text) == (
        Concept("007", "null"),
        Concept("900000000000013009", "Rash", ("spots", "NA"), ("007",), ("Finding",), "Red skin"),
    )


def test_what_pandas_and_pasting_change_is_undone(tmp_path):
    text = "concept_id,name,parents\n250.0,Cafe\u0301\u00a0 spots,932006.0\n"
    assert read(tmp_path, text) == (Concept("250.0", "Caf\u00e9 spots", parents=("932006",)),)


def test_a_concept_may_take_several_rows(tmp_path):
    text = "concept_id,name,synonym,parent\n1,Rash,spots,2\n1,Rash,hives,3\n1,Rash,spots,2\n"
    assert read(tmp_path, text) == (Concept("1", "Rash", ("spots", "hives"), ("2", "3")),)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("", "has no concepts"),
        ("1,Rash\n1,Itch", "line 3, repeats the id 1 of line 2"),
        ("1.23E+17,Rash", r"line 2, has the id 1\.23E\+17.*formatted as text"),
        ("1,Rash,2|9E+17", r"line 2, has the id 9E\+17"),
        (",Rash", "line 2, has no concept_id"),
        ('"932,006",Rash', "line 2, .*thousands separators"),
        ("900000000000013056.0,Rash", "line 2, .*rounded"),
        ("932'006,Rash", "line 2, .*thousands separators"),
        ('"932,006.00",Rash', "line 2, .*thousands separators"),
        ('"932.006,00",Rash', "line 2, .*thousands separators"),
        ("932.006,Rash\n12,Itch", r"932\.006.*terminology\.dotted_ids"),
        ("1,Rash,25.064.002", r"25\.064\.002.*terminology\.dotted_ids"),
        ("1,#N/A", "line 2, has the spreadsheet error"),
        ("1, ", "line 2, has no name"),
        ("1,#NAME?", "line 2, has the spreadsheet error"),
    ],
)
def test_faults_name_the_file_and_line(tmp_path, rows, cause):
    with pytest.raises(InputError, match=rf"terms\.csv.*{cause}"):
        read(tmp_path, f"concept_id,name,parents\n{rows}")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_must_be_named(tmp_path, encoding):
    text = "concept_id,name\n1,Ménière\n"
    assert read(tmp_path, text, encoding, encoding=encoding) == (Concept("1", "Ménière"),)
    with pytest.raises(InputError, match=r"terminology\.encoding"):
        read(tmp_path, text, encoding)


def test_points_that_belong_in_ids_are_kept(tmp_path):
    text = "concept_id,name\n932.006,Rash\n"
    assert read(tmp_path, text, dotted_ids=True)[0].concept_id == "932.006"
    assert [c.concept_id for c in read(tmp_path, f"{text}250.01,Itch")] == ["250.01", "932.006"]


def test_a_number_format_adds_nothing_to_an_id(tmp_path):
    text = "concept_id;name;parents\n932006,00;Rash;123456.00\n"
    assert read(tmp_path, text) == (Concept("932006", "Rash", parents=("123456",)),)


def test_a_cell_may_list_an_item_a_line(tmp_path):
    text = 'concept_id,name,synonyms,parents\n1,Rash,"red spots\r\nhives","2\n3"\n'
    assert read(tmp_path, text) == (Concept("1", "Rash", ("red spots", "hives"), ("2", "3")),)


def test_a_workbook_keeps_the_zeros_that_it_shows(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["concept_id", "name"])
    for row, (number, shown) in enumerate([(8.1, "000.00"), (250.125, "0.0"), (932006, "0.00")], 2):
        book.active.append([number, "Rash"])
        book.active.cell(row, 1).number_format = shown
    book.save(path := tmp_path / "terms.xlsx")
    assert list(read_table(locate(path)).by_id) == ["008.10", "250.125", "932006"]


def test_columns_that_are_not_read_are_listed(tmp_path):
    (path := tmp_path / "terms.csv").write_text("concept_id,name,Aliases,spare\n1,Rash,spots,\n")
    assert list(map(str, read_table(locate(path)).notes)) == ["columns with other names: aliases"]
