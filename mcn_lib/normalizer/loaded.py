"""A loaded model."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Literal

from upath import UPath

from mcn_lib.collector import collector_paused
from mcn_lib.encoders.phrase_encoder import Hardware
from mcn_lib.errors import InputError
from mcn_lib.files import storage
from mcn_lib.linking.ranker import Candidate
from mcn_lib.linking.settings import FIXED_WHEN_BUILT, NormalizerSettings
from mcn_lib.normalizer.folder import read_model
from mcn_lib.normalizer.manifest import read_manifest
from mcn_lib.tagging.mentions import MentionFinder
from mcn_lib.tagging.results import Mention, Reading
from mcn_lib.text.language import is_english
from mcn_lib.text.quotes import own_title

_POSTS_AT_ONCE = 500


class LoadedModel:
    """Of `changes`, the keys that are set override the stored ones."""

    def __init__(
        self, folder: UPath, changes: NormalizerSettings | None = None, hardware: Hardware | None = None
    ) -> None:
        self.folder, self.manifest, changes = folder, read_manifest(folder), changes or NormalizerSettings()
        stored = NormalizerSettings.model_validate(self.manifest.current_settings["normalizer"])
        self.settings = stored.model_copy(update=changes.model_dump(exclude_unset=True))
        self._changed = {key for key, value in self.settings if value != getattr(stored, key)}
        if fixed := sorted(self._changed.intersection(FIXED_WHEN_BUILT)):
            raise InputError(
                f"normalizer.{fixed[0]}: the model {folder} was built with {getattr(stored, fixed[0])}, "
                "and loading it cannot change that."
            )
        self.model_id = self.manifest.model_id
        if self._changed - {"gpu"}:
            # Over the keys that were stored, so that an upgrade leaves the id as it was.
            written = self.manifest.settings["normalizer"] | self.settings.model_dump()
            self.model_id = storage.digest(self.model_id, {k: v for k, v in written.items() if k != "gpu"})
        self.model = read_model(folder, self.manifest, hardware or Hardware(gpu=0 if changes.gpu else None))
        self.ranker = self.model.linker.ranker(self.settings)

    @collector_paused()
    def normalize(self, phrases: Iterable[str]) -> list[list[Candidate]]:
        """For each phrase, its candidates, best first. A phrase with no letter or digit has none."""
        return self.ranker.rank(_strings(phrases, "normalize"), self.settings.candidates)

    def accepted(self, candidates: Sequence[Candidate]) -> Candidate | None:
        """The best candidate, or None where the model abstains."""
        return candidates[0] if candidates and candidates[0].score >= self.min_score else None

    def annotate(self, posts: Iterable[str], field: Literal["title", "text"] = "text") -> list[list[Mention]]:
        """For each post, its mentions in order of position. A post that is not in English has none."""
        texts = _strings(posts, "annotate")
        readings = self.read_posts([(text, "") if field == "title" else ("", text) for text in texts])
        return [reading.mentions for reading in readings]

    @collector_paused()
    def read_posts(self, posts: Sequence[tuple[str, str]]) -> list[Reading]:
        """Each post is a title and a text."""
        readings = []
        for start in range(0, len(posts), _POSTS_AT_ONCE):
            batch = posts[start : start + _POSTS_AT_ONCE]
            english = [is_english(f"{title}\n{text}") for title, text in batch]
            read = [post if wanted else ("", "") for post, wanted in zip(batch, english, strict=True)]
            titles = self.finder.find([own_title(title, text) for title, text in read], "title")
            texts = self.finder.find([text for _, text in read], "text")
            readings += [
                Reading(
                    title.mentions + text.mentions,
                    wanted,
                    sorted({*title.abstentions, *text.abstentions}),
                    title.facts + text.facts,
                )
                for title, text, wanted in zip(titles, texts, english, strict=True)
            ]
        return readings

    @cached_property
    def min_score(self) -> float:
        return self._own_min_score if self.settings.min_score is None else self.settings.min_score

    @cached_property
    def _own_min_score(self) -> float:
        if "search" not in self._changed:
            return self.model.min_score
        # The stored threshold is on the other search's scale.
        from mcn_lib.linking.threshold import abstention_threshold

        return abstention_threshold(self.ranker)

    @cached_property
    def finder(self) -> MentionFinder:
        stop_terms = self.manifest.settings["linker"]["stop_terms"]
        return MentionFinder(self.model.linker, self.settings, self._own_min_score, stop_terms, self.model_id)


def _strings(values: Iterable[str], method: str) -> list[str]:
    if isinstance(values, str):
        raise TypeError(f"{method} takes a list of strings, not one string")
    # A column from pandas holds None or NaN where a cell was empty.
    return [value if isinstance(value, str) else "" for value in values]
