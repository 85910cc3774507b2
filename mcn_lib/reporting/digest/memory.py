"""The signals that a digest saw. Deleted posts leave nothing behind, so without this, theirs could not be missed."""

import json
import logging

from upath import UPath

from mcn_lib.files import storage
from mcn_lib.reporting.study import Study

log = logging.getLogger("mcn")

Signals = dict[tuple[str, str], str]
"""Each concept's name, by drug and id."""

_FORMAT_VERSION = 1
_BEARING_ON_SIGNALS = {
    "include",
    "min_posts",
    "drugs_in_text",
    "drug_names",
    "rxnorm",
    "comparator",
    "strata",
}


def remembered(study: Study, run: int) -> Signals | None:
    try:
        stored = json.loads(_path(study, run).read_bytes())
    except FileNotFoundError:
        return None
    return {(drug, concept_id): name for drug, concept_id, name in stored["signals"]}


def remember(study: Study, signals: Signals) -> None:
    path, rows = (
        _path(study, len(study.manifest.runs)),
        [[*pair, name] for pair, name in sorted(signals.items())],
    )
    try:
        storage.make_folder(path.parent)
        storage.write_json(path, {"format_version": _FORMAT_VERSION, "signals": rows})
    except OSError as error:
        log.warning(
            "The signals could not be noted in %s for the next digest: %s", path.parent, error.strerror
        )


def _path(study: Study, run: int) -> UPath:
    """Digests with other settings keep their own."""
    settings = storage.digest(_FORMAT_VERSION, study.settings.model_dump(include=_BEARING_ON_SIGNALS))
    return study.out / "_digests" / f"{run:08}-{settings}.json"
