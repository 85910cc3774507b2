import numpy as np
import pytest
from gensim.models import KeyedVectors

from mcn_lib import InputError
from mcn_lib.encoders.settings import WordVectorSettings
from mcn_lib.encoders.word_vectors import read_word_vectors, train_word_vectors
from mcn_lib.files import storage


@pytest.mark.parametrize("name", ["vectors.txt", "vectors.bin", "vectors.bin.gz"])
def test_reads_and_averages_a_users_vectors(tmp_path, name):
    keyed = KeyedVectors(2)
    keyed.add_vectors(["Dry", "mouth", "dry"], np.array([[3, 0], [0, 2], [-1, 0]], dtype=np.float32))
    keyed.save_word2vec_format(str(tmp_path / name), binary=".bin" in name)
    vectors = read_word_vectors(storage.locate(tmp_path / name), 10)
    expected = [[0.5**0.5, 0.5**0.5], [0.5, 0], [0, 0]]
    assert vectors.average(["dry mouth", "dry zzz", "zzz"]) == pytest.approx(np.array(expected))


def test_a_file_in_another_format_is_named(tmp_path):
    (tmp_path / "glove.txt").write_text("dry 0.1 0.2\n")
    with pytest.raises(InputError, match="not in word2vec format"):
        read_word_vectors(storage.locate(tmp_path / "glove.txt"), 10)


def test_training_repeats_for_a_seed():
    texts = ["my head hurts all day", "my back hurts all night", "once"] * 2
    first, again, other = (
        train_word_vectors(texts[:-1], WordVectorSettings(), 2, seed) for seed in (1, 1, 2)
    )
    assert "once" not in first.rows
    assert np.array_equal(first.matrix, again.matrix)
    assert not np.array_equal(first.matrix, other.matrix)
