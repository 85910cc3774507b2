import os
import pickle
import uuid
from contextlib import nullcontext
from unittest.mock import Mock

import pytest
from upath import UPath

from mcn_lib import InputError
from mcn_lib.files import storage


@pytest.mark.parametrize(
    ("location", "for_spark"),
    [
        ("/data/a b", "file:///data/a b"),
        ("file:///data/a", "file:///data/a"),
        ("dbfs:/Volumes/main/raw/a", "/Volumes/main/raw/a"),
        ("dbfs:/mnt/a", "file:///dbfs/mnt/a"),
        ("memory://bucket/a", "memory://bucket/a"),
    ],
)
def test_spark_is_sent_where_python_looks(location, for_spark):
    assert storage.spark_uri(storage.locate(location)) == for_spark


@pytest.fixture
def no_drivers(monkeypatch):
    """Some drivers connect as soon as they are made."""
    monkeypatch.setattr(UPath, "_fs_factory", Mock())


WHOLE_URIS = [
    "s3://bucket/x",
    "s3a://bucket/a b/c#d",
    "gs://bucket/x",
    "abfs://c@account.dfs.core.windows.net/x",
    "abfss://c@account.dfs.core.windows.net/x/y",
    "abfss://c@account.dfs.core.usgovcloudapi.net/x",
    "abfss://workspace@onelake.dfs.fabric.microsoft.com/lake.Lakehouse/Files",
    "hdfs://namenode:8020/x",
    "hdfs://NameService1/a b/c#d",
    "hdfs://etl@namenode:8020/x",
    "hdfs:///x",
    "webhdfs://namenode:9870/x",
    "sftp://etl@files.example:2222/x",
    "https://files.example:8443/x",
]


@pytest.mark.filterwarnings("ignore:UPath 'webhdfs'")
@pytest.mark.parametrize(
    ("typed", "whole"),
    [
        *zip(WHOLE_URIS, WHOLE_URIS, strict=True),
        ("gcs://bucket/x", "gs://bucket/x"),
        ("az://c@account.blob.core.windows.net/x", "abfss://c@account.dfs.core.windows.net/x"),
        ("abfss://c@account.dfs.core.windows.net/x/", "abfss://c@account.dfs.core.windows.net/x"),
        ("hdfs://namenode:8020/x/", "hdfs://namenode:8020/x"),
        ("hdfs:/x", "hdfs:///x"),
    ],
)
def test_a_uri_keeps_its_authority(no_drivers, typed, whole):
    path = storage.locate(typed)
    on_a_worker = pickle.loads(pickle.dumps(path / "part" / "file"))
    assert storage.spark_uri(path) == storage.uri(storage.locate(path)) == whole
    assert storage.spark_read_uri(on_a_worker.parent) == f"{whole}/part"
    again = storage.locate(storage.uri(path))
    assert (again.path, again.storage_options) == (path.path, path.storage_options)


@pytest.mark.parametrize(
    "typed", [typed for typed in WHOLE_URIS if not typed.startswith(("webhdfs", "sftp"))]
)
def test_a_message_names_a_uri_whole(no_drivers, typed):
    path = pickle.loads(pickle.dumps(storage.locate(typed) / "a" / "b"))
    assert f"{path.parent}" == str(path.parent) == f"{typed}/a"
    assert str(path.relative_to(path.parents[1])) == "a/b"


def test_python_is_sent_to_the_cloud_that_the_uri_names(no_drivers):
    options = storage.locate("abfss://c@account.dfs.core.chinacloudapi.cn/x").storage_options
    assert options == {"account_name": "account", "account_host": "account.blob.core.chinacloudapi.cn"}


def test_a_path_with_its_own_options_is_named_whole_and_without_its_secrets(no_drivers):
    path = storage.locate(UPath("az://c/x", account_name="account", account_key="secret"))
    assert storage.uri(path) == "abfss://c@account.dfs.core.windows.net/x"
    assert storage.uri(storage.locate("sftp://etl:secret@files.example/x")) == "sftp://etl@files.example/x"


def test_a_glob_that_the_driver_would_cut_short_is_refused(no_drivers):
    with pytest.raises(InputError, match=r"use \* instead"):
        storage.locate("hdfs://namenode:8020/dumps/day?.json")


def test_a_stage_of_a_spark_pipeline_keeps_its_models_authority(no_drivers):
    from mcn_lib.scoring.transformer import NormalizerTransformer

    model = "abfss://c@account.dfs.core.windows.net/model"
    assert NormalizerTransformer(model=model).getModel() == model


def test_a_uri_that_fsspec_would_expand_is_not_written():
    with pytest.raises(InputError, match="must not hold"):
        storage.make_folder(storage.locate("memory://runs/night [1]"))


def test_output_that_never_reached_the_driver_is_noticed(tmp_path):
    (tmp_path / "_SUCCESS").write_text("")
    with pytest.raises(InputError, match="shared storage"):
        storage.written_parquet(storage.locate(tmp_path))


def test_a_folder_with_no_file_under_it_has_no_name(tmp_path):
    for folder in ("emptied/inner", "filled/emptied", "filled/inner"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "filled/inner/_SUCCESS").touch()
    assert storage.names(storage.locate(tmp_path)) == ["filled"]


@pytest.mark.parametrize(
    ("is_object_store", "content", "taken"), [(True, b"", False), (True, b"mine", True), (False, b"", True)]
)
def test_an_empty_object_leaves_room_for_a_folder(tmp_path, monkeypatch, is_object_store, content, taken):
    (path := storage.locate(tmp_path / "out")).write_bytes(content)
    monkeypatch.setattr(path.fs, "async_impl", is_object_store)
    assert storage.is_taken_by_a_file(path) == taken
    with pytest.raises(InputError, match="Cannot make") if taken else nullcontext():
        storage.make_folder(path / "inner")
    assert path.is_file() == taken


def test_folders_are_removed_from_a_store_that_keeps_them(tmp_path, monkeypatch):
    (tmp_path / "stage/_temporary/0/task").mkdir(parents=True)
    (file := tmp_path / "stage/part.parquet").touch()
    folder = storage.locate(tmp_path / "stage")
    monkeypatch.setattr(folder.fs, "async_impl", True)
    monkeypatch.setattr(folder.fs, "rm", lambda *_, **__: file.unlink())
    monkeypatch.setattr(folder.fs, "rm_file", os.rmdir)
    storage.remove(folder)
    assert not any(tmp_path.iterdir())


def test_a_folder_that_cannot_be_listed_is_not_taken_for_empty(tmp_path, monkeypatch):
    (tmp_path / "files/part=1").mkdir(parents=True)
    (tmp_path / "files/part=1/a.parquet").write_bytes(b"rows")
    folder = storage.locate(tmp_path / "files")
    assert storage.contents(folder) == {"part=1": None, "part=1/a.parquet": 4}
    for nothing in (folder / "absent", folder / "part=1/a.parquet"):
        assert (storage.contents(nothing), storage.names(nothing)) == ({}, [])

    def failing(path, detail, real=folder.fs.ls):
        if path.endswith("part=1"):
            raise OSError("The name node does not answer")
        return real(path, detail)

    monkeypatch.setattr(folder.fs, "ls", failing)
    with pytest.raises(OSError, match="does not answer"):
        storage.contents(folder)
    with pytest.raises(OSError, match="does not answer"):
        storage.names(folder / "part=1")


@pytest.mark.parametrize("refusal", [FileExistsError(), OSError(22, "A pre-condition did not hold")])
def test_a_file_that_is_sent_twice_is_no_rival_of_its_own(monkeypatch, refusal):
    monkeypatch.setattr(storage, "_CONDITIONAL_PUT", ("memory",))
    path = storage.locate(f"memory://{uuid.uuid4().hex}/manifest")
    storage.create(path, b"ours")
    monkeypatch.setattr(path.fs, "pipe_file", Mock(side_effect=refusal))
    with pytest.raises(type(refusal)):
        storage.create(path.with_name("unwritten"), b"ours")
    storage.create(path, b"ours")
    with pytest.raises(FileExistsError):
        storage.create(path, b"theirs")
    assert path.read_bytes() == b"ours"


def test_a_folder_is_moved_on_a_store_that_copies_only_files(monkeypatch):
    root = storage.locate(f"memory://{uuid.uuid4().hex}")
    (root / "draft/part=1/a.parquet").write_bytes(b"rows")

    def cp_file(source, destination):
        root.fs.pipe_file(destination, root.fs.cat_file(source))

    monkeypatch.setattr(root.fs, "cp_file", cp_file)
    monkeypatch.setattr(root.fs, "async_impl", True)
    storage.move(root / "draft", root / "export")
    assert storage.contents(root) == {"export": None, "export/part=1": None, "export/part=1/a.parquet": 4}
