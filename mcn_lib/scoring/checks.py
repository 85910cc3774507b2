"""Reasons to refuse a run. None needs Spark, so the command line reports them at once."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from upath import UPath

from mcn_lib.errors import InputError
from mcn_lib.files import storage
from mcn_lib.posts.placing import check_apart
from mcn_lib.scoring.authors import SECRET_VARIABLE, AuthorKey
from mcn_lib.scoring.decisions import read_decisions
from mcn_lib.scoring.lock import check_free
from mcn_lib.scoring.manifest import Manifest
from mcn_lib.scoring.record import Record
from mcn_lib.scoring.schemas import TABLES
from mcn_lib.scoring.settings import ScoringSettings
from mcn_lib.tagging.tagger import tagger_id


def stored_results(out: UPath) -> Manifest:
    """A table is published only after a commit, so one with no record is someone else's."""
    present = set(storage.names(out))
    manifest = Record(out).latest()
    if not manifest.version and (foreign := [name for name in TABLES if name in present]):
        raise InputError(
            f"{out / foreign[0]} was not written by mcn, or has lost its _record. Choose another --out."
        )
    return manifest


def check_scorable(posts: object, out: UPath, settings: ScoringSettings) -> None:
    stored = Record(out).latest()
    is_behind = read_decisions(out)[1].decisions_id != stored.decisions_id or has_another_tagger(stored)
    if posts is None and not (settings.rescore or settings.forget_authors or is_behind):
        raise InputError("Give the posts with --posts, or set scoring.rescore=true to use the stored ones.")
    check_apart(posts, out)
    if isinstance(posts, str | os.PathLike | UPath):
        source = storage.locate(posts)
        if any(out / name in (source, *source.parents) for name in TABLES):
            raise InputError(f"The posts {source} lie where the output's tables go. Choose another --out.")
    if posts is None:
        _check_has_results(out)
    _check_usable(out, settings)
    must_forget_authors(stored_results(out), AuthorKey.from_environment(), out, settings)


def check_compactable(out: UPath, settings: ScoringSettings) -> None:
    _check_has_results(out)
    _check_usable(out, settings)


def must_rescore(stored: Manifest, model_id: str, out: UPath, settings: ScoringSettings) -> bool:
    changed = stored.model_id not in (None, model_id)
    if changed and not settings.rescore:
        raise InputError(
            f"{out} holds the mentions of model {stored.model_id}, and this is {model_id}. "
            "Choose another --out, or set scoring.rescore=true to score the stored posts again."
        )
    return changed


def has_another_tagger(stored: Manifest) -> bool:
    """An upgrade of mcn brings its tagger to every model, so nobody has to ask for the posts to be read again."""
    return bool(stored.runs) and stored.tagger_id != tagger_id()


def must_forget_authors(stored: Manifest, key: AuthorKey, out: UPath, settings: ScoringSettings) -> bool:
    changed = stored.author_key_id not in (None, key.key_id)
    if changed and not settings.forget_authors:
        raise InputError(
            f"The authors in {out} were hashed with a secret, and {SECRET_VARIABLE} "
            f"{'holds another' if key.key_id else 'is not set'}. "
            "Set it as before, or set scoring.forget_authors=true to drop the stored authors."
            + (" Authors who were erased must then be erased again." if stored.erased_authors else "")
        )
    return changed


def _check_has_results(out: UPath) -> None:
    if not stored_results(out).version:
        raise InputError(f"{out} holds no output of mcn score.")


def _check_usable(out: UPath, settings: ScoringSettings) -> None:
    if storage.is_taken_by_a_file(out):
        raise InputError(f"The output {out} is a file. Choose another --out.")
    check_free(Record(out).locks)
    for table in (out / "mentions", out / "posts"):
        names = storage.names(table)
        has_parquet = any(name.endswith(".parquet") for name in names)
        found = "delta" if "_delta_log" in names else "parquet" if has_parquet else settings.format
        if found != settings.format:
            raise InputError(
                f"{table} is a {found} table. Set scoring.format={found}, or remove mentions and posts "
                f"from {out} to have them made again as {settings.format}."
            )


class Erasure(NamedTuple):
    post_ids: Sequence[str]
    authors: Sequence[str]
    site: str | None
    """None is every site for an author, and the one that has it for a post's id."""


def check_erasable(out: UPath, erasure: Erasure, settings: ScoringSettings) -> None:
    if not (erasure.post_ids or erasure.authors):
        raise InputError("Name what to erase, with --post or --author.")
    check_compactable(out, settings)
    key_id = stored_results(out).author_key_id
    if erasure.authors and key_id is None:
        raise InputError(
            f"{out} holds no authors, since {SECRET_VARIABLE} was not set. Name the posts with --post."
        )
    if erasure.authors and key_id != AuthorKey.from_environment().key_id:
        raise InputError(f"To find an author in {out}, set {SECRET_VARIABLE} as it was for scoring.")
