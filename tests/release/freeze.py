"""Has a release write one of each thing that users store, and packs them with the answers that it gave.

    git worktree add /tmp/release COMMIT
    PYTHONPATH=/tmp/release python tests/release/freeze.py /tmp/release tests/release/COMMIT.tar.xz

An archive is made once, when its commit is released. All of its text is model-written.
"""

import dataclasses
import json
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pyarrow.parquet as pq
import torch
import transformers

import mcn_lib

# Manifests record the paths that they were given, so these must be the same for everyone.
WORK = Path("/tmp/mcn-release")
SECRET = "the secret of the frozen release"
PHRASES = ["insomnia", "cant sleep", "a pounding headache", "threw up", "nausia", "room spinning", "the bus"]
FIRST_NIGHT = [
    {"id": "1", "author": "ann", "drug": "Zoloft", "date": "2024-01-02", "text": "It gave me nausea."},
    {"id": "2", "author": "ann", "drug": "Zoloft", "title": "Headache", "text": "🤢 and a rash, no vertigo"},
    {"id": "3", "author": "bo", "drug": "Lyrica", "date": "2024-02-03", "text": "Feeling wobbly on it."},
    {"id": "4", "author": "cy", "drug": "Lyrica", "text": "Insomnia since Timbuktu."},
    {"id": "5", "author": "di", "site": "b", "url": "https://forum.example/5", "text": "My son has a rash."},
    *(
        {"id": str(n), "author": "ed", "drug": "Zoloft", "text": f"Day {n}: a headache."}
        for n in range(6, 12)
    ),
    {"id": "12", "author": "flo", "date": "soon", "text": "A row whose date cannot be read."},
]
SECOND_NIGHT = [
    {"id": "4", "deleted": True},
    {"id": "13", "author": "bo", "drug": "Lyrica", "date": "2024-03-04", "text": "It caused vomiting."},
]
REVIEW = "phrase,decision,correction\nfeeling wobbly,correct,Vertigo\nrash,reject,\n"


def write_tiny_encoder(posts, folder):
    """Random word vectors under one layer, so that phrases are close if they share words."""
    texts = [json.loads(line)["text"] for line in posts.read_text().splitlines()]
    tokenizer = transformers.AutoTokenizer.from_pretrained("sentence-transformers/all-MiniLM-L6-v2")
    tokenizer = tokenizer.train_new_from_iterator(texts, 800)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    torch.manual_seed(0)
    model = transformers.BertModel(
        transformers.BertConfig(vocab_size=len(tokenizer), max_position_embeddings=32, **sizes)
    )
    with torch.no_grad():
        model.embeddings.position_embeddings.weight.zero_()
        model.embeddings.token_type_embeddings.weight.zero_()
        model.embeddings.word_embeddings.weight[tokenizer.all_special_ids] = 0
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def mcn(command):
    program = [sys.executable, "-c", "from mcn_lib.cli import main; main()", *command.split()]
    return subprocess.run(program, check=True, stdout=subprocess.PIPE, text=True).stdout


def write_stores():
    encoder = "--terminology terminology.tsv --set encoder.name=encoder"
    quick = "--set mining.min_phrase_posts=2 --set training.background_steps=2"
    mcn(f"run --posts posts.jsonl --labels labels.tsv --out run {encoder} {quick}")
    shutil.copytree("run/model", "stores/trained")
    mcn(f"index --out stores/indexed {encoder}")
    mcn("translator --terminology terminology.tsv --labels labels.tsv --out stores/translator")
    score = "score --model stores/indexed --out stores/scores --set posts.max_rejected_share=0.2"
    mcn(f"{score} --posts night1.jsonl")
    mcn("decide --scores stores/scores review.csv")
    mcn(f"{score} --posts night2.jsonl")


def answers():
    texts = [post["text"] for post in FIRST_NIGHT[:5]]
    given = {"secret": SECRET, "texts": texts, "normalize": {}, "annotate": {}, "tables": {}}
    for name in ("trained", "indexed", "translator"):
        lines = mcn(f"normalize --model stores/{name} phrases.txt").splitlines()
        given["normalize"][name] = list(map(json.loads, lines))
    for name in ("trained", "indexed"):
        found = mcn_lib.Normalizer.load(f"stores/{name}").annotate(texts)
        given["annotate"][name] = [list(map(dataclasses.asdict, mentions)) for mentions in found]
    for name in ("posts", "mentions", "rejected", "runs"):
        given["tables"][name] = pq.read_table(f"stores/scores/{name}").to_pylist()
    return given


def freeze(release, archive):
    assert Path(mcn_lib.__file__).is_relative_to(release), "Put the release first on PYTHONPATH."
    WORK.mkdir()
    os.chdir(WORK)
    os.environ["MCN_AUTHOR_SECRET"] = SECRET
    for name in ("tests/data/terminology.tsv", "tests/data/labels.tsv", "mcn_lib/demo/posts.jsonl"):
        shutil.copy(release / name, WORK)
    for number, night in enumerate((FIRST_NIGHT, SECOND_NIGHT), 1):
        Path(f"night{number}.jsonl").write_text("".join(json.dumps(post) + "\n" for post in night))
    Path("review.csv").write_text(REVIEW)
    Path("phrases.txt").write_text("\n".join(PHRASES))
    write_tiny_encoder(Path("posts.jsonl"), "encoder")
    write_stores()
    Path("stores/answers.json").write_text(json.dumps(answers(), indent=1, default=str))
    shutil.copy("night1.jsonl", "stores")
    with tarfile.open(archive, "w:xz") as packed:
        packed.add("stores", ".")
    shutil.rmtree(WORK)


if __name__ == "__main__":
    freeze(*(Path(argument).resolve() for argument in sys.argv[1:]))
