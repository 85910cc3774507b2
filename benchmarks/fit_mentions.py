"""Fits the weights in mcn_lib/tagging/appraisal.json, on the tuning half of the labelled posts.

    python benchmarks/fit_mentions.py --posts POSTS --model MODEL

MODEL is an HPO model, trained or from `mcn index`; the weights of that kind are replaced. Each post is read twice:
with all of HPO, and with a part of it, in which the right concept is often missing, as in a user's shorter list.
"""

import random
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
from labelled_posts import Labelled, read_half
from stored_weights import store_fit

from mcn_lib import Normalizer
from mcn_lib.config import load_config
from mcn_lib.normalizer.model import Model
from mcn_lib.tagging.options import SURROUNDINGS, OptionFinder
from mcn_lib.tagging.phrase_table import Features
from mcn_lib.training.building import fit_model
from mcn_lib.training.settings import FittingConfig
from mcn_lib.training.updating import moved_to

_FEATURES = (*Features._fields, *SURROUNDINGS)
_SHARE_OF_LABELLED_KEPT = 0.8
_OTHERS_KEPT = 1000
_LOWEST_COSINE = 0.5


def _shorter_list(normalizer: Normalizer, posts: list[Labelled]) -> Model:
    linker, shuffler = normalizer.model.linker, random.Random(0)
    labelled = sorted({label.concept_ids[0] for post in posts for label in post.labels})
    kept = {*shuffler.sample(labelled, int(_SHARE_OF_LABELLED_KEPT * len(labelled)))}
    kept.update(shuffler.sample(sorted(linker.terminology.by_id), _OTHERS_KEPT))
    concepts = tuple(concept for concept in linker.terminology.concepts if concept.concept_id in kept)
    config = load_config(None, defaults=normalizer.manifest.current_settings).part(FittingConfig)
    return fit_model(*moved_to(linker, replace(linker.terminology, concepts=concepts), config), config)


def _examples(
    normalizer: Normalizer, model: Model, posts: list[Labelled]
) -> Iterator[tuple[tuple[float, ...], bool]]:
    """Places inside a term are left out, since the term wins there whatever the weights."""
    tagger = replace(model.tagger, weights=dict.fromkeys((*_FEATURES, "bias"), 0.0))
    settings = normalizer.settings.model_copy(update={"screen": 0})
    finder = OptionFinder(model.linker, tagger, settings, table_holds=True)
    for post, (text, options) in zip(posts, finder.find([post.text for post in posts]), strict=True):
        in_terms = {position for span in text.terms for position in range(*span)}
        for option in options:
            (first, last), own = option.place.span, range(*option.place.own)
            if (
                np.isfinite(option.log_odds)
                and option.appraisal.features.cosine >= _LOWEST_COSINE
                and not in_terms.issuperset(own)
            ):
                start, end = text.tokens[first].start, text.tokens[last - 1].end
                concept_id = model.linker.terminology.concepts[option.appraisal.hits.rows[0, 0]].concept_id
                here = (
                    label
                    for label in post.labels
                    if label.field == "text" and label.start < end and start < label.end
                )
                right = any(concept_id in label.concept_ids for label in here)
                # A term with words around it is right or wrong by the term, and says nothing of lay wording.
                if not any(
                    text.terms.get(span) == option.appraisal.hits.rows[0, 0]
                    for span in text.terms
                    if span.first in own
                ):
                    yield (*option.appraisal.features, *option.surroundings), right


@click.command(help=__doc__)
@click.option("--posts", "folder", required=True, type=Path)
@click.option("--model", required=True)
def main(folder: Path, model: str) -> None:
    normalizer, posts = Normalizer.load(model), read_half(folder, "tuning")
    models = (normalizer.model, _shorter_list(normalizer, posts))
    features, right = map(
        np.array, zip(*(e for each in models for e in _examples(normalizer, each, posts)), strict=True)
    )
    store_fit("trained" if normalizer.manifest.trained else "untrained", _FEATURES, features, right)


if __name__ == "__main__":
    main()
