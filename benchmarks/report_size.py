"""The report's size at its worst, and on generated posts.

    python benchmarks/report_size.py [--posts N]

The first needs no Spark. It gives the page all that a million posts or more could: every list at its bound, and
distinct text in the characters that take the most bytes. With --posts, it also reports on that many posts.
"""

import random
import tempfile
from datetime import UTC, datetime, timedelta
from typing import Any

import click
import pyarrow as pa
from upath import UPath

from mcn_lib import Results
from mcn_lib.cli.session import command_session
from mcn_lib.config import load_config
from mcn_lib.files import storage
from mcn_lib.reporting import page
from mcn_lib.reporting.excerpts import LONGEST_SPAN, REACH
from mcn_lib.reporting.page import cells, health, scopes
from mcn_lib.reporting.page.budget import Cell, Concept, Example
from mcn_lib.reporting.page.cases import Cases
from mcn_lib.scoring.manifest import Counts, Manifest, Part, Run
from mcn_lib.scoring.record import Record
from mcn_lib.scoring.schemas import STORED_POSTS
from mcn_lib.terminology import load_terminology

_MILLION = 1_000_000
_POSTS_PER_PART = 5000
_CUES = {"reaction": "It gave me ", "indication": "I take it for ", "unclear": "There is also "}
_FILLER = (
    "This is the part of a post that tells of the week, the doctor and the price, as most of a post does. "
)


def worst_page() -> bytes:
    def text(length: int, number: int = 0) -> str:
        return str(number).ljust(length, "<")  # six bytes each, once escaped

    excerpt, series = (text(REACH + 1), text(LONGEST_SPAN), text(REACH + 1)), [_MILLION] * scopes.MOST_PERIODS
    scope = {"label": text(120), "names": [text(60)] * scopes.MOST_NAMES, "series": series, "rest": text(20)}
    count = 1 + scopes.MOST_DRUGS + scopes.MOST_FORUMS
    facts = {
        "scopes": [scope] * count,
        "eligible": {f"{view} indication 1": _MILLION for view in range(count * 15)},
        "watchList": [{"id": text(120), "name": text(120)}] * page.MOST_WATCHED,
        "runs": [text(100)] * health.MOST_RUNS,
        "reasons": [text(310)] * 20,
        "phrases": [[text(120), _MILLION, excerpt]] * health.MOST_PHRASES,
        "rest": text(2000),
    }
    figures = ["100 indication 1", _MILLION, series, [_MILLION] * 4, [_MILLION] * 22, 0]
    rows = [
        Cell(
            Concept(text(120, row), text(120), text(120), False),
            figures,
            [
                Example(*excerpt, 1, "2024-01-01", text(120), "reaction", text(186, 3 * row + n), text(300))
                for n in range(3)
            ],
        )
        for row in range(cells.MOST_CELLS)
    ]
    cases = [{"text": text(1200, number)} for number in range(2000)]
    totals = dict.fromkeys(range(count), [_MILLION] * 3)
    return page.page(facts, rows, Cases(cases, cases, [[1000, text(120), _MILLION]] * 25_000, totals))


def write_scores(out: UPath, posts: int) -> None:
    """Three mentions a post. Concepts of HPO, drugs and forums are drawn with a long tail."""
    terminology, draw, record = load_terminology("hpo"), random.Random(0), Record(out)
    concepts, folder = draw.sample(terminology.concepts, 3000), record.new_folder(Manifest())

    def rank(most: int) -> int:
        return int(most ** draw.random()) - 1

    def post(number: int) -> dict[str, Any]:
        text, mentions = f"Post {number}. {_FILLER}", []
        for role, cue in _CUES.items():
            concept, start = concepts[rank(len(concepts))], len(text + cue)
            text += f"{cue}{concept.name}. {_FILLER}"
            place = {"field": "text", "start": start, "end": start + len(concept.name), "text": concept.name}
            mentions.append(
                place
                | {
                    "concept_id": concept.concept_id,
                    "name": concept.name,
                    "experiencer": "self",
                    "role": role,
                }
            )
        return {
            **{
                "post_id": str(number),
                "text": text,
                "mentions": mentions,
                "english": True,
                "abstentions": [],
                "facts": [],
                "in_part": number - number % _POSTS_PER_PART,
                "read_in_run": 1,
            },
            **{
                "drug": f"drug{rank(500)}",
                "forum": f"forum{rank(50)}",
                "author": str(draw.randrange(posts // 3)),
            },
            "date": datetime(2018, 1, 1, tzinfo=UTC) + timedelta(days=draw.randrange(2500)),
        }

    parts = {}
    for first in range(0, posts, _POSTS_PER_PART):
        rows = list(map(post, range(first, min(first + _POSTS_PER_PART, posts))))
        part = storage.make_folder(folder / str(first))
        storage.write_table(part / "posts.parquet", pa.Table.from_pylist(rows, STORED_POSTS))
        parts[first] = Part(files=record.files_in(part), posts=len(rows), mentions=3 * len(rows))
    terminology.save(storage.make_folder(folder / "terminology") / "terminology.parquet")
    now = datetime.now(UTC)
    run = Run(run=1, started=now, finished=now, source=None, model_id="none", mcn_version="", counts=Counts())
    record.commit(
        Manifest(), Manifest(parts=parts, terminology=record.files_in(folder / "terminology"), runs=[run])
    )


@click.command()
@click.option("--posts", type=int)
@click.option("--out", help="Where to keep the report on the generated posts.")
def measure(posts: int | None, out: str | None) -> None:
    click.echo(f"At its worst: {len(worst_page()):,} bytes")
    if posts:
        with tempfile.TemporaryDirectory() as folder, command_session(load_config(), "report") as spark:
            write_scores(storage.locate(folder), posts)
            report = Results.load(spark, folder).write_report(out or f"{folder}/report.html")
            click.echo(f"{posts:,} generated posts: {storage.locate(report).stat().st_size:,} bytes")


if __name__ == "__main__":
    measure()
