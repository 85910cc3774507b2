"""The public normalizer."""

from typing import TYPE_CHECKING

from upath import UPath

from mcn_lib.config import ConfigSource, load_config
from mcn_lib.default_model import default_model
from mcn_lib.files import storage
from mcn_lib.normalizer.loaded import LoadedModel

if TYPE_CHECKING:
    from pyspark.sql import DataFrame


class Normalizer(LoadedModel):
    """Maps phrases and posts to concepts. Make one with `Normalizer.load`."""

    def __init__(self, folder: UPath, config: ConfigSource) -> None:
        self._config = load_config(config)
        super().__init__(folder, self._config.normalizer)

    @classmethod
    def load(cls, model: storage.Location | None = None, config: ConfigSource = None) -> "Normalizer":
        """Open a model folder, with no network. `normalizer` keys in the config override the stored ones.

        With no folder, it is the default model, which the first call builds.
        """
        settings = load_config(config)
        return cls(default_model() if model is None else storage.locate(model), settings)

    def __reduce__(self) -> tuple[type["Normalizer"], tuple[UPath, ConfigSource]]:
        """In a closure or a broadcast, only its address travels."""
        return Normalizer, (self.folder, self._config)

    def transform(self, posts: "DataFrame") -> "DataFrame":
        """A Spark DataFrame of mentions. The workers must be able to reach the model folder."""
        from mcn_lib.normalizer.frames import find_mentions
        from mcn_lib.posts.reading import read_posts

        rows = read_posts(posts.sparkSession, posts, self._config.posts)
        return find_mentions(rows.where("rejected is null"), self)
