"""Tables 6, 7 and 8, Figure 4 and the t-SNE plots of Pattisapu et al. (2020), by the recipe in conf/paper.yaml.

    python benchmarks/pattisapu_2020.py --benchmark FOLDER --posts POSTS --work DIR --out DIR

Only the benchmark's labelled concepts are ranked. k is chosen on folds 0 and 1, and the other folds are reported.
Where a file of the recipe is missing, an open part takes its place. Every override is printed. Stages and results
are kept in --work, so a rerun goes on where it stopped.

For CADEC, give its folds as --benchmark and SNOMED CT as --terminology; that has not been run. Mining and the graph
take in the whole terminology. Each gain has a paired 95% bootstrap interval. Tables 7 and 8 quote phrases of the
benchmark and of the posts.

The runs in docs/papers.md differ from the paper's in their data. They have 118,674 posts from 11 sources, for its
423,782 from patient.info. They have HPO's terms and is-a edges for SNOMED CT's, and psytar_47 has only 82 terms from
open ontologies and no graph. They report three folds, where the paper has all five and a hold-out set that it does
not describe.

They also differ in their parts. Phrases are the `rules` chunker's, where at least five posts hold them, for CoreNLP's
noun phrases. The SVM has vectors from the posts, and the words around terms in its medical class, for pretrained
Word2Vec and terms against Reuters. Exact matches stand in for MetaMap, and the clinical types are mcn's choice, since
the paper does not list its 18. MiniLM ranks pairs over all of a concept's terms, for USE over its name, and is the
encoder in RoBERTa's place.

The two added layers start as a least-squares map to the targets, where the paper's start at random. A stage makes one
pass, and the paper does not say how many. One pass over a short terminology is too few for RoBERTa, so give it --set
training.epochs=5.
"""

from collections import defaultdict
from collections.abc import Iterator
from operator import attrgetter
from pathlib import Path

import click
import numpy as np
import paper_plots
import paper_tables
from paper_grid import Grid

from mcn_lib import logs
from mcn_lib.cli import exit_on_input_error
from mcn_lib.cli.options import Overrides
from mcn_lib.cli.session import command_session
from mcn_lib.config import Config, config_keys, load_config
from mcn_lib.encoders.settings import EncoderSettings
from mcn_lib.errors import InputError
from mcn_lib.evaluation.evaluate import current
from mcn_lib.evaluation.folds import TUNING_FOLDS, read_folds
from mcn_lib.files import storage
from mcn_lib.preflight import check_config, check_posts
from mcn_lib.targets.settings import GRAPH_METHODS, TEXT_METHODS
from mcn_lib.terminology import Terminology, TerminologySettings, load_terminology
from mcn_lib.terminology.narrowing import narrowed

RECIPE = Path(__file__).parent.parent / "conf/paper.yaml"
METHODS = (*TEXT_METHODS, *GRAPH_METHODS)
_IN_PLACE_OF = {
    "word_vectors.file": ["word_vectors.file=null"],
    "linker.mmi": ["linker.method=dictionary", "linker.mmi=null"],
    "pretrained.use": ["pairs.encoder=encoder", "pretrained.use=null"],
}


def runnable(recipe: Config, overrides: Overrides) -> Config:
    """A file that the user named is never replaced, so a mistyped path is an error."""
    missing = [key for key in _IN_PLACE_OF if not storage.locate(attrgetter(key)(recipe)).exists()]
    chosen = load_config(recipe, overrides)
    unchanged = [key for key in missing if attrgetter(key)(chosen) == attrgetter(key)(recipe)]
    return load_config(recipe, [*(change for key in unchanged for change in _IN_PLACE_OF[key]), *overrides])


def differences(recipe: Config, config: Config) -> Iterator[str]:
    for key, _ in config_keys():
        published, ours = attrgetter(key)(recipe), attrgetter(key)(config)
        # Spark's settings change no result, and can hold credentials.
        if ours != published and not key.startswith("spark."):
            yield f"override: {key} = {ours}, where the recipe has {published}"
    if config.pairs.encoder != "use":
        yield f"override: pairs are ranked by {EncoderSettings().name}, where the recipe has USE"


def obstacles(methods: tuple[str, ...], terminology: Terminology, config: Config) -> dict[str, str]:
    """Why a target cannot be run."""
    reasons = {
        name: f"pretrained.{name} is not set"
        for name in ("elmo", "use")
        if not getattr(config.pretrained, name)
    }
    if not any(terminology.edges(groups=True)):
        reasons |= dict.fromkeys(GRAPH_METHODS, "the terminology has no graph")
    return {method: reasons[method] for method in methods if method in reasons}


def report(results: paper_tables.Results, not_run: dict[str, str], out: Path) -> Iterator[str]:
    best, concepts = results.best_method(), len(results.candidates.concepts)
    yield f"Table 6: all {concepts} labelled concepts"
    yield paper_tables.table_6(results, not_run)
    yield f"Table 6: only the {len(results.mined)} concepts that have mined pairs"
    yield paper_tables.table_6(results, not_run, results.mined)
    yield "Figure 4: accuracy against k"
    yield paper_tables.against_k(results)
    yield f"Table 7: the largest gains and losses of {best}, the best target on the hold-out folds"
    yield paper_tables.table_7(results, best)
    yield f"Table 8: the commonest errors of {best}"
    yield paper_tables.table_8(results, best)
    paper_plots.figure_4(results, out / "figure-4.png")
    for method in results.outputs:
        paper_plots.figure_2(results, method, out / f"figure-2-{method}.png")
        paper_plots.figure_5(results, method, out / f"figure-5-{method}.png")


@click.command(help=__doc__)
@click.option("--benchmark", required=True, type=Path)
@click.option("--terminology", help="Unset: the benchmark's terminology.tsv, or HPO if it has none.")
@click.option("--posts", required=True)
@click.option("--work", required=True, type=Path)
@click.option("--out", required=True, type=Path, help="For tables.txt and the figures.")
@click.option(
    "--mined",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The output of an earlier run, whose unchanged mining stages are reused.",
)
@click.option("--target", "methods", multiple=True, type=click.Choice(METHODS), default=METHODS)
@click.option(
    "--k", "ks", multiple=True, type=click.IntRange(1, 1000), default=(1, 3, 5, 9, 15), show_default=True
)
@click.option("--set", "overrides", multiple=True, metavar="KEY=VALUE")
def main(
    benchmark: Path,
    terminology: str | None,
    posts: str,
    work: Path,
    out: Path,
    mined: Path | None,
    methods: tuple[str, ...],
    ks: tuple[int, ...],
    overrides: Overrides,
) -> None:
    logs.show_progress()
    recipe = load_config(RECIPE)
    config = runnable(recipe, overrides)
    heading = "\n".join(differences(recipe, config))
    print(heading, flush=True)

    own = benchmark / "terminology.tsv"
    concepts = load_terminology(terminology or (own if own.exists() else "hpo"), config.terminology)
    folds = current(read_folds(benchmark), concepts)
    if len({fold in TUNING_FOLDS for fold in folds}) < 2:
        raise InputError(f"{benchmark} needs a fold 0 or 1 to choose k on, and a later one to report.")
    examples = [example for fold in folds.values() for example in fold]
    labelled = sorted({example.concept_id for example in examples} & concepts.by_id.keys())
    if len(labelled) < 2:
        raise InputError(f"Fewer than two concepts of {benchmark} are in {concepts.name}. See --terminology.")
    not_run = obstacles(methods, concepts, config)
    if not (
        configs := {m: load_config(config, [f"targets.method={m}"]) for m in methods if m not in not_run}
    ):
        raise InputError(f"No target can be run: {'; '.join(sorted(set(not_run.values())))}.")
    for chosen in configs.values():
        check_config(chosen, "run")
    check_posts(posts, config)
    storage.make_folder(storage.locate(out))

    candidates = narrowed(concepts, TerminologySettings(ids=labelled))
    grid = Grid(work, concepts, candidates, [example.phrase for example in examples], config)
    with command_session(max(configs.values(), key=attrgetter("targets.needs_graph")), "run") as spark:
        pairs = grid.mine(spark, posts, max(ks), mined)
        if not len(pairs):
            raise InputError(f"The posts give no pairs for any concept of {benchmark}.")
        targets = {method: grid.embed(spark, method) for method in configs}
    outputs = {m: {k: grid.outputs(m, targets[m], pairs, k) for k in sorted({0, *ks})} for m in targets}

    phrases = defaultdict(list)
    for pair in pairs.to_pylist():
        phrases[pair["concept_id"]].append(pair["phrase"])
    numbers = np.repeat(list(folds), list(map(len, folds.values())))
    results = paper_tables.Results(candidates, examples, numbers, dict(phrases), outputs)
    tables = "\n\n".join(report(results, not_run, out))
    (out / "tables.txt").write_text(f"{heading}\n\n{tables}\n", encoding="utf-8")
    print(f"\n{tables}")


if __name__ == "__main__":
    with exit_on_input_error():
        main()
