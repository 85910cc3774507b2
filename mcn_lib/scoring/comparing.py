"""Tonight's rows against the ledger, on Spark. `identity` and `revising` decide, in plain Python."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from mcn_lib.collector import collector_paused
from mcn_lib.errors import InputError
from mcn_lib.scoring import identity, ledger, placement
from mcn_lib.scoring.doubts import OF_OTHER_WORDS, Doubt, is_restarting
from mcn_lib.scoring.draft import Draft
from mcn_lib.scoring.entries import ENTRY, OF_THE_WRITER, Entry, Handle, bare_id, split_key
from mcn_lib.scoring.manifest import Files
from mcn_lib.scoring.revising import CHANGES, decide
from mcn_lib.scoring.settings import ScoringSettings
from mcn_lib.scoring.sources import Dumps
from mcn_lib.spark.batches import plain_values
from mcn_lib.spark.frames import hinted

_MOVES = pa.schema(
    dict(
        zip(
            identity.Move._fields,
            (pa.string(), pa.int32(), pa.string(), pa.string(), pa.bool_()),
            strict=True,
        )
    )
)
_DECISIONS = pa.schema(
    dict.fromkeys(("key", "site", "post_id", "action", "doubt", "file", "place"), pa.string())
    | {"sources": pa.list_(pa.int64()), "part": pa.int32(), "date": pa.int64(), "entry": pa.struct(ENTRY)}
)
_GROUPS_AT_ONCE = 1000
_HOPS = 2


class Changes(NamedTuple):
    placed: DataFrame
    """A row for each post, with its `action`, its `sources` and the `part` that holds it."""
    actions: Counter[str]
    parts: set[int]
    ledger: list[Files]
    has_merges: bool
    """Whether some post is taken from several rows."""


def compare(
    draft: Draft, segments: list[Files], rows: DataFrame, count: int, dumps: Dumps, settings: ScoringSettings
) -> Changes:
    """`rows` has the ledger's `ENTRY_COLUMNS`, and a number in `row`. A key with unrelated posts stops the run."""
    rows = rows.select("claim", F.col("entry").withField("row", F.col("row")).alias("entry"))
    stored = ledger.read(draft, segments)
    moves = draft.pinned("moves", _moves(stored, rows, count, dumps))
    has_moves = draft.has_rows("moves")
    rows, aliases = _moved(rows, moves) if has_moves else (rows.selectExpr("*", "entry.key"), None)
    decided = draft.pinned("decided", _decisions(stored, rows, count, dumps))
    tally = decided.groupBy("action", "doubt", "part", placement.day_of_new_post())
    cells = tally.agg(
        *map(F.expr, ("count(*) as posts", "count(entry.key) as entries", "max(size(sources)) as sources"))
    )
    actions, new_by_day, parts = Counter[str](), Counter[int](), set()
    for cell in (counted := cells.collect()):
        actions[cell.action] += cell.posts
        if cell.day is not None:
            new_by_day[cell.day] += cell.posts
        elif cell.part is not None and cell.action in CHANGES:
            parts.add(cell.part)
    if not settings.trust_ids and any(cell.doubt not in (None, Doubt.NONE) for cell in counted):
        by_file = decided.where("doubt is not null").groupBy("file", "doubt")
        check_doubts(by_file.agg(F.count("*"), F.min("place")).collect(), dumps)
    places = placement.plan_places(new_by_day, draft.before.parts, settings.posts_per_part)
    parts.update(part for place in places for part in range(place.first, place.first + place.parts))
    placed = placement.place(draft, decided, places)
    new = sum(cell.entries for cell in counted)
    if new or aliases is not None:
        segments = [*segments, _appended(draft, placed, aliases, new)]
    return Changes(placed, actions, parts, segments, any(cell.sources > 1 for cell in counted))


def _moves(stored: DataFrame, rows: DataFrame, count: int, dumps: Dumps) -> DataFrame:
    def by_handle(entries: DataFrame, claim: Column) -> DataFrame:
        return entries.select(F.explode("entry.handles").alias("handle"), claim.alias("claim"), "entry")

    # As `Entry.claim`. An alias must differ from the row that has its key.
    writer = (
        F.expr(f"if(entry.has_id, null, string(try_element_at(entry.values, '{n}')))") for n in OF_THE_WRITER
    )
    claim = F.concat_ws("\n", "entry.key", F.coalesce("entry.kind", F.lit("")), *writer, "entry.same_as")
    tonight = by_handle(rows, F.col("claim"))
    both = tonight.union(
        by_handle(stored, claim).join(hinted(tonight.select("handle"), count), "handle", "left_semi")
    )
    is_id = F.col("handle").bitwiseAND(3) == Handle.ID.value
    contested = both.groupBy("handle").agg(
        (F.min("claim") != F.max("claim")).alias("several"),
        (F.count("*") <= identity.MOST_OF_A_HANDLE).alias("few"),
        F.min("entry.has_id").alias("all_have_ids"),
    )
    contested = contested.where(F.col("several") & (is_id | (F.col("few") & ~F.col("all_have_ids"))))
    groups = both.join(contested, "handle", "left_semi").groupBy("handle").agg(F.collect_list("entry"))
    sharing = dumps.sharing_urls
    return _for_each(
        groups, lambda handle, own: (m._asdict() for m in identity.moves(handle, own, sharing)), _MOVES
    )


def _moved(rows: DataFrame, moves: DataFrame) -> tuple[DataFrame, DataFrame]:
    """The rows with the `key` of their post, and the entries by which later nights will know that."""
    best = moves.groupBy("claim").agg(
        F.min(F.struct("rank", "key", "next_claim", "is_remembered")).alias("move")
    )
    final = best = best.select("claim", "move.*")
    for _ in range(_HOPS):
        onward = best.selectExpr("claim as next_claim", "key as onward_key", "next_claim as onward_claim")
        final = final.join(onward, "next_claim", "left").selectExpr(
            "claim", "coalesce(onward_key, key) as key", "onward_claim as next_claim", "is_remembered"
        )
    if unsure := rows.join(best.where("key is null"), "claim").select("entry").limit(1).collect():
        raise InputError(
            f"{_place(unsure[0].entry)} deletes an id that posts of several sites have, and names no site. "
            "Give it one with posts.site, or with --site for `mcn erase`."
        )
    moved = rows.join(final, "claim", "left").withColumn("key", F.coalesce("key", "entry.key"))
    by_own_key = moved.where("is_remembered and key != entry.key").groupBy("entry.key")
    aliases = by_own_key.agg(F.min("key").alias("same_as"), F.first("entry").alias("row"))
    return moved, _for_each(aliases.select("same_as", F.array("row")), _alias, ENTRY).select(
        F.struct("*").alias("entry")
    )


def _alias(same_as: str, rows: list[Entry]) -> Iterator[dict[str, Any]]:
    yield identity.alias(rows[0], same_as)._asdict()


def _decisions(stored: DataFrame, rows: DataFrame, count: int, dumps: Dumps) -> DataFrame:
    # The ledger is filtered where it is read, so that only the night's share of it is shuffled.
    known = stored.select("entry.key", "entry").join(hinted(rows.select("key"), count), "key", "left_semi")
    repeats, reaches, short = dumps.repeats, dumps.reaches, _falling_short(known, rows, dumps)

    def decision(key: str, entries: list[Entry]) -> Iterator[dict[str, Any]]:
        before = max(
            (entry for entry in entries if entry.version), key=lambda e: e.version or 0, default=None
        )
        own = [
            e._replace(file_reach=reaches.get(e.file), file_falls_short=e.file in short)
            for e in entries
            if not e.version
        ]
        action, after, sources, doubt, doubted = decide(before, own, repeats)
        site, post_id = split_key(key)
        handles = list(dict.fromkeys([Handle.ID.of(bare_id(post_id)[1]), *after.handles]))
        entry = after._replace(key=key, handles=handles, row=None, file=None, position=None)
        yield {
            "key": key,
            "site": site,
            "post_id": post_id,
            "action": action,
            "doubt": doubt,
            "sources": sources,
        } | {
            "part": before and before.part,
            "date": after.date,
            "file": doubted and doubted.file,
            "place": _place(doubted) if doubt not in (None, Doubt.NONE) else None,
            "entry": None if after is before else entry,
        }

    groups = known.union(rows.select("key", "entry")).groupBy("key").agg(F.collect_list("entry"))
    return _for_each(groups, decision, _DECISIONS)


def _falling_short(known: DataFrame, rows: DataFrame, dumps: Dumps) -> frozenset[str | None]:
    """A file of edits to the oldest posts ends sooner too, but repeats none as it is."""
    if not dumps.ending_sooner:
        return frozenset()
    repeated = rows.select("key", "entry.words", "entry.file").join(
        known.select("key", "entry.words"), ["key", "words"], "left_semi"
    )
    counts = repeated.groupBy("file").count().collect()
    return dumps.ending_sooner & {file for file, same in counts if same >= dumps.reaches[file][2] / 2}


def _for_each(
    groups: DataFrame, work: Callable[[Any, list[Entry]], Iterable[dict[str, Any]]], schema: pa.Schema
) -> DataFrame:
    def compared(batch: pa.RecordBatch) -> pa.RecordBatch:
        pairs = zip(*map(plain_values, batch.columns), strict=True)
        rows = [row for name, own in pairs for row in work(name, list(map(Entry.from_arrow, own)))]
        return pa.RecordBatch.from_pylist(rows, schema)

    def compare_entries(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            for start in range(0, len(batch), _GROUPS_AT_ONCE):
                with collector_paused():
                    decided = compared(batch.slice(start, _GROUPS_AT_ONCE))
                yield decided

    return groups.mapInArrow(compare_entries, from_arrow_schema(schema))


def _appended(draft: Draft, placed: DataFrame, aliases: DataFrame | None, count: int) -> Files:
    is_live = F.col("entry.standing").isNull()
    entries = placed.where("entry is not null").select(
        F.col("entry").withField("part", F.when(is_live, F.col("part"))).alias("entry")
    )
    versioned = F.col("entry").withField("version", F.lit(draft.before.version + 1)).alias("entry")
    return ledger.write(
        draft, "ledger", (entries if aliases is None else entries.union(aliases)).select(versioned), count
    )


def _place(row: Any) -> str:
    return f"Row {row.position} of {row.file}" if row.file else "A row"


def check_doubts(cells: Sequence[Sequence[Any]], dumps: Dumps) -> None:
    """Each cell is a file, a doubt, how many of its posts have that, and the place of one."""
    by_file: dict[str | None, Counter[str]] = defaultdict(Counter)
    for file, doubt, posts, _ in cells:
        by_file[file][doubt] += posts
    if shrunk := [place for _, doubt, _, place in cells if doubt == Doubt.SHRUNK]:
        raise InputError(
            f"{min(shrunk)} lacks a column that gave some of its post's stored text. If that was renamed, "
            "list the columns in posts.text_columns. To drop those words, set scoring.trust_ids=true."
        )
    # A sound file must not vouch for another's ids, nor many small files hide what they show together.
    all_restart = is_restarting(sum(by_file.values(), Counter()))
    restarting = {
        file
        for file, posts in by_file.items()
        if all_restart or is_restarting(posts, is_row_numbered=file in dumps.row_numbered)
    }
    unrelated = [
        (place, posts)
        for file, doubt, posts, place in cells
        if doubt == Doubt.UNRELATED or (doubt in OF_OTHER_WORDS and file in restarting)
    ]
    if unrelated:
        raise InputError(
            f"{min(unrelated)[0]} has the id of an unrelated post ({sum(n for _, n in unrelated):,} ids are so), and "
            "would replace it. If the ids are row numbers, set posts.columns.id=null, or name the right "
            "column there. If they are of another forum, give it a posts.site or a folder named site=NAME. If these "
            "are edits, set scoring.trust_ids=true."
        )
