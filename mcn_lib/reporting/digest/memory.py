"""What each digest saw: the serious cases, the pairs and the signals, by id and name alone.

Deleted posts leave nothing behind, and a new model or a review changes old ones, so the record cannot tell this.
"""

import json
import logging
import re
import uuid

import pandas as pd
import pyarrow as pa

from mcn_lib.errors import InputError
from mcn_lib.files import storage
from mcn_lib.reporting.study import Study

log = logging.getLogger("mcn")

SEEN = pa.schema(dict.fromkeys(("kind", "drug", "id", "name"), pa.string()))

_FORMAT_VERSION = 1
_NO_BEARING = {
    "text",
    "guard_formulas",
    "expected",
    "model",
    "groups_file",
    "watch",
    "watch_file",
    "encoding",
}
_NOTES_KEPT = 35


def seen(cases: pd.DataFrame, pairs: pd.DataFrame, signals: pd.DataFrame) -> pd.DataFrame:
    of_kind = {
        "signal": signals.loc[signals.signal, ["drug", "concept_id", "name"]],
        "pair": pairs[["drug", "concept_id"]].assign(name=None),
        "case": cases[["drug", "mark"]].assign(name=None),
    }
    rows = [table.set_axis(SEEN.names[1:], axis=1).assign(kind=kind) for kind, table in of_kind.items()]
    return pd.concat(rows, ignore_index=True)


class Memory:
    """Digests with other settings or drugs keep their own."""

    def __init__(self, study: Study) -> None:
        self._study, self._run = study, len(study.manifest.runs)
        settings = storage.digest(_FORMAT_VERSION, study.settings.model_dump(exclude=_NO_BEARING))
        self._folder = study.out / "_digests" / settings
        self._runs = sorted(
            int(name[:8]) for name in storage.names(self._folder) if re.fullmatch(r"\d{8}\.json", name)
        )

    def last_told(self) -> int:
        """The latest earlier run that had a digest, so that a repeated job loses no case. A first digest covers all."""
        return max((run for run in self._runs if run < self._run), default=0)

    def recall(self, run: int) -> pd.DataFrame | None:
        if run not in self._runs:
            return None
        files = json.loads((self._folder / f"{run:08}.json").read_bytes())["files"]
        return pd.concat(
            [storage.read_table(self._folder / name).to_pandas() for name in files], ignore_index=True
        )

    def note(self, today: pd.DataFrame) -> None:
        name = f"{self._run:08}"
        try:
            folder = storage.make_folder(self._folder / f"{name}-{uuid.uuid4().hex}")
            storage.write_table(
                folder / "seen.parquet", pa.Table.from_pandas(today, SEEN, preserve_index=False)
            )
        except (InputError, OSError) as error:
            log.warning("%s cannot note this digest for the next: %s", self._study.out, error)
            return
        files = [f"{folder.name}/seen.parquet"]
        storage.write_json(self._folder / f"{name}.json", {"format_version": _FORMAT_VERSION, "files": files})
        old = tuple(f"{run:08}" for run in self._runs[:-_NOTES_KEPT])
        for other in sorted(storage.names(self._folder), reverse=True):
            if other.startswith((*old, f"{name}-")) and other != folder.name:
                storage.remove(self._folder / other)
