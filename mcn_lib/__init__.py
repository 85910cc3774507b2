"""Medical concept normalization for patient forums. The names here are the whole public interface."""

import importlib
from typing import TYPE_CHECKING, Any

from mcn_lib.version import __version__ as __version__

if TYPE_CHECKING:
    from mcn_lib.api.jobs import compact, decide, erase, export, run, score
    from mcn_lib.api.normalizer import Normalizer
    from mcn_lib.api.results import Results
    from mcn_lib.errors import InputError
    from mcn_lib.linking.ranker import Candidate
    from mcn_lib.reporting.highlighting import highlight
    from mcn_lib.scoring.transformer import NormalizerTransformer
    from mcn_lib.tagging.results import Mention

__all__ = [
    "Candidate",
    "InputError",
    "Mention",
    "Normalizer",
    "NormalizerTransformer",
    "Results",
    "compact",
    "decide",
    "erase",
    "export",
    "highlight",
    "run",
    "score",
]

# Imported on first use: torch takes seconds, and most Spark tasks never need it.
_MODULES = {
    "Candidate": "linking.ranker",
    "InputError": "errors",
    "Mention": "tagging.results",
    "Normalizer": "api.normalizer",
    "NormalizerTransformer": "scoring.transformer",
    "Results": "api.results",
    "compact": "api.jobs",
    "decide": "api.jobs",
    "erase": "api.jobs",
    "export": "api.jobs",
    "highlight": "reporting.highlighting",
    "run": "api.jobs",
    "score": "api.jobs",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
