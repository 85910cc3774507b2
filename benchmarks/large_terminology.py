"""A scoring worker's memory with an HPO model, and with that model brought up to a million terms.

    python benchmarks/large_terminology.py --model hpo/model --posts POSTS --work DIR

MODEL was trained on posts. The large one is kept as DIR/model, which speed.py can time.

Each generated term is one of HPO's with a word or two from another, so the vectors crowd where real phrases fall. Its
vector is blended from theirs, since encoding them all would be slow and change nothing that is measured here.
"""

import random
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
from resources import MCN, measured
from tabulate import tabulate

from mcn_lib import Normalizer
from mcn_lib.config import load_config
from mcn_lib.files import storage
from mcn_lib.linking.linker import PhraseLinker
from mcn_lib.linking.usage import centers
from mcn_lib.normalizer.folder import write_model
from mcn_lib.terminology import Concept
from mcn_lib.terminology.changes import with_concepts
from mcn_lib.text.tokens import phrase_key
from mcn_lib.training.building import fit_model, index_terms
from mcn_lib.training.settings import FittingConfig

_TERMS_PER_CONCEPT = 3
_WEIGHT_OF_A_WORD = 0.6


def generated(linker: PhraseLinker, vectors: dict[str, np.ndarray], wanted: int) -> Iterator[Concept]:
    """Adds their terms to `vectors`, which holds the model's own."""
    own, shuffler = list(vectors), random.Random(0)
    words = [word for term in own for word in phrase_key(term).split() if word in linker.evidence.word_posts]
    distinct = sorted(set(words))
    of_words = dict(zip(distinct, linker.terms.encoder.encode(distinct), strict=True))
    while len(vectors) < wanted:
        base, terms = shuffler.choice(own), list[str]()
        while len(terms) < _TERMS_PER_CONCEPT:
            added = shuffler.sample(words, shuffler.randint(1, 2))
            if (term := " ".join([*added, base])) not in vectors:
                blend = vectors[base] + _WEIGHT_OF_A_WORD * sum(of_words[word] for word in added)
                vectors[term] = (blend / np.linalg.norm(blend)).astype(np.float16)
                terms.append(term)
        yield Concept(f"X:{len(vectors)}", terms[0], tuple(terms[1:]))


def enlarge(folder: str, out: Path, wanted: int) -> None:
    normalizer = Normalizer.load(folder)
    old, config = normalizer.model.linker, load_config(None, defaults=normalizer.manifest.current_settings)
    terms = (term for concept in old.terminology.concepts for term in concept.terms)
    vectors = dict(zip(terms, old.terms.vectors.vectors, strict=True))
    additions = list(generated(old, vectors, wanted))
    terminology = with_concepts(old.terminology, additions, config.linker.semantic_types or ())
    new = index_terms(old.terms.encoder, terminology, config.part(FittingConfig), known=vectors)
    model = fit_model(replace(new, targets=centers(new.vectors)), old.evidence, config.part(FittingConfig))
    write_model(storage.locate(out), model, config.stored())
    print(f"{len(terminology.concepts):,} concepts, {len(new.vectors.vectors):,} terms")


@click.command(help=__doc__)
@click.option("--model", required=True)
@click.option("--posts", required=True)
@click.option("--work", required=True, type=Path)
@click.option("--terms", "wanted", default=1_000_000, show_default=True, help="With HPO's own.")
def main(model: str, posts: str, work: Path, wanted: int) -> None:
    if not (large := work / "model").exists():
        enlarge(model, large, wanted)
    rows = []
    for name, folder in (("HPO", model), ("Enlarged (target: under 0.8 GB)", large)):
        with tempfile.TemporaryDirectory(dir=work) as out:
            usage = measured(*MCN, "score", f"--model={folder}", f"--posts={posts}", f"--out={out}/scores")
        rows.append([name, usage.worker_own_peak / 1e9, usage.worker_peak / 1e9, usage.cpu_seconds])
    print(
        tabulate(rows, ["", "a worker's own peak, GB", "with mapped files", "CPU-seconds"], "github", ".2f")
    )


if __name__ == "__main__":
    main()
