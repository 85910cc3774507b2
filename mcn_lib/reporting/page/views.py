"""What a shard adds to the report's rows. A view is a scope, a role and a level, and a place is a concept in a view."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from mcn_lib.reporting.page.scopes import ANY_TIME, Periods
from mcn_lib.reporting.shards import UNDATED, Shard
from mcn_lib.reporting.study import Level
from mcn_lib.tagging.labels import ROLES

VIEW_ROLES = sorted(["any", *ROLES])
LEVELS: tuple[Level, ...] = ("concept", "grouped", "rolled_up")
OF_A_LINK = ["day", "key", "field", "start", "end", "drug", "role"]

_MOST_OF_A_CELL = 30


class Views(NamedTuple):
    """A place is one number, which sorts as its scope, role, level and concept id do."""

    concepts: list[str]
    """In order."""
    counted_for: pd.DataFrame
    """For each concept that is `mentioned`, each `level` and number of a `concept` that it counts for."""
    drug_scopes: Mapping[str, int]
    periods: Periods

    def place(
        self, scope: np.ndarray, role: np.ndarray, level: np.ndarray, concept: np.ndarray
    ) -> np.ndarray:
        return np.ravel_multi_index((role, level, concept), self._shape) + scope * np.prod(self._shape)

    def parts(self, places: np.ndarray) -> dict[str, np.ndarray]:
        scope, rest = np.divmod(places, np.prod(self._shape))
        role, level, concept = np.unravel_index(rest, self._shape)
        ids, roles = np.array(self.concepts, object), np.array(VIEW_ROLES, object)
        return {"scope": scope, "view_role": roles[role], "level": level, "concept_id": ids[concept]}

    def counts(self, shard: Shard) -> list[pd.DataFrame]:
        """The reporters of each place, of each scope and period, and of each scope and month."""
        links, reporters = (
            shard.links.drop_duplicates(["post", "concept_id", "drug", "role"]),
            len(shard.posts) + 1,
        )
        rows, places = self._hits(shard, links)
        once = np.sort(places * reporters + links.reporter.to_numpy()[rows])
        places, posts = np.unique(once[_are_first(once)] // reporters, return_counts=True)

        everyone, drugs = shard.posts[["reporter", "month"]], shard.inline("drugs")
        population = pd.concat(
            [
                everyone.assign(scope=0),
                everyone.assign(scope=shard.posts.forum_scope),
                everyone.iloc[drugs.post].assign(scope=self._scopes(drugs.drug)),
            ]
        )
        population = population[population.scope >= 0]
        population = population.assign(period=self.periods.of_months(population.month.to_numpy()))
        by_period = pd.concat([population, population.assign(period=ANY_TIME)])
        return [
            pd.DataFrame({"place": places, "posts": posts}),
            by_period.groupby(["scope", "period"], as_index=False).agg(people=("reporter", "nunique")),
            population.groupby(["scope", "month"], as_index=False).agg(people=("reporter", "nunique")),
        ]

    def courses(self, chosen: np.ndarray, has_text: bool, shard: Shard) -> list[pd.DataFrame]:
        """For the cells, which are the chosen places in order: each period's counts, and the examples."""
        links = shard.links.sort_values(["reporter", "post", *OF_A_LINK[2:]], ignore_index=True)
        rows, places = self._hits(shard, links)
        cells = pd.Index(chosen).get_indexer(places)
        # Each reporter's links in a cell now follow each other, the earliest first.
        cell, row = np.divmod(np.sort((cells * len(links) + rows)[cells >= 0]), max(len(links), 1))
        post = links.post.to_numpy()[row]
        month = shard.posts.month.to_numpy()[post]
        period = self.periods.of_months(month)
        opens = _are_first(cell) | _are_first(links.reporter.to_numpy()[row])
        opens_period, opens_month = (
            opens | _are_first(period),
            (opens | _are_first(month)) & (month != UNDATED),
        )
        counts = {
            "people": opens_period,
            "months": opens_month,
            "sum_of_months": opens_month * month.astype("int64"),
        }
        series = pd.DataFrame({"cell": cell, "period": period, **counts})
        draw = shard.posts.draw.to_numpy()[post]
        offered = pd.DataFrame(
            {"cell": cell, "period": period, "is_repeat": ~opens, "draw": draw, "row": row}
        )
        examples = drawn(offered[opens_period & has_text])
        return [
            series.groupby(["cell", "period"], as_index=False).sum(),
            examples.join(links[OF_A_LINK], on="row"),
        ]

    @property
    def _shape(self) -> tuple[int, int, int]:
        return len(VIEW_ROLES), len(LEVELS), max(len(self.concepts), 1)

    def _scopes(self, drugs: pd.Series) -> np.ndarray:
        return np.array([self.drug_scopes.get(drug, -1) for drug in drugs], "int64")

    def _hits(self, shard: Shard, links: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Each place that a link counts in, beside the link's position."""
        positions = pd.DataFrame({"mentioned": links.concept_id.to_numpy(), "row": np.arange(len(links))})
        counted = positions.merge(self.counted_for, on="mentioned")
        row, level, concept = (counted[name].to_numpy("int64") for name in ("row", "level", "concept"))
        drug, forum = (
            self._scopes(links.drug)[row],
            shard.posts.forum_scope.to_numpy("int64")[links.post][row],
        )
        everywhere, any_role = np.zeros_like(row), np.full_like(row, VIEW_ROLES.index("any"))
        role = pd.Index(VIEW_ROLES).get_indexer(links.role)[row]
        views = (
            (everywhere, any_role),
            (everywhere, role),
            (drug, any_role),
            (drug, role),
            (forum, any_role),
        )
        return (
            np.concatenate([row[scope >= 0] for scope, _ in views]),
            np.concatenate([self.place(scope, of, level, concept)[scope >= 0] for scope, of in views]),
        )


def drawn(examples: pd.DataFrame) -> pd.DataFrame:
    """Drawn by a hash, so that none is picked for what it says: one from each period, and then a second.

    Each gains its `turn` in its period and its `number` in its cell. One that a shard drops, the whole would too.
    """
    examples = examples.iloc[np.argsort(examples.draw.to_numpy())]
    turn = _ranks(
        examples.cell.to_numpy(), examples.period.to_numpy(), examples.is_repeat.to_numpy(), within=2
    )
    examples = examples.assign(turn=turn)[(turn == 1) | ((turn <= _MOST_OF_A_CELL) & ~examples.is_repeat)]
    number = _ranks(
        examples.cell.to_numpy(), examples.turn.to_numpy(), examples.is_repeat.to_numpy(), within=1
    )
    return examples.assign(number=number)[(examples.turn == 1) | (number <= _MOST_OF_A_CELL)]


def _ranks(*keys: np.ndarray, within: int) -> np.ndarray:
    """From 1, among the rows that share the first few keys, by the other keys and then by position."""
    # All are small, and numpy sorts 16 bits in linear time.
    order, ranks = np.lexsort([key.astype("uint16") for key in reversed(keys)]), np.arange(len(keys[0]))
    opens = np.logical_or.reduce([_are_first(key[order]) for key in keys[:within]])
    ranks[order] = ranks - np.maximum.accumulate(ranks * opens) + 1
    return ranks


def _are_first(values: np.ndarray) -> np.ndarray:
    """Of a run of equal values."""
    first = np.ones(len(values), bool)
    first[1:] = values[1:] != values[:-1]
    return first
