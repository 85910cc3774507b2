"""Local paths and URIs, named so that Python and Spark reach the same file."""

import glob
import hashlib
import json
import os
import posixpath
import re
import tempfile
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from fsspec import AbstractFileSystem
from upath import UPath
from upath.implementations.cloud import AzurePath
from upath.implementations.hdfs import HDFSPath
from upath.registry import register_implementation

from mcn_lib.errors import InputError

Location = str | os.PathLike[str] | UPath

# Object stores, which show a file only once it is whole.
_CONDITIONAL_PUT = ("s3", "s3a", "gs", "gcs")
_AZURE = ("abfs", "abfss", "az")
_AZURE_HOST = re.compile(r"\w+://[^/@]+@(?P<account>[^/.]+)\.(?:dfs|blob)\.(?P<cloud>[^/]+)")
# Hadoop does not know these names of fsspec's.
_HADOOP_SCHEMES = {"gcs": "gs", "az": "abfss"}


def locate(location: Location) -> UPath:
    """An absolute path. One with no scheme is on the local file system."""
    if not str(location):
        raise InputError("A path is empty.")
    if isinstance(location, str) and location.startswith("dbfs:/"):
        # Databricks mounts both, where fsspec's own driver would need a token.
        inner = "/" + location.removeprefix("dbfs:").lstrip("/")
        location = inner if inner.startswith("/Volumes/") else f"/dbfs{inner}"
    try:
        path = UPath(location)
        if path.protocol in ("", "file", "local"):
            return UPath(os.path.abspath(os.path.expanduser(path.path)))
        if isinstance(location, str):
            path = _as_typed(location, path)
        # A missing driver fails here, and not midway. A listing from an earlier call would hide new files.
        path.fs.invalidate_cache()
    except (ImportError, OSError, ValueError) as error:
        raise InputError(f"Cannot open {location}: {error}") from error
    return path


def _as_typed(typed: str, path: UPath) -> UPath:
    """Where fsspec's own reading of a URI would lead to another place."""
    if path.protocol in _AZURE and (host := _AZURE_HOST.match(typed)):
        account, cloud = host.groups()
        return UPath(typed, account_name=account, account_host=f"{account}.blob.{cloud}")
    if path.protocol in ("hdfs", "webhdfs"):
        if "?" in typed:
            raise ValueError("its driver would drop all that follows the ?. In a glob, use * instead.")
        return path.with_segments(path.path.rstrip("/") or "/")
    return path


def uri(path: UPath) -> str:
    """The name that `locate` and Hadoop take for this place."""
    scheme = _HADOOP_SCHEMES.get(path.protocol, path.protocol)
    return _with_authority(path) or scheme + str(path).removeprefix(path.protocol)


def _with_authority(path: UPath) -> str | None:
    """None where the path has no host or account."""
    options, scheme = path.storage_options, _HADOOP_SCHEMES.get(path.protocol, path.protocol)
    if path.protocol in _AZURE and (account := options.get("account_name")):
        container, _, inside = path.path.partition("/")
        host = options.get("account_host", f"{account}.blob.core.windows.net").replace(".blob.", ".dfs.", 1)
        return f"{scheme}://{container}@{host}/{inside}"
    if (host := options.get("host", "default")) != "default":
        user, port = options.get("user") or options.get("username"), options.get("port")
        authority = (f"{user}@" if user else "") + host + (f":{port}" if port else "")
        return f"{scheme}://{authority}/{path.path.lstrip('/')}"
    return None


class _NamedWhole(UPath):
    """UPath's own `str` leaves out the host or the account, so a message would name another place."""

    __slots__ = ()

    def __str__(self) -> str:
        return (self.is_absolute() and _with_authority(self)) or super().__str__()


class _HDFSPath(_NamedWhole, HDFSPath):
    __slots__ = ()


class _AzurePath(_NamedWhole, AzurePath):
    __slots__ = ()


register_implementation("hdfs", _HDFSPath, clobber=True)
for _scheme in _AZURE:
    register_implementation(_scheme, _AzurePath, clobber=True)


def spark_uri(path: UPath) -> str:
    """Spark would look for a bare path on the cluster's default file system, such as HDFS."""
    if path.protocol or path.path.startswith("/Volumes/"):
        return uri(path)
    return f"file://{path.path}"


def spark_read_uri(path: UPath) -> str:
    """Spark reads every path as a glob, so a literal one needs escaping."""
    return "".join(f"\\{char}" if char in "\\*?[]{}" else char for char in spark_uri(path))


def existing_file(location: Location, what: str) -> UPath:
    path = locate(location)
    if not path.is_file():
        raise InputError(f"{what}: there is no file at {uri(path)}.")
    return path


def is_taken_by_a_file(folder: UPath) -> bool:
    """Some object stores show an emptied folder as a file of no bytes, which `make_folder` clears away."""
    return folder.is_file() and not (folder.fs.async_impl and folder.stat().st_size == 0)


def make_folder(path: UPath) -> UPath:
    if path.protocol and glob.has_magic(path.path):
        # fsspec would expand it, and move or delete whatever it matches.
        raise InputError(f"Cannot write to {uri(path)}: the URI of an output must not hold *, ? or [.")
    path.fs.invalidate_cache()
    try:
        for folder in (path, *path.parents):
            # An emptied folder that shows as a file: Spark would refuse to write under it.
            if folder.fs.async_impl and folder.is_file() and not is_taken_by_a_file(folder):
                folder.fs.rm_file(folder.path)
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {uri(path)}: {error.strerror or error}.") from error
    return path


def remove(path: UPath) -> None:
    if not path.exists():
        return
    may_linger = path.fs.async_impl and path.is_dir()
    path.fs.rm(path.path, recursive=True)
    path.fs.invalidate_cache()
    if may_linger and path.exists():
        # Some object stores keep the emptied folders, and Spark would take those for its own tasks' output.
        for name in reversed([path.path, *(entry["name"] for entry in _tree(path.fs, path.path))]):
            path.fs.rm_file(name)


def move(source: UPath, destination: UPath) -> None:
    if source.fs.async_impl and source.is_dir():
        # An object store has no folders, and refuses the copy that `mv` would try of each.
        files = [name for name in source.fs.find(source.path) if not name.endswith("/")]
        source.fs.copy(files, [destination.path + name.removeprefix(source.path) for name in files])
        remove(source)
    else:
        source.fs.mv(source.path, destination.path, recursive=True)


@contextmanager
def replacing(path: UPath) -> Iterator[IO[bytes]]:
    """Write a file so that readers see the old one or the new one, never a part."""
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
    try:
        with partial.open("wb") as stream:
            yield stream
        path.fs.mv(partial.path, path.path)
    finally:
        remove(partial)


def create(path: UPath, content: bytes) -> None:
    """Write a file whole, or raise FileExistsError. Of two writers at once one fails, if the store can tell."""
    if path.protocol in _CONDITIONAL_PUT:
        try:
            path.fs.pipe_file(path.path, content, mode="create")
        except OSError as error:  # s3fs raises FileExistsError only for Amazon's wording of the refusal
            if path.name not in names(path.parent):
                raise
            # Where the store's answer was lost, the driver sends the file again, and meets its own.
            if path.read_bytes() != content:
                raise FileExistsError(uri(path)) from error
        return
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
    try:
        partial.write_bytes(content)
        flush([partial])
        if not _linked(partial, path):
            path.fs.invalidate_cache()
            if path.exists():
                raise FileExistsError(str(path))
            move(partial, path)
        flush([path.parent])
    finally:
        remove(partial)


def _linked(source: UPath, destination: UPath) -> bool:
    """Unlike a rename, a hard link never replaces a file. Mounted object stores have none."""
    if not source.protocol:
        with suppress(OSError):
            os.link(source.path, destination.path)
            return True
    return False


def flush(paths: Iterable[UPath]) -> None:
    """Make local files and folders outlast a power cut, where the file system offers that."""
    for path in paths:
        if not path.protocol:
            with suppress(OSError):
                descriptor = os.open(path.path, os.O_RDONLY)
                try:
                    os.fsync(descriptor)
                finally:
                    os.close(descriptor)


def contents(folder: UPath) -> dict[str, int | None]:
    """All that is under a folder now, by relative path: a file's size, or None for a folder."""
    folder.fs.invalidate_cache()
    # An object store lists a whole tree at once. Elsewhere `find` takes a folder that it cannot list for empty.
    if folder.fs.async_impl:
        found = folder.fs.find(folder.path, withdirs=True, detail=True).values()
    else:
        found = _tree(folder.fs, folder.path)
    prefix = folder.path.strip("/") + "/"
    return {
        name.removeprefix(prefix): None if entry["type"] == "directory" else entry["size"]
        for entry in found
        if (name := entry["name"].strip("/")).startswith(prefix)
    }


def names(folder: UPath) -> list[str]:
    """What is in a folder now, which another process may be changing.

    A folder with no file under it is left out, since some object stores keep those when a prefix is deleted.
    """
    folder.fs.invalidate_cache()
    filled = (entry for entry in _entries(folder.fs, folder.path) if _has_a_file(folder.fs, entry))
    return sorted({posixpath.basename(entry["name"].rstrip("/")) for entry in filled})


def _has_a_file(store: AbstractFileSystem, entry: dict[str, Any]) -> bool:
    return entry["type"] != "directory" or any(
        _has_a_file(store, inner) for inner in _entries(store, entry["name"])
    )


def _tree(store: AbstractFileSystem, folder: str) -> Iterator[dict[str, Any]]:
    for entry in _entries(store, folder):
        yield entry
        if entry["type"] == "directory":
            yield from _tree(store, entry["name"])


def _entries(store: AbstractFileSystem, folder: str) -> list[dict[str, Any]]:
    """Only a folder that is not there counts as empty. A store that fails to answer raises."""
    try:
        listed = store.ls(folder, detail=True)
    except (FileNotFoundError, NotADirectoryError):
        return []
    return [entry for entry in listed if entry["name"].strip("/") != folder.strip("/")]


def upload(local: Path, folder: UPath) -> None:
    """Copy the contents of a local folder."""
    folder.fs.put(f"{local}/", f"{make_folder(folder).path}/", recursive=True)


@contextmanager
def local_copy(path: UPath) -> Iterator[Path]:
    """A file or folder as a local path, for libraries that take no URI."""
    if not path.protocol:
        yield Path(path.path)
        return
    with tempfile.TemporaryDirectory() as folder:
        local = Path(folder, path.name)
        path.fs.get(path.path, str(local), recursive=True)
        yield local


def write_json(path: UPath, value: Any) -> None:
    with replacing(path) as stream:
        stream.write(json.dumps(value, indent=2).encode() + b"\n")


def write_table(path: UPath, table: pa.Table, **options: Any) -> None:
    with path.open("wb") as stream:
        pq.write_table(table, stream, **options)


def read_table(path: UPath, columns: list[str] | None = None, rows: Any = None) -> pa.Table:
    """A Parquet file, or a folder of them. `rows` is a pyarrow expression that picks some."""
    return pq.read_table(path.path, columns=columns, filters=rows, filesystem=path.fs)


def written_parquet(folder: UPath) -> list[UPath]:
    """The files that Spark has just written. Even an empty table has one."""
    folder.fs.invalidate_cache()
    if files := sorted(path for path in folder.iterdir() if path.suffix == ".parquet"):
        return files
    raise InputError(
        f"The driver cannot see what the executors wrote to {uri(folder)}. Put --out on shared storage."
    )


def to_lists(matrix: np.ndarray) -> pa.Array:
    """The rows of a matrix as a column that Spark reads as an array."""
    offsets = np.arange(len(matrix) + 1, dtype=np.int32) * matrix.shape[1]
    return pa.ListArray.from_arrays(offsets, matrix.ravel())


def to_matrix(column: pa.Array | pa.ChunkedArray) -> np.ndarray:
    lists = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    return np.array(lists.flatten()).reshape(len(lists), -1)


def digest(*values: Any) -> str:
    """A short fingerprint of JSON values."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]


def content_digest(path: UPath) -> str:
    """A short fingerprint of a file, or of everything under a folder."""
    if path.is_dir():
        return digest([(child.name, content_digest(child)) for child in sorted(path.iterdir())])
    hasher = hashlib.sha256()
    with path.open("rb") as stream:
        while block := stream.read(1 << 20):
            hasher.update(block)
    return hasher.hexdigest()[:16]
