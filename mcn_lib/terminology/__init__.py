"""Concepts, their hierarchy, and a reader for each format."""

from typing import TYPE_CHECKING, Any

from mcn_lib.terminology.concepts import Concept, Retired, Terminology
from mcn_lib.terminology.settings import TerminologySettings
from mcn_lib.terminology.summary import describe

if TYPE_CHECKING:
    from mcn_lib.terminology.loading import load_terminology

__all__ = ["Concept", "Retired", "Terminology", "TerminologySettings", "describe", "load_terminology"]


def __getattr__(name: str) -> Any:
    """The readers are imported on first use, since a model is used without them."""
    if name != "load_terminology":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from mcn_lib.terminology.loading import load_terminology

    return load_terminology
