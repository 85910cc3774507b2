import openpyxl
import pytest

from mcn_lib.errors import InputError
from mcn_lib.evaluation.folds import read_folds
from mcn_lib.linking.examples import Example

EXAMPLES = [Example('felt "flat"', "1"), Example("NA", "2")]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("test_3.tsv", '"felt ""flat"""\t1\n NA \t 2\n'),
        ("test_3.tsv", '\ufefffelt "flat"\t1\t\r\n\t\r\nNA\t2\r\n'),
        ("test_3.csv", '"felt ""flat""";1\nNA;2\n'),
        ("test_3.tsv", 'Fold three\n\nConcept ID\tPhrase\n1\tfelt "flat"\n2\tNA\n'),
        ("Set.fold-3.test.txt", '1\tFlat affect\tfelt "flat"\n2\t"Low" sodium\tNA\n\n'),
    ],
)
def test_both_layouts_read_alike_however_saved(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    (tmp_path / name.replace("test", "train")).write_text("not read")
    assert read_folds(tmp_path) == {3: EXAMPLES}


def test_folds_come_in_order_of_number(tmp_path):
    for fold in (10, 2):
        (tmp_path / f"test_{fold}.tsv").write_text("sore\t1\n")
    assert list(read_folds(tmp_path)) == [2, 10]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"\n", "has no examples"),
        (b"sore\t1\ndizzy\n", "line 2, has no id"),
        (b"sore\t1\n\t2\n", "line 2, has no phrase"),
        (b"sore\t1\nsore\t1\t2\n", "line 2, has more cells"),
        (b"sore\t1.23E+17\n", "line 1, .*rounded"),
        (b"can\x92t sleep\t1\n", "line 1, .*--encoding"),
    ],
)
def test_faults_name_the_file_and_line(tmp_path, data, cause):
    (tmp_path / "test_0.tsv").write_bytes(data)
    with pytest.raises(InputError, match=rf"test_0\.tsv.*{cause}"):
        read_folds(tmp_path)


def test_the_encoding_can_be_named(tmp_path):
    (tmp_path / "test_0.tsv").write_bytes(b"can\x92t sleep\t1\n")
    assert read_folds(tmp_path, encoding="cp1252") == {0: [Example("can’t sleep", "1")]}


def test_a_folder_needs_one_test_file_a_fold(tmp_path):
    with pytest.raises(InputError, match="no folder"):
        read_folds(tmp_path / "missing")
    with pytest.raises(InputError, match="no test files"):
        read_folds(tmp_path)
    for name in ("test_0.tsv", "test_0.csv"):
        (tmp_path / name).write_text("sore\t1\n")
    with pytest.raises(InputError, match="second test file for fold 0"):
        read_folds(tmp_path)


@pytest.mark.parametrize("top", [[], [["Fold one"], ["phrase", "concept_id"]]])
def test_a_fold_saved_as_a_workbook_is_not_skipped(tmp_path, top):
    (tmp_path / "test_0.tsv").write_text("sore\t1\n")
    book = openpyxl.Workbook()
    for row in [*top, ["dizzy", 2]]:
        book.active.append(row)
    book.save(tmp_path / "test_1.xlsx")
    assert read_folds(tmp_path)[1] == [Example("dizzy", "2")]
    (tmp_path / "test_2.xls").touch()
    with pytest.raises(InputError, match=r"test_2\.xls.*Save it as xlsx"):
        read_folds(tmp_path)
