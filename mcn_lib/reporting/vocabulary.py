"""The lay vocabulary that a model has mined."""

from collections.abc import Iterator

from upath import UPath

from mcn_lib.errors import InputError
from mcn_lib.files import storage
from mcn_lib.linking.settings import NormalizerSettings
from mcn_lib.normalizer.manifest import read_manifest

COLUMNS = ("phrase", "concept_id", "name", "score", "posts")


def vocabulary(model: UPath, changes: NormalizerSettings) -> Iterator[tuple[str, str, str, float, int]]:
    """Commonest first: those that the model reports whole, as one mention. No phrase is rarer than a model may hold."""
    path = model / read_manifest(model).files / "phrases.parquet"
    if not path.exists():
        raise InputError(f"The model {model} has mined no phrases. Use one that mcn run made from posts.")
    from mcn_lib.normalizer.loaded import LoadedModel

    mined = storage.read_table(path, ["phrase", "posts"]).sort_by(
        [("posts", "descending"), ("phrase", "ascending")]
    )
    phrases, normalizer = mined["phrase"].to_pylist(), LoadedModel(model, changes)
    for phrase, posts, found in zip(
        phrases, mined["posts"].to_pylist(), normalizer.annotate(phrases), strict=True
    ):
        if len(found) == 1 and (mention := found[0]).text == phrase:
            yield phrase, mention.concept_id, mention.name, mention.score, posts
