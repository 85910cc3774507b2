"""A model on a benchmark's test folds, beside the encoder that it started from."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from mcn_lib.encoders.network import Network
from mcn_lib.encoders.sentence import SentenceEncoder, best_device
from mcn_lib.encoders.settings import EncoderSettings
from mcn_lib.errors import InputError
from mcn_lib.evaluation.folds import read_folds, read_training_folds
from mcn_lib.evaluation.metrics import DEPTH, Answer
from mcn_lib.evaluation.results import Answers, Evaluation
from mcn_lib.files.storage import Location, locate
from mcn_lib.linking.catalog import Catalog
from mcn_lib.linking.examples import Example
from mcn_lib.linking.index import ConceptIndex
from mcn_lib.linking.linker import PhraseLinker
from mcn_lib.linking.ranker import Ranker
from mcn_lib.linking.settings import NormalizerSettings
from mcn_lib.normalizer.loaded import LoadedModel
from mcn_lib.terminology import Terminology
from mcn_lib.text.tokens import phrase_key
from mcn_lib.training.building import encode_terms
from mcn_lib.training.labelling import teach, with_labels
from mcn_lib.translation.folder import load_translator
from mcn_lib.translation.manifest import is_translator
from mcn_lib.translation.settings import TranslatorConfig
from mcn_lib.translation.translator import Translator

Folds = Mapping[int, Sequence[Example]]


class EvaluationConfig(TranslatorConfig):
    encoder: EncoderSettings


def evaluate(
    model: Location,
    benchmark: Location,
    config: EvaluationConfig,
    encoding: str | None = None,
    *,
    cross_validate: bool = False,
) -> Evaluation:
    folds: Folds = read_folds(benchmark, encoding)
    training = read_training_folds(benchmark, encoding) if cross_validate else {}
    if is_translator(model):
        return _of_translator(load_translator(model, config), benchmark, folds, training)
    normalizer = LoadedModel(locate(model), config.normalizer)
    linker, settings = normalizer.model.linker, normalizer.settings
    terminology = linker.terminology
    folds = current(folds, terminology)
    unknown = _unknown_rows(benchmark, folds, terminology)
    answers = {"model": answer(normalizer.ranker, folds)}
    unseen = {}
    if training:
        answers["with labels"] = cross_validated(
            linker, settings, current(training, terminology), folds, config.seed
        )
        unseen = unseen_rows(training, folds)
    if linker.terms.targets is not None:
        answers["nearest target"] = answer(
            linker.ranker(settings.model_copy(update={"search": "targets"})), folds
        )
    stored = normalizer.manifest.settings
    if linker.terms.targets is None and not stored.get("lay_vocabulary"):
        untrained = Ranker(linker.terms.catalog, linker.terms.encoder, ConceptIndex(linker.terms.vectors))
    else:
        # The folder names the encoder that it started from. Where that has moved, the config can say where to.
        start = stored["encoder"] | config.encoder.model_dump(exclude_unset=True)
        untrained = untrained_ranker(terminology, EncoderSettings.model_validate(start))
    answers["untrained"] = answer(untrained, folds)
    return Evaluation(answers, unknown, normalizer.min_score, unseen)


def _of_translator(translator: Translator, benchmark: Location, folds: Folds, training: Folds) -> Evaluation:
    """Untrained, it compares the phrase as it is with each name."""
    terminology, config = translator.terminology, translator.config
    folds = current(folds, terminology)
    unknown = _unknown_rows(benchmark, folds, terminology)
    answers = {"model": answer(translator, folds)}
    if training:
        training, answers["with labels"] = current(training, terminology), {}
        for fold, tests in folds.items():
            taught = Translator.train(terminology, training[fold], translator.vectors, config)
            answers["with labels"] |= answer(taught, {fold: tests})
    plain = config.translation.model_copy(update={"ranker": "vSim"})
    untranslated = replace(translator, config=config.model_copy(update={"translation": plain}))
    answers["untrained"] = answer(untranslated, folds)
    return Evaluation(
        answers, unknown, translator.min_score, unseen_rows(training, folds) if training else {}
    )


def _unknown_rows(benchmark: Location, folds: Folds, terminology: Terminology) -> int:
    examples = [example for fold in folds.values() for example in fold]
    unknown = sum(example.concept_id not in terminology.by_id for example in examples)
    if unknown == len(examples):
        raise InputError(
            f"No concept of the benchmark {benchmark} (such as {examples[0].concept_id}) is in the model's "
            f"terminology, {terminology.name}."
        )
    return unknown


def answer(ranker: Ranker | Translator, folds: Folds) -> Answers:
    rankings = iter(ranker.rank([example.phrase for fold in folds.values() for example in fold], DEPTH))
    return {number: [Answer.of(next(rankings), e.concept_id) for e in fold] for number, fold in folds.items()}


def cross_validated(
    linker: PhraseLinker, settings: NormalizerSettings, training: Folds, tests: Folds, seed: int
) -> Answers:
    """Each fold is answered by the model that `--labels` makes from that fold's training rows alone."""
    known = linker.terminology.by_id
    usable = {fold: [e for e in training[fold] if e.concept_id in known] for fold in tests}
    everything = sorted({example for examples in usable.values() for example in examples})
    encoded = with_labels(linker.terms, linker.evidence, everything, settings)
    row_of = {example: row for row, example in enumerate(everything)}
    answers: Answers = {}
    for fold, examples in usable.items():
        rows = sorted(row_of[example] for example in examples)
        ids, vectors = [everything[row].concept_id for row in rows], encoded.label_vectors[rows]
        labelled = replace(linker, evidence=encoded.with_labels(ids, vectors))
        taught = replace(labelled, teaching=teach(labelled, settings, seed))
        answers |= answer(taught.ranker(settings), {fold: tests[fold]})
    return answers


def unseen_rows(training: Folds, tests: Folds) -> dict[int, list[int]]:
    """Each fold's rows whose phrase is not among its training phrases."""
    seen = {fold: {phrase_key(example.phrase) for example in training[fold]} for fold in tests}
    return {
        fold: [row for row, example in enumerate(examples) if phrase_key(example.phrase) not in seen[fold]]
        for fold, examples in tests.items()
    }


def untrained_ranker(terminology: Terminology, encoder: EncoderSettings) -> Ranker:
    """The nearest name or synonym, and nothing else."""
    network, catalog = Network(SentenceEncoder(encoder).to(best_device())), Catalog.of(terminology)
    return Ranker(catalog, network, ConceptIndex(encode_terms(catalog, network)))


def current(folds: Folds, terminology: Terminology) -> Folds:
    """A benchmark labelled with an older release follows its retired ids, where one concept replaces them."""

    def followed(example: Example) -> Example:
        ids = terminology.current(example.concept_id)
        return example._replace(concept_id=ids[0]) if len(ids) == 1 else example

    return {fold: list(map(followed, examples)) for fold, examples in folds.items()}
