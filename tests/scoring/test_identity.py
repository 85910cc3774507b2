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
from more_itertools import map_reduce

import mcn_lib
from mcn_lib import InputError
from mcn_lib.posts.pieces import read_pieces
from mcn_lib.posts.planning import plan_tasks
from mcn_lib.posts.settings import PostsSettings
from mcn_lib.scoring import identity
from mcn_lib.scoring.authors import AuthorKey
from mcn_lib.scoring.comparing import check_doubts
from mcn_lib.scoring.entries import Handle, bare_id, entry_of, split_key
from mcn_lib.scoring.manifest import Manifest
from mcn_lib.scoring.revising import Action, decide
from mcn_lib.scoring.sources import FileFacts, dumps_of

NIGHTS = Path(__file__).parents[1] / "data/faults/nights"
WORDS = [
    a + b + c
    for a in ("bra", "cle", "dro", "flu", "gri", "spo")
    for b in "bdgklmnprt"
    for c in ("an", "el", "ix", "ot")
]
HOURS = count(400_000)
URL_FORMS = ("https://{}", "http://www.{}/", "https://{}?sid={}", "https://{}?utm_source=feed&fbclid={}")


class Refused(Exception):
    pass


class InMemory:
    """What `comparing` and `parts` do on Spark."""

    def __init__(self):
        self.ledger, self.posts, self.manifest, self.version = {}, {}, Manifest(), 0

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
        by_file = map_reduce(rows, lambda row: row.file)
        dumps = dumps_of([self._facts(*item) for item in by_file.items()], self.manifest)
        stored = {(entry.key, entry.words) for entry in self.ledger.values()}
        same = Counter(row.file for row in rows if (row.key, row.words) in stored)
        short = {file for file in dumps.ending_sooner if same[file] >= len(by_file[file]) / 2}
        rows = [r._replace(file_reach=dumps.reaches[r.file], file_falls_short=r.file in short) for r in rows]
        by_key, aliases = self._moved(rows, dumps.sharing_urls)
        decisions = {key: decide(self.ledger.get(key), own, dumps.repeats) for key, own in by_key.items()}
        try:
            check_doubts([(d.doubted.file, d.doubt, 1, "") for d in decisions.values() if d.doubt], dumps)
        except InputError:
            raise Refused from None
        self.version += 1
        self.manifest = Manifest(files_given=dumps.files_given, furthest=dumps.furthest)
        self.ledger |= {entry.key: entry._replace(version=self.version) for entry in aliases}
        for key, (action, entry, sources, *_) in decisions.items():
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

    def _facts(self, file, rows):
        def reach(values, count):
            return min(values, default=None), max(values, default=None), count

        numbers = {row.row: int(row.post_id) for row in rows if row.has_id and row.post_id.isdigit()}
        places = [place for row in rows if (place := row.date or numbers.get(row.row)) is not None]
        urls = [row.values["url"] for row in rows if "url" in row.values and not row.is_gone]
        content = hash(
            frozenset((r.post_id if r.has_id else r.values.get("url", r.post_id), r.words) for r in rows)
        )
        shares = len(urls) > len(set(urls))
        return FileFacts(
            file, content, shares, reach(places, len(rows)), reach(numbers.values(), len(numbers))
        )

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
        self.random, self.name, self.numbers, self.days = shuffler, name, count(1), count(1)
        self.posts, self.removed = {}, {}
        self.identified_by = shuffler.choice(["id", "id", "url", "url", "occasion", "row"])
        self.has = {column for column in ("site", "date", "author") if shuffler.random() < 0.6}
        self.names_days = shuffler.random() < 0.5

    def file_name(self):
        day = next(self.days)
        return f"{self.name}-2024-06-{day:02}.csv" if self.names_days else f"{self.name}-{day}.csv"

    def night(self):
        """The rows, and the live and the removed posts if they are accepted."""
        posts, removed, rows = dict(self.posts), dict(self.removed), {}
        changing = 0 if self.identified_by == "row" else self.random.randint(0, 2)
        for number in self.random.sample(sorted(posts), min(len(posts), changing)):
            if (chance := self.random.random()) < 0.25:
                rows[number] = posts.pop(number) | {"text": "[deleted]"}
            elif chance < 0.5:
                removed[number] = posts.pop(number)
                rows[number] = removed[number] | {"text": "[removed]"}
            else:
                posts[number] = rows[number] = posts[number] | {
                    "text": f"{posts[number]['text']} {self._words(1)}"
                }
        for number in self.removed:
            if self.random.random() < 0.5:
                posts[number] = rows[number] = removed.pop(number)
        is_quiet = self.names_days and rows and self.random.random() < 0.3
        for number in [next(self.numbers) for _ in range(0 if is_quiet else self.random.randint(1, 3))]:
            posts[number] = rows[number] = self._post(number)
        dumped = posts | rows if self.random.random() < 0.5 and self.identified_by != "row" else rows
        columns = {"occasion": {"author", "date"}, "row": {"id"}}.get(
            self.identified_by, {self.identified_by}
        )
        names = {column: column for column in (*columns, "text", "drug", *self.has)}
        # Only an old post can spare a column.
        if self.random.random() < 0.25 and self.posts and self.identified_by != "row":
            dumped, posts, removed = self.posts, self.posts, self.removed
            changed = self.random.choice(sorted(names.keys() - {"text"} | {"site"}))
            names[changed] = f"new_{changed}" if changed in names else changed
        url = self.random.choice(URL_FORMS)
        rows = [
            row | {"id": place if self.identified_by == "row" else number}
            | {"url": url.format(f"{self.name}/{number}", f"{self.random.getrandbits(128):032x}")}
            for place, (number, row) in enumerate(dumped.items())
        ]  # fmt: skip
        return [{name: row[column] for column, name in sorted(names.items())} for row in rows], posts, removed

    def _post(self, number):
        time = f" 10:{number:02}:{self.random.randint(1, 59):02}" * (self.identified_by == "occasion")
        post = {
            "site": self.name,
            "text": self._words(7),
            "date": f"2024-01-{self.random.randint(1, 28):02}{time}",
            "author": self.random.choice("abc") + self.name,
            "drug": self.random.choice(["Calmol", "Dozex"]),
        }
        # Short, and with no field that tells either way.
        bare = {"text": self._words(3), "date": "", "author": "", "drug": "Calmol"}
        return post | bare if self.identified_by == "row" else post

    def _words(self, number):
        return " ".join(self.random.sample(WORDS, number))


def play_at_random(output, write, seed, nights):
    """Returns how many nights were refused, of those whose ids do not restart."""
    shuffler = random.Random(seed)
    forums, old_dumps, refused = [Forum(shuffler, name) for name in ("a.org", "b.org")], [], 0
    for _ in range(nights):
        forum = shuffler.choice(forums)
        is_old = old_dumps and shuffler.random() < 0.25
        (rows, *state), name = forum.night(), forum.file_name()
        if is_old:
            (rows, name), state = shuffler.choice(old_dumps), (forum.posts, forum.removed)
        try:
            output.score(write(rows, name))
            if forum.names_days and not is_old:
                old_dumps += late_dumps(rows, forum.posts, name)
            forum.posts, forum.removed = state
            old_dumps.append((rows, name))
        except Refused:
            refused += all(each.identified_by != "row" for each in forums)
        assert output.table() == sorted(
            (p["text"], p["drug"]) for each in forums for p in each.posts.values()
        ), seed
    return refused


def late_dumps(rows, posts_before, name):
    """One from before tonight that has yet to arrive, with drafts of the posts that tonight edits."""
    texts = {post["text"] for post in posts_before.values()}
    edits = [row for row in rows if row["text"].rpartition(" ")[0] in texts]
    drafts = [row | {"text": row["text"].rpartition(" ")[0] + " draft"} for row in edits]
    return [(drafts, name.replace("-06-", "-05-"))] if drafts else []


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
        [[{"id": 0, "text": "a sore neck"}], [{"id": 0, "text": "a rash"}, {"id": 1, "text": "a cough"}]],
        [
            [{"id": n, "text": f"Calmol causes {what}"} for n, what in enumerate(texts)]
            for texts in (["cramps", "rash"], ["itch", "cough"])
        ],
        [
            [{"id": n, "text": text, "author": "ann"} for n, text in enumerate(texts)]
            for texts in (["cramps", "rash"], ["itch", "cough"])
        ],
    ],
    ids=[
        *(
            "restart",
            "in one file",
            "only words",
            "authors",
            "dates",
            "a box renamed",
            "a deletion of either",
        ),
        *("one short post", "one subject", "one author"),
    ],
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
    old, new = ([{"id": 7, "text": text}] for text in ("a sore neck", "a rash"))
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
    assert play([post, other], [gone], [post, other]) == ["b"]
    assert play([post], [gone, other], [post]) == ["b"]
    assert play([post], [gone], [post, other], [gone]) == ["a rash"] * comes_back + ["b"]
    assert play([post, other], [gone, other], [post, other]) == ["a rash"] * comes_back + ["b"]


@pytest.mark.parametrize(
    ("names", "comes_back"),
    [
        (["a.csv", "b.csv", "copy/a.csv"], False),
        (["a/posts.csv", "b/posts.csv", "copy/a/posts.csv"], False),
        (["2024-05-02.csv", "2024-05-03.csv", "2024-05-01.csv"], False),
        (["posts.csv"] * 3, True),
        (["a/posts.csv", "b/posts.csv", "c/posts.csv"], True),
        (["2024-05-01/posts.csv", "2024-05-02/gone.csv", "2024-05-03/posts.csv"], True),
    ],
)
def test_its_name_tells_a_replay_from_an_export_that_is_as_it_was(write, names, comes_back):
    output = InMemory()
    for text, name in zip(["a rash", "[removed]", "a rash"], names, strict=True):
        output.score(write([{"id": 1, "text": text}], name))
    assert len(output.table()) == comes_back


def test_the_days_in_a_folder_order_its_files_whatever_their_times(write, tmp_path):
    for day, first, second in [
        (3, "a rash", "itch"),
        (2, "a rash at night", "[removed]"),
        (1, "a bad rash", "itch"),
    ]:
        write([{"id": 7, "text": first}, {"id": 8, "text": second}], f"all/posts_2024050{day}.csv")
    (output := InMemory()).score(tmp_path / "all")
    assert output.table() == [("a rash", ""), ("itch", "")]


def test_an_export_that_lacks_the_latest_posts_is_older_whatever_its_time(play):
    def export(last, text):
        return [{"id": n, "text": text if n == 2 else "tremor"} for n in range(1, last + 1)]

    old, new = export(10, "a sore neck"), export(12, "a rash")
    assert play(new, old)[0] == play(old, new)[0] == play(new, old, old)[0] == "a rash"
    assert play(export(3, "a sore neck and a rash"), export(2, "a sore neck"))[0] == "a sore neck and a rash"
    edits = [row | {"text": f"{row['text']} cough"} for row in new[:10]]
    assert play(new, edits)[0] == "a rash cough"
    # The forum had only dropped its last posts, as the next night shows.
    assert play(new, old, export(13, "a sore neck"))[0] == "a sore neck"


def test_a_sound_file_does_not_vouch_for_anothers_ids(write, tmp_path):
    sound = [{"id": n, "text": "same"} for n in range(50, 60)]
    (output := InMemory()).score(write([*sound, {"id": 7, "text": "sore"}, {"id": 8, "text": "rash"}]))
    write(sound, "both/a.csv")
    write([{"id": 7, "text": "itch"}, {"id": 8, "text": "cough"}], "both/b.csv")
    with pytest.raises(Refused):
        output.score(tmp_path / "both")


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


def test_what_files_tell_on_spark(spark, indexed_model, write, tmp_path):
    def night(name, last, second, third, url, own):
        numbered = [{"id": n, "text": {2: second, 3: third}.get(n, "same")} for n in range(1, last + 1)]
        write(numbered, f"{name}/site=a/posts.csv")
        write([{"url": url, "text": B}, ANN | DAY | {"text": own}], f"{name}/others.csv")
        output.score(tmp_path / name)
        return [text for text, _ in output.table() if text != "same"]

    output = OnSpark(spark, indexed_model, tmp_path / "out")
    night("first", 12, "a rash", "[removed]", "http://a.org/1", A)
    late = night("late", 10, "a sore neck", "itch", "https://www.a.org/1?utm_id=2", f"{A} cough")
    assert late == ["a rash", f"{A} cough", B]
    with pytest.raises(Refused, match=r"Row \d of .*rows.csv has the id of an unrelated post \(1 ids"):
        output.score(write([{"id": 1, "site": "a", "text": "a cough"}], "rows.csv"))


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


ANN, THREAD = {"author": "ann"}, {"thread_id": "t"}
SECOND, MINUTE = {"date": "2024-01-01 10:20:30"}, {"date": "2024-01-01 10:20"}
SAME = [{"id": n, "text": "same"} for n in range(2, 30)]


@pytest.mark.parametrize(
    ("fields", "first", "second", "is_an_edit"),
    [
        (ANN | DAY, "a sore neck", "a sore neck and a rash", True),
        (ANN | DAY, "a sore neck and a rash", "a sore neck", True),
        (ANN | DAY, "a sore neck", "a rash", False),
        (ANN | MINUTE, "a sore neck", "a stiff neck", True),
        (ANN | MINUTE, "a sore neck", "a rash", False),
        (ANN | SECOND, A, B, True),
        (ANN | THREAD, "a sore neck", "a sore neck and a rash", True),
        (ANN, "a sore neck", "a sore neck and a rash", False),
        (ANN | THREAD, f"Day 3: {A}", f"Day 4: {A}", False),
        (THREAD | DAY, A, f"{A} rash", True),
        (THREAD | DAY, A, f"> {A}\n\nsame", False),
        (THREAD | DAY, "a sore neck", "a sore neck and a rash", False),
        (SECOND, "a sore neck", "a sore neck and a rash", True),
    ],
)
def test_a_post_with_no_id_or_url_is_followed_through_an_edit(play, fields, first, second, is_an_edit):
    old, new = fields | {"text": first}, fields | {"text": second}
    assert play([old], [new], [old], [new]) == sorted([second] if is_an_edit else [first, second])
    assert play([old], [old, new]) == play([old, new], [new]) == sorted([first, second])
    assert len(play([old | {"author": "bob"}], [new | ANN])) == 2


@pytest.mark.parametrize(
    ("dumps", "texts"),
    [
        ([[SECOND | THREAD | ANN | {"text": A}], [SECOND | THREAD | {"text": "[deleted]"}]] * 2, []),
        ([[DAY | THREAD | {"text": A}], [DAY | THREAD | {"text": "[deleted]"}]], [A]),
        (
            [[ANN | DAY | {"text": A}], [ANN | DAY | {"text": f"{A} {end}"} for end in ("itch", "rash")]],
            [f"{A} itch", f"{A} rash"],
        ),
        (
            [
                [DAY | {"author": name, "text": text}]
                for name, text in [("a", A), ("a", f"{A} x"), ("b", f"{A} x")]
            ],
            [f"{A} x"] * 2,
        ),
        ([[{"id": 1, "text": text}, *SAME[:1]] for text in ("sore", "rash")], ["rash", "same"]),
        ([[{"id": 1, "text": text}, *SAME] for text in (A, B)], [B, *["same"] * len(SAME)]),
        ([[{"id": 731, "text": text}] for text in ("sore", "rash")], ["rash"]),
        (
            [
                [{"id": 1, "site": s, "text": t}]
                for s, t in [("a.org", "a sore neck"), ("www.a.org", "a neck")]
            ],
            ["a neck"],
        ),
        ([[{"id": "http://a.org/1", "text": A}], [{"id": "https://www.a.org/1", "text": B}]], [B]),
        ([[{"url": "http://a.org/1", "text": A}], [{"url": "www.a.org/1?utm_id=1", "deleted": True}]], []),
        ([[{"url": f"a.org/view?p={n}", "text": A}] for n in (1, 2)], [A, A]),
    ],
    ids=[
        *("a deletion with no id", "of another that day", "one edit a file", "another's same words"),
        *("an id borne out", "among many", "an id that is no row number"),
        *("a respelled site", "a respelled id", "a respelled URL", "another URL"),
    ],
)
def test_what_the_rest_of_the_dump_or_the_row_settles(play, dumps, texts):
    assert play(*dumps) == sorted(texts)


def test_a_new_session_each_night_adds_nothing_to_the_ledger(write):
    output = InMemory()
    for session in range(3):
        output.score(write([{"url": f"https://a.org/view?p=1&sid={session:032}", "text": A}]))
    assert len(output.ledger) == 1


@pytest.mark.parametrize(
    ("fields", "first", "second"),
    [
        (
            {},
            "Severe nausea, headache, dizziness, insomnia and acne",
            "Nausea, headache, dizziness, insomnia, acne, seizure",
        ),
        ({"author": "ann"}, "Nausea.", "Now a rash, nausea gone"),
    ],
)
def test_like_posts_of_one_day_stay_apart(write, fields, first, second):
    output = InMemory()
    for text in (first, second):
        output.score(write([{"date": "2024-05-01", "text": text} | fields]))
    assert len(output.posts) == 2


@pytest.mark.parametrize(
    ("last", "name"), [(29, "shorter.csv"), (15, "page1.csv"), (32, "since_2024-01-01.csv")]
)
def test_an_edit_stands_in_a_shorter_export_or_under_an_earlier_day(write, last, name):
    output, rows = InMemory(), [{"id": n, "text": " ".join(WORDS[6 * n : 6 * n + 6])} for n in range(1, 33)]
    output.score(write(rows[:30], "backfill_2024-05-01.csv"))
    rows[4]["text"] += " and now a rash"
    output.score(write(rows[:last], name))
    assert (rows[4]["text"], "") in output.table()


def test_a_plain_post_is_edited_in_a_night_that_has_no_boxes(write):
    output, rows = (
        InMemory(),
        [{"id": 101, "text": "felt dizzy"}, {"id": 102, "text": "ok", "side_effects": "acne"}],
    )
    output.score(write(rows, "1.jsonl"))
    output.score(write([{"id": 101, "text": "felt dizzy, but better now"}], "2.jsonl"))
    assert ("felt dizzy, but better now", "") in output.table()
