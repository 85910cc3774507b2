"""The posts behind the report's rows."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyspark.sql.pandas.types import from_arrow_schema

from mcn_lib.reporting.excerpts import READ, Excerpt, excerpt, web_address
from mcn_lib.reporting.page.budget import Example, clipped
from mcn_lib.reporting.page.scopes import NO_PERIOD
from mcn_lib.reporting.page.views import OF_A_LINK
from mcn_lib.reporting.shards import UNDATED, as_date
from mcn_lib.reporting.study import Study
from mcn_lib.scoring.ledger import post_key

_MOST_EXAMPLES = 30_000
_QUOTED = pa.schema({"quote": pa.int64()} | dict.fromkeys((*Excerpt._fields, "source", "url"), pa.string()))


def read_examples(study: Study, drawn: pd.DataFrame) -> dict[int, list[Example]]:
    """For each cell, those of `views.drawn` that are among the most wanted."""
    if drawn.empty:
        return {}
    wait = np.where(drawn.number == 1, 0, (drawn.cell + 1) * np.where(drawn.turn == 1, 1, drawn.number))
    # A mention serves many cells, and its words are fetched once.
    mentions = drawn.assign(wait=wait).groupby([*OF_A_LINK, "period", "is_repeat"])
    chosen = mentions.wait.min().reset_index()
    chosen = (
        chosen.assign(is_dated=chosen.day != UNDATED).sort_values(["wait", "is_dated"]).head(_MOST_EXAMPLES)
    )
    quotes, examples = _quotes(study, chosen), {}
    for link in chosen.itertuples():
        _, before, span, after, place, url = quotes[link.Index]
        day = None if link.day == UNDATED else str(as_date(link.day))
        about = (
            None if link.period == NO_PERIOD else link.period,
            day,
            clipped(link.drug) or None,
            link.role,
        )
        examples[link.Index] = Example(before, span, after, *about, place, url, link.is_repeat)
    uses = drawn[["cell", "number"]].assign(mention=mentions.ngroup())
    uses = uses[uses.mention.isin(chosen.index)].sort_values("number")
    found = defaultdict(list)
    for cell, mention in zip(uses.cell, uses.mention, strict=True):
        found[cell].append(examples[mention])
    return found


def source(post: Mapping[str, Any]) -> str:
    return " · ".join(clipped(post[name], 60) for name in ("site", "forum", "post_id") if post[name])


def _quotes(study: Study, links: pd.DataFrame) -> dict[int, tuple[Any, ...]]:
    """`_QUOTED`, by the links' index."""
    wanted = defaultdict(list)
    for number, key, *where in links[["key", "field", "start", "end"]].itertuples():
        wanted[key].append((number, *where))

    def quote(post: Mapping[str, Any], number: int, field: str, start: int, end: int) -> dict[str, Any]:
        whole = post[field] or ""
        found = excerpt(whole[max(start - READ, 0) : start], whole[start:end], whole[end : end + READ])
        return {"quote": number, **found._asdict(), "source": source(post), "url": web_address(post["url"])}

    def quote_all(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            posts = batch.filter(pa.array([key in wanted for key in batch["key"].to_pylist()], pa.bool_()))
            rows = [quote(post, *link) for post in posts.to_pylist() for link in wanted[post["key"]]]
            yield pa.RecordBatch.from_pylist(rows, _QUOTED)

    posts = study.stored.select(post_key(), "site", "forum", "post_id", "url", "title", "text")
    return {row.quote: row for row in posts.mapInArrow(quote_all, from_arrow_schema(_QUOTED)).collect()}
