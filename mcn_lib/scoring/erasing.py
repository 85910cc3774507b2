"""`mcn erase`: posts or authors leave the output, and no later dump brings them back."""

import logging
import unicodedata
from collections.abc import Iterator, Mapping
from typing import Any

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from upath import UPath

from mcn_lib.posts.schema import SCHEMA as INPUT
from mcn_lib.posts.schema import Post
from mcn_lib.scoring import ledger, parts, rejections
from mcn_lib.scoring.authors import AuthorKey
from mcn_lib.scoring.case_decisions import forget_cases
from mcn_lib.scoring.checks import Erasure, check_erasable
from mcn_lib.scoring.comparing import compare
from mcn_lib.scoring.draft import Draft
from mcn_lib.scoring.entries import Entry, entry_of
from mcn_lib.scoring.manifest import FORMAT_VERSION, Manifest
from mcn_lib.scoring.migration import current_ledger
from mcn_lib.scoring.output import open_output
from mcn_lib.scoring.schemas import STORED_POSTS
from mcn_lib.scoring.settings import ScoringSettings
from mcn_lib.scoring.sources import Dumps
from mcn_lib.spark.progress import watch

log = logging.getLogger("mcn")


def erase_posts(spark: SparkSession, out: UPath, erasure: Erasure, settings: ScoringSettings) -> int:
    check_erasable(out, erasure, settings)
    with watch(spark, "erasing"), open_output(spark, out, settings) as output:
        before = output.manifest
        output.advance(lambda draft: _without(draft, erasure, settings))
        output.vacuum(keep_history=False)
    erased = before.posts - output.manifest.posts
    if erased:
        log.info("%s: %s posts erased", out, f"{erased:,}")
    else:
        log.warning(
            "%s holds no such post. Check the spelling and the site. Any that come later are kept out.", out
        )
    return erased


def _without(draft: Draft, erasure: Erasure, settings: ScoringSettings) -> Manifest:
    before, key = draft.before, AuthorKey.from_environment()
    stored = draft.read([part.files for part in before.parts.values()], STORED_POSTS)
    sites = {erasure.site}
    if erasure.site is None:
        # A post keeps its first key, so its author may have been hashed with a site that came later.
        sites |= {layout.site for layout in before.layouts}
        sites |= {site for (site,) in stored.select("site").distinct().collect()}
    names = [unicodedata.normalize("NFC", name.strip()) for name in erasure.authors]
    hashes = sorted({str(key.of(site, name)) for site in sites for name in names})
    keys = stored.where(F.col("author").isin(hashes)).select("site", "post_id")
    if erasure.post_ids:
        ids = F.explode(F.array(*(F.lit(post_id.strip()) for post_id in erasure.post_ids)))
        keys = keys.union(draft.spark.range(1).select(F.lit(erasure.site).cast("string"), ids))
    rows = draft.pinned("input", ledger.with_entries(keys, _erased).withColumn("row", F.lit(0).cast("long")))
    changes = compare(draft, current_ledger(draft), rows, len(erasure.post_ids), Dumps(), settings)
    forget_cases(draft.record.folder.parent, _posts(stored, hashes, erasure))
    nothing = draft.read([], INPUT).withColumn("row", F.lit(0))
    written = parts.rewrite(draft, changes, nothing, parts.Rewrite(changes.parts))
    kept = {number: part for number, part in before.parts.items() if number not in changes.parts}
    return before.model_copy(
        update={
            "format_version": FORMAT_VERSION,
            "parts": dict(sorted((kept | written.parts).items())),
            "ledger": [ledger.merged(draft, changes.ledger, "ledger-merged")],
            "rejected": rejections.emptied(draft),
            "erased_authors": sorted({*(before.erased_authors or ()), *hashes}),
        }
    )


def _posts(stored: DataFrame, authors: list[str], erasure: Erasure) -> Iterator[tuple[str | None, str]]:
    """Their sites and ids, also for a given post that had been deleted."""
    ids = [post_id.strip() for post_id in erasure.post_ids]
    yield from ((erasure.site, post_id) for post_id in ids)
    is_given = F.col("post_id").isin(ids) & F.lit(erasure.site is None)
    rows = stored.where(F.col("author").isin(authors) | is_given).select("site", "post_id").collect()
    yield from ((row.site, row.post_id) for row in rows)


def _erased(key: Mapping[str, Any]) -> Entry:
    return entry_of(Post(standing="erased")._asdict() | dict(key) | {"file_modified": 0})
