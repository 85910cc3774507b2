import json
import os
import shutil

import numpy as np
import pytest
import torch
import transformers

from mcn_lib import InputError
from mcn_lib.encoders.published import usage
from mcn_lib.encoders.sentence import SentenceEncoder
from mcn_lib.encoders.settings import EncoderSettings

PHRASES = ["insomnia", "I cannot get to sleep at night", "rash"]


def test_padding_and_company_do_not_change_a_vector(encoder):
    padded = encoder.tokenizer(PHRASES, padding=True, return_tensors="pt")["input_ids"]
    with torch.no_grad():
        together = encoder(padded).numpy()
    alone = np.vstack([encoder.encode([phrase]) for phrase in PHRASES])
    assert together == pytest.approx(alone, abs=1e-5)
    assert alone[0] @ alone[1] > alone[0] @ alone[2] + 0.2


def test_control_tokens_in_a_phrase_stay_text(encoder):
    (ids,) = encoder.token_ids(["[PAD] [SEP]"])
    assert not set(ids[1:-1]) & set(encoder.tokenizer.all_special_ids)


@pytest.fixture(scope="module")
def saved(encoder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoder")
    encoder.save(folder)
    return folder


@pytest.fixture
def published(saved, tmp_path_factory):
    """The encoder under another name, and with this pooling file or none."""

    def load(name, declared, pooling=None):
        folder = shutil.copytree(saved, tmp_path_factory.mktemp("hub") / name, copy_function=os.link)
        if declared:
            (folder / "1_Pooling").mkdir()
            (folder / "1_Pooling/config.json").write_text(json.dumps(declared))
        return SentenceEncoder(EncoderSettings(name=str(folder), pooling=pooling))

    return load


def test_a_saved_encoder_is_the_same_encoder(encoder, saved):
    assert SentenceEncoder.load(saved).fingerprint() == encoder.fingerprint()


@pytest.mark.parametrize(
    ("name", "declared", "setting", "pooling"),
    [
        ("bert", {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, None, "cls"),
        ("bert", {"pooling_mode": "cls"}, None, "cls"),
        ("bert", {"pooling_mode_max_tokens": True}, "cls", "cls"),
        ("bert", None, None, "mean"),
        ("SapBERT-from-PubMedBERT", None, None, "cls"),
        ("SapBERT-from-PubMedBERT-mean-token", None, None, "mean"),
        ("SapBERT-tuned", {"pooling_mode_mean_tokens": True}, None, "mean"),
    ],
)
def test_pooling_is_the_settings_or_the_files_or_the_names(published, name, declared, setting, pooling):
    encoder = published(name, declared, setting)
    with torch.no_grad():
        (states,) = encoder.transformer(
            **encoder.tokenizer(PHRASES[1], return_tensors="pt")
        ).last_hidden_state
    pooled = (states[0] if pooling == "cls" else states.mean(dim=0)).numpy()
    assert encoder.encode(PHRASES[1:2])[0] @ pooled / np.linalg.norm(pooled) > 0.98


def test_another_pooling_is_refused(published):
    with pytest.raises(InputError, match=r"Set encoder\.pooling"):
        published("bert", {"pooling_mode_max_tokens": True})


def test_a_folder_with_no_model_is_named(tmp_path):
    with pytest.raises(InputError, match=r"encoder\.name: cannot load"):
        SentenceEncoder(EncoderSettings(name=str(tmp_path)))


@pytest.mark.parametrize(
    ("declared", "card", "setting", "prefix"),
    [
        ({"prompts": {"a": "A: ", "query": "q: "}, "default_prompt_name": "a"}, "", None, "A: "),
        ({"prompts": {"STS": "same: ", "query": "q: ", "document": "d: "}}, "", None, "same: "),
        ({"prompts": {"query": "q: ", "passage": "p: "}, "default_prompt_name": None}, "", None, "q: "),
        ({"prompts": {"query": "Find passages for: ", "document": ""}}, "", None, ""),
        ({}, '# Each input text should start with "query: " or "passage: ".', None, "query: "),
        ({}, '# Each input text should start with "query: " or "passage: ".', "", ""),
        ({}, 'Try "query: " if you like.', None, ""),
        ({}, "", "mine: ", "mine: "),
    ],
)
def test_the_prefix_is_the_settings_or_what_the_files_ask_for_every_text(
    tmp_path, declared, card, setting, prefix
):
    (tmp_path / "config_sentence_transformers.json").write_text(json.dumps(declared))
    (tmp_path / "README.md").write_text(card)
    assert usage(EncoderSettings(name=str(tmp_path), prefix=setting))["prefix"] == prefix


def test_a_prefix_is_read_as_a_part_of_each_phrase_and_is_saved(encoder, saved, tmp_path):
    SentenceEncoder(EncoderSettings(name=str(saved), prefix="query: ")).save(tmp_path)
    prefixed = SentenceEncoder.load(tmp_path)
    assert prefixed.token_ids(["rash"]) == encoder.token_ids(["query: rash"])
    assert prefixed.fingerprint() != encoder.fingerprint()


def test_a_prefix_that_would_crowd_out_the_phrase_is_refused(saved):
    with pytest.raises(InputError, match=r"encoder\.max_tokens: the prefix takes 30 of 32 .* 60 or more"):
        SentenceEncoder(EncoderSettings(name=str(saved), prefix="say " * 30))


def test_a_model_that_needs_more_than_text_is_refused(encoder, tmp_path):
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 8}
    transformers.CLIPModel(transformers.CLIPConfig(text_config=sizes, vision_config=sizes)).save_pretrained(
        tmp_path
    )
    encoder.tokenizer.save_pretrained(tmp_path)
    with pytest.raises(InputError, match="gives no vectors for tokens alone, which mcn does not support"):
        SentenceEncoder(EncoderSettings(name=str(tmp_path)))
