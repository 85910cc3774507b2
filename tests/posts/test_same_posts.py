"""The same posts in each format give the same posts table."""

import json
from datetime import UTC, datetime

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from mcn_lib.posts import json_files, planning

PARTS = [
    '"',
    '""',
    ",",
    ";",
    "|",
    "\n",
    "\r\n",
    " ",
    "\\",
    "<b>",
    "&#039;",
    "é",
    "🤢",
    "\u2028",
    "NA",
    "=1",
    "{",
    "]",
]
words = st.lists(st.sampled_from([*PARTS, "so dizzy", "null", "07"]), min_size=1, max_size=8).map("".join)
words = words.filter(str.strip) | st.just("tab\there")
labels = st.none() | st.sampled_from(["Nancy", "Nonesuch", "007", "Ménière, left"])
dates = st.datetimes(datetime(2002, 1, 1), datetime(2030, 1, 1)).map(
    lambda moment: moment.replace(microsecond=0, tzinfo=UTC)
)
rows = st.fixed_dictionaries(
    {
        "id": st.none() | st.sampled_from(["1", "007", "1e5", "900000000000013009", "t1_x"]),
        "text": words,
        "title": st.none() | words,
        "date": st.none() | dates,
        "site": labels,
        "drug": labels,
        "author": labels,
        "thread_id": st.just("t"),
        "deleted": st.booleans(),
    }
)


def content(post):
    return post._replace(file=None, file_modified=None, position=None, layout=None)


# Shrinking a failure through a dozen formats takes minutes.
@settings(max_examples=40, phases=[Phase.generate])
@given(st.lists(rows, min_size=1, max_size=5))
def test_every_format_gives_the_same_posts(tmp_path_factory, read, writers, written):
    tables = {}
    for name, write in writers.items():
        (path := tmp_path_factory.getbasetemp() / name).write_bytes(write(written))
        tables[name] = [content(post) for post in read(path)]
    first = tables["posts.jsonl"]
    assert tables == dict.fromkeys(writers, first)
    for post, row in zip(first, written, strict=True):
        assert post._asdict().items() >= {name: value for name, value in row.items() if name != "id"}.items()
        assert post.post_id == row["id"] or (row["id"] is None and len(post.post_id) == 32)


@given(st.lists(words.filter(lambda text: "\n" not in text and text.lstrip()[0] != "{"), min_size=1))
def test_plain_text_gives_the_same_posts_as_json(tmp_path_factory, read, texts):
    folder = tmp_path_factory.getbasetemp()
    (folder / "plain.txt").write_bytes("\r\n".join(texts).encode())
    (folder / "plain.json").write_text(json.dumps([{"text": text} for text in texts]))
    assert list(map(content, read(folder / "plain.txt"))) == list(map(content, read(folder / "plain.json")))


def test_a_large_file_gives_the_same_posts_in_pieces(tmp_path, read, writers, monkeypatch):
    written = [{"id": str(number), "text": "é" * (number + 1)} for number in range(30)]
    for name in ("posts.jsonl", "posts.parquet"):
        (tmp_path / name).write_bytes(writers[name](written))
    (tmp_path / "posts.txt").write_bytes("\n".join(row["text"] for row in written).encode())
    for path in tmp_path.iterdir():
        whole = read(path)
        with monkeypatch.context() as patch:
            patch.setattr(planning, "PIECE_BYTES", 50)
            assert len(planning.plan_tasks(path, planning.PostsSettings())) > 10
            pieces = read(path)
            numbers = [planning.row_number(p.file, p.position, planning.PostsSettings()) for p in pieces]
        assert numbers == [post.position for post in whole]
        assert list(map(content, pieces)) == list(map(content, whole))
        assert [post.position for post in pieces] == sorted({post.position for post in pieces})


def test_an_array_reads_alike_wherever_its_blocks_end(load, monkeypatch):
    text = json.dumps(
        [{"id": 10**n, "text": '🤢 "a"\n' * n, "deleted": False} for n in range(1, 6)] + [1.5e30]
    )
    whole = load("posts.json", text)
    assert [post.rejected for post in whole] == [None] * 5 + ["not a JSON object"]
    for size in range(1, 40):
        monkeypatch.setattr(json_files, "_BLOCK_CHARS", size)
        assert list(map(content, load("posts.json", text))) == list(map(content, whole))


def test_a_hash_id_never_changes_and_tells_posts_apart(load):
    post = {"text": "Works well", "drug": "Calmol"}
    same = [post, post | {"author": "ann", "rating": 5}, post | {"text": "Works\r\nwell "}]
    others = [post | change for change in ({"drug": "Dozex"}, {"title": "Hi"}, {"date": "2024-01-02"})]
    ids = [post.post_id for post in load("posts.jsonl", same + others)]
    assert ids[:3] == ["a5525a90507ab9fa7bd2627cdb5cd253"] * 3
    assert len(set(ids)) == 4
    composed, split = load("posts.txt", "caf\u00e9\ncafe\u0301")
    assert (split.post_id, split.text) == (composed.post_id, "cafe\u0301")
