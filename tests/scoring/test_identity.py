"""Nights of dumps against what the table should then hold. The rules run in memory, and some nights on Spark too."""

import csv
import json
import os
import random
from collections import Counter, defaultdict
from itertools import count
from pathlib import Path

import pandas as pd
import pytest

import mcn_lib
from mcn_lib import InputError
from mcn_lib.posts.pieces import read_pieces
from mcn_lib.posts.planning import plan_tasks
from mcn_lib.posts.settings import PostsSettings
from mcn_lib.scoring import identity
from mcn_lib.scoring.authors import AuthorKey
from mcn_lib.scoring.doubts import Doubt, is_restarting
from mcn_lib.scoring.entries import Handle, bare_id, entry_of, split_key
from mcn_lib.scoring.revising import Action, decide

NIGHTS = Path(__file__).parents[1] / "data/faults/nights"
WORDS = [
    a + b + c
    for a in ("bra", "cle", "dro", "flu", "gri", "spo")
    for b in "bdgklmnprt"
    for c in ("an", "el", "ix", "ot")
]
HOURS = count(400_000)


class Refused(Exception):
    pass


class InMemory:
    """What `comparing` and `parts` do on Spark."""

    def __init__(self):
        self.ledger, self.posts, self.dumps, self.version = {}, {}, set(), 0

    def score(self, path):
        settings, key = PostsSettings(), AuthorKey(b"secret")
        posts = [
            key.conceal(p)._asdict()
            for task in plan_tasks(path, settings)
            for p in read_pieces(task, settings)
        ]
        assert not any(post["rejected"] for post in posts)
        times = ("date", "edited", "file_modified")
        rows = [
            entry_of(
                post | {name: post[name] and int(post[name].timestamp() * 10**6) for name in times}
            )._replace(row=n)
            for n, post in enumerate(posts)
        ]
        prints = {
            row.file: frozenset((r.post_id, r.words) for r in rows if r.file == row.file) for row in rows
        }
        urls = Counter((post["file"], post["url"]) for post in posts if post["url"] and not post["deleted"])
        by_key, aliases = self._moved(rows, frozenset(file for (file, _), n in urls.items() if n > 1))
        replayed = frozenset(file for file, own in prints.items() if own in self.dumps)
        decisions = {key: decide(self.ledger.get(key), own, replayed) for key, own in by_key.items()}
        doubts = Counter(decision.doubt for decision in decisions.values() if decision.doubt)
        if doubts[Doubt.UNRELATED] or doubts[Doubt.SHRUNK] or is_restarting(doubts):
            raise Refused
        self.version += 1
        self.dumps.update(prints.values())
        self.ledger |= {entry.key: entry._replace(version=self.version) for entry in aliases}
        for key, (action, entry, sources, _) in decisions.items():
            handles = [Handle.ID.of(bare_id(split_key(key)[1])[1]), *entry.handles]
            self.ledger[key] = entry._replace(
                key=key, handles=handles, version=self.version, row=None, file=None
            )
            if action == Action.DELETE:
                self.posts.pop(key, None)
            for row in reversed(sources):
                self.posts[key] = self.posts.get(key, {}) | {
                    k: v for k, v in posts[row].items() if v not in (None, "")
                }
        return Counter(decision.action for decision in decisions.values())

    def _moved(self, rows, sharing_urls):
        groups, best, by_key, aliases = defaultdict(list), {}, defaultdict(list), []
        for entry in [*self.ledger.values(), *rows]:
            for handle in set(entry.handles):
                groups[handle].append(entry)
        moves = (move for handle, own in groups.items() for move in identity.moves(handle, own, sharing_urls))
        for move in sorted(moves, key=lambda move: move.rank):
            best.setdefault(move.claim, move)
        for row in rows:
            move = first = best.get(row.claim)
            while move and move.next_claim in best:
                move = best[move.next_claim]
            if move and move.key is None:
                raise Refused
            by_key[move.key if move else row.key].append(row)
            if first and first.is_remembered and move.key != row.key:
                aliases.append(identity.alias(row, move.key))
        return by_key, aliases

    def table(self):
        return sorted((post["text"], post.get("drug", "")) for post in self.posts.values())


class OnSpark:
    def __init__(self, spark, model, out):
        self.spark, self.model, self.out = spark, model, out

    def score(self, path):
        try:
            return mcn_lib.score(self.spark, self.model, path, self.out)
        except InputError as error:
            raise Refused(error) from None

    def table(self):
        return sorted(
            map(tuple, pd.read_parquet(self.out / "posts").fillna({"drug": ""})[["text", "drug"]].values)
        )


@pytest.fixture
def write(tmp_path):
    """Each file is newer than the last, as any copy on an object store is."""

    def dump(rows, name=None):
        hour = next(HOURS)
        (path := tmp_path / (name or f"{hour}.csv")).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(rows, Path):
            (path := path.with_suffix(rows.suffix)).write_bytes(rows.read_bytes())
        elif path.suffix == ".csv":
            with path.open("w", newline="") as file:
                writer = csv.DictWriter(file, list({name: None for row in rows for name in row}))
                writer.writeheader()
                writer.writerows(rows)
        else:
            path.write_text("\n".join(map(json.dumps, rows)))
        os.utime(path, (0, hour * 3600))
        return path

    return dump


@pytest.fixture
def play(write):
    def nights(*dumps):
        output = InMemory()
        for rows in dumps:
            output.score(write(NIGHTS / rows if isinstance(rows, str) else rows))
        return [text for text, _ in output.table()]

    return nights


class Forum:
    """It knows its live posts, and dumps them as one kind of source would."""

    def __init__(self, shuffler, name):
        self.random, self.name, self.posts, self.numbers = shuffler, name, {}, count(1)
        self.identified_by = shuffler.choice(["id", "id", "url"])
        self.has = {column for column in ("site", "date", "author") if shuffler.random() < 0.6}

    def night(self):
        """The rows, and the live posts if they are accepted."""
        posts, rows = dict(self.posts), {}
        for number in self.random.sample(sorted(posts), min(len(posts), self.random.randint(0, 2))):
            if self.random.random() < 0.4:
                rows[number] = posts.pop(number) | {"text": "[deleted]"}
            else:
                posts[number] = rows[number] = posts[number] | {
                    "text": f"{posts[number]['text']} {self._words(1)}"
                }
        for number in [next(self.numbers) for _ in range(self.random.randint(1, 3))]:
            posts[number] = rows[number] = {
                **{
                    "id": number,
                    "url": f"https://{self.name}/{number}",
                    "site": self.name,
                    "text": self._words(7),
                },
                **{
                    "date": f"2024-01-{self.random.randint(1, 28):02}",
                    "author": self.random.choice("abc") + self.name,
                },
                "drug": self.random.choice(["Calmol", "Dozex"]),
            }
        dumped = posts | rows if self.random.random() < 0.5 else rows
        columns = {self.identified_by, "text", "drug", *self.has}
        names = {column: column for column in columns}
        # Only an old post can spare a column.
        if self.random.random() < 0.25 and self.posts:
            dumped, posts = self.posts, self.posts
            changed = self.random.choice(sorted(columns - {"text"} | {"site"}))
            names[changed] = f"new_{changed}" if changed in names else changed
        return [
            {name: row[column] for column, name in sorted(names.items())} for row in dumped.values()
        ], posts

    def _words(self, number):
        return " ".join(self.random.sample(WORDS, number))


def play_at_random(output, write, seed, nights):
    """Returns how many nights were refused."""
    shuffler = random.Random(seed)
    forums, accepted, refused = [Forum(shuffler, name) for name in ("a.org", "b.org")], [], 0
    for _ in range(nights):
        forum = shuffler.choice(forums)
        rows, posts = (
            (shuffler.choice(accepted), forum.posts)
            if accepted and shuffler.random() < 0.25
            else forum.night()
        )
        try:
            output.score(write(rows))
            forum.posts = posts
            accepted.append(rows)
        except Refused:
            refused += 1
        assert output.table() == sorted(
            (p["text"], p["drug"]) for each in forums for p in each.posts.values()
        ), seed
    return refused


def test_random_nights_end_equal_to_the_forums_or_refused(write):
    refused = sum(play_at_random(InMemory(), write, seed, 10) for seed in range(120))
    assert 0 < refused < 0.15 * 1200


def test_random_nights_on_spark(spark, indexed_model, write, tmp_path):
    assert play_at_random(OnSpark(spark, indexed_model, tmp_path / "out"), write, 3, 3) < 2


@pytest.mark.parametrize(
    "dumps",
    [
        ["01-ids-restart/night1.csv", "01-ids-restart/night2.csv"],
        [[{"id": 1, "text": "a sore neck"}, {"id": 1, "text": "an itchy rash"}]],
        [
            [{"id": n, "text": text} for n, text in enumerate(texts)]
            for texts in (["sore", "rash"], ["itch", "cough"])
        ],
        [[{"id": 1, "text": text, "author": name}] for text, name in (("sore", "ann"), ("rash", "bob"))],
        [
            [{"id": 1, "text": text, "date": day}]
            for text, day in (("sore", "2024-01-01"), ("rash", "2024-03-01"))
        ],
        [
            [{"id": 1, "side effects": "sore", "comments": "fine"}],
            [{"id": 1, "effects": "sore", "comments": "fine"}],
        ],
        [
            [{"id": 1, "site": site, "text": site} for site in ("a.org", "b.org")],
            [{"id": 1, "deleted": True}],
        ],
    ],
    ids=["restart", "in one file", "only words", "authors", "dates", "a box renamed", "a deletion of either"],
)
def test_an_id_of_unrelated_posts_is_refused(play, dumps):
    with pytest.raises(Refused):
        play(*dumps)


def test_reddits_comments_and_submissions_are_numbered_apart(play):
    comment, submission = "02-reddit-ids/RC.ndjson", "02-reddit-ids/RS.ndjson"
    assert len(play(comment, submission, comment, submission)) == len(play(submission, comment)) == 2
    assert play(comment, submission, [{"id": "t3_c0a1b", "deleted": True}]) == ["It gave me a headache"]


@pytest.mark.parametrize(
    ("first", "second", "left"),
    [
        ("night1.ndjson", "deletions.csv", 0),
        ("night1.ndjson", "removed-by-reddit.ndjson", 1),
        ("noid1.csv", "noid2.csv", 0),
    ],
)
def test_a_deletion_finds_its_post_in_either_order_and_outlasts_a_replay(play, first, second, left):
    first, second = (f"03-deletion-misses/{name}" for name in (first, second))
    assert len(play(first, second)) == len(play(first, second, first)) == left
    assert "reddit" in second or len(play(second, first)) == left


@pytest.mark.parametrize("change", ["id-renamed", "site-added", "drug-date-renamed"])
def test_a_changed_column_doubles_and_erases_nothing(write, change):
    output = InMemory()
    for name in ("night1", f"night2-{change}") * 2:
        output.score(write(NIGHTS / f"04-column-renamed/{name}.csv"))
    assert [(post["drug"], post["date"].year) for post in output.posts.values()] == [("Zoloft", 2024)] * 2


def test_a_copy_of_an_old_dump_does_not_undo_an_edit(play):
    old, new = ([{"id": 1, "text": text}] for text in ("a sore neck", "a rash"))
    assert play(old, new, old, [*old, {"id": 2, "text": "b"}]) == ["a rash", "b"]


def test_a_post_with_only_a_url_is_edited_and_a_threads_url_joins_nothing(play):
    def post(text, url="a.org/1"):
        return {"url": url, "date": "2024-01-01", "text": text}

    assert play([post("a sore neck")], [post("a rash")], [post("a sore neck")]) == ["a rash"]
    assert len(play([post("a sore neck"), post("a rash")], [post("a cough")])) == 3


def test_two_authors_same_words_stay_apart_across_nights(play):
    ann, bob = ({"text": "a sore neck", "author": name} for name in ("ann", "bob"))
    assert len(play([ann], [bob], [bob, ann], [ann, bob])) == 2


@pytest.mark.parametrize(("tombstone", "comes_back"), [("[removed]", True), ("[deleted]", False)])
def test_only_what_a_moderator_removed_is_restored_and_never_by_a_replay(play, tombstone, comes_back):
    post, gone, other = {"id": 1, "text": "a rash"}, {"id": 1, "text": tombstone}, {"id": 2, "text": "b"}
    assert play([post], [gone], [post]) == []
    assert play([post], [gone], [post, other], [gone]) == ["a rash"] * comes_back + ["b"]


def test_faulty_nights_on_spark(spark, indexed_model, write, tmp_path, caplog, all_stored):
    """One output takes them all, since each night costs seconds."""
    output = OnSpark(spark, indexed_model, out := tmp_path / "out")
    for name in ("02-reddit-ids/RC.ndjson", "02-reddit-ids/RS.ndjson", "03-deletion-misses/night1.ndjson"):
        write(NIGHTS / name, f"first/{Path(name).name}")
    for name in ("03-deletion-misses/noid1.csv", "04-column-renamed/night1.csv", "../dumps/druglib.tsv"):
        write(NIGHTS / name, f"first/{Path(name).name}")
    assert output.score(tmp_path / "first")["posts_in_table"] == 9
    assert "drug from urlDrugName" in caplog.text
    assert "Not read: effectiveness, sideEffects." in caplog.text
    boxed = pd.read_parquet(out / "mentions").dropna(subset="column").set_index("text")
    assert boxed.loc[["back pain", "rash"], ["column", "role"]].values.tolist() == [
        ["benefitsReview", "benefit"],
        ["sideEffectsReview", "reaction"],
    ]

    with pytest.raises(Refused, match=r"no column for the date or the drug.*posts\.columns\.drug"):
        output.score(NIGHTS / "04-column-renamed/night2-drug-date-renamed.csv")
    with pytest.raises(
        Refused, match=r"Row \d of .*night2.csv has the id of an unrelated post.*posts\.columns\.id"
    ):
        output.score(NIGHTS / "01-ids-restart")

    for name in (
        "03-deletion-misses/deletions.csv",
        "03-deletion-misses/noid2.csv",
        "04-column-renamed/night2-site-added.csv",
    ):
        write(NIGHTS / name, f"second/{Path(name).name}")
    write(
        [{"id": "nobody", "deleted": True}, {"id": "1", "text": "It gave me a terrible headache today"}],
        "second/a.jsonl",
    )
    counts = output.score(tmp_path / "second")
    assert (counts["deleted"], counts["unmatched_deletions"], counts["posts_in_table"]) == (3, 1, 6)
    assert "1 deletions match no stored post" in caplog.text
    assert "quokka" not in all_stored(out)
    edited = pd.read_parquet(out / "posts").set_index("post_id").loc["1"]
    assert (edited.text[-5:], edited.drug, edited.date.year) == ("today", "Zoloft", 2024)
    assert (edited.first_run, edited.changed_run) == (1, 2)


A, B = (
    "dizzy spells nightly cramps itchy scalp swollen ankles",
    "vivid dreams heartburn rash sweats blurry eyes",
)


@pytest.mark.parametrize(
    "dumps",
    [
        [[{"id": 1, "text": A, "author": "ann"}], [{"id": 1, "text": "[deleted]", "author": "bob"}]],
        [
            [{"id": 1, "text": "[deleted]", "date": "2022-01-01"}],
            [{"id": 1, "text": A, "date": "2024-01-01"}],
        ],
        [
            [{"id": 1, "text": t, "drug": t[0], "updated_at": f"2024-01-0{n}"}]
            for n, t in enumerate((A, B), 1)
        ],
        [[{"post_id": 1, "url": "a.org/page", "text": text} for text in (A, B)]],
    ],
    ids=["another's deletion", "the deletion first", "times of editing", "one page"],
)
def test_weak_evidence_does_not_outweigh_a_contradiction(play, dumps):
    with pytest.raises(Refused):
        play(*dumps)


URL, DAY = {"url": "a.org/page"}, {"date": "2024-01-01"}


@pytest.mark.parametrize(
    ("dumps", "texts"),
    [
        ([[URL | DAY | {"text": A}], [URL | DAY | {"text": B}]], [A, B]),
        ([[URL | {"text": "[deleted]"}], [URL | DAY | {"text": A}]], [A]),
        ([[URL | {"text": A}, URL | {"text": "[deleted]"}]], [A]),
        ([[URL | DAY | {"text": A}], [URL | {"deleted": True, "timestamp": "2024-03-01"}]], []),
        ([[URL | {"text": A, "forum": forum}] for forum in "xy"], [A]),
        ([[{"text": A, "date": date}] for date in ("2024-01-01 10:00", "2024-01-01")], [A]),
        ([[{"text": "rash", "age": age}] for age in (30, 61)], ["rash", "rash"]),
        (
            [[{"drug": "x", "comments": A}], [{"drug": "x", "side effects": "rash", "comments": A}]],
            [f"rash\n\n{A}"],
        ),
        ([[{"id": 1, "title": "Hi", "text": text}] for text in (A, "")], [A]),
        ([[{"id": 1, "title": "Hi", "text": text}] for text in (A, B)], [B]),
        ([[{"id": "k1abc", "subreddit": "s", "body": text}] for text in (A, B)], [B]),
        (
            [[{"id": 1, "text": A, "updated_at": "2024-01-01"}], [{"id": 1, "text": f"{A} rash"}]],
            [f"{A} rash"],
        ),
        (
            [
                [{"id": 1, "text": A}],
                [{"id": 1, "deleted": 1}],
                [{"id": n, "text": A, "deleted": 0} for n in (1, 2)],
            ],
            [A],
        ),
    ],
    ids=[
        *(
            "a page's URL",
            "after another's deletion",
            "beside it",
            "a log of deletions",
            "a moved thread",
            "a cut time",
        ),
        *(
            "two patients",
            "a new box",
            "an empty body",
            "a rewrite",
            "on Reddit",
            "no time of editing",
            "a list is final",
        ),
    ],
)
def test_what_the_evidence_settles(play, dumps, texts):
    assert play(*dumps) == sorted(texts)
