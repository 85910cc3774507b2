"""Where posts may lie."""

import os

from upath import UPath

from mcn_lib.errors import InputError
from mcn_lib.files import storage


def check_apart(posts: object, out: UPath) -> None:
    """Otherwise the next run would read this one's output as posts."""
    if isinstance(posts, (str, os.PathLike, UPath)) and storage.locate(posts) in (out, *out.parents):
        raise InputError(f"The output {out} is inside the folder of posts. Choose another --out.")
