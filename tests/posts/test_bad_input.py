import gzip
import io
import json
import re
from unittest.mock import Mock

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcn_lib.errors import InputError
from mcn_lib.files import lines, unpacking
from mcn_lib.posts import json_files
from mcn_lib.posts.pieces import read_pieces
from mcn_lib.posts.planning import plan_tasks
from mcn_lib.posts.rejected import FILE_FAULT, NOT_A_POST, check_rejected
from mcn_lib.posts.schema import batches
from mcn_lib.posts.settings import PostsSettings

GOOD = '{"text": "fine"}\n'


@pytest.mark.parametrize("name", ["a.jsonl", "a.json"])
@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ('{"text": "secret', "not valid JSON"),
        ('"secret"', "not a JSON object"),
        ('{"id": 1, "text": " "}', "no words"),
        ('{"id": 1}', "no text"),
        ('{"text": {"a": "secret"}}', "not a string"),
        ('{"text": "#NAME?"}', "spreadsheet"),
        ('{"text": "secret", "body": "secret"}', "posts.columns.text"),
        ('{"text": "secret", "date": "secret"}', "posts.date_format"),
        ('{"text": "secret", "deleted": "secret"}', "posts.columns.deleted"),
        ('{"text": "secret", "id": 1.23e17}', "rounded"),
        pytest.param(json.dumps({"text": "secret" * 40_000}), "posts.max_post_characters", id="long"),
        pytest.param(json.dumps({"text": "a", "url": "secret" * 2000}), "url is longer", id="long url"),
        pytest.param('{"text": "a", "b": ' + "[" * 200 + "]" * 200 + "}", "nested", id="deep"),
        pytest.param('{"b": ' + "[" * 100_000 + "]" * 100_000 + "}", "nested", id="very deep"),
    ],
)
def test_a_bad_line_costs_only_itself(load, name, line, reason):
    first, good, last = load(name, f"{line}\n{GOOD}\n{line}")
    assert (good.text, good.rejected) == ("fine", None)
    assert reason in first.rejected
    assert "secret" not in first.rejected
    assert (last.position, last.text, last.rejected) == (4, None, first.rejected)
    assert last.file.endswith(name)
    assert len(last.raw or "") <= 10_000


keys = st.sampled_from(["text", "id", "title", "date", "edited", "deleted", "author", "subreddit", "url"])
scraps = st.sampled_from(
    [*"0123456789 :/-.,+()TZ", "2024", "May", "pm", "GMT", "e9", "nan", "\0", "\ud83e", "²"]
)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.lists(scraps).map("".join),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(keys, inner, max_size=2),
    max_leaves=3,
)


@given(st.lists(st.dictionaries(keys, values), max_size=8))
def test_no_row_fails_the_job(tmp_path_factory, read, rows):
    path = tmp_path_factory.getbasetemp() / "odd.jsonl"
    path.write_text(GOOD + "\n".join(json.dumps({"text": "a"} | row) for row in rows))
    posts = read(path)
    assert sum(batch.num_rows for batch in batches(posts)) == len(rows) + 1
    assert all(post.rejected or (post.post_id and post.text is not None) for post in posts)


def test_a_post_that_lists_its_comments_is_read_with_them(load):
    rows = [{"title": "Hi", "comments": [{"text": "b"}], "text": "a"}, {"comments": [{"text": "c"}]}]
    assert [post.text for post in load("a.jsonl", rows)] == ["a", "b", "c"]


def test_a_dropped_connection_is_left_for_spark_to_retry(tmp_path, monkeypatch):
    (tmp_path / "a.jsonl").write_text(GOOD)
    [task] = plan_tasks(tmp_path, PostsSettings())
    monkeypatch.setattr(type(task[0].file.path), "open", Mock(side_effect=ConnectionResetError("reset")))
    with pytest.raises(InputError, match="reset"):
        list(read_pieces(task, PostsSettings()))


def test_a_rejected_row_is_kept_without_its_author(load):
    [post] = load("a.csv", "id,author,text,date\n1,ann,sore,soon\n")
    assert json.loads(post.raw) == {"id": "1", "text": "sore", "date": "soon"}


def test_a_stray_quote_does_not_swallow_the_rows_after_it(load):
    text = 'id,text\n1,"never closed\n2,fine\n3,"two\nlines"\n4,a,b\n5,"flat" mood\n'
    posts = load("a.csv", text)
    assert [post.text for post in posts] == [None, "fine", "two\nlines", None, '"flat" mood']
    assert [post.position for post in posts] == [2, 3, 4, 6, 7]


def test_one_column_needs_no_quotes(load):
    assert [post.text for post in load("a.csv", 'text\nsick, dizzy\n"a, b"\n')] == ["sick, dizzy", "a, b"]


def test_backslash_escapes_must_be_named(load):
    text = 'id,text\n1,"felt \\"flat\\", numb"\n'
    assert "posts.backslash_escapes" in load("a.csv", text)[0].rejected
    assert load("a.csv", text, backslash_escapes=True)[0].text == 'felt "flat", numb'


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-be"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "text\ncan’t\n"),
        ("a.txt", "can’t\n"),
        ("a.jsonl", '{"text": "can’t"}'),
        ("a.json", '[{"text": "can’t"}]'),
        ("Posts.xml", '<posts><row Body="can’t"/></posts>'),
    ],
)
def test_another_encoding_must_be_named(load, check, name, text, encoding):
    with pytest.raises(InputError, match=rf"{name}.*posts\.encoding"):
        check(load(name, text.encode(encoding)))
    assert [post.text for post in load(name, text.encode(encoding), encoding=encoding)] == ["can’t"]


def test_half_an_emoji_keeps_the_offsets(load):
    assert load("a.jsonl", '{"text": "ill \\ud83e ugh"}')[0].text == "ill \ufffd ugh"


@pytest.mark.parametrize("block", [1, 7, 1 << 16])
def test_what_scrapers_write_reads_alike_in_an_array_and_in_lines(load, monkeypatch, block):
    monkeypatch.setattr(json_files, "_BLOCK_CHARS", block)
    rows = [
        (b'{"id": 1, "text": "a\tb\xef\xbb\xbf", "drug": NaN}', "a\tb\ufeff"),
        (
            rb'{"id": 2, "text": "\ud83e\u2026\uD83E\uDD22\udd22\\ud83e\\\ud83e"}',
            "\ufffd…🤢\ufffd\\ud83e\\\ufffd",
        ),
        (b'{"id": 123456789012345678901234, "text": "b"}', "b"),
        (b'{"id": 4, "text": "caf\xe9"}', None),
    ]
    written = [row for row, _ in rows]
    joined = b"\xef\xbb\xbf[%s]\n%s[%s, %s,\n]\n" % tuple(written)
    for posts in (load("a.jsonl", b"\n".join(written)), load("a.json", joined)):
        assert [post.text for post in posts] == [text for _, text in rows]
        assert (posts[0].drug, posts[2].post_id) == (None, "123456789012345678901234")
        assert "posts.encoding" in posts[3].rejected


def test_a_document_that_is_damaged_far_in_says_so(load):
    data = gzip.compress(json.dumps([{"text": "a" * 1000}] * 2000).encode())
    [*_, last] = load("a.json.gz", data[:-6])
    assert "is damaged" in last.rejected


def test_rounded_ids_stop_the_job_unless_left_out(load, check):
    text = "id,text\n1.23E+17,a\n1.23E+17,b\n17.0,c\n"
    with pytest.raises(
        InputError, match=r"a\.csv has ids that a spreadsheet has rounded.*posts\.columns\.id"
    ):
        check(posts := load("a.csv", text))
    assert posts[2].post_id == "17"
    assert len({post.post_id for post in load("a.csv", text, columns={"id": None})}) == 3


def test_ids_whose_last_digits_became_zeros_stop_the_job(load):
    text = "id,text\n1260746387212340000,a\n1260746399912340000,b\n"
    with pytest.raises(InputError, match=r"turned to zeros.*posts\.columns\.id"):
        load("a.csv", text)
    assert len(load("a.csv", text + "1260746399912345678,c\n")) == 3


def test_two_sheets_need_a_choice(load):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for name in ("May", "June"):
        sheet = book.create_sheet(name)
        sheet["A1"], sheet["A2"] = "Review", name
    book.save(saved)
    with pytest.raises(InputError, match=r"\(May, June\).*posts\.sheet"):
        load("a.xlsx", saved.getvalue())
    with pytest.raises(InputError, match="no sheet July"):
        load("a.xlsx", saved.getvalue(), sheet="July")
    assert [post.text for post in load("a.xlsx", saved.getvalue(), sheet="june")] == ["June"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", '[\n{"text": "a"},\n{"text": oops}]', "line 3, is not valid JSON"),
        ("a.json", '[{"text": "a"}, {"text": "b', "cut short"),
        pytest.param("a.json", "[" * 100_000, "nested", id="deep"),
        pytest.param("a.json", '[{"text": "a", "id": ' + "9" * 5000 + "}]", "not valid JSON", id="digits"),
        ("a.parquet", "text\na\n", "no Parquet file"),
        ("a.xlsx", "text\na\n", "no xlsx workbook"),
        ("a.xls", "x", "Save it as xlsx"),
        ("a.7z", "x", "Unpack it"),
        ("a.jsonl.gz", GOOD, "not packed as its name says"),
        ("a.jsonl", gzip.compress(GOOD.encode(), mtime=0), "its name does not say so"),
        ("a.dat", "some words", "posts.format"),
        ("a.csv", "id,text\n", "holds no posts"),
        ("a.json", "[]", "holds no posts"),
        ("a.jsonl", "\n\n", "holds no posts"),
        ("a.jsonl.gz", gzip.compress(b"", mtime=0), "holds no posts"),
    ],
)
def test_a_bad_file_is_refused_at_once(load, name, content, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        load(name, content)


def test_the_format_can_be_named(load):
    assert [post.text for post in load("a.dat", GOOD, format="text")] == [GOOD.strip()]


def test_a_fault_in_a_later_file_stops_the_job_whatever_the_share(tmp_path, read, check):
    (tmp_path / "a.jsonl").write_text(GOOD * 100)
    (tmp_path / "b.jsonl.gz").write_bytes(gzip.compress(GOOD.encode())[:-6])
    posts = read(tmp_path)
    with pytest.raises(InputError, match=r"^The posts: \S*b\.jsonl\.gz is damaged"):
        check(posts, max_rejected_share=1)


def test_an_endless_line_is_skipped(load, monkeypatch):
    for module in (lines, json_files):
        monkeypatch.setattr(module, "MAX_ROW_CHARS", 50)
    posts = load("a.jsonl", "x" * 500 + "\n" + GOOD)
    assert [(post.position, post.text) for post in posts] == [(1, None), (2, "fine")]


def test_an_endless_object_is_refused(load, monkeypatch):
    monkeypatch.setattr(json_files, "MAX_OBJECT_CHARS", 50)
    monkeypatch.setattr(json_files, "_BLOCK_CHARS", 10)
    assert len(load("a.json", json.dumps([{"text": "a"}] * 50))) == 50
    with pytest.raises(InputError, match="one JSON object of over 50"):
        load("a.json", json.dumps({"posts": [{"text": "a"}] * 50}))


def test_the_unpacking_limit_can_be_raised(load, monkeypatch):
    monkeypatch.setattr(unpacking, "ALWAYS_UNPACKED_BYTES", 100)
    data = gzip.compress(b"a" * 150_000)
    with pytest.raises(InputError, match=r"posts\.max_unpack_ratio"):
        load("a.txt.gz", data)
    assert len(load("a.txt.gz", data, max_unpack_ratio=2000)) == 1


def test_few_rejected_rows_warn_and_many_stop(caplog):
    check_rejected({None: 95, "no text": 5, NOT_A_POST: 50}, PostsSettings(), "dump")
    assert caplog.messages == ["The input dump has 5 of 100 rows that cannot be read: no text (5)."]
    with pytest.raises(InputError, match=r"6 of 100.*no text \(6\).*posts\.max_rejected_share"):
        check_rejected({None: 94, "no text": 6}, PostsSettings())


@pytest.mark.parametrize("counts", [{}, {NOT_A_POST: 2}, {"no text": 2}])
def test_an_input_needs_a_post(counts):
    with pytest.raises(InputError, match="no posts"):
        check_rejected(counts, PostsSettings(max_rejected_share=1))


def test_many_unreadable_files_make_one_message():
    with pytest.raises(InputError, match=r"^a is bad\. 1 more"):
        check_rejected({None: 9, f"{FILE_FAULT}b is bad.": 1, f"{FILE_FAULT}a is bad.": 1}, PostsSettings())


@pytest.mark.parametrize("top", ["Reviews\n", "Reviews;\n;\n", "Comments\nExported in May\n"])
def test_a_title_that_is_a_column_name_is_no_header(load, top):
    assert [post.text for post in load("a.csv", f"{top}stars;review\n5;sore\n")] == ["sore"]


def test_a_spreadsheets_tabbed_text_is_a_table(load):
    assert [post.text for post in load("a.txt", 'stars\treview\r\n5\t"so\nsore"\r\n')] == ["so\nsore"]


def test_a_count_is_not_taken_for_the_text(load, check):
    text = "story,comments\nsore,12\n"
    with pytest.raises(InputError, match=r"a\.csv has numbers.*posts\.columns\.text"):
        check(load("a.csv", text))
    assert load("a.csv", text, columns={"text": "comments"})[0].text == "12"


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (b"1,caf\xe9,", r"another encoding.*posts\.encoding"),
        (b"1,sore,01/02/2024", r"either order.*posts\.date_order"),
        (b"1,sore,soon", r"no known date form.*posts\.date_format"),
        (b"1.23E+17,sore,", r"rounded.*posts\.columns\.id"),
    ],
)
def test_a_rare_cause_is_named_among_common_ones(tmp_path, read, check, caplog, row, cause):
    for name in "abcdefg":
        (tmp_path / f"{name}.jsonl").write_text(GOOD * 50 + '{"text": "a", "body": "b"}\n' * 2)
    (tmp_path / "z.csv").write_bytes(b"id,text,date\n" + row)
    check(read(tmp_path))
    assert re.search(
        rf"a\.jsonl has rival.*\(2, and 12 in other files\); \S*z\.csv has .*{cause}", caplog.text
    )
