"""The commonest lay complaints in the reviews: the posts that mcn finds, beside a plain keyword search.

    python benchmarks/complaints.py --posts POSTS --model MODEL [--drug Abilify --drug Lyrica]

Each problem of the lay vocabulary is searched for by the one wording that most reviews have, and the 100 with the most
reviews are shown. The model must have their concepts, as one of `hpo-plus` does.

A low share is not always a miss. A review with "swelling" often gets a more exact concept that the terminology does
not put under the general one, and "fall" often names no problem. Lack of effect is a field of a case, and no mention.
"""

from collections import Counter, defaultdict
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click
from post_sample import read_source
from reaction_sample import REVIEW_SOURCES
from tabulate import tabulate

from mcn_lib import Normalizer
from mcn_lib.reporting.drugs import DrugNames
from mcn_lib.reporting.linking import Linker
from mcn_lib.reporting.settings import ReportSettings
from mcn_lib.tagging.results import Mention
from mcn_lib.terminology.wordings import entries
from mcn_lib.text.matching import PhraseFinder
from mcn_lib.text.tokens import phrase_key, tokenize

_COMPLAINTS, _TOP_REACTIONS = 100, 8

Hits = dict[int, tuple[int, int]]
"""Where a keyword first stands, by review."""


def commonest_keywords(texts: list[str]) -> dict[str, Hits]:
    problems = {
        phrase_key(w): name for name, entry in entries().items() for w in entry.names + entry.wordings
    }
    finder, hits = PhraseFinder(problems), defaultdict[str, Hits](dict)
    for number, tokens in enumerate(map(tokenize, texts)):
        for span, keyword in finder.find(tokens):
            hits[keyword].setdefault(number, (tokens[span.first].start, tokens[span.last - 1].end))
    best: dict[str, str] = {}
    for keyword in sorted(hits, key=lambda keyword: (-len(hits[keyword]), keyword)):
        best.setdefault(problems[keyword], keyword)
    return {keyword: hits[keyword] for keyword in list(best.values())[:_COMPLAINTS]}


def _row(keyword: str, hits: Hits, mentions: list[list[Mention]], normalizer: Normalizer) -> list[Any]:
    concept = normalizer.normalize([keyword])[0][0]
    kinds = normalizer.model.linker.terminology.descendants([concept.concept_id])
    found = {number for number, own in enumerate(mentions) if any(m.concept_id in kinds for m in own)}
    instead = Counter(
        next((m.name for m in mentions[number] if m.start < end and start < m.end), None)
        for number, (start, end) in hits.items()
        if number not in found
    )
    no_mention, commonest = instead.pop(None, 0), instead.most_common(1)
    shares = (100 * count / len(hits) for count in (len(found & hits.keys()), instead.total(), no_mention))
    return [keyword, concept.name, len(hits), len(found), *shares, commonest[0][0] if commonest else ""]


def _top_reactions(drug: str, reviews: list[dict[str, Any]], mentions: list[list[Mention]]) -> str:
    drug_names = DrugNames({})
    linker, wanted, counts = Linker(ReportSettings(), drug_names), drug_names.of_name(drug), Counter[str]()
    for review, own in zip(reviews, mentions, strict=True):
        if not any(mention.role == "reaction" for mention in own):
            continue
        post: dict[str, Any] = (
            {"drug": None, "condition": None, "facts": []}
            | review
            | {"title": None, "mentions": list(map(asdict, own))}
        )
        names = {mention.concept_id: mention.name for mention in own}
        links = linker.link(post).links
        counts.update({names[x.concept_id] for x in links if (x.drug, x.role) == (wanted, "reaction")})
    return f"{drug}: " + ", ".join(f"{name} {count}" for name, count in counts.most_common(_TOP_REACTIONS))


@click.command(help=__doc__)
@click.option("--posts", "folder", required=True, type=Path)
@click.option("--model", required=True)
@click.option("--drug", "drugs", multiple=True, help="Also list its commonest reactions.")
def main(folder: Path, model: str, drugs: tuple[str, ...]) -> None:
    reviews = [post for source in REVIEW_SOURCES for post in read_source(folder / f"{source}.jsonl.gz")]
    texts, normalizer = [review["text"] for review in reviews], Normalizer.load(model)
    mentions = normalizer.annotate(texts)
    rows = [_row(keyword, hits, mentions, normalizer) for keyword, hits in commonest_keywords(texts).items()]
    shares = ["of the keyword's: found %", "another concept %", "no mention %", "the commonest other"]
    print(
        tabulate(rows, ["keyword", "concept", "by keyword", "by mcn", *shares], "github", ".0f"), end="\n\n"
    )
    for drug in drugs:
        print(_top_reactions(drug, reviews, mentions))


if __name__ == "__main__":
    main()
