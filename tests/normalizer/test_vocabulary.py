import json
import os
import subprocess
import sys

import pytest
import torch

from mcn_lib import Normalizer
from mcn_lib.encoders.settings import EncoderSettings
from mcn_lib.encoders.starting import starting_encoder


def test_an_opposite_that_the_terminology_lacks_is_not_taken_for_what_it_has(normalizer):
    phrases = ["sleeping far too much on this", "sleeping far too little on this"]
    too_much, too_little = map(normalizer.accepted, normalizer.normalize(phrases))
    assert (too_much and too_much.name) in (None, "Drowsiness")
    assert too_little.name == "Insomnia"


def test_only_the_default_weights_are_adapted_and_only_with_the_vocabulary(encoder, tmp_path):
    def fingerprint(name, lay_vocabulary):
        return starting_encoder(EncoderSettings(name=name), lay_vocabulary=lay_vocabulary).fingerprint()

    default = EncoderSettings().name
    assert fingerprint(default, False) == encoder.fingerprint() != fingerprint(default, True)
    other = starting_encoder(EncoderSettings(), lay_vocabulary=False)
    with torch.no_grad():
        next(other.parameters())[0, 0] += 1
    other.save(tmp_path)
    assert fingerprint(str(tmp_path), True) == other.fingerprint()


@pytest.mark.slow
def test_one_setting_turns_it_off(cli, terminology_file, normalizer, tmp_path):
    cli("index", "--terminology", terminology_file, "--out", tmp_path, "--set", "lay_vocabulary=false")
    assert list(tmp_path.rglob("wordings.safetensors")) == []
    with_it, without = (
        model.normalize(["puking"])[0][0] for model in (normalizer, Normalizer.load(tmp_path))
    )
    assert (with_it.name, with_it.score) == ("Vomiting", pytest.approx(1, abs=0.01))
    assert without.score < 0.9


def test_annotate_writes_a_line_for_each_post(cli, indexed_model, tmp_path):
    (posts := tmp_path / "posts.txt").write_bytes("\ufeff🤢 no rash\r\n\r\nthanks".encode())
    rash, *others = map(json.loads, cli("annotate", "--model", indexed_model, posts).stdout.splitlines())
    assert rash["text"] == "🤢 no rash"
    assert [(m["start"], m["end"], m["name"], m["negated"]) for m in rash["mentions"]] == [
        (5, 9, "Skin rash", True)
    ]
    assert others == [{"text": "", "mentions": []}, {"text": "thanks", "mentions": []}]


def test_annotate_refuses_a_missing_file_and_an_overlong_post_before_it_builds_a_model(cli, tmp_path):
    assert "absent.txt" in cli("annotate", tmp_path / "absent.txt", status=2).stderr
    (posts := tmp_path / "posts.txt").write_text("a rash " * 10)
    refused = cli("annotate", posts, "--set", "posts.max_post_characters=20", status=2).stderr
    assert "line 1, is longer than the limit of 20 characters" in refused


def test_on_a_terminal_mentions_are_highlighted_and_a_posts_escapes_are_inert(indexed_model, tmp_path):
    (posts := tmp_path / "posts.txt").write_text("\x1b[2J I have no rash\n")
    screen, terminal = os.openpty()
    program = [sys.executable, "-c", "from mcn_lib.cli import main; main()", "annotate"]
    subprocess.run([*program, "--model", indexed_model, posts], stdout=terminal, check=True)
    text = os.read(screen, 4096).decode()
    for descriptor in (screen, terminal):
        os.close(descriptor)
    assert text.startswith("\ufffd[2J I have no \x1b[33m\x1b[1mrash\x1b[0m\x1b[36m [Skin rash, negated]")
