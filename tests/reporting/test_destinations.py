import pytest

from mcn_lib import InputError
from mcn_lib.files import storage
from mcn_lib.reporting.destinations import check_report, exporting
from mcn_lib.reporting.page import page


def export(path, content):
    with exporting(storage.locate(path)) as draft:
        draft.write_text(content)


@pytest.mark.parametrize(
    ("arguments", "own"),
    [
        ("export counts --out own.csv", "own.csv"),
        ("export links --out own.xlsx", "own.xlsx"),
        ("export trends --out own.parquet", "own.parquet"),
        ("export counts --out own.parquet", "own.parquet/part-00000-1.snappy.parquet"),
        ("export labels --out labels.csv", "labels.csv"),
        ("export omop --out .", "note_nlp.csv"),
        ("export omop --format parquet --out .", "note.parquet/part-00000-1.snappy.parquet"),
        ("report --out index.html", "index.html"),
    ],
)
def test_a_users_own_file_is_never_replaced(cli, example_scores, tmp_path, monkeypatch, arguments, own):
    monkeypatch.chdir(tmp_path)
    (tmp_path / own).parent.mkdir(exist_ok=True)
    (tmp_path / own).write_text("mine")
    ended = cli(*arguments.split(), "--scores", example_scores, status=2)
    assert "something other than an earlier" in ended.stderr
    assert [path.read_text() for path in tmp_path.rglob("*") if path.is_file()] == ["mine"]


def test_an_export_is_replaced_until_somebody_edits_it(tmp_path):
    path = tmp_path / "new" / "counts.csv"
    for content in ("monday", "tuesday"):
        export(path, content)
        assert path.read_text() == content
    path.write_text("tuesday, with my notes")
    with pytest.raises(InputError, match="other than an earlier export"):
        export(path, "wednesday")


def test_a_failed_export_leaves_the_earlier_one(tmp_path):
    export(tmp_path / "counts.csv", "monday")
    with pytest.raises(UnicodeEncodeError):
        export(tmp_path / "counts.csv", "\ud800")
    assert (tmp_path / "counts.csv").read_text() == "monday"
    assert len(list(tmp_path.iterdir())) == 2


def test_a_report_may_replace_a_report(tmp_path):
    (tmp_path / "report.html").write_bytes(page({}, []))
    check_report(storage.locate(tmp_path / "report.html"))
