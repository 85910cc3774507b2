import os
import random

import numpy as np
import pytest
import torch
import transformers

from mcn_lib.encoders.network import Network
from mcn_lib.encoders.phrase_encoder import Hardware, PhraseEncoder, _in_torch
from mcn_lib.encoders.quantized import QuantizedNetwork
from mcn_lib.encoders.sentence import SentenceEncoder
from mcn_lib.encoders.settings import EncoderSettings

WORDS = ["sore", "my", "left", "knee", "keeps", "aching", "cant", "sleep", "tinnitus", "[SEP]", "🤢", "very"]
PHRASES = [" ".join(random.Random(n).choices(WORDS, k=n % 9 + 1)) for n in range(80)] + ["pain " * 100]


@pytest.fixture(scope="module")
def network(encoder):
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(384, 384)))[0][:64]
    return Network.starting_at(encoder, turn, np.full(64, 0.01))


@pytest.fixture(scope="module")
def quantized(network):
    encoder = PhraseEncoder.of(network, quantize=True)
    encoder._network = QuantizedNetwork(encoder._folder, 1)  # on a machine with a GPU too
    return encoder


def test_eight_bits_give_nearly_the_networks_own_vectors(network, quantized):
    cosines = (network.encode(PHRASES) * quantized.encode(PHRASES)).sum(axis=1)
    assert cosines.mean() > 0.99
    assert cosines.min() > 0.95


def test_a_vector_is_the_same_in_any_batch(quantized):
    together = dict(zip(PHRASES, quantized.encode(PHRASES), strict=True))
    for size in (1, 3, 40):
        shuffled = random.Random(size).sample(PHRASES, len(PHRASES))
        for start in range(0, len(shuffled), size):
            batch = shuffled[start : start + size]
            assert np.array_equal(quantized.encode(batch), [together[phrase] for phrase in batch])


def _distance(vectors, others):
    return np.linalg.norm(vectors - others, axis=1).mean()


def test_torch_repeats_the_graphs_arithmetic(network, quantized):
    emulated, wanted = _in_torch(quantized._folder, None, None), quantized.encode(PHRASES)
    assert _distance(emulated.encode(PHRASES), wanted) < _distance(network.encode(PHRASES), wanted) / 3


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_gpu_gives_the_cpus_vectors(network, quantized):
    on_cpu, on_gpu = (PhraseEncoder(quantized._folder, Hardware(gpu=gpu)) for gpu in (None, 0))
    wanted = on_cpu.encode(PHRASES)
    assert on_gpu._network.encoder.transformer.device.type == "cuda"
    assert _distance(on_gpu.encode(PHRASES), wanted) < _distance(network.encode(PHRASES), wanted) / 3


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine with no GPU")
def test_a_missing_gpu_is_reported_and_changes_nothing(quantized, caplog):
    encoder = PhraseEncoder(quantized._folder, Hardware(gpu=0))
    assert np.array_equal(encoder.encode(PHRASES), quantized.encode(PHRASES))
    assert "torch finds none" in caplog.text


@pytest.mark.skipif(not hasattr(os, "sched_getaffinity"), reason="needs Linux")
def test_a_process_kept_to_one_core_encodes_on_one(quantized, monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 8)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {3})
    assert QuantizedNetwork(quantized._folder, None)._threads == 1


def test_half_an_emoji_and_no_phrase_at_all_are_encoded(quantized):
    assert np.array_equal(quantized.encode(["dizzy \ud83d"]), quantized.encode(["dizzy"]))
    assert quantized.encode([]).shape == (0, 64)


@pytest.mark.parametrize(("kind", "pooling"), [("roberta", "mean"), ("mpnet", "mean"), ("bert", "cls")])
def test_other_architectures_export_for_every_length(encoder, tmp_path, kind, pooling):
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 64}
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=len(encoder.tokenizer), initializer_range=0.2, **sizes
    )
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(tmp_path)
    encoder.tokenizer.save_pretrained(tmp_path)
    network = Network(SentenceEncoder(EncoderSettings(name=str(tmp_path), pooling=pooling)))
    saved, exact = PhraseEncoder.of(network, quantize=True), network.encode(PHRASES)
    small = QuantizedNetwork(saved._folder, 1).encode(PHRASES)
    assert (exact * small).sum(axis=1).min() > 0.99
    emulated = _in_torch(saved._folder, None, None).encode(PHRASES)
    assert _distance(emulated, small) < _distance(exact, small) / 3
