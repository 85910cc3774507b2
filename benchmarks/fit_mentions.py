"""Prints the weights of mcn_lib/tagging/odds.py, fitted on the tuning half of the labelled posts.

    python benchmarks/fit_mentions.py --posts POSTS --model MODEL [--model MODEL]

Give models of different kinds, such as one of `hpo` that was trained and one of `hpo-plus` from `mcn index`.
With `hpo`, the right concept is often missing, as it is in any small terminology.
"""

from collections.abc import Iterator
from pathlib import Path

import click
from labelled_posts import Label, read_labels
from reaction_sample import draw
from sklearn.linear_model import LogisticRegression

from mcn_lib import Normalizer
from mcn_lib.tagging.odds import tagger_odds
from mcn_lib.tagging.phrases import Fit


def examples(
    normalizer: Normalizer, texts: list[str], labels: list[list[Label]]
) -> Iterator[tuple[list[float], bool]]:
    tagged, places, meanings = normalizer.finder.candidates(texts)
    for text, own, wanted in zip(tagged, places, labels, strict=True):
        for place in (place for place in own if place.whole.phrase.term_of is None and not place.conjuncts):
            (first, last), (candidates, fit) = place.whole.span, meanings[place.whole.phrase]
            start, end = text.tokens[first].start, text.tokens[last - 1].end
            here = [x for x in wanted if x.field == "text" and x.start < end and start < x.end]
            if fit:
                yield (
                    [tagger_odds(place.confidence), *fit],
                    any(candidates[0].concept_id in x.concept_ids for x in here),
                )


@click.command(help=__doc__)
@click.option("--posts", "folder", required=True, type=Path)
@click.option("--model", "models", required=True, multiple=True)
def main(folder: Path, models: tuple[str, ...]) -> None:
    posts, labels = (
        [drawn.post for drawn in draw(folder) if drawn.half == "tuning"],
        read_labels("problems_tuning"),
    )
    texts, own = [post["text"] for post in posts], [labels[post["id"]] for post in posts]
    features, is_right = zip(
        *(e for model in models for e in examples(Normalizer.load(model), texts, own)), strict=True
    )
    fitted = LogisticRegression(C=10).fit(features, is_right)
    for name, weight in zip(
        ("bias", "tagger", *Fit._fields), [*fitted.intercept_, *fitted.coef_[0]], strict=True
    ):
        print(f"{name}: {weight:.2f}")


if __name__ == "__main__":
    main()
