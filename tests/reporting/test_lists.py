import json
import zipfile

import pytest

from mcn_lib.errors import InputError
from mcn_lib.files import storage
from mcn_lib.normalizer.loaded import LoadedModel
from mcn_lib.reporting.expected import ExpectedSettings, load_expected
from mcn_lib.reporting.groups import GroupSettings, load_groups
from mcn_lib.reporting.lists import shipped_rows
from mcn_lib.reporting.serious import SeriousSettings, serious_concepts
from mcn_lib.terminology import Concept, Terminology, load_terminology


@pytest.fixture(scope="module")
def hpo():
    return load_terminology()


def names(terminology, ids):
    return {terminology.by_id[id_].name for id_ in ids}


def flat(*terms):
    return Terminology("Flat", None, tuple(Concept(str(n), name) for n, name in enumerate(terms)))


def written(folder, name, text):
    (folder / name).write_text(text)
    return str(folder / name)


def no_mentions(texts):
    return [[] for _ in texts]


def expected(terminology, path, annotate=no_mentions, drug_of=str.title):
    found = load_expected(ExpectedSettings(expected=str(path)), terminology, drug_of, annotate)
    return {drug: names(terminology, ids) for drug, ids in found.items()}


def test_shipped_groups_join_what_belongs_together(hpo):
    groups = {group.name: names(hpo, group.members) for group in load_groups(hpo, GroupSettings())}
    assert list(groups) == [name for name, _, _ in shipped_rows("groups.tsv")]
    swelling = groups["Swelling and edema"]
    assert {"Edema", "Swelling", "Pedal edema", "Peripheral edema", "Facial edema"} <= swelling
    assert swelling.isdisjoint({"Cerebral edema", "Pleural effusion"})
    assert {"Addictive gambling behavior", "Amplification of sexual behavior"} <= groups["Impulse control"]
    assert "Nail-biting" not in groups["Suicidality and self-harm"]
    assert "Depression" not in groups["Mood swings"] | groups["Emotional blunting and apathy"]


def test_shipped_lists_serve_a_terminology_with_other_names_and_no_hierarchy():
    terms = flat("Oedema peripheral", "Swelling face", "Cerebrovascular accident", "Breast cancer", "Cough")
    [group] = load_groups(terms, GroupSettings())
    assert names(terms, group.members) == {"Oedema peripheral", "Swelling face"}
    assert names(terms, serious_concepts(terms, SeriousSettings())) == {
        "Cerebrovascular accident",
        "Breast cancer",
    }


def test_own_groups_take_descendants_and_replace_a_shipped_one(hpo, tmp_path):
    file = written(tmp_path, "groups.csv", "Group;Concept\nHeads;HP:0002315\nheads ;vertigo\nCough;Nausea\n")
    groups = load_groups(hpo, GroupSettings(groups_file=file))
    own = {group.name: names(hpo, group.members) for group in groups if group.kind == "own"}
    assert own.keys() == {"Heads", "Cough"}
    assert {"Headache", "Migraine", "Vertigo"} <= own["Heads"]
    assert [group.kind for group in groups if group.name == "Cough"] == ["own"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("group,concept\nA,Wobbles\n", "line 2, has Wobbles, which is no id or name"),
        ("group,concept\nA,Nausea\n,Cough\n", "line 3, has no group"),
        ("group,other\nA,Nausea\n", "has no column concept"),
        ("group,concept\n", "has no rows"),
    ],
)
def test_a_faulty_table_of_groups_is_refused(hpo, tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        load_groups(hpo, GroupSettings(groups_file=written(tmp_path, "groups.csv", text)))


def test_nothing_mild_is_serious(hpo):
    serious = names(hpo, serious_concepts(hpo, SeriousSettings()))
    grave = "Suicidal ideation|Fatal outcome|Seizure|Myoclonic seizure|Renal insufficiency|Breast carcinoma"
    mild = (
        "Depression|Syncope|Allergy|Abnormal bleeding|Palpitations|Verrucae|Subconjunctival hemorrhage|Nail-biting"
        "|Hematochezia|Deja vu aura|Rotator cuff tear|Superficial thrombophlebitis|Paranoia|Fibroma"
    )
    assert set(grave.split("|")) <= serious
    assert set(mild.split("|")) <= names(hpo, hpo.by_id) - serious


def test_own_list_of_serious_events_replaces_the_shipped_one(hpo, tmp_path):
    file = written(tmp_path, "serious.txt", "# ours\nSyncope\n\nHP:0002018\n")
    serious = names(hpo, serious_concepts(hpo, SeriousSettings(serious_file=file)))
    assert {"Syncope", "Vasovagal syncope", "Nausea"} <= serious
    assert "Seizure" not in serious


def test_a_labelled_concept_covers_its_kinds_unless_vague_or_less_serious(hpo, tmp_path):
    terms = [
        "Pyrexia",
        "Rash",
        "Pain",
        "Edema",
        "Seizure",
        "Hepatitis",
        "Abnormality of the eye",
        "Hypotension",
        "Tachycardia",
    ]
    table = "Reaction\tDrug\n" + "".join(f"{term}\tlyrica\n" for term in terms)
    [labelled] = expected(hpo, written(tmp_path, "expected.txt", table), annotate=None).values()
    assert {
        "Low-grade fever",
        "Pruritic rash",
        "Pain",
        "Myoclonic seizure",
        "Supraventricular tachycardia",
    } <= labelled
    beyond = {"Chest pain", "Macular edema", "Status epilepticus", "Cataract", "Ventricular tachycardia"}
    assert beyond <= names(hpo, hpo.by_id) - labelled


def test_exact_terms_are_found_in_lists_and_tables_but_not_who_was_treated(hpo, tmp_path):
    label = """1 INDICATIONS AND USAGE
It is for fibromyalgia.
6 ADVERSE REACTIONS
In trials in patients with schizophrenia, akathisia and tremor were common. Use caution in those with a history of
glaucoma, asthma or gout. Table 2 Reactions in mania trials Placebo (N=12) % Dry mouth 3 0 Vision blurred <1 0
Rare: pyrexia, oedema peripheral, alanine aminotransferase increased, alopecia.
14 CLINICAL STUDIES
Migraine improved."""
    labelled = expected(hpo, written(tmp_path, "some_drug.txt", label))["Some Drug"]
    assert {
        "Akathisia",
        "Tremor",
        "Xerostomia",
        "Blurred vision",
        "Fever",
        "Peripheral edema",
        "Alopecia",
    } <= labelled
    assert "Elevated circulating alanine aminotransferase concentration" in labelled
    assert labelled.isdisjoint(
        {"Fibromyalgia", "Schizophrenia", "Glaucoma", "Asthma", "Gout", "Mania", "Migraine"}
    )


def test_openfda_labels_in_a_zip_in_a_folder(tmp_path):
    terms = flat("Nausea", "Insomnia", "Somnolence", "Hepatic failure", "Headache")
    labels = [
        {
            "openfda": {"generic_name": ["ONE"], "brand_name": ["Uno"]},
            "indications_and_usage": ["Headache"],
            "adverse_reactions": ["Nausea and insomnia."],
            "boxed_warning": ["WARNING: HEPATIC FAILURE"],
        },
        {"openfda": {"generic_name": ["ONE AND TWO"], "brand_name": ["One PM"]}, "warnings": ["Somnolence"]},
        {"openfda": {"generic_name": ["THREE"]}, "indications_and_usage": ["Nausea"]},
        {"openfda": {}, "adverse_reactions": ["Headache"]},
    ]
    with zipfile.ZipFile(tmp_path / "drug-label-0001-of-0001.json.zip", "w") as archive:
        archive.writestr("drug-label-0001-of-0001.json", json.dumps({"meta": {}, "results": labels}))
    assert expected(terms, tmp_path, drug_of=lambda name: name.removesuffix(" PM").title()) == {
        "One": {"Nausea", "Insomnia", "Hepatic failure"},
        "Uno": {"Nausea", "Insomnia", "Hepatic failure"},
        "One And Two": {"Somnolence"},
    }
    assert expected(terms, tmp_path, annotate=None, drug_of=lambda name: None) == {}


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.json", '{"results": [', "not valid JSON"),
        ("a.json", '{"results": [{"patient": {}}]}', "holds no openFDA label"),
        ("a.pdf", "%PDF", "Save a label as plain text"),
        ("a.txt", "\n", "has no text"),
    ],
)
def test_what_is_no_label_is_refused(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        expected(flat("Nausea"), written(tmp_path, name, text))


@pytest.mark.slow
def test_the_model_reads_what_may_happen_and_not_what_did_not(indexed_model, tmp_path):
    model = LoadedModel(storage.locate(indexed_model))
    label = (
        "Some patients could not sleep. Stop if a rash occurs. Headache was not observed in any patient.\n"
        "Placebo % Confusion 0 0 0 Nausea 0 0 0"
    )
    terminology = model.model.linker.terminology
    labelled = expected(terminology, written(tmp_path, "a.txt", label), model.annotate)["A"]
    assert {"Insomnia", "Skin rash", "Nausea"} <= labelled
    assert "Headache" in names(terminology, terminology.by_id) - labelled
