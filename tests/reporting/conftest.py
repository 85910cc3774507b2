"""Scored outputs that are written directly, so that each mention is known and no model is needed."""

import re
from datetime import UTC, datetime

import pyarrow as pa
import pytest

from mcn_lib import Results
from mcn_lib.files import storage
from mcn_lib.scoring.manifest import Counts, Manifest, Part, Run
from mcn_lib.scoring.record import Record
from mcn_lib.scoring.schemas import REJECTED, STORED_POSTS
from mcn_lib.terminology import Concept, Terminology

LONG_ID = "900000000000013009"
TERMINOLOGY = Terminology(
    "Worked example",
    "1",
    (
        Concept(LONG_ID, "Insomnia", ("Sleeplessness",), ("nerves",)),
        Concept("headache", "Headache", (), ("nerves", "pain")),
        Concept("migraine", "Migraine", (), ("headache",)),
        Concept("nausea", "Nausea", (), ("finding",), omop_id="31967", omop_standard_ids=("31967",)),
        Concept("pain", "Pain", (), ("finding",)),
        Concept("rash", "Rash", (), ("finding",)),
        Concept("seizure", "Seizure", (), ("nerves",)),
    ),
    groups=(Concept("finding", "Finding"), Concept("nerves", "Nervous system", (), ("finding",))),
)
CROSS_POSTED = "I started this in the spring, and ever since then it gave me [nausea] every single morning."
HOSTILE = (
    "=1+1 </script><script>document.title='run'</script><img src=x onerror=alert(1)> 🤢 it gave me [nausea]"
)
# Drug, forum, author, date, and the text with each mention in brackets.
WORKED_EXAMPLE = {
    "z1": ("Zoloft", "mood", "ann", "2024-01-05", "It gave me [nausea], and then more [nausea]."),
    "z2": (
        "sertraline 50 mg",
        "mood",
        "ann",
        "2024-01-31T23:30",
        "It gave me a [migraine] and a [headache].",
    ),
    "z3": ("Zoloft", "mood", "bob", "2024-02-01", CROSS_POSTED),
    "z4": ("Zoloft", "sleep", "bob", "2024-03-01", CROSS_POSTED.upper()),
    "z5": ("Zoloft", "sleep", None, None, "It cured my [insomnia]. No [nausea:negated] at all."),
    "z6": ("Zoloft", "mood", None, "2024-03-09", HOSTILE),
    "z7": (
        "Zoloft",
        "mood",
        "cat",
        "2024-03-10",
        "My son gets [nausea:other]. Will I get a [rash:hypothetical]?",
    ),
    "i1": ("Advil", "pain", "cat", "2024-01-20", "I take it for my [migraine]. It gave me [nausea]."),
    "i2": ("ibuprofen", "pain", "dan", "2024-02-20", "It gave me a [rash]."),
    "i3": ("Ibuprofen", "pain", "eve", "2024-03-20", "Works well."),
    "t1": (
        None,
        "pain",
        "eve",
        "2024-03-21",
        "Zoloft gave me a [headache]. Advil gave me a [rash]. Such [pain].",
    ),
    "n1": (None, None, "fay", "2024-03-22", "Such [nausea] and [pain] today, and the [insomnia]."),
    "fr": ("Zoloft", "mood", "guy", "2024-03-23", "Je ne dors plus."),
}


def role_after(words):
    """By the last cue of the sentence, so that these tests do not rest on the tagger."""
    cues = {
        "gave me": "reaction",
        "gave him": "reaction",
        "gave you": "reaction",
        "cured": "benefit",
        "take it for": "indication",
    }
    found = re.findall("|".join(cues), words.lower().rpartition(". ")[2])
    return cues[found[-1]] if found else "unclear"


def marked_post(text, terminology=TERMINOLOGY, facts=None, **fields):
    """A stored post, from text such as `No [rash:negated]`. `facts` has the kind of some of its words."""
    concepts = {concept.name.lower(): concept for concept in terminology.concepts}
    post = dict.fromkeys(STORED_POSTS.names) | {"english": True, "abstentions": [], "mentions": []}
    post |= {"in_part": 1, "read_in_run": 1} | fields
    for field, marked in (("title", fields.get("title") or ""), ("text", text)):
        plain = ""
        for before, phrase, kind in re.findall(r"([^\[]*)(?:\[([^:\]]+):?(\w*)\])?", marked):
            start, plain = len(plain + before), plain + before + phrase
            if phrase:
                concept = concepts.get(phrase.lower(), Concept(phrase, phrase))
                post["mentions"].append(
                    {"field": field, "start": start, "end": len(plain), "text": phrase, "model_id": "m"}
                    | {"concept_id": concept.concept_id, "name": concept.name, "score": 1.0, "candidates": []}
                    | {"negated": kind == "negated", "hypothetical": kind == "hypothetical"}
                    | {
                        "experiencer": "other" if kind == "other" else "self",
                        "reviewed": False,
                        "role": kind if kind == "reaction" else role_after(plain[:start]),
                    }
                )
        post[field] = plain or None
    post["facts"] = [
        {
            "field": "text",
            "start": (at := plain.index(words)),
            "end": at + len(words),
            "kind": kind,
            "confidence": 1.0,
        }
        for words, kind in (facts or {}).items()
    ]
    return post


@pytest.fixture(scope="package")
def marked():
    return marked_post


@pytest.fixture(scope="package")
def scored(tmp_path_factory):
    def write(posts, terminology=TERMINOLOGY, counts=({},), rejected=(), searched_types=None):
        out = storage.locate(tmp_path_factory.mktemp("scores"))
        record, now = Record(out), datetime(2025, 6, 7, 23, 30, tzinfo=UTC)
        draft = record.new_folder(Manifest())

        def files(name, rows, schema):
            storage.write_table(
                storage.make_folder(draft / name) / "a.parquet", pa.Table.from_pylist(rows, schema)
            )
            return record.files_in(draft / name)

        parts = {}
        for number in sorted({post["in_part"] for post in posts}):
            own = [post for post in posts if post["in_part"] == number]
            mentions = sum(len(post["mentions"]) for post in own)
            parts[number] = Part(
                files=files(str(number), own, STORED_POSTS), posts=len(own), mentions=mentions
            )
        terminology.save(storage.make_folder(draft / "terminology") / "a.parquet")
        about = {"started": now, "finished": now, "source": None, "model_id": "m", "mcn_version": "0"}
        manifest = Manifest(
            parts=parts,
            searched_types=searched_types,
            terminology=record.files_in(draft / "terminology"),
            rejected={1: files("rejected", list(rejected), REJECTED)},
            runs=[Run(run=number, counts=Counts(**run), **about) for number, run in enumerate(counts, 1)],
        )
        record.commit(Manifest(), manifest)
        return out

    return write


@pytest.fixture(scope="package")
def example_scores(scored):
    posts = {
        id_: marked_post(
            text,
            **{"post_id": id_, "site": "forum.example", "drug": drug, "forum": forum, "author": author},
            date=date and datetime.fromisoformat(date).replace(tzinfo=UTC),
            in_part=1 + id_.startswith("z"),
        )
        for id_, (drug, forum, author, date, text) in WORKED_EXAMPLE.items()
    }
    posts["fr"]["english"] = False
    posts["z6"]["url"], posts["z1"]["url"] = "javascript:alert(1)", "https://forum.example/z1"
    posts["z3"]["abstentions"] = posts["z4"]["abstentions"] = ["every single morning", "ever since"]
    posts["t1"]["abstentions"] = ["every single morning"]
    titled = marked_post("It gave me a [rash].", title="A [rash:reaction] from Advil")
    posts["i2"] |= {name: titled[name] for name in ("title", "mentions")}
    runs = [{"rows_read": 1000, "mentions": 900, "abstentions": n, "rejected": 1} for n in (100, 105, 300)]
    rejected = [{"run": 1, "reason": "is not valid JSON", "row": "a private row", "file": "f", "position": 1}]
    rejected.append(rejected[0] | {"reason": "/dumps/alice_smith.csv has dates in no known order"})
    return scored(list(posts.values()), counts=runs, rejected=rejected)


@pytest.fixture(scope="package")
def results(spark, example_scores):
    """In a zone where the last evening of January is in February."""
    zone = spark.conf.get("spark.sql.session.timeZone")
    spark.conf.set("spark.sql.session.timeZone", "Asia/Kolkata")
    settings = {"min_posts": 2, "watch": ["sleeplessness", "seizure"]}
    loaded = Results.load(spark, example_scores, {"report": settings, "mining": {"min_phrase_posts": 2}})
    yield loaded
    loaded.close()
    spark.conf.set("spark.sql.session.timeZone", zone)
