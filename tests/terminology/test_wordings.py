from collections import Counter
from itertools import islice

import pytest

from mcn_lib.terminology import Concept, Terminology, load_terminology
from mcn_lib.terminology.background import background_ontology
from mcn_lib.terminology.events import with_patient_events
from mcn_lib.terminology.linkable import linkable_concepts
from mcn_lib.terminology.wordings import entries, lineage
from mcn_lib.terminology.wordings.attaching import attach, name_key


def terminology(*concepts, clinical=()):
    return Terminology("some", None, concepts, clinical)


def test_the_vocabulary_is_large_and_says_each_thing_once():
    every = entries().values()
    assert len(every) >= 2000
    assert sum(len(entry.wordings) for entry in every) >= 25_000
    assert min(len(entry.wordings) for entry in every) >= 5
    said = Counter(key for entry in every for key in set(map(name_key, (*entry.names, *entry.wordings))))
    assert [key for key, count in said.items() if count > 1 or not key] == []


def test_opposites_are_mutual_and_broader_entries_end():
    for name, entry in entries().items():
        assert all(name in entries()[other].opposites for other in entry.opposites), name
        assert len(list(islice(lineage(name), 20))) < 20, name


@pytest.mark.parametrize(
    ("written", "entry"),
    [
        ("Diarrhoea", "Diarrhea"),
        ("Weight increased", "Weight gain"),
        ("Nausea (finding)", "Nausea"),
        ("PAIN, CHEST", "Chest pain"),
        ("Headaches NOS", "Headache"),
    ],
)
def test_an_entry_attaches_however_a_terminology_writes_it(written, entry):
    assert attach(terminology(Concept("1", written))).concept_ids == {entry: "1"}


@pytest.mark.parametrize(
    "concepts",
    [
        [Concept("1", "Family history of nausea")],
        [Concept("1", "Nausea"), Concept("2", "Nausea")],
        [
            Concept("1", "Nausea", semantic_types=("product",)),
            Concept("2", "Zzz", semantic_types=("finding",)),
        ],
    ],
    ids=["only similar", "ambiguous", "not a finding"],
)
def test_an_unsafe_match_attaches_nothing(concepts):
    clinical = ("finding",) * bool(concepts[0].semantic_types)
    assert attach(terminology(*concepts, clinical=clinical)).entries_of == {}


def test_a_name_outranks_a_synonym_and_a_letter_counts():
    concepts = Concept("1", "Stomach upset of some kind", ("Nausea",)), Concept("2", "Nausea")
    assert attach(terminology(*concepts)).concept_ids["Nausea"] == "2"
    assert "Hepatitis A" not in attach(terminology(Concept("1", "Hepatitis"))).concept_ids


def test_a_problem_with_no_concept_goes_to_the_broader_one():
    wording = entries()["Hand tremor"].wordings[0]
    tremor, hand = Concept("1", "Tremor"), Concept("2", "Hand tremor")
    assert wording in attach(terminology(tremor)).wordings("1")
    assert wording not in attach(terminology(tremor, hand)).wordings("1")


def test_it_goes_no_further_up_than_that():
    assert "stevens-johnson syndrome" not in attach(terminology(Concept("1", "Skin rash"))).wordings("1")


def test_the_summary_counts_what_attached_unless_it_is_off(cli, tmp_path):
    (path := tmp_path / "two.csv").write_text("concept_id,name\n1,Hiccups\n2,Zzz\n")
    lines = [" ".join(line.split()) for line in cli("terminology", "--terminology", path).stdout.splitlines()]
    assert f"1 of its {len(entries()):,} problems attached to their own concept" in lines
    assert "wordings" not in cli("terminology", "--terminology", path, "--set", "lay_vocabulary=false").stdout


@pytest.fixture(scope="module")
def hpo():
    return load_terminology("hpo")


def test_hpo_plus_is_hpo_unaltered_with_concepts_below_it(hpo):
    plus = background_ontology()
    own = [concept for concept in plus.concepts if concept.concept_id not in hpo.by_id]
    assert all(plus.by_id[concept.concept_id] == concept for concept in hpo.concepts)
    assert (plus.name, plus.release) == ("hpo-plus", hpo.release)
    assert [note for note in plus.notes if note.kind == "problem"] == []
    assert all(concept.concept_id.startswith("MCN:") for concept in own)
    assert [c.name for c in own if "HP:0000001" not in plus.ancestors(c.concept_id)] == []
    assert {c.name for c in own}.isdisjoint(concept.name for concept in hpo.concepts)


def test_deaths_and_events_of_pregnancy_are_searched_for_in_hpo(hpo):
    names = {concept.name for concept in linkable_concepts(hpo, None)}
    assert {"Miscarriage", "Stillbirth", "Preeclampsia", "Neonatal death", "Death in adulthood"} <= names
    assert names.isdisjoint({"Right", "Severe", "Vegan diet", "Autosomal dominant inheritance"})


def test_in_any_format_a_problem_of_another_type_is_searched_for_unless_a_finding_has_its_name():
    concepts = [
        ("Death", "Organism Function"),
        ("Sleep", "Organism Function"),
        ("Hospitalisation", "Surgical and medical procedures"),
        ("Hematoma", "morphologic abnormality"),
        ("Haematoma", "finding"),
    ]
    typed = (Concept(name, name, semantic_types=(kind,)) for name, kind in concepts)
    found = linkable_concepts(with_patient_events(terminology(*typed, clinical=("finding",))), None)
    assert [concept.name for concept in found] == ["Death", "Hospitalisation", "Haematoma"]
