"""The error that users can act on."""

import importlib
from importlib.util import find_spec
from types import ModuleType


class InputError(ValueError):
    """Bad input or config. The command line prints the message alone and exits with 2.

    The message names the file or setting and the cause, and never quotes a post.
    """


_HOW_TO_INSTALL = {
    "pyspark": 'pip install ".[spark]", or to score and report with no torch, pip install "pyspark[sql]"',
    "pandas": 'pip install "pyspark[sql]"',
    "sparknlp": 'pip install ".[spark-nlp]"',
    "graphframes": 'pip install ".[graphframes]"',
    "petastorm": 'pip install ".[petastorm]"',
    "horovod": "scripts/install-horovod.sh",
}
_TRAIN_EXTRA = ("torch", "transformers", "sklearn", "nltk")


def require(module: str, chosen_by: str) -> ModuleType:
    """Import an optional part, or say how to install it."""
    package = module.partition(".")[0]
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(
            f"{chosen_by} needs {package}, which cannot be imported ({error}). "
            f"Install it from a clone of mcn with: {_HOW_TO_INSTALL[package]}"
        ) from error


def has_training() -> bool:
    return all(map(find_spec, _TRAIN_EXTRA))


def require_training(chosen_by: str) -> None:
    """Imports nothing, since torch takes seconds."""
    if missing := [module for module in _TRAIN_EXTRA if not find_spec(module)]:
        raise InputError(
            f"{chosen_by} needs mcn's `train` extra, and this environment lacks {', '.join(missing)}. "
            'Install it from a clone of mcn with: pip install ".[train]", or with Spark too, pip install ".[spark]"'
        )
