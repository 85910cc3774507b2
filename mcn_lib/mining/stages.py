"""Mining, as stages under `mining/`. The posts and each one's phrases stay in Spark, and are only counted."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from upath import UPath

from mcn_lib.encoders.sentence import SentenceEncoder
from mcn_lib.encoders.text_encoder import TextEncoder
from mcn_lib.encoders.tf_hub import HubEncoder
from mcn_lib.encoders.word_vectors import WordVectors, read_word_vectors, train_word_vectors
from mcn_lib.errors import InputError
from mcn_lib.files import storage
from mcn_lib.files.stages import Counts, Stage, Workspace
from mcn_lib.mining import chunking, contexts, corpus, filtering, linking, pairs
from mcn_lib.mining.filter_examples import POSTS_SAMPLED, fit_phrase_filter
from mcn_lib.mining.settings import MiningConfig
from mcn_lib.mining.svm import PhraseFilter
from mcn_lib.posts.snapshot import Snapshot, snapshot
from mcn_lib.spark.frames import kept_on_disk, read_frame, spread, write_frame
from mcn_lib.tagging.tagger import tagger_id
from mcn_lib.targets.text import named_only
from mcn_lib.terminology import Terminology
from mcn_lib.terminology.background import background_findings, background_ontology
from mcn_lib.terminology.linkable import linkable_concepts
from mcn_lib.terminology.wordings import vocabulary_digest
from mcn_lib.terminology.wordings.attaching import attach
from mcn_lib.text.dictionary import Dictionary, default_stop_terms, term_spellings
from mcn_lib.text.tokens import phrase_key, words

_SECTIONS = {"posts", "mining", "chunker", "word_vectors", "filter", "linker", "pairs"}
_POSTS_PER_TASK = 50_000


class Unstored(NamedTuple):
    """A stage whose rows are patients' own words. They are computed when a later stage first needs them."""

    fingerprint: str
    rows: Callable[[], DataFrame]


@dataclass
class Mining:
    spark: SparkSession
    workspace: Workspace
    terminology: Terminology
    config: MiningConfig

    def __post_init__(self) -> None:
        self._concepts = linkable_concepts(self.terminology, self.config.linker.semantic_types)

    def run(self, source: storage.Location | DataFrame, encoder: SentenceEncoder) -> Stage:
        """The cheap stages that can find nothing come first, so that a hopeless run ends early."""
        by_use = self.config.pairs.encoder == "use"
        scorer: TextEncoder = HubEncoder("use", self.config.pretrained.use) if by_use else encoder
        with snapshot(self.spark, source, self.config.posts) as rows, ExitStack() as held:
            posts = self._posts(rows, held)
            links = self._links(posts)
            common_words = self._words(posts)
            phrases = self._phrases(posts, held)
            phrase_filter = self._filter(posts, self._word_vectors(posts, common_words))
            medical = self._medical_phrases(phrases, phrase_filter)
            self._contexts(posts)
            return self._pairs(self._scores(phrases, medical, links, scorer))

    def _posts(self, rows: Snapshot, held: ExitStack) -> Unstored:
        # Content rather than file times, so that a DataFrame or a table is recognised too.
        content = [corpus.content_digest(rows.posts), rows.counts]
        shortest = self.config.mining.min_post_characters
        cleaned = held.enter_context(kept_on_disk(corpus.clean_posts(rows.posts.where("not deleted"))))
        long_enough = cleaned.where(F.length("text") >= shortest)
        distinct = spread(corpus.drop_copies(long_enough), "post_key", rows.distinct // _POSTS_PER_TASK)
        held.enter_context(kept_on_disk(distinct))

        def compute(_: UPath) -> Counts:
            live_count, long_count, kept = cleaned.count(), long_enough.count(), distinct.count()
            if not kept:
                raise InputError(
                    f"None of the {live_count:,} posts has {shortest} characters (mining.min_post_characters)."
                )
            return {
                **rows.counts,
                "deleted": rows.distinct - live_count,
                "too_short": live_count - long_count,
                "duplicates": long_count - kept,
                "posts": kept,
            }

        stage = self.workspace.run("mining/posts", [content, shortest], compute)
        return Unstored(stage.fingerprint, lambda: distinct)

    def _links(self, posts: Unstored) -> Stage:
        settings = self.config.linker
        stopped = [*default_stop_terms(), *settings.stop_terms]

        def compute(folder: UPath) -> Counts:
            counts: Counts = {}
            if settings.method == "metamap":
                links, counts = self._metamap_links(posts)
            else:
                links = linking.link_by_dictionary(posts.rows(), Dictionary(self._concepts, stopped))
            written = write_frame(links, folder, linking.SCHEMA)
            linked_posts, concepts = written.agg(*map(F.count_distinct, written.columns)).collect()[0]
            if not concepts:
                raise InputError(
                    f"The posts give no pairs: the {settings.method} linker finds no concept of "
                    f"{self.terminology.name} in any of them. Check that posts and terminology share a "
                    "language and a subject, and see linker.semantic_types."
                )
            return {**counts, "posts_with_a_concept": linked_posts, "concepts": concepts}

        files = [_file_digest(settings.mmi), _file_digest(settings.mrconso)]
        inputs = [posts.fingerprint, self.terminology.fingerprint, settings.model_dump(), stopped, files]
        return self.workspace.run("mining/links", inputs, compute)

    def _metamap_links(self, posts: Unstored) -> tuple[DataFrame, Counts]:
        from mcn_lib.mining.metamap import metamap_links

        settings = self.config.linker
        links, counts = metamap_links(self.spark, str(settings.mmi), self.terminology, settings.mrconso)
        keyed, unmatched = linking.link_by_post_id(posts.rows(), links, self._concepts)
        return keyed, counts | {"ids_of_no_mined_post": unmatched}

    def _phrases(self, posts: Unstored, held: ExitStack) -> Unstored:
        settings = self.config.chunker
        inputs: list[Any] = [posts.fingerprint, settings.method]
        if settings.method == "spark-nlp":
            inputs += [settings.model_dump(), _file_digest(settings.tagger), self.config.seed]
        elif settings.method == "problems":
            inputs.append(tagger_id())

        @cache
        def rows() -> DataFrame:
            if settings.method == "spark-nlp":
                from mcn_lib.mining.spark_nlp import chunk_by_spark_nlp, load_tagger

                tagger = load_tagger(self.spark, settings, self.config.seed)
                phrases = chunk_by_spark_nlp(posts.rows(), tagger, settings.patterns)
            elif settings.method == "problems":
                phrases = chunking.chunk_by_tagger(posts.rows())
            else:
                phrases = chunking.chunk_by_rules(posts.rows())
            return held.enter_context(kept_on_disk(phrases))

        stage = self.workspace.run("mining/phrases", inputs, lambda _: {"phrases_in_posts": rows().count()})
        return Unstored(stage.fingerprint, rows)

    def _word_vectors(self, posts: Unstored, common_words: Stage) -> Stage:
        settings, seed = self.config.word_vectors, self.config.seed
        min_count = self.config.mining.min_phrase_posts

        def compute(folder: UPath) -> Counts:
            if settings.file:
                vectors = read_word_vectors(storage.locate(settings.file), settings.max_words)
            else:
                # word2vec counts uses, which one person can supply.
                common = set(storage.read_table(common_words.folder)["word"].to_pylist())
                sample = corpus.sample_texts(posts.rows(), settings.max_posts, seed)
                texts = (" ".join(word for word in words(text) if word in common) for text in sample)
                vectors = train_word_vectors(texts, settings, min_count, seed)
            vectors.save(folder / "vectors.parquet")
            return {"words": len(vectors.rows)}

        source = _file_digest(settings.file) or [common_words.fingerprint, seed]
        return self.workspace.run("mining/word_vectors", [source, settings.model_dump()], compute)

    def _filter(self, posts: Unstored, word_vectors: Stage) -> Stage:
        settings, seed = self.config.filter, self.config.seed

        def compute(folder: UPath) -> Counts:
            vectors = WordVectors.load(word_vectors.folder / "vectors.parquet")
            texts = list(corpus.sample_texts(posts.rows(), POSTS_SAMPLED, seed))
            phrase_filter = fit_phrase_filter(self._concepts, texts, vectors, settings, seed)
            phrase_filter.save(folder)
            return {"support_vectors": len(phrase_filter.support_vectors)}

        sources = [posts.fingerprint, word_vectors.fingerprint, self.terminology.fingerprint]
        inputs = [
            sources,
            self.config.linker.semantic_types,
            settings.model_dump(),
            _file_digest(settings.news),
            seed,
        ]
        return self.workspace.run("mining/filter", inputs, compute)

    def _medical_phrases(self, phrases: Unstored, phrase_filter: Stage) -> Stage:
        fewest = self.config.mining.min_phrase_posts

        def compute(folder: UPath) -> Counts:
            counted = filtering.count_uses(phrases.rows(), "phrase")
            frequent = counted.where(F.col("people") >= fewest)
            classified = filtering.classify_phrases(frequent, PhraseFilter.load(phrase_filter.folder))
            written = write_frame(classified, folder, filtering.SCHEMA)
            counts = {
                "distinct_phrases": counted.count(),
                "in_enough_posts": written.count(),
                "medical_phrases": written.where("medical").count(),
            }
            if not counts["medical_phrases"]:
                raise InputError(
                    f"The posts give no pairs: {counts['in_enough_posts']:,} phrases are by {fewest} people "
                    "(mining.min_phrase_posts), and none of those is medical. Give more posts."
                )
            return counts

        inputs = [phrases.fingerprint, phrase_filter.fingerprint, fewest]
        return self.workspace.run("mining/medical_phrases", inputs, compute)

    def _words(self, posts: Unstored) -> Stage:
        fewest, most = self.config.mining.min_phrase_posts, self.config.word_vectors.max_words

        def compute(folder: UPath) -> Counts:
            found = chunking.explode_strings(posts.rows(), "text", words, "word")
            counted = filtering.count_uses(found, "word").where(F.col("people") >= fewest)
            commonest = counted.orderBy(F.desc("posts"), "word").limit(most)
            if not (count := write_frame(commonest, folder, "word string, posts long").count()):
                raise InputError(
                    f"The posts give no pairs: no word was written by {fewest} different people "
                    "(mining.min_phrase_posts). Give more people's posts, and check the column of authors."
                )
            return {"words": count}

        return self.workspace.run("mining/words", [posts.fingerprint, fewest, most], compute)

    def _contexts(self, posts: Unstored) -> Stage:
        settings, seed = self.config.mining, self.config.seed

        def compute(folder: UPath) -> Counts:
            sample = corpus.sample(posts.rows(), settings.context_posts, seed)
            dictionary = Dictionary(background_findings(), default_stop_terms())
            counted = contexts.count_contexts(sample, dictionary, settings.min_phrase_posts)
            return {
                "contexts": write_frame(counted, folder, contexts.SCHEMA).where("side != 'concept'").count()
            }

        read = settings.model_dump(include={"context_posts", "min_phrase_posts"})
        inputs = [posts.fingerprint, background_ontology().fingerprint, read, seed]
        return self.workspace.run("mining/contexts", inputs, compute)

    def _scores(self, phrases: Unstored, medical: Stage, links: Stage, encoder: TextEncoder) -> Stage:
        vocabulary = self.config.lay_vocabulary and vocabulary_digest()

        def compute(folder: UPath) -> Counts:
            # A term is already a training example, and of its own concept.
            terms = {term for concept in self.terminology.concepts for term in concept.terms}
            keys = {(phrase_key(spelling),) for term in terms for spelling in term_spellings(term)}
            lay = self._read(medical, filtering.SCHEMA).where("medical").select("phrase")
            lay = lay.join(self.spark.createDataFrame(keys, "phrase string"), "phrase", "left_anti")
            linked = self._read(links, linking.SCHEMA)
            candidates = pairs.cooccurrences(phrases.rows().join(lay, "phrase"), linked)
            ids = linked.select("concept_id").distinct().orderBy("concept_id").collect()
            concepts = [self.terminology.by_id[row.concept_id] for row in ids]
            if self.config.pairs.encoder == "use":
                concepts = named_only(concepts)
            attachment = attach(self.terminology) if vocabulary else None
            written = write_frame(
                pairs.score_pairs(candidates, concepts, encoder, attachment), folder, pairs.SCORED_SCHEMA
            )
            encoded = written.select("phrase").distinct().count()
            return {"phrases_encoded": encoded, "candidate_pairs": written.count()}

        inputs = [
            phrases.fingerprint,
            medical.fingerprint,
            links.fingerprint,
            encoder.fingerprint(),
            vocabulary,
        ]
        return self.workspace.run("mining/scores", inputs, compute)

    def _pairs(self, scores: Stage) -> Stage:
        settings = self.config.pairs

        def compute(folder: UPath) -> Counts:
            top = pairs.top_pairs(self._read(scores, pairs.SCORED_SCHEMA), settings)
            written = write_frame(top, folder, pairs.SCHEMA)
            if not (count := written.count()):
                raise InputError(
                    f"The posts give no pairs: of {scores.counts['candidate_pairs']:,} candidates, none scores "
                    f"from {settings.min_score} to {settings.max_score} (pairs.min_score, pairs.max_score)."
                )
            return {"concepts_with_pairs": written.where("rank = 1").count(), "pairs": count}

        inputs = [scores.fingerprint, settings.model_dump(exclude={"encoder"})]
        made_with = {"settings": self.config.model_dump(mode="json", include=_SECTIONS)}
        return self.workspace.run("mining/pairs", inputs, compute, made_with=made_with)

    def _read(self, stage: Stage, schema: str) -> DataFrame:
        return read_frame(self.spark, stage.folder, schema)


def _file_digest(location: str | None) -> str | None:
    """Of the content of whatever a setting names: a file, a folder, a glob, or nothing."""
    if location is None:
        return None
    path = storage.locate(location)
    matches = (
        [path] if path.exists() else [path.with_segments(name) for name in sorted(path.fs.glob(path.path))]
    )
    return storage.digest([storage.content_digest(match) for match in matches])
