"""Each field of a case, against model-labelled posts of which half are serious.

    python benchmarks/cases.py --posts POSTS --model MODEL --half untouched --work FOLDER

A value is right if it shares a word with a labelled one.

The posts are scored, and their cases are exported. The rules and thresholds were chosen on the tuning half. Nearly
all the serious posts were found by a search for words, as labels/README.md says, so those with no such word are
under-represented. Precision is lower in a dump where serious posts are rare.
"""

import csv
import gzip
import json
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import click
import pandas as pd
from resources import run_mcn
from tabulate import tabulate

from mcn_lib.reporting.cases.reading import GROUNDS, LACK_OF_EFFECT
from mcn_lib.reporting.drugs import DrugNames, ingredients
from mcn_lib.text.tokens import word_set, words

Row = Mapping[str, Any]

_NO_EVIDENCE = word_set("a an the of in on after within for mg")


def read_labels(half: str) -> list[dict[str, str]]:
    with (Path(__file__).parent / "labels" / f"cases_{half}.tsv").open() as lines:
        return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def labelled_posts(folder: Path, labels: list[dict[str, str]]) -> Iterator[dict[str, Any]]:
    wanted = {label["post_id"] for label in labels}
    for source in sorted({label["source"] for label in labels}):
        with gzip.open(folder / f"{source}.jsonl.gz", "rt") as lines:
            yield from (post for post in map(json.loads, lines) if post["id"] in wanted)


def fields(
    label: Row, case: Row, drug_of: Callable[[str], str | None]
) -> Iterator[tuple[str, set[Any], set[Any]]]:
    """Each field's name, with what was found and what was labelled. An empty set is nothing."""

    def flag(name: str, found: object, wanted: object) -> tuple[str, set[Any], set[Any]]:
        return name, {True} if found else set(), {True} if wanted else set()

    def items(name: str) -> list[str]:
        return case[name].split("; ") if case.get(name) else []

    yield flag("serious", case.get("serious"), label["serious"] == "1")
    for kind, ground in GROUNDS.items():
        yield flag(f"why_serious: {ground}", ground in items("why_serious"), kind in label["why"])
    for name in ("pregnancy", "overdose", "misuse", "carer", "stopped"):
        yield flag(name, case.get(name), label[name])
    reasons = items("stop_reason")
    yield flag("stop_reason: a reaction", set(reasons) - {LACK_OF_EFFECT}, "reaction" in label["stop_reason"])
    yield flag(
        "stop_reason: lack of effect", LACK_OF_EFFECT in reasons, "ineffective" in label["stop_reason"]
    )
    yield flag("outcome: recovered", case.get("outcome") == "recovered", label["recovered"])
    yield flag("lack_of_effect", case.get("lack_of_effect"), label["ineffective"])
    for name in ("age", "sex", "dose", "onset"):
        found, wanted = (set(words(value or "")) for value in (case.get(name), label[name]))
        yield name, found - _NO_EVIDENCE, wanted - _NO_EVIDENCE
    others = (drug_of(name) or name for name in filter(None, label["other_drugs"].split("|")))
    found, wanted = (
        {one for drug in drugs for one in ingredients(drug)} for drugs in (items("other_drugs"), others)
    )
    yield "other_drugs", found, wanted


def table(labels: list[dict[str, str]], cases: Mapping[str, Row]) -> str:
    drug_of = DrugNames({}).of_name
    rows = [
        (name, bool(wanted), bool(found), bool(found & wanted))
        for label in labels
        for name, found, wanted in fields(label, cases.get(label["post_id"], {}), drug_of)
    ]
    sums = (
        pd.DataFrame(rows, columns=["field", "labelled", "found", "right"]).groupby("field", sort=False).sum()
    )
    sums["precision"], sums["recall"] = (100 * sums["right"] / sums[name] for name in ("found", "labelled"))
    return tabulate(sums, "keys", "github", ".0f")


@click.command(help=__doc__)
@click.option("--posts", "folder", required=True, type=Path)
@click.option("--model", required=True)
@click.option("--half", required=True, type=click.Choice(["tuning", "untouched"]))
@click.option("--work", required=True, type=Path, help="A new folder.")
def main(folder: Path, model: str, half: str, work: Path) -> None:
    labels, (posts, scores, out) = (
        read_labels(half),
        (str(work / n) for n in ("posts.jsonl", "scores", "cases.parquet")),
    )
    work.mkdir(parents=True)
    Path(posts).write_text("".join(json.dumps(post) + "\n" for post in labelled_posts(folder, labels)))
    run_mcn("score", "--model", model, "--posts", posts, "--out", scores)
    run_mcn("export", "cases", "--scores", scores, "--out", out)
    print(table(labels, {case["post_id"]: case for case in pd.read_parquet(out).to_dict("records")}))


if __name__ == "__main__":
    main()
