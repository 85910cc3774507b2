"""The worked example of conftest.py, counted again by eye and with scipy."""

import math
from contextlib import closing
from datetime import UTC, datetime

import pytest
from scipy import stats

from mcn_lib import InputError, Results
from mcn_lib.terminology import Concept, Terminology


def rows(table, *key):
    return {tuple(row[name] for name in key) if key[1:] else row[key[0]]: row for row in table.collect()}


def test_counts_take_each_author_once_no_copy_and_only_affirmed_mentions(results):
    counts = rows(results.counts(), "name")
    found = {name: (row.posts, row.authors, row.unknown_author_posts) for name, row in counts.items()}
    assert found == {
        "Nausea": (5, 4, 1),  # z1 z3 z6 i1 n1
        "Headache": (2, 2, 0),
        "Migraine": (2, 2, 0),
        "Insomnia": (2, 1, 1),
        "Rash": (2, 2, 0),
        "Pain": (2, 2, 0),
    }
    assert [name for name, row in counts.items() if row.watched] == ["Insomnia"]
    for row in counts.values():
        assert (row.total_posts, row.total_authors) == (8, 6)
        interval = stats.binomtest(row.posts, 8).proportion_ci(method="wilson")
        assert (row.share, row.low, row.high) == pytest.approx((row.posts / 8, *interval))


def test_counts_roll_up_without_counting_a_post_twice(results):
    counts = {name: row.posts for name, row in rows(results.counts(roll_up=True), "name").items()}
    assert counts == {
        "Finding": 8,
        "Nausea": 5,
        "Nervous system": 5,  # z2 z5 i1 t1 n1
        "Pain": 4,  # z2 i1 t1 n1
        "Headache": 3,  # z2 i1 t1
        "Migraine": 2,
        "Insomnia": 2,
        "Rash": 2,
    }


def test_counts_by_drug_join_brands_and_keep_roles_apart(results):
    counts = rows(results.counts(by=["drug", "role"]), "drug", "role", "name")
    assert {key: (row.posts, row.total_posts) for key, row in counts.items()} == {
        ("Sertraline", "reaction", "Nausea"): (3, 6),
        ("Sertraline", "reaction", "Headache"): (2, 6),
        ("Sertraline", "reaction", "Migraine"): (1, 6),
        ("Sertraline", "benefit", "Insomnia"): (1, 6),
        ("Ibuprofen", "indication", "Migraine"): (1, 3),
        ("Ibuprofen", "reaction", "Nausea"): (1, 3),
        ("Ibuprofen", "reaction", "Rash"): (2, 3),
    }
    assert counts["Sertraline", "benefit", "Insomnia"].authors is None


def test_months_are_utcs_and_what_is_missing_is_unknown(results):
    counts = rows(results.counts(by="forum,month"), "forum", "month", "name")
    found = {key: (row.posts, row.total_posts) for key, row in counts.items()}
    assert found["mood", "2024-01", "Migraine"] == (1, 1)
    assert found["mood", "2024-03", "Nausea"] == (1, 2)
    assert found["sleep", "unknown", "Insomnia"] == found["unknown", "2024-03", "Pain"] == (1, 1)


def odds_ratio(a, b, c, d):
    ratio = stats.contingency.odds_ratio([[a, b], [c, d]], kind="sample")
    return ratio.statistic, *ratio.confidence_interval()


def test_odds_ratios_count_cases_and_leave_out_rare_concepts(results):
    ratios = rows(results.odds_ratios(role=None), "drug", "name")
    sizes = {key: tuple(row[3:7]) for key, row in ratios.items()}
    # z2 follows up z1, z4 is a copy, and z7 and i3 report nothing. t1 is of both drugs, so in neither's comparator.
    assert sizes == {
        ("Sertraline", "Nausea"): (3, 5, 1, 2),
        ("Sertraline", "Headache"): (2, 5, 0, 2),
        ("Sertraline", "Insomnia"): (1, 5, 0, 2),
        ("Ibuprofen", "Rash"): (2, 3, 0, 4),
    }
    nausea, rash = ratios["Sertraline", "Nausea"], ratios["Ibuprofen", "Rash"]
    assert (nausea.odds_ratio, nausea.low, nausea.high) == pytest.approx(odds_ratio(3, 2, 1, 1))
    assert nausea.comparator == "all other drugs"
    assert rash.odds_ratio == pytest.approx(2.5 * 4.5 / (1.5 * 0.5))
    assert math.log(rash.high / rash.odds_ratio) == pytest.approx(
        1.959964 * math.sqrt(0.4 + 1 / 1.5 + 2 + 1 / 4.5)
    )
    assert {row.name for row in results.odds_ratios("zoloft").collect()} == {"Nausea", "Headache"}


def test_links_lead_to_the_posts(results):
    links = [(r.post_id, r.field, r.text, r.sentence) for r in results.links("Advil", "reaction").collect()]
    assert links == [
        ("i1", "text", "nausea", "It gave me nausea"),
        ("i2", "title", "rash", "A rash from Advil"),
        ("i2", "text", "rash", "It gave me a rash"),
        ("t1", "text", "rash", "Advil gave me a rash"),
    ]


def test_a_mistaken_choice_is_named(results):
    with pytest.raises(InputError, match=r"is about Prozac\. .* Sertraline; Ibuprofen"):
        results.counts(drug="Prozac")
    with pytest.raises(InputError, match="cannot be split by month"):
        results.trends(by=["month"])
    with pytest.raises(InputError, match="side effect"):
        results.links(role="side effect")


MEDDRA = Terminology(
    "MedDRA",
    "28.0",
    (
        Concept("1", "Rash", (), ("hlt", "other hlt"), primary_soc="skin"),
        Concept("2", "Acne", (), ("hlt",), primary_soc="skin"),
    ),
    groups=(
        Concept("hlt", "Eruptions", (), ("skin",)),
        Concept("other hlt", "Allergies", (), ("immune",)),
        Concept("skin", "Skin disorders"),
        Concept("immune", "Immune disorders"),
    ),
)


def test_meddra_trends_and_a_chosen_comparator(spark, scored, marked):
    rashes = {1: 0, 2: 1, 3: 3, 7: 8, 12: 10}
    months = [(month, number < count) for month, count in rashes.items() for number in range(10)]
    posts = [
        {
            "text": "It gave me [rash] and [acne]" if rash else "Fine",
            "date": datetime(2024, month, 9, tzinfo=UTC),
        }
        | {"drug": "A1"}
        for month, rash in months
    ]
    posts += [
        {"text": text, "drug": "B1"}
        for text in ("It gave me [rash]", "It gave me no [rash:negated]", "It gave me [acne]")
    ]
    posts += [{"text": "It gave me [rash]", "drug": "C1"}]
    out = scored([marked(terminology=MEDDRA, post_id=str(n), **post) for n, post in enumerate(posts)], MEDDRA)
    config = {"report": {"comparator": ["b1"], "include": ["negated"]}}
    with closing(Results.load(spark, out, config)) as results:
        counts = rows(results.counts(roll_up=True), "name", "organ_class")
        assert {key: row.posts for key, row in counts.items()} == {
            ("Skin disorders", None): 26,
            ("Eruptions", None): 26,
            ("Rash", "Skin disorders"): 25,
            ("Acne", "Skin disorders"): 23,
        }
        trend = rows(results.trends(), "name")["Rash"]
        ratio = rows(results.odds_ratios(), "drug", "name")["A1", "Rash"]
    fit = stats.linregress([month / 12 for month, _ in months], [float(rash) for _, rash in months])
    assert (trend.posts, trend.total_posts, trend.direction) == (22, 50, "rising")
    assert trend.change_per_year == pytest.approx(fit.slope)
    # The Cochran-Armitage statistic is the correlation times the root of the number of posts.
    assert 1.959964 * fit.slope / (trend.high - fit.slope) == pytest.approx(fit.rvalue * math.sqrt(50))
    assert tuple(ratio[4:9]) == (22, 22, 2, 3, pytest.approx(22.5 * 1.5 / (0.5 * 2.5)))
    assert ratio.comparator == "B1"
