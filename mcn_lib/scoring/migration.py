"""The ledger of format 1, which held only a digest of each post, made again from the stored posts."""

import re
from collections.abc import Mapping
from typing import Any

import pyarrow as pa
from pyspark.sql import functions as F

from mcn_lib.posts.schema import Post
from mcn_lib.scoring import ledger
from mcn_lib.scoring.draft import Draft
from mcn_lib.scoring.entries import Entry, entry_of, split_key
from mcn_lib.scoring.manifest import Files
from mcn_lib.scoring.revising import Repeats, decide
from mcn_lib.scoring.schemas import POST, STORED_POSTS

_REVISION = pa.struct({"edit_time": pa.int64(), "deleted": pa.bool_(), "file_time": pa.int64()})
_NEVER = 2**63 - 1
_HASHED_ID = re.compile("[0-9a-f]{32}")


def current_ledger(draft: Draft) -> list[Files]:
    before = draft.before
    if before.format_version > 1 or not before.ledger:
        return before.ledger
    old = draft.read(before.ledger, pa.schema({"key": pa.string(), "revision": _REVISION}))
    revisions = old.groupBy("key").agg(F.max("revision").alias("revision"))
    stored = draft.read([part.files for part in before.parts.values()], STORED_POSTS)
    posts = revisions.join(stored.select(ledger.post_key(), *POST, "in_part"), "key", "left")
    entries = ledger.with_entries(posts, lambda post: _entry(post)._replace(version=before.version))
    return [ledger.write(draft, "ledger-migrated", entries, before.posts)]


def _entry(stored: Mapping[str, Any]) -> Entry:
    site, post_id = split_key(stored["key"])
    edit_time, deleted, file_time = stored["revision"].values()
    post = (
        Post()._asdict() | dict(stored) | {"site": site, "post_id": post_id, "file_modified": file_time or 0}
    )
    post["has_id"] = not _HASHED_ID.fullmatch(post_id)
    if deleted:
        post |= {"standing": "deleted", "edited": None if edit_time == _NEVER else edit_time}
    elif site == "reddit.com" and post["thread_id"]:
        post["kind"] = "t3" if post["thread_id"] == post_id else "t1"
    return decide(None, [entry_of(post)], Repeats()).entry._replace(part=stored["in_part"])
