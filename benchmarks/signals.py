"""False and found signals among simulated drugs.

    python benchmarks/signals.py

Each drug has its own size and share of happy reviews, and writes on two sites that favour other problems.

A drug has 200 to 1,000 unhappy reviews, and up to 80% of its reviews are happy. In the planted run, each drug has one
concept three times as often as the others do, in 20 cases on average. "false" is the share of the other pairs that
are signals, and "found" is the share of the planted ones. No text is read, so this tests the statistics alone. The
reviews have no dates, so the site is their only stratum.
"""

from collections.abc import Iterator

import click
import numpy as np
import pandas as pd
from tabulate import tabulate

from mcn_lib.config import load_config
from mcn_lib.reporting.disproportion import disproportion, tally
from mcn_lib.reporting.signals import is_signal

_CONCEPTS, _PLANTED_CASES, _EXCESS = 150, 20, 3


def reports(drugs: int, planted: bool, random: np.random.Generator) -> Iterator[tuple[str, str, int, str]]:
    """A row for each reaction. A planted drug has the concept of its own number in 20 posts, on average."""
    unhappy = random.integers(200, 1000, drugs)
    common = np.geomspace(0.1, 0.001, _CONCEPTS)
    for drug, size in enumerate(unhappy):
        rare = _PLANTED_CASES / unhappy / _EXCESS
        rare[drug] *= _EXCESS if planted else 1
        happy_share, site_share = random.uniform(0, 0.8), random.random()
        for post in range(round(size / (1 - happy_share))):
            site = int(random.random() < site_share)
            rates = np.concatenate([rare, common[::-1] if site else common]) * (post < size)
            for concept in np.flatnonzero(random.random(len(rates)) < rates):
                yield f"{drug} {post}", str(drug), site, str(concept)


@click.command(help=__doc__)
@click.option("--drugs", default=40, show_default=True)
def main(drugs: int) -> None:
    min_cases, rows = load_config().report.min_posts, []
    for planted in (False, True):
        hits = pd.DataFrame(
            reports(drugs, planted, np.random.default_rng(0)), columns=["key", "drug", "site", "concept_id"]
        )
        hits["post"] = hits["reporter"] = pd.factorize(hits.key)[0]
        for strata in (["site"], []):
            pairs = disproportion(tally(hits.assign(stratum=hits.site if strata else 0), []))
            is_planted, signals = planted & (pairs.drug == pairs.concept_id), is_signal(pairs, min_cases)
            found = 100 * signals[is_planted].sum() / drugs if planted else None
            rows.append([planted, strata or "none", len(pairs), 100 * signals[~is_planted].mean(), found])
    print(tabulate(rows, ["planted", "strata", "pairs", "false, %", "found, %"], "github", ".1f"))


if __name__ == "__main__":
    main()
