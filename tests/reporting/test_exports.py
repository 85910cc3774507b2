import csv
from contextlib import closing
from datetime import datetime

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.utils.escape import unescape

import mcn_lib
from mcn_lib import InputError
from mcn_lib.cli import main
from mcn_lib.files import storage
from mcn_lib.reporting import exports
from mcn_lib.reporting.spreadsheets import write_rows


def test_a_formula_and_a_long_id_stay_text(results, tmp_path):
    links = results.links("sertraline").persist()
    mcn_lib.export(links, tmp_path / "links.xlsx")
    header, *cells = openpyxl.load_workbook(tmp_path / "links.xlsx").active.rows
    by_post = {row[7].value: dict(zip(links.columns, row, strict=True)) for row in cells}
    assert [cell.value for cell in header] == links.columns
    assert {cell.data_type for row in cells for cell in row[:9]} == {"s"}
    assert by_post["z5"]["concept_id"].value == "900000000000013009"
    assert by_post["z2"]["date"].value == datetime(2024, 1, 31, 23, 30)
    links.unpersist()


def test_a_long_posts_links_quote_only_what_is_near(spark, scored, marked):
    text = "🤢 So" + " " * 50_000 + "[nausea] " * 2000
    post = marked(text, post_id="1", drug="Zoloft", title="A [rash]")
    with closing(mcn_lib.Results.load(spark, scored([post]))) as results:
        *links, title = results.links().collect()
    assert (title.text, title.sentence) == ("rash", "A rash")
    assert [link.text for link in links] == ["nausea"] * 2000
    assert max(len(link.sentence) for link in links) <= 510


@settings(max_examples=15)
@given(
    st.lists(
        st.text(min_size=1) | st.sampled_from(["=A1", " @x", "-1", "#N/A", "_x0041_", "a\r\nb\0"]), min_size=1
    )
)
def test_any_text_comes_back_from_a_spreadsheet(tmp_path_factory, texts):
    folder = storage.locate(tmp_path_factory.mktemp("sheets"))
    for name in ("a.xlsx", "a.csv"):
        write_rows(folder / name, ["text", "id", "change"], [(text, 2**62, -1.5) for text in texts])
    _, *rows = openpyxl.load_workbook(folder / "a.xlsx").active.rows
    assert [unescape(row[0].value) for row in rows] == texts
    assert {(row[0].data_type, row[1].value, row[2].value) for row in rows} == {("s", str(2**62), -1.5)}
    with open(folder / "a.csv", encoding="utf-8-sig", newline="") as file:
        _, *lines = csv.reader(file)
    for text, (cell, *numbers) in zip(texts, lines, strict=True):
        assert cell == (f"'{text}" if cell != text else text)
        assert not cell.lstrip().startswith(("=", "+", "-", "@"))
        assert numbers == [str(2**62), "-1.5"]


def test_an_export_replaces_only_an_export_and_fits_its_format(spark, tmp_path, monkeypatch):
    table = spark.sql("select '007' as `a.b`, array(1, 2) as list from range(3)")
    for _ in range(2):
        assert len(pd.read_parquet(mcn_lib.export(table, tmp_path / "t.parquet"))) == 3
    (tmp_path / "t.parquet" / "thesis.doc").touch()
    with pytest.raises(InputError, match="other than an earlier export"):
        mcn_lib.export(table, tmp_path / "t.parquet")
    table.write.parquet(str(tmp_path / "own.parquet"))
    with pytest.raises(InputError, match="other than an earlier export"):
        mcn_lib.export(table.limit(1), tmp_path / "own.parquet")
    assert len(pd.read_parquet(tmp_path / "own.parquet")) == 3
    mcn_lib.export(table, tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text("utf-8-sig").splitlines()[:2] == ["a.b,list", '007,"[1,2]"']
    monkeypatch.setattr(exports, "MOST_XLSX_ROWS", 2)
    with pytest.raises(InputError, match="this table has 3"):
        mcn_lib.export(table, tmp_path / "t.xlsx")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("report --scores absent --out r.html", "holds no output of mcn score"),
        ("report --scores SCORES/mentions --out r.html", "Did you mean"),
        ("report --scores SCORES --out r.pdf", "must end in .html"),
        (
            "report --scores SCORES --out r.html --watch watch.txt",
            "line 3, has Nausia, which is no id or name",
        ),
        ("export counts --scores SCORES --out c.xls", "must end in .csv or .xlsx or .parquet"),
        ("export counts --scores SCORES --out c.csv --by drug,year", "cannot be split by year"),
        ("export labels --scores SCORES --out c.csv", "no accepted or corrected phrases"),
    ],
)
def test_bad_input_exits_2(arguments, message, example_scores, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "watch.txt").write_text("Concept ID\nrash |Rash|\nNausia\n")
    with pytest.raises(SystemExit, match="2"):
        main(arguments.replace("SCORES", str(example_scores)).split())
    assert message in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["watch.txt"]
