from pathlib import Path

import pytest

from mcn_lib import InputError
from mcn_lib.files import storage
from mcn_lib.mining.settings import ChunkerSettings
from mcn_lib.mining.spark_nlp import chunk_by_spark_nlp, load_tagger, read_tagged_sentences

TAGGED = Path(__file__).parent.parent / "data/tagged.conllu"


def test_a_trained_tagger_finds_noun_phrases_and_loads_from_its_folder(spark, tmp_path):
    settings = ChunkerSettings(tagger=str(TAGGED), tagger_iterations=8)
    rows = [
        (1, "🤢🤢 I have a terrible headache and a dry mouth."),
        (2, "The pain in my neck came back."),
        (3, "pain " * 3000),
    ]
    posts = spark.createDataFrame(rows, "post_key long, text string").selectExpr("*", "post_key as person")
    tagger = load_tagger(spark, settings, seed=0)
    phrases = set(map(tuple, chunk_by_spark_nlp(posts, tagger, settings.patterns).drop("person").collect()))
    assert {(1, "terrible headache"), (1, "dry mouth"), (2, "pain in my neck")} <= phrases
    assert not any("have" in phrase for _, phrase in phrases)

    tagger.write().save(str(tmp_path / "tagger"))
    saved = load_tagger(spark, ChunkerSettings(tagger=str(tmp_path / "tagger")), seed=0)
    assert (
        set(map(tuple, chunk_by_spark_nlp(posts, saved, settings.patterns).drop("person").collect()))
        == phrases
    )


def test_the_seed_alone_decides_a_trained_tagger(spark):
    def weights(seed):
        tagger = load_tagger(spark, ChunkerSettings(tagger=str(TAGGED), tagger_iterations=2), seed)
        return tagger._java_obj.getModel().getWeights()

    assert weights(1).equals(weights(1))
    assert not weights(1).equals(weights(2))


def test_a_folder_that_is_no_tagger_is_named(spark, tmp_path):
    with pytest.raises(InputError, match="is not a saved tagger"):
        load_tagger(spark, ChunkerSettings(tagger=str(tmp_path)), seed=0)


def test_conllu_ranges_and_empty_nodes_are_no_words(tmp_path):
    lines = [
        "# text = I can't",
        "1\tI\t_\tPRON\tPRP",
        "2-3\tcan't\t_\t_\t_",
        "2\tca\t_\tAUX\tMD",
        "2.1\tgo\t_\t_\tVB",
    ]
    path = storage.locate(tmp_path / "a.conllu")
    path.write_text("\r\n".join([*lines, "3\tn't\t_\tPART\tRB"]))
    assert list(read_tagged_sentences(path)) == [[("I", "PRP"), ("ca", "MD"), ("n't", "RB")]]
    path.write_text("1\tI\t_\tPRON\t_")
    with pytest.raises(InputError, match=r"line 1 .* XPOS"):
        list(read_tagged_sentences(path))
