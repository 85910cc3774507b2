"""A loaded model."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from upath import UPath

from mcn_lib import storage
from mcn_lib.collector import collector_paused
from mcn_lib.config import ConfigSource, load_config
from mcn_lib.errors import InputError
from mcn_lib.normalizer.encoding import Hardware
from mcn_lib.normalizer.folder import read_model
from mcn_lib.normalizer.manifest import read_manifest
from mcn_lib.normalizer.results import Candidate, Mention, Reading
from mcn_lib.normalizer.settings import CHANGE_AN_APPRAISAL, FIXED_WHEN_BUILT
from mcn_lib.text.language import is_english
from mcn_lib.text.tokens import opens_with

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

    from mcn_lib.normalizer.mentions import MentionFinder

_POSTS_AT_ONCE = 500


class Normalizer:
    """Maps phrases and posts to concepts. Make one with `Normalizer.load`."""

    def __init__(self, folder: UPath, config: ConfigSource, hardware: Hardware | None = None) -> None:
        self._folder = folder
        self._manifest = read_manifest(folder)
        stored = load_config({"normalizer": self._manifest.settings["normalizer"]}).normalizer
        self._config = load_config(config)
        self._settings = stored.model_copy(update=self._config.normalizer.model_dump(exclude_unset=True))
        self._changed = {key for key, value in self._settings if value != getattr(stored, key)}
        if fixed := sorted(self._changed.intersection(FIXED_WHEN_BUILT)):
            raise InputError(
                f"normalizer.{fixed[0]}: the model {folder} was built with {getattr(stored, fixed[0])}, "
                "and loading it cannot change that."
            )
        self.model_id = self._manifest.model_id
        if self._changed - {"gpu"}:
            self.model_id = storage.digest(self.model_id, self._settings.model_dump(exclude={"gpu"}))
        hardware = hardware or Hardware(gpu=0 if self._config.normalizer.gpu else None)
        self._model = read_model(folder, self._manifest, hardware)
        self._ranker = self._model.ranker(self._settings)

    @classmethod
    def load(cls, model: storage.Location, config: ConfigSource = None) -> "Normalizer":
        """Open a model folder, with no network. `normalizer` keys in the config override the stored ones."""
        return cls(storage.locate(model), config)

    def __reduce__(self) -> tuple[type["Normalizer"], tuple[UPath, ConfigSource]]:
        """In a closure or a broadcast, only its address travels."""
        return Normalizer, (self._folder, self._config)

    @collector_paused()
    def normalize(self, phrases: Iterable[str]) -> list[list[Candidate]]:
        """For each phrase, its candidates, best first. A phrase with no letter or digit has none."""
        return self._ranker.rank(_strings(phrases, "normalize"), self._settings.candidates)

    def accepted(self, candidates: Sequence[Candidate]) -> Candidate | None:
        """The best candidate, or None where the model abstains."""
        return candidates[0] if candidates and candidates[0].score >= self._min_score else None

    def annotate(self, posts: Iterable[str], field: Literal["title", "text"] = "text") -> list[list[Mention]]:
        """For each post, its mentions in order of position. A post that is not in English has none."""
        texts = _strings(posts, "annotate")
        readings = self._read_posts([(text, "") if field == "title" else ("", text) for text in texts])
        return [reading.mentions for reading in readings]

    def transform(self, posts: "DataFrame") -> "DataFrame":
        """A Spark DataFrame of mentions. The workers must be able to reach the model folder."""
        from mcn_lib.posts.reading import read_posts
        from mcn_lib.scoring.mentions import find_mentions

        rows = read_posts(posts.sparkSession, posts, self._config.posts)
        return find_mentions(rows.where("rejected is null"), self)

    @collector_paused()
    def _read_posts(self, posts: Sequence[tuple[str, str]]) -> list[Reading]:
        """Each post is a title and a text."""
        readings = []
        for start in range(0, len(posts), _POSTS_AT_ONCE):
            batch = posts[start : start + _POSTS_AT_ONCE]
            english = [is_english(f"{title}\n{text}") for title, text in batch]
            read = [post if wanted else ("", "") for post, wanted in zip(batch, english, strict=True)]
            # A title that the text repeats at its start is read there.
            titles = self._finder.find(
                ["" if opens_with(text, title) else title for title, text in read], "title"
            )
            texts = self._finder.find([text for _, text in read], "text")
            readings += [
                Reading(
                    title.mentions + text.mentions, wanted, sorted({*title.abstentions, *text.abstentions})
                )
                for title, text, wanted in zip(titles, texts, english, strict=True)
            ]
        return readings

    @cached_property
    def _min_score(self) -> float:
        if self._settings.min_score is not None:
            return self._settings.min_score
        if "search" not in self._changed:
            return self._model.min_score
        # The stored threshold is on the other search's scale.
        from mcn_lib.normalizer.building import abstention_threshold

        return abstention_threshold(self._ranker)

    @cached_property
    def _finder(self) -> "MentionFinder":
        from mcn_lib.normalizer.mentions import MentionFinder

        table_holds = self._changed.isdisjoint(CHANGE_AN_APPRAISAL)
        return MentionFinder(self._model, self._settings, self.model_id, table_holds=table_holds)


def _strings(values: Iterable[str], method: str) -> list[str]:
    if isinstance(values, str):
        raise TypeError(f"{method} takes a list of strings, not one string")
    # A column from pandas holds None or NaN where a cell was empty.
    return [value if isinstance(value, str) else "" for value in values]
