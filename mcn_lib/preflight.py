"""Checks of what the config names, made before any long work."""

from collections.abc import Callable
from functools import partial

from mcn_lib.config import Config, refuse
from mcn_lib.errors import InputError, has_training, require
from mcn_lib.files import storage
from mcn_lib.spark.jars import DELTA, GRAPHFRAMES, SPARK_NLP, Jar


def needed_jars(config: Config, command: str) -> list[Jar]:
    jars = []
    if config.chunker.method == "spark-nlp" and command in ("demo", "run", "mine"):
        jars.append(SPARK_NLP)
    if config.targets.needs_graph and command in ("demo", "run", "targets"):
        jars.append(GRAPHFRAMES)
    if config.scoring.format == "delta" and command in ("demo", "score", "compact", "erase"):
        jars.append(DELTA)
    return jars


def check_posts(posts: str, config: Config) -> None:
    """A missing, empty or unrecognisable dump is found without waiting for Spark to start."""
    from mcn_lib.posts.planning import could_be_table, files_of_posts

    if not could_be_table(posts):
        files_of_posts(posts, config.posts, warn=False)  # reading them gives the warnings


def check_config(config: Config, command: str) -> None:
    """Name every missing file and uninstalled part of this command at once."""
    checks: list[Callable[[], object]] = [
        partial(require, jar.module, jar.chosen_by) for jar in needed_jars(config, command)
    ]
    if command in ("demo", "run", "train"):
        if config.training.reader == "petastorm":
            checks.append(partial(require, "petastorm", "training.reader=petastorm"))
        if config.training.launcher == "horovod":
            checks.append(partial(require, "horovod.torch", "training.launcher=horovod"))
    if command in ("demo", "run", "mine"):
        files = {
            "word_vectors.file": config.word_vectors.file,
            "filter.news": config.filter.news,
            "linker.stop_file": config.linker.stop_file,
            "linker.mrconso": config.linker.mrconso,
        }
        if config.chunker.method == "spark-nlp" and ".conllu" in config.chunker.tagger:
            files["chunker.tagger"] = config.chunker.tagger
        checks += [partial(storage.existing_file, path, key) for key, path in files.items() if path]
    if has_training():  # which these checks import
        checks += _pretrained_checks(config, command)
    if config.labels.file and command in ("run", "train"):
        checks.append(partial(storage.existing_file, config.labels.file, "The labels"))
    mistakes = []
    for check in checks:
        try:
            check()
        except InputError as error:
            mistakes.append(str(error))
    refuse(mistakes)


def _pretrained_checks(config: Config, command: str) -> list[Callable[[], object]]:
    method = config.targets.method if command in ("demo", "run", "targets") else None
    scorer = config.pairs.encoder if command in ("demo", "run", "mine") else None
    checks: list[Callable[[], object]] = []
    for name in sorted({"elmo", "use"} & {method, scorer}):
        from mcn_lib.encoders.tf_hub import hub_folder

        checks.append(partial(hub_folder, name, getattr(config.pretrained, name)))
    if method == "file":
        checks.append(partial(storage.existing_file, str(config.targets.file), "targets.file"))
    return checks
