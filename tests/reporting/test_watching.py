import pytest

from mcn_lib import InputError
from mcn_lib.reporting.hierarchy import watch_list
from mcn_lib.reporting.settings import ReportSettings
from mcn_lib.scoring.concepts import read_output
from mcn_lib.terminology import Concept, Terminology

TERMINOLOGY = Terminology(
    "typed",
    None,
    (
        Concept("all", "Everything", semantic_types=("root",)),
        Concept("aspirin", "Aspirin", parents=("all",), semantic_types=("product",)),
        Concept("rash", "Rash", parents=("all",), semantic_types=("finding",)),
    ),
)


def test_a_concept_that_the_model_never_looks_for_cannot_be_watched(scored, marked):
    def watched(names, searched_types):
        out = scored(
            [marked("A [rash]", TERMINOLOGY, post_id="1")], TERMINOLOGY, searched_types=searched_types
        )
        return watch_list(*read_output(out), ReportSettings(watch=names))

    assert watched(["Rash", "Everything"], ["finding"]) == ["all", "rash"]
    assert watched(["Aspirin"], []) == ["aspirin"]
    with pytest.raises(InputError, match=r"report\.watch has Aspirin, which the model .* does not look for"):
        watched(["Rash", "Aspirin"], ["finding"])
