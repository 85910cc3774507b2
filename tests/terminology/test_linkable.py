import dataclasses

import pytest

from mcn_lib import InputError
from mcn_lib.mining.settings import LinkerSettings
from mcn_lib.terminology.linkable import linkable_concepts


def test_semantic_types(small_terminology):
    def ids(terminology, types):
        return {concept.concept_id for concept in linkable_concepts(terminology, types)}

    clinical = dataclasses.replace(small_terminology, clinical_types=("symptom",))
    assert ids(clinical, ["Organism"]) == {"13"}
    assert ids(clinical, []) - ids(clinical, None) == {"13"}
    assert len(ids(small_terminology, None)) == 13
    with pytest.raises(InputError, match=r"type symtom\. Its types are: organism, symptom"):
        ids(clinical, ["symtom"])


def test_stop_terms_come_from_the_config_and_a_file(tmp_path):
    (tmp_path / "stop.txt").write_bytes(b"\xef\xbb\xbfrash\r\nback pain\r\n")
    settings = LinkerSettings(stop_terms=["nausea"], stop_file=str(tmp_path / "stop.txt"))
    assert settings.self_contained().stop_terms == ["back pain", "nausea", "rash"]
