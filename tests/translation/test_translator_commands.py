import json
import shutil

import pyarrow as pa
import pytest
from click.testing import CliRunner

from mcn_lib import InputError, Normalizer
from mcn_lib.cli import mcn
from mcn_lib.config import load_config
from mcn_lib.files import storage
from mcn_lib.files.stages import Workspace
from mcn_lib.terminology import load_terminology
from mcn_lib.translation.folder import load_translator
from mcn_lib.translation.texts import lay_texts

NAMES = ["Abdominal pain", "Dorsal pain", "Abdominal edema", "Dorsal edema", "Insomnia"]
CONCEPTS = "concept_id\tname\n" + "".join(f"0{n}\t{name}\n" for n, name in enumerate(NAMES, 1))
PAIRS = [("sore tummy", "01"), ("sore back", "02"), ("swollen tummy", "03"), ("cant sleep", "05")]


def run(*arguments, **options):
    result = CliRunner().invoke(mcn, list(map(str, arguments)), catch_exceptions=False, **options)
    return result.stdout


def normalized(model, phrases, *arguments):
    (model.parent / "phrases.txt").write_text("\n".join(phrases) + "\n")
    return list(
        map(
            json.loads,
            run("normalize", "--model", model, model.parent / "phrases.txt", *arguments).splitlines(),
        )
    )


@pytest.fixture
def train(tmp_path):
    (tmp_path / "concepts.tsv").write_text(CONCEPTS)
    (tmp_path / "train_0.tsv").write_text("".join(f"{phrase}\t{id_}\n" for phrase, id_ in PAIRS))

    def trained(*arguments, source=("--labels", tmp_path / "train_0.tsv")):
        run(
            "translator",
            "--terminology",
            tmp_path / "concepts.tsv",
            "--out",
            tmp_path / "model",
            *source,
            *arguments,
        )
        return tmp_path / "model"

    return trained


def test_normalize_translates_new_wording_and_abstains_on_nothing_in_common(train):
    model = train()
    results = normalized(model, ["Swollen back!", "cant sleep", "bicycle", "...", "sore tummy " * 5000])
    assert [result["concept_id"] for result in results] == ["04", "05", None, None, "01"]
    assert [len(result["candidates"]) for result in results] == [5, 5, 5, 0, 5]
    assert normalized(model, ["cant sleep"], "--set", "translation.ranker=vSim")[0]["concept_id"] is None
    assert {path.suffix for path in model.rglob("*.*")} == {".json", ".parquet"}


def test_evaluate_sets_it_beside_the_untranslated_phrase(train, tmp_path):
    (tmp_path / "test_0.tsv").write_text("swollen back\t04\ncant sleep\t05\n")
    result = json.loads(
        run("evaluate", "--model", train(), "--benchmark", tmp_path, "--cross-validate", "--json")
    )
    top1 = {system: own["mean"]["top1"] for system, own in result["systems"].items()}
    assert top1 == {"model": 100, "with labels": 100, "untrained": 0}


def test_it_learns_from_mined_pairs(train, tmp_path):
    def mine(folder):
        phrases, ids = zip(*PAIRS, strict=True)
        storage.write_table(folder / "part.parquet", pa.table({"phrase": phrases, "concept_id": ids}))
        return {}

    with pytest.raises(InputError, match="First run `mcn mine`"):
        train(source=("--mined", tmp_path))
    fingerprint = load_terminology(tmp_path / "concepts.tsv").fingerprint
    Workspace(storage.locate(tmp_path), fingerprint).run("mining/pairs", [], mine)
    assert load_translator(train(source=("--mined", tmp_path))).table == load_translator(train()).table


def test_vectors_from_a_file_move_into_the_model(train, tmp_path):
    file = tmp_path / "glove.txt"
    file.write_text("Insomnia 2 0\nawake 3 1\npain 0 1\n")
    train()
    model = train("--set", "translation.vectors=file", "--set", f"translation.file={file}")
    file.unlink()
    assert normalized(model, ["awake"])[0]["candidates"][0] == {
        "concept_id": "05",
        "name": "Insomnia",
        "score": 0.9487,
    }
    assert len(list(model.iterdir())) == 2


def test_trained_vectors_hold_only_words_of_enough_peoples_live_posts(train, tmp_path):
    posts = [{"id": n, "text": f"insomnia awake name{n}"} for n in range(5)]
    posts += [{"id": 30 + n, "author": "ann", "text": f"my neighbour zebulon day{n}"} for n in range(9)]
    posts += [{"id": 10 + n, "text": "one pasted text"} for n in range(5)]
    posts += [{"id": 20 + n, "text": f"since withdrawn {n}"} for n in range(5)] + [
        {"id": 20, "deleted": True}
    ]
    (tmp_path / "posts.jsonl").write_text("\n".join(map(json.dumps, posts)))
    assert lay_texts(tmp_path / "posts.jsonl", load_config()).vocabulary == ["insomnia", "awake"]
    model = train("--posts", tmp_path / "posts.jsonl", "--set", "translation.vectors=glove")
    assert load_translator(model).vectors.matrix.shape == (2, 200)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--set", "translation.vectors=cbow"], "Give --posts"),
        (["--posts", "any.jsonl"], "is read only with"),
    ],
)
def test_posts_and_vectors_must_agree(train, arguments, cause):
    with pytest.raises(InputError, match=cause):
        train(*arguments)


def test_what_reads_whole_posts_says_that_it_takes_no_translator(train):
    with pytest.raises(InputError, match="is a translator, which only"):
        Normalizer.load(train())


def test_a_damaged_or_later_folder_is_refused(train, tmp_path):
    model = train()
    later = shutil.copytree(model, tmp_path / "later")
    manifest = json.loads((later / "manifest.json").read_text())
    (later / "manifest.json").write_text(json.dumps(manifest | {"format_version": 99}))
    with pytest.raises(InputError, match="Upgrade mcn"):
        load_translator(later)
    (model / manifest["files"] / "ngrams.parquet").write_bytes(b"")
    with pytest.raises(InputError, match="is damaged"):
        load_translator(model)
