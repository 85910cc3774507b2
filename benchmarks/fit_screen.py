"""Fits the screen's trees in mcn_lib/tagging/screen.json. It needs no labels.

    python benchmarks/fit_screen.py --posts POSTS --model MODEL [--model MODEL ...]

Each trained model reads a sample of the posts with no screen. The screen is taught to pass the phrases that would give
a post a concept which the model's phrase table alone does not.
"""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
import numpy as np
from post_sample import some_texts
from scipy.special import expit, logit
from sklearn.ensemble import GradientBoostingClassifier

from mcn_lib import Normalizer
from mcn_lib.tagging import screen
from mcn_lib.tagging.appraisal import Appraiser
from mcn_lib.tagging.mentions import MentionFinder
from mcn_lib.tagging.phrase_table import PhraseTable
from mcn_lib.tagging.screen import Columns, Screen

_PASSING_NOTHING = {"words": {"features": ["words"], "trees": [[[0], [0], [-np.inf, -np.inf]]]}}
_TREES = {"words": 40, "phrase": 120}
_DEPTH = 4
# A mention that is this likely right neither raises nor lowers an F1 of twice as much.
_BREAK_EVEN = 1 / 3


def _worth(unscreened: MentionFinder, by_table: MentionFinder, posts: Sequence[str]) -> dict[str, float]:
    """The phrases that add a concept to some post, each by how sure it is. An ordinary mention has about 1."""
    worth: dict[str, float] = {}
    for (text, options), plain in zip(
        unscreened._options.find(posts), by_table.find(posts, "text"), strict=True
    ):
        added = {ranking[0].concept_id for _, ranking in unscreened.chosen(text, options, set())}
        added -= {mention.concept_id for mention in plain.mentions}
        for option in options:
            if added and option.log_odds >= 0 and unscreened._ranking(option)[0].concept_id in added:
                worth[option.phrase] = expit(option.log_odds) / _BREAK_EVEN - 1
    return worth


def _examples(normalizer: Normalizer, posts: Sequence[str]) -> tuple[Columns, Columns, np.ndarray]:
    linker, settings = normalizer.model.linker, normalizer.settings
    tagger = replace(normalizer.model.tagger, screen_trees=_PASSING_NOTHING)
    assert tagger.table is not None
    appraiser, known = Appraiser(linker, tagger.probe, settings), tagger.table.rows
    by_table = MentionFinder(linker, tagger, settings, "", table_holds=True)
    new = sorted(
        {phrase for post in posts for phrase in by_table._options._parse(post).phrases} - known.keys()
    )
    spelled = [(p, reading) for p in new if (reading := linker.speller.correct(p)) not in known]
    whole = replace(tagger, table=PhraseTable.joined([tagger.table, appraiser.appraise(new)]))
    unscreened = MentionFinder(linker, whole, settings.model_copy(update={"screen": 0}), "", table_holds=True)
    worth, features = _worth(unscreened, by_table, posts), Screen(linker, tagger, appraiser, settings.screen)
    return (
        features.word_features(spelled),
        features.phrase_features([reading for _, reading in spelled]),
        np.array([worth.get(phrase, 0) for phrase, _ in spelled]),
    )


def _completed(tree: Any, scale: float, shift: float) -> list[list[float]]:
    """As `Trees` reads it. A leaf above the last level stands for both of its own children."""
    nodes = [0]
    for number in range(2**_DEPTH - 1):
        children = (tree.children_left[nodes[number]], tree.children_right[nodes[number]])
        nodes += [child if child >= 0 else nodes[number] for child in children]
    inner, leaves = nodes[: 2**_DEPTH - 1], nodes[2**_DEPTH - 1 :]
    values = scale * tree.value[leaves].ravel() + shift
    return [
        np.maximum(tree.feature[inner], 0).tolist(),
        *(v.round(4).tolist() for v in (tree.threshold[inner], values)),
    ]


def fit_trees(features: Columns, worth: np.ndarray, count: int) -> dict[str, Any]:
    needed, weights = worth > 0, np.where(worth > 0, worth, 1)
    boosted = GradientBoostingClassifier(
        n_estimators=count,
        learning_rate=6 / count,
        max_depth=_DEPTH,
        min_samples_leaf=150,
        max_features=0.4,
        subsample=0.7,
        random_state=0,
    ).fit(np.column_stack(list(features.values())), needed, weights)
    shift = logit(np.average(needed, weights=weights)) / count
    trees = [_completed(tree.tree_, boosted.learning_rate, shift) for (tree,) in boosted.estimators_]
    return {"features": list(features), "trees": trees}


def _joined(parts: Sequence[Columns]) -> Columns:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


@click.command(help=__doc__)
@click.option("--posts", "folder", required=True, type=Path)
@click.option("--model", "models", required=True, multiple=True)
@click.option("--count", default=6000, help="How many posts each model reads.")
def main(folder: Path, models: tuple[str, ...], count: int) -> None:
    examples = [
        _examples(Normalizer.load(model), some_texts(folder, count, seed))
        for seed, model in enumerate(models, start=1)
    ]
    of_words, of_phrases, worths = zip(*examples, strict=True)
    features = {"words": _joined(of_words), "phrase": _joined(of_words) | _joined(of_phrases)}
    worth = np.concatenate(worths)
    stored = json.dumps({stage: fit_trees(features[stage], worth, size) for stage, size in _TREES.items()})
    Path(screen.__file__).with_suffix(".json").write_text(stored.replace("]], ", "]],\n") + "\n")
    print(f"{len(worth):,} phrases, of which {np.count_nonzero(worth):,} add a concept")


if __name__ == "__main__":
    main()
