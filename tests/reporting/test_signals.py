"""Signals: against vigipy and pvda, and on simulated drugs."""

from collections import Counter
from contextlib import closing
from datetime import UTC, date, datetime

import numpy as np
import pandas as pd
import pytest
import vigipy

from mcn_lib import InputError, Results
from mcn_lib.reporting.measures import information_component
from mcn_lib.terminology import Concept, Terminology

NAMES = [f"Trouble {a}{b}" for a in "abcdef" for b in "abcdefghij"]
SIMULATED = Terminology("Simulated", "1", tuple(Concept(name, name) for name in NAMES))
DRUGS = [f"Qx{letter}{letter}zq" for letter in "abcdefghijklmnopqrst"]


def test_the_information_component_has_pvdas_worked_value():
    """pvda gives ic(1, 1) the quantiles of gamma(1.5, 1.5), which are a third of chi-square's with 3 degrees."""
    figures = information_component(np.array([1, 20]), np.array([1.0, 10.0]))
    assert [2 ** figure[0] for figure in figures] == pytest.approx([1, 0.2158 / 3, 9.3484 / 3], rel=1e-4)
    assert [2 ** figure[1] for figure in figures] == pytest.approx(
        [41 / 21, 25.215 / 21, 60.561 / 21], rel=1e-4
    )


@pytest.fixture(scope="module")
def simulation(spark, scored, marked):
    """Drugs with unequal shares of happy reviews, on two sites whose writers favour other problems.

    Each drug has one problem in exactly 20 of 300 posts, where the others have it at a third of that rate.
    """
    random, reports = np.random.default_rng(0), []
    rates = np.concatenate([np.full(20, 20 / 300 / 3), np.geomspace(0.2, 0.002, len(NAMES) - 20)])
    for number, drug in enumerate(DRUGS):
        for post in range(300):
            site = int(random.random() < number / len(DRUGS))
            has = random.random(len(NAMES)) < (np.concatenate([rates[:20], rates[:19:-1]]) if site else rates)
            has[number] = post < 20
            reports.append((drug, site, [name for name, own in zip(NAMES, has, strict=True) if own]))
        reports += [(drug, 0, [])] * (number % 4 * 150)
    posts = [
        marked(
            f"Post {n}. " + "".join(f"It gave me [{name}]. " for name in names),
            SIMULATED,
            **{"post_id": str(n), "drug": drug, "site": f"site{site}"},
        )
        for n, (drug, site, names) in enumerate(reports)
    ]
    with closing(Results.load(spark, scored(posts, SIMULATED))) as results:
        return reports, results.signals().toPandas().set_index(["drug", "concept_id"])


def test_few_false_signals_and_most_threefold_excesses(simulation):
    _, table = simulation
    planted, signals = set(zip(DRUGS, NAMES, strict=False)), set(table.index[table.signal])
    assert set(table.cases[sorted(planted)]) == {20}
    assert len(signals & planted) >= 0.9 * len(planted)
    assert len(signals - planted) <= 0.025 * (len(table) - len(planted))


def test_the_ratios_are_vigipys(simulation):
    """vigipy counts each pair of a drug and an event as a report, so it is given one concept against the rest."""
    reports, table = simulation
    for name in (NAMES[0], NAMES[25]):
        counts = Counter((drug, name if name in names else "other") for drug, _, names in reports if names)
        data = vigipy.convert(
            pd.DataFrame([(*key, n) for key, n in counts.items()], columns=["name", "AE", "count"])
        )
        for measure in ("ror", "prr"):
            theirs = getattr(vigipy, measure)(data, min_events=3).all_signals
            theirs = theirs[theirs["Adverse Event"] == name].set_index("Product")
            ours = table.xs(name, level=1).loc[theirs.index]
            assert len(ours) > 15
            for column, their_column in (("", measure.upper()), ("_low", "CI Lower"), ("_high", "CI Upper")):
                assert list(ours[measure + column]) == pytest.approx(list(theirs[their_column]), rel=1e-4)


def test_expected_counts_are_taken_within_sites(simulation):
    reports, table = simulation
    cases = pd.DataFrame(
        [(d, site, NAMES[25] in names) for d, site, names in reports if names],
        columns=["drug", "site", "has"],
    )
    expected = cases.groupby("site").has.transform("mean").groupby(cases.drug).sum()
    ours = table.xs(NAMES[25], level=1).expected
    assert list(ours) == pytest.approx(list(expected[ours.index]))


SWELLINGS = ("Ankle swelling", "Hand swelling")
CLINICAL = Terminology(
    "Clinical",
    "1",
    tuple(Concept(name, name) for name in (*SWELLINGS, "Seizure", "Nausea", "Migraine", "Rash")),
)


def test_what_a_row_says_beside_its_figures(spark, scored, marked, tmp_path):
    def post(text, drug="Zoloft", **fields):
        return marked(text, CLINICAL, drug=drug, **fields)

    posts = [post("It gave me a [seizure].", date=datetime(2020, 5, 6, tzinfo=UTC), age="25-34", sex="F")]
    posts += [post(f"It gave me [{name}].", condition="migraine") for name in SWELLINGS * 2]
    posts += [post("It gave me a [migraine].", condition="Migraine") for _ in range(4)]
    posts += [post(f"Day {n}. It gave me a [rash].", author="ann") for n in range(5)]
    posts += [post("It gave me [nausea].", "Advil") for _ in range(80)]
    out = scored([one | {"post_id": str(n)} for n, one in enumerate(posts)], CLINICAL)
    (tmp_path / "label.csv").write_text("drug,concept\nsertraline,Migraine\nZoloft,Hand swelling\n")
    with closing(Results.load(spark, out, {"report": {"expected": str(tmp_path / "label.csv")}})) as results:
        rows = {row.name: row for row in results.signals().collect()}
        grouped = {row.name: row for row in results.signals(["zoloft"], grouped=True).collect()}
        split = results.counts(by="condition,age,sex", drug=["Zoloft", "Advil"]).collect()
        with pytest.raises(InputError, match="not both"):
            results.signals(roll_up=True, grouped=True)
    assert {name: (r.cases, r.signal, r.serious, r.labelled, r.indication) for name, r in rows.items()} == {
        "Seizure": (1, False, True, False, False),
        "Migraine": (4, True, False, True, True),
        "Nausea": (80, False, False, None, False),
    }
    assert (rows["Seizure"].first_seen, rows["Nausea"].first_seen) == (date(2020, 5, 6), date(2025, 6, 7))
    swelling = grouped["Swelling and edema"]
    assert (swelling.cases, swelling.total_cases, swelling.signal, swelling.labelled) == (4, 10, True, False)
    assert {(r.name, r.condition, r.age, r.sex, r.posts, r.total_posts) for r in split} >= {
        ("Seizure", "unknown", "18-44", "female", 1, 1),
        ("Migraine", "Migraine", "unknown", "unknown", 4, 8),
        ("Rash", "unknown", "unknown", "unknown", 1, 1),
    }
