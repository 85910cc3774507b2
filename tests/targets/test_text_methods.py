import gzip

import numpy as np
import pytest
from gensim.models import KeyedVectors

from mcn_lib import InputError
from mcn_lib.config import load_config
from mcn_lib.encoders.vector_files import read_vectors
from mcn_lib.encoders.word_vectors import WordVectors
from mcn_lib.files import storage
from mcn_lib.files.stages import Workspace
from mcn_lib.preflight import check_config, needed_jars
from mcn_lib.targets.settings import TargetSettings
from mcn_lib.targets.stages import embed_targets, read_targets
from mcn_lib.terminology import Concept, Terminology

THREE = Terminology(
    "three", None, (Concept("01", "Back pain", ("Lumbago",)), Concept("02", "Pain"), Concept("03", "Rash"))
)
HALF = 0.5**0.5


@pytest.fixture
def workspace(tmp_path):
    return Workspace(storage.locate(tmp_path / "out"), THREE.fingerprint)


@pytest.fixture
def embed(workspace, encoder):
    def run(*overrides):
        stage = embed_targets(None, workspace, THREE, encoder, load_config(None, overrides))
        vectors = read_targets(stage.folder)
        assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
        return stage, vectors

    return run


def test_avgemb_averages_the_words_of_the_name(embed, workspace, tmp_path):
    assert embed("targets.method=avgemb")[0].counts["with_no_known_word"] == 0

    def mine(folder):
        WordVectors.of(["back", "pain"], np.eye(2)).save(folder / "vectors.parquet")
        return {}

    workspace.run("mining/word_vectors", [], mine)
    assert embed("targets.method=avgemb")[1][:2] == pytest.approx(np.array([[HALF, HALF], [0, 1]]))

    (tmp_path / "words.txt").write_text("3 3\nback 1 0 0\npain 0 0 1\nlumbago 0 1 0\n")
    stage, vectors = embed("targets.method=avgemb", f"word_vectors.file={tmp_path / 'words.txt'}")
    assert vectors[:2] == pytest.approx(np.array([[HALF, 0, HALF], [0, 0, 1]]))
    assert stage.counts == {"targets": 3, "with_no_known_word": 1}


def test_bert_is_the_mean_of_the_tokens_of_the_name(embed, encoder):
    # MiniLM is a small BERT.
    _, vectors = embed("targets.method=bert", f"pretrained.bert={load_config().encoder.name}")
    assert vectors == pytest.approx(encoder.encode(["Back pain", "Pain", "Rash"]), abs=1e-4)


def test_ready_made_vectors_are_matched_by_id_and_read_again_when_they_change(embed, tmp_path):
    file = tmp_path / "concepts.txt"
    settings = ("targets.method=file", f"targets.file={file}")
    file.write_text("3 2\n02 3 4\n99 1 1\n01 0 2\n")
    stage, vectors = embed(*settings)
    assert vectors[:2] == pytest.approx(np.array([[0, 1], [0.6, 0.8]]))
    assert stage.counts == {"targets": 3, "not_in_the_file": 1}
    assert embed(*settings)[0].reused
    file.write_text("1 2\n1 3 4\n")
    with pytest.raises(InputError, match=r"no key of .* is an id of three, such as 01"):
        embed(*settings)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("word2vec.txt", b"2 2\na 1 2 \nb -3e0 4.5 \n"),
        ("glove.txt", b"a 1 2\nb -3 4.5"),
        ("windows.txt", b"\xef\xbb\xbf2 2\r\n\r\na\t1\t2\r\n b  -3  4.5\r\n"),
        ("packed.txt.gz", gzip.compress(b"2 2\na 1 2\nb -3 4.5\n", mtime=0)),
        ("binary.bin", None),
    ],
)
def test_every_form_of_a_vector_file_reads_the_same(tmp_path, name, content):
    file = str(tmp_path / name)
    if content:
        (tmp_path / name).write_bytes(content)
    else:
        keyed = KeyedVectors(2)
        keyed.add_vectors(["a", "b"], [[1, 2], [-3, 4.5]])
        keyed.save_word2vec_format(file, binary=True)
    assert {key: list(row) for key, row in read_vectors(file, "x").items()} == {"a": [1, 2], "b": [-3, 4.5]}
    assert list(read_vectors(file, "x", limit=1)) == ["a"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "holds no vector"),
        ("3 2\na 1 2\n", "ends after 1 vectors"),
        ("a 1 2\nb 1\n", "line 2"),
        ("a 1 2\nb 1 2 3\n", "line 2"),
        ("a 1,5 2\n", "line 1"),
        ("a,1,2\n", "line 1"),
        ("a nan 2\n", "nan or inf"),
    ],
)
def test_a_faulty_vector_file_is_refused(tmp_path, content, cause):
    (tmp_path / "v.txt").write_text(content)
    with pytest.raises(InputError, match=cause):
        read_vectors(str(tmp_path / "v.txt"), "targets.file")


def test_only_graph_methods_need_the_jar():
    methods = TargetSettings.model_json_schema()["properties"]["method"]["enum"]
    configs = [load_config({"targets": {"method": method, "file": "x"}}) for method in methods]
    needing = {config.targets.method for config in configs if needed_jars(config, "targets")}
    assert needing == {"joined", "deepwalk", "node2vec", "line", "harp"}


def test_another_methods_setting_redoes_no_stage(embed):
    embed()
    assert embed("targets.p=4", "pretrained.bert=other")[0].reused


def test_the_published_recipe_names_all_that_is_missing(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    config = load_config(request.config.rootpath / "conf/paper.yaml", ["targets.method=elmo"])
    with pytest.raises(InputError) as raised:
        check_config(config, "run")
    for expected in ("word_vectors.file", "pretrained.elmo is not set", "universal-sentence-encoder/4"):
        assert expected in str(raised.value)
