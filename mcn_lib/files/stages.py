"""Stages that are skipped when their inputs and settings are unchanged."""

import json
import logging
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from typing import Any

from upath import UPath

from mcn_lib.errors import InputError
from mcn_lib.files import storage

log = logging.getLogger("mcn")

Counts = dict[str, int]

# Spark and pyarrow pass over files whose names start with an underscore.
_MARKER = "_stage.json"
_STORED = ("fingerprint", "counts", "seconds", "made_with")
# Raise it when a stage would compute something else from the same inputs and settings.
_STAGES_VERSION = 1


@dataclass(frozen=True)
class Stage:
    name: str
    folder: UPath
    fingerprint: str
    counts: Counts
    seconds: float
    reused: bool
    made_with: dict[str, Any] = field(default_factory=dict)
    """What a later command, which may be given another config, needs to know of how it was made."""


@dataclass
class Workspace:
    """A run's output folder, and the stages that the run has passed."""

    root: UPath
    terminology: str
    """The fingerprint of the run's terminology."""
    watch: Callable[[str], AbstractContextManager[Any]] = nullcontext
    """Entered with a stage's name while it runs, to show progress."""
    stages: list[Stage] = field(default_factory=list)

    def run(
        self,
        name: str,
        inputs: list[Any],
        compute: Callable[[UPath], Counts],
        *,
        made_with: dict[str, Any] | None = None,
        resumable: bool = False,
    ) -> Stage:
        """`compute` fills the stage's folder. A resumable one gets back what an interrupted try left there."""
        folder = self.root / name
        fingerprint = storage.digest(_STAGES_VERSION, name, inputs)
        if (stored := self._stored(name)) and stored.fingerprint == fingerprint:
            log.info("%s: unchanged, skipped", name)
            return self._finish(replace(stored, made_with=made_with or {}))
        marker = self._marker(name)
        if not marker and (storage.is_taken_by_a_file(folder) or storage.names(folder)):
            raise InputError(
                f"{folder} was not written by mcn, and the run would replace it. Choose another --out."
            )

        log.info("%s: started", name)
        started = time.monotonic()
        if not (resumable and marker == {"fingerprint": fingerprint}):
            self._empty(folder)
        storage.write_json(folder / _MARKER, {"fingerprint": fingerprint})
        with self.watch(name):
            counts = compute(folder)
        stage = Stage(
            name, folder, fingerprint, counts, round(time.monotonic() - started, 1), False, made_with or {}
        )
        log.info("%s: done in %.0f s", name, stage.seconds)
        return self._finish(stage)

    def _finish(self, stage: Stage) -> Stage:
        """A skipped stage is marked anew too, since it may have been made beside another terminology."""
        folder = stage.folder
        marker = {key: getattr(stage, key) for key in _STORED} | {
            "files": [name for name in storage.names(folder) if not name.startswith((".", "_"))],
            "terminology": self.terminology,
            "after": {
                other.name: other.fingerprint for other in self.stages if other.folder.parent == folder.parent
            },
        }
        storage.write_json(folder / _MARKER, marker)
        return self.record(stage)

    def record(self, stage: Stage) -> Stage:
        self.stages.append(stage)
        return stage

    def finished(self, name: str, command: str) -> Stage:
        """A stage that an earlier command completed, and that no failed command has since left behind."""
        stage, marker = self._stored(name), self._marker(name)
        if (
            stage
            and marker["terminology"] == self.terminology
            and all(
                self._marker(other).get("fingerprint", was) == was for other, was in marker["after"].items()
            )
        ):
            return stage
        raise InputError(
            f"{self.root} has no current {name} stage for this terminology. "
            f"First run `{command}` with the same --out and --terminology."
        )

    def _stored(self, name: str) -> Stage | None:
        marker, folder = self._marker(name), self.root / name
        if marker.keys() >= set(_STORED) and all((folder / file).exists() for file in marker["files"]):
            return Stage(name, folder, reused=True, **{key: marker[key] for key in _STORED})
        return None

    def _marker(self, name: str) -> dict[str, Any]:
        path = self.root / name / _MARKER
        return json.loads(path.read_text()) if path.exists() else {}

    @staticmethod
    def _empty(folder: UPath) -> None:
        # The marker stays, so that a folder caught half emptied is still known as ours.
        storage.write_json(storage.make_folder(folder) / _MARKER, {"fingerprint": None})
        for path in list(folder.iterdir()):
            if path.name != _MARKER:
                storage.remove(path)


def funnel(stages: list[Stage]) -> str:
    """What each stage counted, and how long it took when it ran."""
    from tabulate import tabulate

    rows = []
    for stage in stages:
        seconds = f"{stage.seconds:,.0f}" + (" (skipped)" if stage.reused else "")
        for line, (what, count) in enumerate(stage.counts.items()):
            rows.append(
                [stage.name * (line == 0), what.replace("_", " "), f"{count:,}", seconds * (line == 0)]
            )
    alignment = ["left", "left", "right", "right"]
    return tabulate(rows, ["stage", "", "count", "seconds"], disable_numparse=True, colalign=alignment)
