import json

import numpy as np
import onnxruntime
import pytest
import torch

from mcn_lib import InputError
from mcn_lib.encoders import bert
from mcn_lib.encoders.phrase_encoder import PhraseEncoder
from mcn_lib.encoders.quantized import SavedTokenizer
from mcn_lib.encoders.sentence import SentenceEncoder
from mcn_lib.encoders.settings import EncoderSettings
from mcn_lib.encoders.starting import save_starting_encoder, starting_encoder

PHRASES = ["rash", "I cannot get to sleep at night [SEP]", "pain " * 100]


@pytest.fixture(scope="module")
def copied(tmp_path_factory):
    folder = tmp_path_factory.mktemp("starting") / "encoder"
    save_starting_encoder(EncoderSettings(), folder, lay_vocabulary=True)
    return folder


@pytest.fixture(scope="module")
def adapted():
    return starting_encoder(EncoderSettings(), lay_vocabulary=True)


def test_the_copy_made_without_torch_is_the_encoder_that_training_starts_from(copied, adapted, encoder):
    assert SentenceEncoder.load(copied).fingerprint() == adapted.fingerprint() != encoder.fingerprint()
    assert list(map(SavedTokenizer(copied).ids, PHRASES)) == adapted.token_ids(PHRASES)


def test_the_graph_computes_what_transformers_does(copied, adapted):
    config = json.loads((copied / "config.json").read_text())
    graph = bert.bert_graph(bert.read_weights(copied / bert.WEIGHTS_FILE, config), config)
    session = onnxruntime.InferenceSession(graph.SerializeToString())
    for ids in adapted.token_ids(PHRASES):
        batch = np.array([ids, ids[::-1]])
        with torch.no_grad():
            wanted = adapted.transformer(torch.tensor(batch)).last_hidden_state.numpy()
        assert np.abs(session.run(None, {"token_ids": batch})[0] - wanted).max() < 1e-4


@pytest.mark.slow
def test_e5_gets_the_prefix_of_its_model_card():
    settings = EncoderSettings(name="intfloat/e5-small-v2")
    indexed = PhraseEncoder.starting(settings, lay_vocabulary=True, quantize=True).encode(PHRASES[:2])
    plain = SentenceEncoder(settings.model_copy(update={"prefix": ""}))
    prefixed, bare = (plain.encode([prefix + phrase for phrase in PHRASES[:2]]) for prefix in ("query: ", ""))
    assert all(np.linalg.norm(indexed - prefixed, axis=1) < np.linalg.norm(indexed - bare, axis=1) / 2)


def test_t5_is_refused_by_its_config_alone(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "t5", "is_encoder_decoder": true}')
    settings = EncoderSettings(name=str(tmp_path))
    for load in (SentenceEncoder, lambda s: PhraseEncoder.starting(s, lay_vocabulary=True, quantize=True)):
        with pytest.raises(InputError, match=r"encoder\.name: .* is an encoder-decoder model \(t5\)"):
            load(settings)


@pytest.mark.parametrize("broken", ["config.json", "model.safetensors"])
def test_a_file_that_was_cut_short_is_a_bad_input(copied, tmp_path, broken):
    for path in copied.iterdir():
        if path.name == broken:
            (tmp_path / broken).write_bytes(path.read_bytes()[:100])
        else:
            (tmp_path / path.name).symlink_to(path)
    with pytest.raises(InputError, match=r"encoder\.name: cannot load"):
        save_starting_encoder(EncoderSettings(name=str(tmp_path)), tmp_path / "out", lay_vocabulary=True)
