"""How much more often a drug's cases have a concept than other drugs' cases do.

A case is one reporter's account of a drug. Their later posts on it are follow-ups, which add to the first.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mcn_lib.reporting import measures
from mcn_lib.reporting.shards import summed

SIZES = ("cases", "total_cases", "comparator_cases", "comparator_total_cases")
MEASURES = tuple(f"{name}{bound}" for name in ("ror", "prr", "ic") for bound in ("", "_low", "_high"))
PAIR = ["drug", "concept_id"]
TALLIED_BY = [*PAIR, "stratum"]

_ANY = ""
_TERMS_AT_ONCE = 500_000


def tally(hits: pd.DataFrame, comparator: Sequence[str]) -> pd.DataFrame:
    """Cases, by `TALLIED_BY`. Tallies of different reporters add up.

    `hits` has `post`, which rises with time, and `reporter`, `stratum`, `drug` and `concept_id`. Only its posts are
    cases, and one may be the first on several drugs. With an empty drug, `compared` is the cases that have the
    concept with a drug of the comparator. With a drug, it is those among them that are also cases of that drug, and
    so are on its side alone. An empty concept stands for any.
    """
    first = hits.groupby(["reporter", "drug"]).post.transform("min")
    reports = hits[PAIR].assign(post=first).drop_duplicates()
    accounts = reports[["post", "drug"]].drop_duplicates()
    reports = pd.concat([reports, accounts.assign(concept_id=_ANY)])
    is_compared = reports.drug.isin(comparator) | (not comparator)
    compared = reports.loc[is_compared, ["post", "concept_id"]].drop_duplicates().assign(own=0, compared=1)
    rows = pd.concat(
        [reports.assign(own=1, compared=0), compared.assign(drug=_ANY), compared.merge(accounts, on="post")]
    )
    strata = hits[["post", "stratum"]].drop_duplicates()
    return summed(rows.merge(strata, on="post").drop(columns="post"), TALLIED_BY)


def disproportion(tallied: pd.DataFrame) -> pd.DataFrame:
    """For each drug and concept that has a case, `SIZES`, `expected` and `MEASURES`."""
    of_all, of_drugs = tallied[tallied.drug == _ANY], tallied[tallied.drug != _ANY]
    pairs = summed(of_drugs.drop(columns="stratum"), PAIR)
    compared = of_all.groupby("concept_id").compared.sum().reindex(pairs.concept_id, fill_value=0)
    pairs = pairs[PAIR].assign(cases=pairs.own, comparator_cases=compared.to_numpy() - pairs.compared)
    totals = pairs[pairs.concept_id == _ANY].drop(columns="concept_id")
    totals.columns = ["drug", "total_cases", "comparator_total_cases"]
    table = pairs[(pairs.concept_id != _ANY) & (pairs.cases > 0)].merge(totals, on="drug")[[*PAIR, *SIZES]]
    expected, sizes = _expected(table[PAIR], of_all, of_drugs), [table[name].to_numpy() for name in SIZES]
    figures = (
        *measures.reporting_odds_ratio(*sizes),
        *measures.proportional_reporting_ratio(*sizes),
        *measures.information_component(sizes[0], expected),
    )
    return table.assign(expected=expected, **dict(zip(MEASURES, figures, strict=True)))


def _expected(pairs: pd.DataFrame, of_all: pd.DataFrame, of_drugs: pd.DataFrame) -> np.ndarray:
    """Over a drug's strata, its cases times the share of the cases on both sides that have the concept."""
    compared = of_all.set_index(["concept_id", "stratum"]).compared
    beyond = (of_drugs.own - of_drugs.compared).set_axis(pd.MultiIndex.from_frame(of_drugs[TALLIED_BY]))

    def on_both_sides(rows: pd.DataFrame) -> np.ndarray:
        keys = pd.MultiIndex.from_frame(rows[TALLIED_BY])
        own, others = beyond.reindex(keys, fill_value=0), compared.reindex(keys.droplevel(0), fill_value=0)
        return own.to_numpy() + others.to_numpy()

    strata = of_drugs[of_drugs.concept_id == _ANY]
    strata = strata[["drug", "stratum", "own"]].assign(total=on_both_sides(strata))
    terms_so_far = pairs.drug.map(strata.groupby("drug").size()).cumsum()
    expected = np.zeros(len(pairs))
    for _, some in pairs.assign(pair=np.arange(len(pairs))).groupby(terms_so_far // _TERMS_AT_ONCE):
        terms = some.merge(strata, on="drug").sort_values("stratum")
        expected += np.bincount(terms.pair, terms.own * on_both_sides(terms) / terms.total, len(pairs))
    return expected
