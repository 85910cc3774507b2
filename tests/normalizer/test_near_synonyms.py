import pytest

from mcn_lib import Normalizer

TERMS = [
    ("Increased body weight", "Weight gain"),
    ("Obesity", None),
    ("Weight loss", None),
    ("Decreased body weight", "Loss of weight"),
    ("Ptosis", "Shopping trip"),
    ("Nausea", None),
    ("Fatigue", None),
]


@pytest.fixture(scope="module")
def model(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("near")
    stanzas = [
        f"[Term]\nid: X:{number}\nname: {name}\n" + (f'synonym: "{near}" RELATED []\n' if near else "")
        for number, (name, near) in enumerate(TERMS)
    ]
    (folder / "near.obo").write_text("\n".join(stanzas))
    cli(
        "index",
        "--terminology",
        folder / "near.obo",
        "--out",
        folder / "model",
        "--set",
        "lay_vocabulary=false",
    )
    return folder / "model"


def test_a_near_synonym_counts_where_the_encoder_agrees_and_no_term_has_its_words(model):
    posts = ["I keep gaining weight.", "Some loss of weight.", "After a shopping trip."]
    found = [[mention.name for mention in mentions] for mentions in Normalizer.load(model).annotate(posts)]
    assert found == [["Increased body weight"], ["Weight loss"], []]


def test_they_can_be_switched_off(model):
    def found(used):
        settings = {"near_synonyms": used, "min_mention_confidence": 0.8}
        return [
            m.name for m in Normalizer.load(model, {"normalizer": settings}).annotate(["Weight gain."])[0]
        ]

    assert (found(True), found(False)) == (["Increased body weight"], [])
