"""Where posts may lie."""

import os
from fnmatch import fnmatchcase

from upath import UPath

from mcn_lib.errors import InputError
from mcn_lib.files import storage
from mcn_lib.posts.listing import glob_choices

_WRITTEN = ("mentions", "posts", "rejected", "runs", "mining", "targets", "training", "model")


def check_apart(posts: object, out: UPath) -> None:
    """Otherwise the next run would read this one's output as posts."""
    if not isinstance(posts, (str, os.PathLike, UPath)):
        return
    source, real_out = _real(storage.locate(posts)), _real(out)
    if source in (real_out, *real_out.parents):
        raise InputError(f"The output {out} is inside the folder of posts. Choose another --out.")
    is_glob = (
        source.protocol == out.protocol
        and any(mark in source.path for mark in "*?[{")
        and not source.exists()
    )
    if is_glob and any(
        _reaches(glob, f"{real_out.path}/{name}") for glob in glob_choices(source.path) for name in _WRITTEN
    ):
        raise InputError(f"The output {out} is inside the glob of posts, {posts}. Choose another --out.")


def _real(path: UPath) -> UPath:
    return path if path.protocol else path.resolve()


def _reaches(glob: str, folder: str) -> bool:
    """Whether it would match the folder, or one around it, or look inside it. The folder need not exist yet."""
    for pattern, name in zip(glob.split("/"), folder.split("/"), strict=False):
        if pattern == "**":
            return True
        if pattern != name and not fnmatchcase(name, pattern):
            return False
    return True
