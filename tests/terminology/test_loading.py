import gzip
import lzma
import re
import zipfile
from pathlib import Path

import pytest
from upath import UPath

from mcn_lib.errors import InputError
from mcn_lib.files import storage, unpacking
from mcn_lib.terminology import TerminologySettings, delimited, describe


def files_of(folder):
    return [file for file in folder.rglob("*") if file.is_file()]


def test_folder_zip_and_uri_agree(load, any_release, zipped):
    expected = load(any_release)
    for file in files_of(any_release):
        file.with_name(f"._{file.name}").write_bytes(b"\0\5\xff")
    archive = zipped(any_release)
    remote = UPath("memory://terminology-test")
    try:
        for file in (Path(archive), *files_of(any_release)):
            (remote / str(file.relative_to(any_release.parent))).write_bytes(file.read_bytes())
        for source in (archive, f"{remote}/{any_release.name}", f"{remote}/{Path(archive).name}"):
            assert load(source) == expected
    finally:
        storage.remove(remote)


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r", "\n\n"])
def test_byte_order_mark_line_endings_and_gzip(load, any_release, ending):
    expected = load(any_release)
    for file in files_of(any_release):
        text = ending.join(file.read_text(encoding="utf-8").splitlines())
        file.with_name(f"{file.name}.gz").write_bytes(gzip.compress(text.encode("utf-8-sig")))
        file.unlink()
    assert load(any_release) == expected


def test_packed_files_inside_a_zip(load, any_release, zipped):
    expected = load(any_release)
    for file in files_of(any_release):
        file.with_name(f"{file.name}.xz").write_bytes(lzma.compress(file.read_bytes(), preset=0))
        file.unlink()
    assert load(zipped(any_release)) == expected


def test_block_size_changes_nothing(load, any_release, monkeypatch):
    expected = load(any_release)
    monkeypatch.setattr(delimited, "BLOCK", 1)
    read = load(any_release)
    assert (read.fingerprint, set(read.notes)) == (expected.fingerprint, set(expected.notes))


def test_size_limit(load, any_release, zipped):
    with pytest.raises(InputError, match=r"unpacks to more than .* raise terminology\.max_"):
        load(zipped(any_release), max_unpacked_gb=1e-8, max_obo_mb=1e-5)


def test_limits_apply_to_what_gzip_unpacks(load, tmp_path, monkeypatch):
    path = tmp_path / "big.obo.gz"
    path.write_bytes(gzip.compress(b"\n" * 3_000_000))
    with pytest.raises(InputError, match="more than 1 MB"):
        load(path, max_obo_mb=1)
    monkeypatch.setattr(unpacking, "ALWAYS_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="times its size"):
        load(path)


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ("\nC0000001|ENG|P", "line 13: 3 fields where the first line has 19"),
        ("x" * 10_000_000, "a line of over"),
    ],
    ids=["cut short", "endless line"],
)
def test_damaged_file(load, release, extra, message):
    folder = release("umls")
    with next(folder.rglob("MRCONSO.RRF")).open("a") as stream:
        stream.write(extra)
    with pytest.raises(InputError, match=rf"MRCONSO\.RRF.*{message}"):
        load(folder)


def test_damaged_or_locked_zip(load, release, zipped):
    archive = Path(zipped(release("meddra")))
    data = bytearray(archive.read_bytes())
    archive.write_bytes(data[:200])
    with pytest.raises(InputError, match=r"meddra\.zip is damaged"):
        load(archive)
    for entry in re.finditer(b"PK\1\2", bytes(data)):
        data[entry.start() + 8] |= 1  # the flag for encryption
    archive.write_bytes(data)
    with pytest.raises(InputError, match="has a password"):
        load(archive)


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ([], "holds no terminology"),
        (["release.zip"], r"To read release\.zip, name that file"),
        (["2031aa-1-meta.nlm"], "MetamorphoSys"),
        (["pt.asc", "a.obo"], "holds MedDRA and OBO"),
        (["a.obo", "b.obo"], "holds 2 OBO files"),
        (["a/MRCONSO.RRF", "b/MRCONSO.RRF"], r"more than one MRCONSO\.RRF"),
        (["sct2_Concept_Snapshot_INT_20200131.txt"], "no sct2_Description file"),
    ],
)
def test_folder_that_is_not_one_release(load, tmp_path, names, message):
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    with pytest.raises(InputError, match=message):
        load(tmp_path)


def test_wrong_path_or_setting(load, release):
    folder = release("omop")
    with pytest.raises(InputError, match="no file or folder"):
        load(folder / "absent")
    with pytest.raises(InputError, match="one file of OMOP"):
        load(folder / "CONCEPT.csv")
    with pytest.raises(InputError, match=r"terminology\.extensions is for SNOMED CT RF2, but .* is OMOP"):
        load(folder, extensions=["x"])
    with pytest.raises(ValueError, match="no known encoding"):
        TerminologySettings(encoding="klingon")


def test_plain_table_is_the_last_resort(load, tmp_path):
    table = "concept_id,name\n1,Café\n".encode("cp1252")
    (tmp_path / "concept.csv").write_bytes(table)
    with zipfile.ZipFile(tmp_path / "mine.zip", "w") as archive:
        archive.writestr("mine.csv", table)
    for name in ("concept.csv", "mine.zip"):
        assert load(tmp_path / name, encoding="cp1252").concepts[0].name == "Café"


def test_cycles_and_unknown_parents_are_reported(load, tmp_path, caplog):
    path = tmp_path / "t.csv"
    path.write_text("concept_id,name,parents\na,A,b\nb,B,c\nc,C,a|zz\nd,D,d\ne,E,a\n")
    terminology = load(path)
    assert (
        caplog.messages[0]
        == f"The terminology {path}: edges to unknown concepts, dropped: c -> zz (1 in all)"
    )
    assert "cycles" in caplog.messages[1]
    assert terminology.ancestors("e") == {"a", "b", "c"}
    assert describe(terminology, lay_vocabulary=False).splitlines() == [
        "t.csv, release not stated",
        "           5  concepts",
        "           5  is-a edges",
        "",
        "Problems",
        "           1  edges to unknown concepts, dropped: c -> zz",
        "           2  cycles in the hierarchy, kept: [a, b, c], [d]",
    ]


def test_summary_marks_clinical_types_and_says_what_was_left_out(load, release):
    lines = [" ".join(line.split()) for line in describe(load(release("rf2"))).splitlines()]
    assert lines[:2] == ["SNOMED CT, release 20200131", "6 concepts"]
    assert {"2 finding *", "1 attribute", "2 retired concepts: 600, 700"} < set(lines)
