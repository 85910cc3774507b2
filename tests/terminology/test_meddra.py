import pytest
from upath import UPath

from mcn_lib.errors import InputError
from mcn_lib.reporting.groups import GroupSettings, load_groups
from mcn_lib.reporting.hierarchy import rolls_up_to
from mcn_lib.terminology import Terminology


def test_preferred_terms_are_the_concepts(load, release, noted):
    terminology = load(release("meddra"))
    assert (terminology.name, terminology.release) == ("MedDRA", "99.1")
    assert [concept.terms for concept in terminology.concepts] == [
        ("Headache", '"Sore" head'),
        ("Ménière's disease",),
        ("Job loss",),
    ]
    assert terminology.current("11") == terminology.current("12") == ("10",)
    assert noted(terminology, "non-current") == 1
    assert terminology.clinical_types == ("Ears", "Nerves")


def test_several_paths_and_one_primary_class(load, release):
    terminology = load(release("meddra"))
    assert terminology.ancestors("20") == {"71", "81", "91", "72", "82", "92"}
    assert terminology.nodes[terminology.by_id["20"].primary_soc].name == "Ears"
    assert list(terminology.edges()) == []
    assert {("20", "71"), ("20", "72"), ("81", "91")} < set(terminology.edges(groups=True))


def test_descendants_of_a_class_keep_their_primary_one(load, release):
    terminology = load(release("meddra"), descendants_of=[91])
    assert list(terminology.by_id) == ["10", "20"]
    assert "92" in terminology.nodes


def test_single_byte_encoding_must_be_named(load, release):
    folder = release("meddra")
    expected = load(folder)
    for file in folder.rglob("*.asc"):
        file.write_bytes(file.read_bytes().decode().encode("cp1252"))
    with pytest.raises(InputError, match=r"PT\.asc is not UTF-8.*terminology\.meddra_encoding"):
        load(folder)
    assert load(folder, meddra_encoding="cp1252") == expected


def test_missing_file(load, release):
    folder = release("meddra")
    (folder / "MedAscii" / "mdhier.asc").unlink()
    with pytest.raises(InputError, match=r"has no mdhier\.asc"):
        load(folder)


def test_lowest_level_terms_of_another_release_are_reported(load, release, noted):
    folder = release("meddra")
    (folder / "MedAscii" / "llt.asc").write_text("10$Headache$10$$$$$$$Y$$\n41$Other$40$$$$$$$Y$$\n")
    terminology = load(folder)
    assert noted(terminology, "preferred terms that llt.asc lacks") == 2
    assert noted(terminology, "lowest-level terms of unknown") == 1


@pytest.fixture
def with_smqs(release):
    folder = release("meddra")
    queries = [
        (201, "Head (SMQ)", "A"),
        (202, "Ear (SMQ)", "A"),
        (203, "Old (SMQ)", "I"),
        (204, "Work (SMQ)", "A"),
    ]
    content = [
        *((201, 202, 0, 0, "A"), (201, 203, 0, 0, "A"), (201, 11, 5, 2, "A"), (201, 99, 4, 2, "A")),
        *((202, 20, 4, 2, "A"), (202, 10, 4, 1, "A"), (202, 12, 5, 1, "A"), (202, 204, 0, 0, "I")),
        *((203, 30, 4, 2, "A"), (204, 30, 4, 1, "A"), (204, 10, 4, 2, "I"), (204, 11, 5, 2, "A")),
    ]
    files = {
        "smq_list": [f'{code}${name}$1$"Any" text$$$99.1${status}$N$' for code, name, status in queries],
        "smq_content": ["{}${}${}${}$A$0${}$9.0$9.0$".format(*row) for row in content],
    }
    for name, rows in files.items():
        (folder / "MedAscii" / f"{name}.asc").write_text("\r\n".join(rows) + "\r\n")
    return folder


def test_smqs_hold_their_active_terms_and_sub_queries(load, with_smqs, noted, tmp_path):
    terminology = load(with_smqs)
    assert terminology.smqs == (
        ("201", "Head (SMQ)", ("10", "20"), ()),
        ("202", "Ear (SMQ)", ("20",), ("10",)),
        ("204", "Work (SMQ)", (), ("30",)),
    )
    assert (noted(terminology, "inactive SMQs"), noted(terminology, "SMQ rows with unknown")) == (1, 1)
    terminology.save(UPath(tmp_path / "saved.parquet"))
    assert Terminology.load(UPath(tmp_path / "saved.parquet")) == terminology

    (with_smqs / "MedAscii" / "smq_list.asc").unlink()
    with pytest.raises(InputError, match=r"has no smq_list\.asc"):
        load(with_smqs)
    (with_smqs / "MedAscii" / "smq_content.asc").unlink()
    assert load(with_smqs).nodes == terminology.nodes
    assert load(with_smqs).fingerprint != terminology.fingerprint


def test_counts_roll_up_along_the_primary_path(load, release):
    assert rolls_up_to(load(release("meddra")), "20") == {"20", "72", "82", "92"}


def test_levels_and_narrow_smqs_are_groups(load, with_smqs):
    groups = load_groups(load(with_smqs, ids=["10", "20"]), GroupSettings())
    assert {(group.kind, group.name): group.members for group in groups} == {
        ("HLT", "Head aches"): {"10", "20"},
        ("HLT", "Inner ear"): {"20"},
        ("HLGT", "Aches"): {"10", "20"},
        ("HLGT", "Hearing"): {"20"},
        ("SMQ", "Head (SMQ)"): {"10", "20"},
        ("SMQ", "Ear (SMQ)"): {"20"},
    }
