"""Tiny models with the signatures of the published USE and ELMo. The real weights are never loaded here."""

from importlib.util import find_spec

import numpy as np
import pytest
from sklearn.preprocessing import normalize

from mcn_lib import InputError
from mcn_lib.config import load_config
from mcn_lib.encoders.tf_hub import HubEncoder, import_tensorflow
from mcn_lib.files import storage
from mcn_lib.files.stages import Workspace
from mcn_lib.mining.stages import Mining
from mcn_lib.targets.stages import embed_targets, read_targets

if not find_spec("tensorflow"):
    pytest.skip('TensorFlow is too large for CI. Run: pip install ".[tf-hub]"', allow_module_level=True)
tf = import_tensorflow()

BUCKETS = 97
TABLE = np.random.default_rng(0).normal(size=(BUCKETS, 8)).astype(np.float32)


def word_vectors(table, texts):
    """Padded to the longest text, as ELMo's are."""
    words = tf.strings.split(texts).to_tensor("")
    return tf.gather(table, tf.strings.to_hash_bucket_fast(words, BUCKETS))


def expected(texts):
    return normalize([word_vectors(TABLE, [text]).numpy()[0].mean(axis=0) for text in texts])


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    root = tmp_path_factory.mktemp("hub")

    class Use(tf.Module):
        table = None

        @tf.function(input_signature=[tf.TensorSpec([None], tf.string)])
        def __call__(self, inputs):
            return tf.reduce_mean(word_vectors(self.table, inputs), axis=1)

    use = Use()
    use.table = tf.Variable(TABLE)
    tf.saved_model.save(use, str(root / "use"))

    v1 = tf.compat.v1
    with tf.Graph().as_default(), v1.Session() as session:
        text = v1.placeholder(tf.string, [None])
        layers = word_vectors(v1.get_variable("table", initializer=TABLE), text)
        outputs = {"elmo": layers, "word_emb": layers, "default": tf.reduce_mean(layers, axis=1)}
        session.run(v1.global_variables_initializer())
        builder = v1.saved_model.Builder(str(root / "elmo"))
        signatures = {"default": v1.saved_model.predict_signature_def({"text": text}, outputs)}
        builder.add_meta_graph_and_variables(session, [], signatures)
        builder.add_meta_graph(["train"], signatures)
        builder.save()
    (root / "elmo/tfhub_module.pb").write_bytes(b"\x08\x03")
    return {name: str(root / name) for name in ("use", "elmo")}


@pytest.mark.parametrize("method", ["use", "elmo"])
def test_a_target_is_the_models_vector_of_the_name(models, method, small_terminology, encoder, tmp_path):
    config = load_config({"targets": {"method": method}, "pretrained": models})
    stage = embed_targets(
        None, Workspace(storage.locate(tmp_path), "any"), small_terminology, encoder, config
    )
    names = [concept.name for concept in small_terminology.concepts]
    assert read_targets(stage.folder) == pytest.approx(expected(names), abs=1e-5)


@pytest.mark.parametrize(("name", "other"), [("use", "elmo"), ("elmo", "use")])
def test_one_model_does_not_pass_for_the_other(models, name, other):
    with pytest.raises(InputError, match="does not have the signature"):
        HubEncoder(name, models[other]).encode(["pain"])


def test_a_damaged_model_is_named(tmp_path):
    (tmp_path / "saved_model.pb").write_text("not a model")
    with pytest.raises(InputError, match=r"pretrained\.use: cannot load"):
        HubEncoder("use", str(tmp_path)).encode(["pain"])


def test_use_scores_the_pairs_on_the_workers(spark, models, demo_posts, small_terminology, encoder, tmp_path):
    pairs = {"encoder": "use", "min_score": -1}
    config = load_config({"pairs": pairs, "pretrained": models, "mining": {"min_phrase_posts": 2}})
    mining = Mining(spark, Workspace(storage.locate(tmp_path), "any"), small_terminology, config)
    rows = storage.read_table(mining.run(demo_posts, encoder).folder).to_pylist()
    phrases = expected([row["phrase"] for row in rows])
    names = expected([small_terminology.by_id[row["concept_id"]].name for row in rows])
    assert [row["score"] for row in rows] == pytest.approx((phrases * names).sum(axis=1), abs=1e-3)
