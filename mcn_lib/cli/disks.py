"""A disk that is full or may not be written, in one line."""

import errno
import os
from pathlib import PurePath

_MAKE_ROOM = "Make room under --out and in the temporary folder, and run the command again."
_CHOOSE = "Change its permissions, or choose another place."
_REMEDIES = {
    errno.ENOSPC: _MAKE_ROOM,
    errno.EDQUOT: _MAKE_ROOM,
    errno.EROFS: "Choose another --out.",
    errno.EACCES: _CHOOSE,
    errno.EPERM: _CHOOSE,
}
# Java, Spark's workers and native libraries pass on the system's words, and not its number.
_SIGNS = {
    "No space left on device": errno.ENOSPC,
    "Disk quota exceeded": errno.EDQUOT,
    "DSQuotaExceededException": errno.EDQUOT,
    "Read-only file system": errno.EROFS,
    "(Permission denied)": errno.EACCES,
    "Permission denied: user=": errno.EACCES,
}


def disk_fault(error: BaseException | None) -> str | None:
    """None if neither the error nor one that led to it is a disk's."""
    while error:
        if isinstance(error, OSError) and error.errno in _REMEDIES:
            if error.filename or error.errno not in (errno.EACCES, errno.EPERM):  # else it may be no file's
                return _line(error.errno, error.filename)
        elif number := next((number for sign, number in _SIGNS.items() if sign in str(error)), None):
            return _line(number, None)
        error = error.__cause__ or error.__context__
    return None


def _line(number: int, file: object) -> str:
    what = "Cannot write the output"
    if file:
        path = PurePath(str(file))
        # A hidden draft's name would mean nothing to the user.
        what = f"Cannot use {path.parent if path.name.startswith('.') else path}"
    return f"{what}: {os.strerror(number)}. {_REMEDIES[number]}"
