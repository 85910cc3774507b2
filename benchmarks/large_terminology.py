"""An HPO model brought up to a million terms with generated concepts, for speed.py.

    python benchmarks/large_terminology.py --model hpo/model --out million

Each term is one of HPO's with a word or two from another, so the vectors crowd where real phrases fall. Its vector is
blended from theirs: encoding them all would take a core an hour, and change nothing that speed.py measures.
"""

import random
from collections.abc import Iterator
from dataclasses import replace

import click
import numpy as np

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


@click.command(help=__doc__)
@click.option("--model", "folder", required=True)
@click.option("--out", required=True)
@click.option("--terms", "wanted", default=1_000_000, show_default=True, help="With HPO's own.")
def main(folder: str, out: str, wanted: int) -> None:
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


if __name__ == "__main__":
    main()
