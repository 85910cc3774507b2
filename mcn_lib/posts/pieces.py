"""The posts of one file, or of a range of its bytes. A Spark task runs this, but it needs no Spark."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple

from more_itertools import spy

from mcn_lib.errors import InputError
from mcn_lib.files.cells import ZEROED_IDS, zeroed_digits
from mcn_lib.files.source import Source
from mcn_lib.files.unpacking import explained
from mcn_lib.posts.building import PostBuilder
from mcn_lib.posts.columns import find_layout, mapped_names, missing_column
from mcn_lib.posts.formats import read_items, recognize
from mcn_lib.posts.listing import InputFile
from mcn_lib.posts.records import Item, Record, Unreadable
from mcn_lib.posts.rejected import FILE_FAULT
from mcn_lib.posts.schema import Post
from mcn_lib.posts.settings import Column, Format, PostsSettings

SAMPLE_ROWS = 1000
_STACK_EXCHANGE_SITE = re.compile(r"[\w.-]*(stackexchange|stackoverflow)\.com")


class Piece(NamedTuple):
    file: InputFile
    span: tuple[int, int] | None = None


def source_of(file: InputFile, settings: PostsSettings) -> Source:
    encoding, ratio = settings.encoding, settings.max_unpack_ratio
    return Source(
        file.path,
        "The posts",
        encoding,
        "posts.encoding",
        ratio,
        "posts.max_unpack_ratio",
        member=file.member,
    )


def read_piece(piece: Piece, settings: PostsSettings) -> Iterator[Post]:
    """A row for each input row. A fault of the whole file raises InputError."""
    source = source_of(piece.file, settings)
    with explained(source):
        modified = datetime.fromtimestamp(piece.file.path.stat().st_mtime, UTC)
    if (kind := recognize(source, settings)) is None:
        return
    every_item = partial(read_items, source, kind, settings, piece.span)
    builder = PostBuilder(settings, str(source), modified, _defaults(piece.file, kind, settings), every_item)
    head, items = spy(every_item(), SAMPLE_ROWS)
    records = [item for item in head if isinstance(item, Record)]
    if kind in ("json", "jsonl") and any(builder.layout(record.names).boxes for record in records):
        layouts = (builder.layout(item.names) for item in every_item() if isinstance(item, Record))
        builder.boxes = sorted({column for layout in layouts for column in layout.text_columns})
    if kind in ("csv", "tsv", "xlsx"):
        _check_ids(records, builder, source)
    if piece.span is None or piece.span[0] == 0:
        yield from _sample(items, builder, kind, source)
    yield from map(builder.build, items)


def read_pieces(pieces: Iterable[Piece], settings: PostsSettings) -> Iterator[Post]:
    """As `read_piece`, but a fault of a whole file becomes a row, which `check_rejected` raises."""
    for piece in pieces:
        try:
            yield from read_piece(piece, settings)
        except InputError as error:
            if isinstance(error.__cause__, ConnectionError | TimeoutError):
                raise  # no fault of the file, so Spark should try the task again
            yield PostBuilder(settings, str(piece.file.path)).reject(Unreadable(None, f"{FILE_FAULT}{error}"))


def _sample(items: Iterator[Item], builder: PostBuilder, kind: Format, source: Source) -> Iterator[Post]:
    """The first rows. If none has the columns needed, the fault is the file's and not theirs."""
    settings = builder.settings
    missing: list[Column] = ["text"]
    if kind != "text":
        # JSON and XML leave out empty fields, so a rare one may rightly be absent from the first rows.
        sparse = kind in ("json", "jsonl", "stackexchange")
        missing += [
            name
            for name in settings.columns
            if mapped_names(name, settings) and name not in builder.defaults and (name == "id" or not sparse)
        ]
    conflict, records, needs_text = None, 0, False
    for item in items:
        post = builder.build(item)
        if isinstance(item, Record):
            records += 1
            needs_text |= not post.deleted
            layout = builder.layout(item.names)
            conflict = conflict or layout.conflict
            if not layout.conflict:
                missing = [name for name in missing if name not in layout.slots]
        yield post
        if not missing or records == SAMPLE_ROWS:
            break
    if missing and needs_text:
        raise source.error(conflict or missing_column(missing[0], settings))


def _check_ids(records: list[Record], builder: PostBuilder, source: Source) -> None:
    slots = (
        (slot, record) for record in records for slot in builder.layout(record.names).slots.get("id", ())
    )
    # Tweets' ids often end in a few zeros, so it takes more than one of them to tell.
    if zeroed_digits(slot.pick(record.values) for slot, record in slots) >= 6:
        raise source.error(f"{ZEROED_IDS} Or set posts.columns.id to null.")


def _defaults(file: InputFile, kind: Format, settings: PostsSettings) -> dict[Column, str]:
    names, values = [name for name, _ in file.partitions], [value for _, value in file.partitions]
    layout = find_layout(names, settings)
    defaults: dict[Column, str] = {
        name: slots[0].pick(values) for name, slots in layout.slots.items() if name != "text"
    }
    folder = file.path.parent.name
    if kind == "stackexchange" and not settings.site and _STACK_EXCHANGE_SITE.fullmatch(folder):
        defaults.setdefault("site", folder)
    return defaults
