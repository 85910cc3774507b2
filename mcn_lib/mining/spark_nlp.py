"""The `spark-nlp` chunker: sentences, tokens, a part-of-speech tagger, and patterns over its tags."""

from collections.abc import Iterator
from typing import Any

from py4j.protocol import Py4JJavaError
from pyspark.ml import Pipeline
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from sparknlp.annotation import Annotation
from sparknlp.annotator import Chunker, PerceptronApproach, PerceptronModel, SentenceDetector, Tokenizer
from sparknlp.base import DocumentAssembler
from sparknlp.common import AnnotatorType
from upath import UPath

from mcn_lib.errors import InputError
from mcn_lib.files import read_lines, storage
from mcn_lib.mining.chunking import explode_strings
from mcn_lib.mining.settings import ChunkerSettings
from mcn_lib.text.tokens import words

_LONGEST_PHRASE = 8
# The Chunker's patterns recurse once for each tag, so an endless sentence would overflow its stack.
_LONGEST_SENTENCE = 1000


def chunk_by_spark_nlp(corpus: DataFrame, tagger: PerceptronModel, patterns: list[str]) -> DataFrame:
    sentences = SentenceDetector().setCustomBounds(["\n"]).setSplitLength(_LONGEST_SENTENCE)
    pipeline = Pipeline(
        stages=[
            DocumentAssembler().setInputCol("text").setOutputCol("document"),
            sentences.setInputCols("document").setOutputCol("sentence"),
            Tokenizer().setInputCols("sentence").setOutputCol("token"),
            tagger.setInputCols("sentence", "token").setOutputCol("tag"),
            Chunker().setInputCols("sentence", "tag").setOutputCol("chunk").setRegexParsers(patterns),
        ]
    )
    chunked = pipeline.fit(corpus.limit(0)).transform(corpus)
    # Only the chunks' text is used: their offsets count UTF-16 units of the cleaned post.
    return explode_strings(chunked.withColumn("chunks", F.col("chunk.result")), "chunks", _phrases, "phrase")


def _phrases(chunks: list[str]) -> Iterator[str]:
    return (" ".join(spelled) for spelled in map(words, chunks) if 0 < len(spelled) <= _LONGEST_PHRASE)


def load_tagger(spark: SparkSession, settings: ChunkerSettings, seed: int) -> PerceptronModel:
    path = storage.locate(settings.tagger)
    if path.is_file():
        return _train_tagger(spark, path, settings.tagger_iterations, seed)
    cause = "is not a saved tagger" if path.is_dir() else "is no file or folder, and could not be downloaded"
    failure = InputError(
        f"chunker.tagger: {settings.tagger} {cause}. With no internet access, "
        "name a saved PerceptronModel's folder or a CoNLL-U file."
    )
    try:
        if path.is_dir():
            return PerceptronModel.load(storage.spark_uri(path))
        tagger = PerceptronModel.pretrained(settings.tagger)
    except (Py4JJavaError, RuntimeError, ValueError) as error:
        raise failure from error
    if tagger is None:  # Spark NLP's answer to a name that it does not know
        raise failure
    return tagger


def _train_tagger(spark: SparkSession, conllu: UPath, iterations: int, seed: int) -> PerceptronModel:
    sentences = [(_annotations(sentence),) for sentence in read_tagged_sentences(conllu)]
    if not sentences:
        raise InputError(f"chunker.tagger: {conllu} holds no tagged sentences.")
    schema = f"tags {Annotation.arrayType().simpleString()}"
    tagged = spark.createDataFrame(sentences, schema).withMetadata(
        "tags", {"annotatorType": AnnotatorType.POS}
    )
    # The trainer reads only `tags`, but checks that its input columns exist.
    for column, kind in (("sentence", AnnotatorType.DOCUMENT), ("token", AnnotatorType.TOKEN)):
        tagged = tagged.withColumn(column, F.col("tags")).withMetadata(column, {"annotatorType": kind})
    # The trainer has no seed of its own: it shuffles with Scala's global generator.
    jvm: Any = spark._jvm
    getattr(getattr(jvm.scala.util, "Random$"), "MODULE$").setSeed(seed)
    trainer = PerceptronApproach().setInputCols("sentence", "token").setOutputCol("tag")
    return trainer.setPosColumn("tags").setIterations(iterations).fit(tagged)


def read_tagged_sentences(conllu: UPath) -> Iterator[list[tuple[str, str]]]:
    """Words with their Penn Treebank tags. Spark NLP's own reader trips on ranges and empty nodes."""
    sentence: list[tuple[str, str]] = []
    for number, line in enumerate([*read_lines(conllu, "chunker.tagger", setting=None), ""], start=1):
        fields = line.split("\t")
        if not line.strip():
            if sentence:
                yield sentence
            sentence = []
        elif line.startswith("#"):
            continue
        elif len(fields) < 5 or (fields[0].isdigit() and fields[4] == "_"):
            raise InputError(f"chunker.tagger: line {number} of {conllu} is not CoNLL-U with an XPOS tag.")
        elif fields[0].isdigit():
            sentence.append((fields[1], fields[4]))


def _annotations(sentence: list[tuple[str, str]]) -> list[Any]:
    annotations, start = [], 0
    for word, tag in sentence:
        metadata = {"word": word, "sentence": "0"}
        annotations.append((AnnotatorType.POS, start, start + len(word) - 1, tag, metadata, list[float]()))
        start += len(word) + 1
    return annotations
