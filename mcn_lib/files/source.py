"""A file to read, and how to speak of it in a message."""

import io
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Annotated, NamedTuple

from pydantic import AfterValidator
from upath import UPath

from mcn_lib.errors import InputError
from mcn_lib.files import storage
from mcn_lib.files.limits import MAX_UNPACK_RATIO

COMPRESSED = (".gz", ".bz2", ".xz", ".zst", ".zstd")


def known_encoding(name: str) -> str:
    try:
        io.TextIOWrapper(io.BytesIO(), name)
    except LookupError:
        raise ValueError(f"{name} is no known encoding") from None
    return name


Encoding = Annotated[str, AfterValidator(known_encoding)]


class SizeLimit(NamedTuple):
    size: float
    setting: str


@dataclass(frozen=True)
class Source:
    path: UPath | None
    """None is standard input."""
    what: str
    """What the file is to the user, such as "The terminology"."""
    encoding: str | None = None
    encoding_setting: str | None = None
    max_unpack_ratio: float = MAX_UNPACK_RATIO
    ratio_setting: str | None = None
    size_limit: SizeLimit | None = None
    member: str | None = None
    """The file's name inside the zip at `path`."""

    def __str__(self) -> str:
        if self.path is None:
            return "standard input"
        # Some Windows programs put backslashes in a zip's names.
        whole = storage.uri(self.path)
        return whole if self.member is None else f"{whole}/" + self.member.replace("\\", "/")

    @property
    def suffix(self) -> str:
        """The last extension, in lower case."""
        return PurePosixPath(str(self)).suffix.lower()

    @property
    def name(self) -> str:
        """Without an extension such as `.gz`."""
        path = PurePosixPath(str(self))
        return path.stem if self.suffix in COMPRESSED else path.name

    def error(self, cause: str, line: int | None = None) -> InputError:
        place = str(self) if line is None else f"{self}, line {line},"
        return InputError(f"{self.what}: {place} {cause}")

    @property
    def wrong_encoding(self) -> str:
        if self.encoding_setting is None:
            return "is not UTF-8 text. Save it as UTF-8."
        return (
            f"is not {self.encoding or 'UTF-8'} text. Name its encoding with {self.encoding_setting}; "
            "Windows programs often save cp1252 or utf-16."
        )
