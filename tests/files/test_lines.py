import bz2
import gzip
import io
import lzma
import subprocess
import sys
import zipfile
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcn_lib.errors import InputError
from mcn_lib.files import lines, read_lines, unpacking
from mcn_lib.files.source import Source
from mcn_lib.files.storage import locate
from mcn_lib.files.unpacking import zstd


def zipped(data, names=("words.txt",)):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            archive.writestr(name, data)
    return buffer.getvalue()


PACKERS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress, "zst": zstd.compress, "zip": zipped}


def read(tmp_path, data, name="words.txt", **options):
    (tmp_path / name).write_bytes(data)
    return list(read_lines(tmp_path / name, "The list", **options))


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_endings_and_byte_order_marks_are_dropped(tmp_path, ending, mark):
    assert read(tmp_path, f"{mark}é{ending}{ending}a\u2028b\x0c{ending}".encode()) == [
        "é",
        "",
        "a\u2028b\x0c",
    ]


@pytest.mark.parametrize("suffix", PACKERS)
def test_packed_files_are_unpacked(tmp_path, suffix):
    assert read(tmp_path, PACKERS[suffix](b"a\nb"), f"words.txt.{suffix.upper()}") == ["a", "b"]


@pytest.mark.parametrize("suffix", PACKERS)
def test_a_download_cut_short_is_refused(tmp_path, suffix):
    data = PACKERS[suffix](b"".join(b"%d\n" % n for n in range(5000)))
    with pytest.raises(InputError, match="cut short"):
        read(tmp_path, data[: len(data) // 2], f"words.{suffix}")


@pytest.mark.parametrize("suffix", PACKERS)
def test_a_file_that_unpacks_too_far_is_refused(tmp_path, suffix, monkeypatch):
    monkeypatch.setattr(unpacking, "ALWAYS_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="200 times its size"):
        read(tmp_path, PACKERS[suffix](b"a\n" * 500_000), f"words.{suffix}")


def test_a_zip_must_hold_one_file(tmp_path):
    assert read(tmp_path, zipped(b"a", ["a.txt", "__MACOSX/._a.txt"]), "words.zip") == ["a"]
    with pytest.raises(InputError, match="holds 2 files"):
        read(tmp_path, zipped(b"a", ["a.txt", "b.txt"]), "words.zip")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_must_be_named(tmp_path, encoding):
    data = "a\nMénière\n".encode(encoding)
    assert read(tmp_path, data, encoding=encoding) == ["a", "Ménière"]
    with pytest.raises(InputError, match=r"words\.txt, line \d, is not UTF-8.*terminology\.encoding"):
        read(tmp_path, data)


def test_a_file_with_no_encoding_setting_is_to_be_saved_again(tmp_path):
    with pytest.raises(InputError, match="Save it as UTF-8"):
        read(tmp_path, b"\xe9", setting=None)


@pytest.mark.parametrize(
    ("encoding", "cause"), [("klingon", "no known encoding"), ("utf-16", "is not utf-16")]
)
def test_a_wrong_encoding_is_refused(tmp_path, encoding, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, b"abc", encoding=encoding)


def test_an_endless_line_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(lines, "MAX_ROW_CHARS", 10)
    with pytest.raises(InputError, match="line 2, is longer"):
        read(tmp_path, b"a\n" + b"b" * 50)


@given(st.lists(st.text("aé\r", max_size=6)), st.integers(1, 12))
def test_spans_share_out_every_line_once(tmp_path_factory, written, step):
    path = tmp_path_factory.getbasetemp() / "spans.txt"
    path.write_bytes(data := "\n".join(written).encode())
    source = Source(locate(path), "The list")
    spans = [(start, start + step) for start in range(0, len(data), step)]
    pieces = [line for span in spans for _, line in lines.raw_lines(source, span)]
    assert "".join(pieces) == data.decode()
    assert [line for line in pieces if line.strip()] == list(filter(str.strip, lines.checked_lines(source)))


@given(st.text("a \r\n", max_size=30), st.integers(1, 8))
def test_lines_keep_their_numbers_wherever_a_block_ends(tmp_path_factory, text, block):
    path = tmp_path_factory.getbasetemp() / "blocks.txt"
    path.write_bytes(text.encode())
    with patch.object(lines, "_BLOCK_CHARS", block):
        found = [line for line in lines.raw_lines(Source(locate(path), "The list")) if "a" in line[1]]
        assert list(read_lines(path, "The list")) == text.splitlines()
    assert found == [line for line in enumerate(text.splitlines(keepends=True), 1) if "a" in line[1]]


def test_a_million_blank_lines_come_as_a_few(tmp_path):
    (path := tmp_path / "empty.txt").write_bytes(b"\n \r\n" * 500_000 + b"a")
    *empty, last = lines.raw_lines(Source(locate(path), "The list"))
    assert len(empty) < 40
    assert last == (1_000_001, "a")


def test_reading_files_needs_no_spark():
    script = (
        "import sys, mcn_lib.files, mcn_lib.posts.settings; print({'pyspark', 'openpyxl'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
