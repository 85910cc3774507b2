"""A model's files on this host's own disk, where its processes can map them into memory."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

from filelock import FileLock
from upath import UPath

_MOUNTED_STORES = ("/dbfs/", "/Volumes/")
_SECONDS_KEPT_UNUSED = 7 * 24 * 3600


def local_files(files: UPath) -> Path:
    """One copy serves every worker of a host. The folder's name is random, and its content never changes."""
    if not files.protocol and not files.path.startswith(_MOUNTED_STORES):
        return Path(files.path)
    copies = Path(tempfile.gettempdir(), f"mcn-models-{os.getuid()}")
    copies.mkdir(mode=0o700, exist_ok=True)
    if copies.stat().st_uid != os.getuid():
        raise PermissionError(f"{copies} is another user's. Remove it, or set TMPDIR.")
    copy = copies / files.name
    with FileLock(copies / "lock"):
        if not copy.exists():
            remove_unused(copies.glob("files-*"))
            shutil.rmtree(partial := copies / "partial", ignore_errors=True)
            files.fs.get(files.path, str(partial), recursive=True)
            partial.rename(copy)
        copy.touch()
    return copy


def remove_unused(folders: Iterable[Path]) -> None:
    """Each use of one must touch it."""
    for folder in folders:
        if time.time() - folder.stat().st_mtime > _SECONDS_KEPT_UNUSED:
            shutil.rmtree(folder)
