"""The model that needs no --model: hpo-plus with the lay vocabulary, and no training."""

import csv
import json
from pathlib import Path

import pytest

from mcn_lib import InputError, Normalizer, default_model
from mcn_lib.terminology.wordings import entries
from mcn_lib.text.tokens import phrase_key

pytestmark = pytest.mark.slow

with (Path(__file__).parents[1] / "data/directions.tsv").open(encoding="utf-8") as file:
    DIRECTIONS = list(csv.DictReader(file, delimiter="\t"))


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(default_model, "user_cache_path", lambda name: folder)
        yield folder


@pytest.fixture(scope="module")
def default(cache):
    return Normalizer.load()


def accepted(normalizer, phrases):
    return list(map(normalizer.accepted, normalizer.normalize(phrases)))


def test_it_is_built_once_and_serves_both_commands(default, cache, cli, tmp_path, monkeypatch):
    monkeypatch.setattr(default_model, "_build", None)
    (posts := tmp_path / "posts.txt").write_text("It gave me brain zaps, no rash\n\nThanks all\n")
    first, blank, thanks = map(json.loads, cli("annotate", posts).stdout.splitlines())
    assert [(m["text"], m["name"], m["negated"]) for m in first["mentions"]] == [
        ("brain zaps", "Electric shock sensation", False),
        ("rash", "Skin rash", True),
    ]
    assert (blank, thanks) == ({"text": "", "mentions": []}, {"text": "Thanks all", "mentions": []})
    assert json.loads(cli("normalize", posts).stdout.splitlines()[1])["concept_id"] is None
    assert default.folder.path == str(*cache.glob("default-model-*"))


def test_a_cache_that_cannot_be_written_is_named(tmp_path, monkeypatch):
    (tmp_path / "a file").touch()
    monkeypatch.setattr(default_model, "user_cache_path", lambda name: tmp_path / "a file")
    with pytest.raises(InputError, match=r"Cannot build the default model in .*a file.*mcn index"):
        Normalizer.load()


@pytest.mark.parametrize(
    ("phrase", "name"),
    [
        ("I gained weight", "Increased body weight"),
        ("increased appetite", "Polyphagia"),
        ("black stools", "Melena"),
        ("withdrawal", "Withdrawal syndrome"),
        ("kept me up for days", "Insomnia"),
        ("the same gassy feeling", "Flatulence"),
        ("dizzy", "Dizziness"),
        ("took an overdose", "Overdose"),
        ("it did nothing for me", "Drug ineffective"),
        ("stevens johnson", "Stevens-Johnson syndrome"),
        ("neuroleptic malignant syndrome", "Neuroleptic malignant syndrome"),
    ],
)
def test_lay_phrases_and_events_of_drug_safety(default, phrase, name):
    assert [best and best.name for best in accepted(default, [phrase])] == [name]


@pytest.mark.parametrize(
    ("post", "found"),
    [
        ("Works great with no side effects at all.", []),
        ("Works great and no weight gain.", [("Increased body weight", True)]),
        ("I have no appetite.", [("Poor appetite", False)]),
        ("The side effects died down after a week. I was scared to death.", []),
        ("This pill scares me to death.", []),
        ("My father died in March.", [("Fatal outcome", False)]),
        ("My mother died away from home two days after the infusion.", [("Fatal outcome", False)]),
    ],
)
def test_a_denial_or_an_idiom_is_not_taken_for_a_problem_that_it_sounds_like(default, post, found):
    assert [(mention.name, mention.negated) for mention in default.annotate([post])[0]] == found


def test_a_long_term_is_found_whole_though_the_tagger_marks_only_its_end(default):
    [[mention]] = default.annotate(["The doctor noted generalized non-motor (absence) seizure last week."])
    assert mention.name == "Generalized non-motor (absence) seizure"


def test_the_readmes_example_is_coded(default):
    assert [best and best.name for best in accepted(default, ["cant sleep 2nite"])] == ["Insomnia"]


def test_numbers_give_a_direction_and_a_bare_topic_gives_none(default):
    phrases = ["went from 190 to 140 lbs", "went from 140 to 190 lbs", "libido", "sex drive", "heart rate"]
    names = [best and best.name for best in accepted(default, phrases)]
    assert names == ["Weight loss", "Increased body weight", None, None, None]


def test_serious_events_outside_hpos_phenotypes_are_mentioned(default):
    (mentions,) = default.annotate(["I had preeclampsia, then a miscarriage, and later a stillbirth."])
    assert [mention.name for mention in mentions] == ["Preeclampsia", "Miscarriage", "Stillbirth"]


def test_the_phrases_with_a_direction_are_not_in_the_vocabulary():
    known = {phrase_key(text) for entry in entries().values() for text in (*entry.names, *entry.wordings)}
    assert len(DIRECTIONS) == 200
    assert [row["phrase"] for row in DIRECTIONS if phrase_key(row["phrase"]) in known] == []


@pytest.fixture(scope="module")
def outcomes(default):
    """A kind of a listed concept counts as that concept, for better and for worse."""
    terminology, found = default.model.linker.terminology, {"right": [], "opposite": []}
    for row, best in zip(DIRECTIONS, accepted(default, [row["phrase"] for row in DIRECTIONS]), strict=True):
        ids = {best.concept_id, *terminology.ancestors(best.concept_id)} if best else set()
        if outcome := next((column for column in found if ids & set(row[column].split("|"))), None):
            found[outcome].append((row["phrase"], best.name))
    return found


@pytest.mark.xfail(reason="The aim is none. docs/results.md has today's count.")
def test_no_phrase_is_accepted_as_its_opposite(outcomes):
    assert outcomes["opposite"] == []


def test_hardly_any_phrase_is_accepted_as_its_opposite(outcomes):
    assert len(outcomes["opposite"]) <= 3


def test_most_phrases_with_a_direction_are_right(outcomes):
    assert len(outcomes["right"]) >= 0.8 * len(DIRECTIONS)
