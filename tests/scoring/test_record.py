import uuid

import pytest

from mcn_lib import InputError
from mcn_lib.files import storage
from mcn_lib.scoring.manifest import Manifest
from mcn_lib.scoring.record import Record


@pytest.fixture(params=["disk", "object store"])
def record(request, tmp_path):
    return Record(storage.locate(tmp_path if request.param == "disk" else f"memory://{uuid.uuid4().hex}/out"))


def drafted(record, before):
    folder = storage.make_folder(record.new_folder(before) / "ledger")
    (folder / "a.parquet").write_bytes(b"rows")
    return Manifest(ledger=[record.files_in(folder)])


def test_of_two_runs_from_one_version_only_one_commits(record):
    start = record.latest()
    slow = drafted(record, start)
    first = record.commit(start, drafted(record, start))
    with pytest.raises(InputError, match="Another run changed"):
        record.commit(start, slow)
    second = record.commit(first, drafted(record, first))
    record.sweep(second)
    with pytest.raises(InputError, match="Another run changed"):
        record.commit(start, slow)
    assert record.latest() == second


def test_a_sweep_spares_what_can_still_be_committed(record):
    dead = drafted(record, Manifest())
    first = record.commit(Manifest(), drafted(record, Manifest()))
    under_way = drafted(record, first)
    record.sweep(first)
    record.check_whole(first)
    record.check_whole(under_way)
    with pytest.raises(InputError, match="missing"):
        record.check_whole(dead)


@pytest.mark.parametrize(("content", "message"), [('{"format_version": 99}', "newer mcn"), ("", "damaged")])
def test_a_manifest_that_cannot_be_read_is_refused(record, content, message):
    (storage.make_folder(record.folder / "manifests") / "00000001.json").write_text(content)
    with pytest.raises(InputError, match=message):
        record.latest()


def test_a_manifest_is_never_replaced(record):
    path = storage.make_folder(record.folder) / "manifest"
    storage.create(path, b"first")
    with pytest.raises(FileExistsError):
        storage.create(path, b"second")
    assert (storage.names(record.folder), path.read_bytes()) == (["manifest"], b"first")


def test_the_file_of_a_task_that_was_retried_is_never_counted(record):
    folder = record.new_folder(Manifest()) / "parts"

    def write(name):
        storage.make_folder((folder / name).parent)
        (folder / name).write_bytes(b"rows")

    write("part=1/a.parquet")
    written = record.files_by_part(folder)
    assert list(written) == [1]
    write("_temporary/0/_temporary/attempt_1/part=1/b.parquet")
    assert record.files_by_part(folder) == written
    write("part=1/b.parquet")
    with pytest.raises(InputError, match="a second file"):
        record.files_by_part(folder)
