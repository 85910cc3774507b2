"""A broken row of CSV makes no post and costs no other, and a sound one is never taken for broken."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcn_lib.errors import InputError

LAYOUTS = ["id,text", "id,drug,text", "id,text,drug", "date,text", "drug,text", "drug,text,author"]
CELLS = {"id": "t1_{}", "date": "2024-02-2{} 10:00", "drug": "Calmol", "author": "ann"}


def table(header, texts, delimiter=","):
    names = header.split(",")
    rows = ([CELLS.get(name, "").format(n) or text for name in names] for n, text in enumerate(texts))
    return "".join(f"{delimiter.join(row)}\n" for row in [names, *rows])


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("header", LAYOUTS)
@pytest.mark.parametrize(
    "broken",
    [
        "week one\nThanks",
        "hi all, this is week one\nThanks",
        "week one\r\n\r\n20mg\r\nthen a rash",
        "week one\nthen a rash, and itching",
        "week one\nLater, a rash, itching, worse\nbye",
    ],
)
@pytest.mark.parametrize("at", [0, 1, 2])
def test_a_line_break_outside_quotes_rejects_its_row(load, header, broken, delimiter, at):
    texts = ["sore", "dizzy"]
    texts.insert(at, broken)
    posts = load("a.csv", table(header, texts, delimiter))
    assert [post.text for post in posts] == [None if text == broken else text for text in texts]
    assert "line break" in posts[at].rejected


@pytest.mark.parametrize("header", [*LAYOUTS, "text,drug"])
@pytest.mark.parametrize(
    "broken",
    [
        '"never closed',
        '"I am 6" tall"',
        '"I am 6" tall\nand thin, sadly\nbye"',
        '"one\nI am 6" tall\n2, maybe 3, weeks\nit went, at last"',
    ],
)
def test_a_stray_quote_rejects_its_row(load, header, broken):
    posts = load("a.csv", table(header, ["sore", broken, "dizzy", '"hot, cold"']))
    assert [post.text for post in posts] == ["sore", None, "dizzy", "hot, cold"]


@pytest.mark.parametrize("delimiter", ",\t")
@pytest.mark.parametrize("header", [*LAYOUTS, "text,drug"])
def test_a_file_cut_anywhere_in_a_quoted_cell_is_refused(load, header, delimiter):
    whole = table(header, ['"sore"', '"week one\nthen,worse\nbye"'], delimiter)
    for end in range(whole.index("week"), whole.rindex('"') + 1):
        with pytest.raises(InputError, match="line 3, is cut short"):
            load("a.csv", whole[:end])


@pytest.mark.parametrize(
    "text",
    [
        "id,text,drug\n1,a\n2,b\n3,c",
        "text,drug,author\na,X\nb,Y\nc\n",
        "drug,text,author,age\nX,a\nY,b\nZ,c\n",
    ],
)
def test_rows_may_leave_out_their_last_cells(load, text):
    assert [post.text for post in load("a.csv", text)] == ["a", "b", "c"]


def test_blank_lines_cost_no_row(load):
    posts = load("a.csv", ' \n\t\nid,text\n1,"a\n \n\nb"\n\n \n\n2,c\n```\n\x1a')
    assert [(post.position, post.text) for post in posts] == [(4, "a\n \n\nb"), (11, "c")]


def test_one_fault_does_not_hide_the_loss_of_many_rows(load, check):
    with pytest.raises(InputError, match="cannot be read"):
        check(load("a.csv", "drug,age,text\n" + "X,30,sore\n" * 100 + "X,sore\n" * 100))


@given(
    st.sampled_from([*LAYOUTS, "text,drug", "text"]),
    st.lists(st.text('a1,;"\n ', min_size=1).filter(str.strip), min_size=1, max_size=6),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_a_csv_writer_wrote_comes_back(tmp_path_factory, read, header, texts, quoting):
    names, written = header.split(","), io.StringIO()
    rows = ([CELLS.get(name, "").format(n) or text for name in names] for n, text in enumerate(texts))
    csv.writer(written, quoting=quoting).writerows([names, *rows])
    (path := tmp_path_factory.getbasetemp() / "written.csv").write_bytes(written.getvalue().encode())
    assert [post.text for post in read(path)] == texts


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        (
            "author,text\nbob42, felt dizzy\nanna, gained weight\ncarl, fine\n",
            [" felt dizzy", " gained weight", " fine"],
        ),
        ("id,text\n1,Sore\n2,No sleep at all\nTotal: 2\n", ["Sore", "No sleep at all"]),
        ("id,text\n1,Sore\n2,No sleep at all\n\n(2 rows)", ["Sore", "No sleep at all"]),
        ("text,drug\nSore,A\n3 rows of spots,B\n", ["Sore", "3 rows of spots"]),
    ],
)
def test_padded_cells_and_a_footer_cost_no_row(load, content, texts):
    assert [post.text for post in load("a.csv", content)] == texts
