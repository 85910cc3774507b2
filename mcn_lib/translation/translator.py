"""A trained translator, which ranks concepts for phrases."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from mcn_lib.errors import InputError
from mcn_lib.linking.examples import Example
from mcn_lib.linking.ranker import Candidate
from mcn_lib.terminology import Terminology
from mcn_lib.translation.alignment import align
from mcn_lib.translation.decoder import Decoder
from mcn_lib.translation.language_model import LanguageModel, count_ngrams
from mcn_lib.translation.phrase_table import Entry, phrase_table
from mcn_lib.translation.ranking import TRANSLATIONS, Names
from mcn_lib.translation.sentences import Words, words_of
from mcn_lib.translation.settings import TranslatorConfig
from mcn_lib.translation.vectors import Vectors

# Unless told otherwise, it abstains only where the phrase has nothing in common with any name.
_LEAST_SCORE = 0.0001


@dataclass(frozen=True)
class Translator:
    terminology: Terminology
    table: Sequence[Entry]
    language_model: LanguageModel
    vectors: Vectors | None
    """None for one-hot vectors."""
    config: TranslatorConfig

    @classmethod
    def train(
        cls,
        terminology: Terminology,
        examples: Iterable[Example],
        vectors: Vectors | None,
        config: TranslatorConfig,
    ) -> "Translator":
        """Each phrase translates to its concept's name. The language model also reads every other name."""
        settings = config.translation
        names = {concept.concept_id: words_of(concept.name) for concept in terminology.concepts}
        pairs = sorted(filter(all, ((words_of(e.phrase), names.get(e.concept_id, ())) for e in examples)))
        if not pairs:
            raise InputError(f"No phrase to learn from has a concept of {terminology.name}.")
        table = phrase_table(align(pairs, settings.alignment_iterations), settings.max_phrase_words)
        wording = [name for _, name in pairs]
        wording += set(names.values()).difference(wording)
        model = LanguageModel(count_ngrams(wording, settings.language_model_order))
        return cls(terminology, table, model, vectors, config)

    def translate(self, phrases: Sequence[Words]) -> list[list[Words]]:
        """For each phrase its best translations. Each distinct phrase is decoded once."""
        found = {phrase: self._decoder.translate(phrase, TRANSLATIONS) for phrase in set(phrases)}
        return [[translation.words for translation in found[phrase]] for phrase in phrases]

    def rank(self, phrases: Sequence[str], count: int) -> list[list[Candidate]]:
        lay, ranker = list(map(words_of, phrases)), self.config.translation.ranker
        translations = [[] for _ in lay] if ranker == "vSim" else self.translate(lay)
        return self._names.rank(ranker, lay, translations, count)

    def normalize(self, phrases: Sequence[str]) -> list[list[Candidate]]:
        return self.rank(phrases, self.config.normalizer.candidates)

    def accepted(self, candidates: Sequence[Candidate]) -> Candidate | None:
        return next((best for best in candidates[:1] if best.score >= self.min_score), None)

    @property
    def min_score(self) -> float:
        chosen = self.config.normalizer.min_score
        return _LEAST_SCORE if chosen is None else chosen

    @cached_property
    def _decoder(self) -> Decoder:
        return Decoder(self.table, self.language_model, self.config.translation)

    @cached_property
    def _names(self) -> Names:
        return Names(self.terminology.concepts, self.vectors)
