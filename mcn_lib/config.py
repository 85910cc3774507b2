"""The one config: defaults, then a YAML file, then `--set key=value`."""

import difflib
import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, NamedTuple, TypeVar, get_args, get_origin

from pydantic import Field, ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML, YAMLError

from mcn_lib.encoders.settings import EncoderSettings, WordVectorSettings
from mcn_lib.errors import InputError
from mcn_lib.files import read_lines
from mcn_lib.files.storage import Location
from mcn_lib.linking.settings import LabelSettings, NormalizerSettings
from mcn_lib.mining.settings import (
    ChunkerSettings,
    FilterSettings,
    LinkerSettings,
    MiningSettings,
    PairSettings,
)
from mcn_lib.posts.settings import PostsSettings
from mcn_lib.reporting.settings import ReportSettings, ReviewSettings
from mcn_lib.scoring.settings import ScoringSettings
from mcn_lib.settings import Settings, merged
from mcn_lib.spark.settings import SparkSettings
from mcn_lib.targets.settings import PretrainedSettings, TargetSettings
from mcn_lib.terminology.settings import TerminologySettings
from mcn_lib.training.settings import TrainingSettings
from mcn_lib.translation.settings import TranslationSettings

_Part = TypeVar("_Part", bound=Settings)

_NULLS = ("", "~", "null")


class Config(Settings):
    seed: int = Field(0, ge=0, lt=2**31)
    """The seed of every random choice, so that a run can be repeated."""
    lay_vocabulary: bool = True
    """Whether a model uses the built-in, model-written vocabulary of patients' wording. It takes effect when
    a model is built or updated."""
    terminology: TerminologySettings = TerminologySettings()
    posts: PostsSettings = PostsSettings()
    encoder: EncoderSettings = EncoderSettings()
    mining: MiningSettings = MiningSettings()
    chunker: ChunkerSettings = ChunkerSettings()
    word_vectors: WordVectorSettings = WordVectorSettings()
    filter: FilterSettings = FilterSettings()
    linker: LinkerSettings = LinkerSettings()
    pairs: PairSettings = PairSettings()
    targets: TargetSettings = TargetSettings()
    pretrained: PretrainedSettings = PretrainedSettings()
    training: TrainingSettings = TrainingSettings()
    labels: LabelSettings = LabelSettings()
    normalizer: NormalizerSettings = NormalizerSettings()
    scoring: ScoringSettings = ScoringSettings()
    translation: TranslationSettings = TranslationSettings()
    report: ReportSettings = ReportSettings()
    review: ReviewSettings = ReviewSettings()
    spark: SparkSettings = SparkSettings()

    def part(self, kind: type[_Part]) -> _Part:
        """The sections that a package declares. No package is given the whole config."""
        return kind(**{name: getattr(self, name) for name in kind.model_fields})

    def stored(self) -> dict[str, Any]:
        """As a model's manifest records it. Spark's settings can hold credentials."""
        return self.model_dump(mode="json", exclude={"spark"})


ConfigSource = Config | Mapping[str, Any] | Location | None


def load_config(
    source: ConfigSource = None, overrides: Iterable[str] = (), defaults: Mapping[str, Any] | None = None
) -> Config:
    """Raises one InputError that lists every mistake. `defaults` are values that the source may replace."""
    mistakes: list[str] = []
    values = merged(defaults or {}, _read(source))
    for override in overrides:
        try:
            values = merged(values, _parse_override(override))
        except InputError as error:
            mistakes.append(str(error))
    try:
        config = Config.model_validate(values)
    except ValidationError as error:
        mistakes += map(_explain, error.errors())
    refuse(mistakes)
    return config


def refuse(mistakes: list[str]) -> None:
    if mistakes:
        raise InputError(
            "\n  ".join([f"The config has {len(mistakes)} mistake{'s' * (len(mistakes) > 1)}:", *mistakes])
        )


def config_keys(section: type[Settings] = Config, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each dotted key, with its pydantic field."""
    for name, field in section.model_fields.items():
        if isinstance(field.default, Settings):
            yield from config_keys(type(field.default), f"{prefix}{name}.")
        else:
            yield prefix + name, field


class DescribedSetting(NamedTuple):
    key: str
    default: str
    """As it would be written in a config file."""
    meaning: str


def described_settings() -> Iterator[DescribedSetting]:
    for key, field in config_keys():
        meaning = " ".join(field.description.split())
        if choices := _choices(field.annotation):
            kind = "Keys" if get_origin(field.annotation) is dict else "Choices"
            meaning += f" {kind}: {', '.join(f'`{choice}`' for choice in choices)}."
        yield DescribedSetting(key, json.dumps(field.default), meaning)


def _choices(annotation: Any) -> list[str]:
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [choice for inner in get_args(annotation) for choice in _choices(inner)]


def _read(source: ConfigSource) -> Mapping[str, Any]:
    if isinstance(source, Config):
        return source.model_dump(exclude_unset=True)
    if source is None or isinstance(source, Mapping):
        return source or {}
    values = (
        _parse_yaml("\n".join(read_lines(source, "The config", setting=None)), f"The config {source}") or {}
    )
    if not isinstance(values, dict):
        raise InputError(f"The config {source} must hold `key: value` lines.")
    # A section whose keys are all commented out reads as null.
    return {key: value for key, value in values.items() if value is not None}


def _parse_override(override: str) -> dict[str, Any]:
    key, equals, text = (part.strip() for part in override.partition("="))
    if not equals or not key:
        raise InputError(f"--set {override}: write it as key=value")
    value = _parse_yaml(text, f"--set {key}") if text.startswith(("[", "{")) else _with_nulls(text)
    # The keys inside spark.conf have dots of their own.
    for part in reversed(key.split(".", 2)):
        value = {part: value}
    return value


def _parse_yaml(text: str, what: str) -> Any:
    """Scalars stay as typed until their field's type reads them, so the id 0012 and the term `no` survive."""
    try:
        return _with_nulls(YAML(typ="base").load(text))
    except YAMLError as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", error)
        raise InputError(
            f"{what} is not valid YAML{f' at line {mark.line + 1}' if mark else ''}: {problem}"
        ) from error


def _with_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_nulls(inner) for key, inner in value.items()}
    return None if value in _NULLS else value


def _explain(error: ErrorDetails) -> str:
    key = ".".join(map(str, error["loc"]))
    if error["type"] == "extra_forbidden":
        known = [*Config.model_fields, *(name for name, _ in config_keys())]
        if key in known:
            return f"{key}: nest it under its section, as `{key.replace('.', ': {', 1)}: ...}}`"
        similar = difflib.get_close_matches(key, known, n=1)
        return f"{key}: unknown key" + (f"; did you mean {similar[0]}?" if similar else "")
    if error["type"] == "value_error":
        return f"{key}: {error['ctx']['error']}"
    if error["type"] == "model_type":
        return f"{key}: is a section, and takes keys of its own rather than {error['input']!r}"
    hint = " (write a list as [a, b])" if error["type"] in ("list_type", "tuple_type") else ""
    return f"{key}: {error['msg'].removeprefix('Input ')}, not {error['input']!r}{hint}"
