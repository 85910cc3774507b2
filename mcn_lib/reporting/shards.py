"""A share of the posts as pandas tables. It holds all of a reporter's posts, so counts of reporters add up."""

from collections.abc import Sequence
from datetime import date, timedelta
from functools import cached_property

import pandas as pd
import pyarrow as pa

UNDATED = 2**31 - 1
"""In place of a number of days or months. It sorts last."""
EPOCH = date(1970, 1, 1)

_OF_THE_POST = ["key", "in_part", "reporter", "day", "stratum", "first_run", "changed_run", "is_copy"]


class Shard:
    """Posts are numbered in order of `day` and `key`. No value is null: what is missing is empty, or false."""

    def __init__(self, table: pa.Table) -> None:
        self._table = table.sort_by([("day", "ascending"), ("key", "ascending")])
        flat = [field.name for field in table.schema if not pa.types.is_list(field.type)]
        self.posts = self._table.select(flat).to_pandas()
        self.posts["reporter"] = pd.factorize(self.posts.reporter)[0]

    @cached_property
    def links(self) -> pd.DataFrame:
        links = self.inline("links")
        return links[~links.is_copy].reset_index(drop=True)

    @cached_property
    def cases(self) -> pd.DataFrame:
        cases = self.inline("cases")
        return cases[~cases.is_copy].reset_index(drop=True)

    def inline(self, column: str) -> pd.DataFrame:
        """A row for each item of an array of structs, with the number of its `post`. Copies have theirs too."""
        lists = self._table[column].combine_chunks()
        items, posts = lists.flatten(), lists.value_parent_indices().to_numpy()
        fields = {field.name: _filled(items.field(field.name)) for field in items.type}
        of_post = self.posts[_OF_THE_POST].iloc[posts].reset_index(drop=True)
        return pd.concat([of_post.assign(post=posts), pa.table(fields).to_pandas()], axis=1)


def as_date(day: int) -> date | None:
    return None if day == UNDATED else EPOCH + timedelta(int(day))


def summed(table: pd.DataFrame, by: Sequence[str], least: Sequence[str] = ()) -> pd.DataFrame:
    """Of the columns `least`, the least."""
    others = {name: "min" if name in least else "sum" for name in table.columns if name not in by}
    return table.groupby(list(by), as_index=False).agg(others)


def first_rows(table: pd.DataFrame, by: Sequence[str], most: int) -> pd.DataFrame:
    return table.sort_values(list(by)).head(most)


def _filled(values: pa.Array) -> pa.Array:
    if pa.types.is_string(values.type):
        return values.fill_null("")
    return values.fill_null(False) if pa.types.is_boolean(values.type) else values
