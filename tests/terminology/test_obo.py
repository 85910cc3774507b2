import gzip

import pytest

from mcn_lib.errors import InputError
from mcn_lib.terminology import Concept


def test_terms(load, release, noted):
    terminology = load(release("obo") / "tiny.obo")
    assert (terminology.name, terminology.release) == ("hp", "2031-02-03")
    assert terminology.by_id["HP:3"] == Concept(
        "HP:3",
        "Headache",
        ("Sore head",),
        ("HP:0000118",),
        ("Phenotypic abnormality",),
        'An ache "above" the neck [sic]!',
        ("UMLS:C0000001", "Book:page 12"),
        (("made_worse_by", "HP:4"),),
        near_synonyms=("Pain",),
    )
    assert terminology.by_id["HP:4"].semantic_types == ("Modifier", "Phenotypic abnormality")
    assert terminology.by_id["HP:1"].semantic_types == ()
    assert terminology.clinical_types == ("Phenotypic abnormality",)
    assert (noted(terminology, "obsolete terms"), noted(terminology, "synonyms that are not")) == (3, 1)


def test_replacements_and_aliases_are_followed_but_suggestions_are_not(load, release):
    terminology = load(release("obo"))
    assert [terminology.current(id_) for id_ in ("HP:30", "HP:5", "HP:6")] == [("HP:3",), ("HP:3",), ()]
    assert terminology.retired_by_id["HP:6"].consider == ("HP:3", "HP:4")


def test_other_ontology_with_several_roots_and_a_split_stanza(load, tmp_path):
    stanzas = ["X:1\nname: a", "X:2\nname: b", "X:3\nname: c\nis_a: X:1", "X:3\nis_a: X:2"]
    path = tmp_path / "mine.OBO.gz"
    path.write_bytes(gzip.compress("".join(f"[Term]\nid: {stanza}\n\n" for stanza in stanzas).encode()))
    terminology = load(path)
    assert (terminology.name, terminology.release, terminology.clinical_types) == ("mine", None, ())
    assert terminology.by_id["X:3"].semantic_types == ("a", "b")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'[Term]\nid: X:1\ncomment: c\nname: a\ndef: "open\n', "line 5: not valid OBO"),
        (b"[Term]\nid: X:1\nname: caf\xe9\n", "is not UTF-8"),
        (b"<html>Not found</html>", "not valid OBO"),
        (b"format-version: 1.2\n", "has no concepts"),
        (b"", "has no concepts"),
    ],
)
def test_bad_file(load, tmp_path, content, message):
    (tmp_path / "bad.obo").write_bytes(content)
    with pytest.raises(InputError, match=rf"bad\.obo.*{message}"):
        load(tmp_path / "bad.obo")


def test_hpo_by_name(load):
    terminology = load("hpo")
    headache = terminology.by_id["HP:0002315"]
    assert (terminology.name, headache.name) == ("hp", "Headache")
    assert headache.semantic_types == ("Phenotypic abnormality",)
    assert terminology.clinical_types == ("Phenotypic abnormality", "Patient event")


def test_comment_lines_and_older_synonyms(load, tmp_path, noted):
    lines = ["! top", "[Term]", "id: X:1", "! checked", "name: a", "  ! again", 'exact_synonym: "b" [R:1]']
    lines += ['narrow_synonym: "c" []', 'synonym: "d" []', 'synonym: "e"', "", "! next", "[Term]", "id: X:2"]
    (path := tmp_path / "old.obo").write_text("\n".join([*lines, "name: f"]))
    terminology = load(path)
    assert [concept.terms for concept in terminology.concepts] == [("a", "b"), ("f",)]
    assert noted(terminology, "synonyms that are not") == 3
