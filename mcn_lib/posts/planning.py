"""The driver's part: find the files, look at the start of one, and share them out as tasks."""

import codecs
import re
from itertools import islice
from pathlib import PurePosixPath

from mcn_lib.errors import InputError
from mcn_lib.files.storage import Location, locate
from mcn_lib.files.unpacking import PACKED, open_bytes
from mcn_lib.posts.formats import BY_SUFFIX, recognize
from mcn_lib.posts.listing import InputFile, list_files
from mcn_lib.posts.pieces import SAMPLE_ROWS, Piece, read_piece, source_of
from mcn_lib.posts.settings import PostsSettings

_TABLE_NAME = re.compile(r"(\w+|`[^`]+`)(\.(\w+|`[^`]+`)){0,2}")
PIECE_BYTES = 32 << 20
TASK_BYTES = 4 << 20
_OPENING_BYTES = 16 << 10  # what opening a file costs, so that no task gets a million tiny ones
_SMALL_BYTES = 1 << 20


def could_be_table(name: str) -> bool:
    suffix = PurePosixPath(name).suffix.lower()
    is_file_name = suffix in BY_SUFFIX or suffix in PACKED
    return bool(_TABLE_NAME.fullmatch(name)) and not is_file_name and not locate(name).exists()


def files_of_posts(location: Location, settings: PostsSettings, warn: bool) -> list[InputFile]:
    files = list_files(location, warn)
    if not any(_has_rows(file, settings) for file in files):
        raise InputError(f"The posts: {location} holds no posts.")
    return files


def plan_tasks(location: Location, settings: PostsSettings) -> list[list[Piece]]:
    tasks: list[list[Piece]] = []
    room = 0
    for file in files_of_posts(location, settings, warn=True):
        for piece in _pieces(file, settings):
            cost = _OPENING_BYTES + (TASK_BYTES if piece.span else file.size)
            if cost > room:
                tasks.append([])
                room = TASK_BYTES
            tasks[-1].append(piece)
            room -= cost
    return tasks


def row_number(file: str, position: int, settings: PostsSettings) -> int:
    """A task does not know how many lines precede its piece, so its positions count on from the piece's first byte."""
    start = (position - 1) // PIECE_BYTES * PIECE_BYTES
    if not start or not (path := locate(file)).is_file():
        return position
    found = InputFile(path, path.stat().st_size)
    source = source_of(found, settings)
    if not _pieces(found, settings)[0].span or recognize(source, settings) == "parquet":
        return position
    with open_bytes(source, (0, start)) as stream:
        return position - start + sum(block.count(b"\n") for block in iter(lambda: stream.read(1 << 20), b""))


def _has_rows(file: InputFile, settings: PostsSettings) -> bool:
    """Reading the first rows also reports a wrong column or encoding before any job starts."""
    kind = recognize(source_of(file, settings), settings)
    if kind in ("json", "xlsx", "parquet") and file.size > _SMALL_BYTES:
        return True  # the first row of these can cost much of the file
    return sum(1 for _ in islice(read_piece(Piece(file), settings), SAMPLE_ROWS + 1)) > 0


def _pieces(file: InputFile, settings: PostsSettings) -> list[Piece]:
    if file.size > PIECE_BYTES and file.path.suffix.lower() not in PACKED:
        kind = recognize(source_of(file, settings), settings)
        is_utf8 = codecs.lookup(settings.encoding or "utf-8").name.startswith("utf-8")
        if kind == "parquet" or (kind in ("jsonl", "text") and is_utf8):
            starts = range(0, file.size, PIECE_BYTES)
            return [Piece(file, (start, min(start + PIECE_BYTES, file.size))) for start in starts]
    return [Piece(file)]
