"""One run at a time on an output.

A run writes a claim of its own and then looks for others, which needs no atomic operation of the store.
"""

import logging
import os
import random
import re
import socket
import tempfile
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from filelock import FileLock
from pydantic import AwareDatetime, BaseModel, ValidationError
from upath import UPath

from mcn_lib.errors import InputError
from mcn_lib.files import storage

log = logging.getLogger("mcn")

_CLAIM_NAME = re.compile(r"[0-9a-f]{32}\.json")
_BEATS_PER_TERM = 5
_ATTEMPTS = 5


class _Claim(BaseModel):
    host: str
    pid: int
    expires: AwareDatetime


class Lock:
    def __init__(self, folder: UPath, minutes: float) -> None:
        self._folder = folder
        self._path = folder / f"{uuid.uuid4().hex}.json"
        self._term = timedelta(minutes=minutes)
        # HDFS replaces a file by removing it first, which `check` must not see.
        self._renewing = threading.Lock()

    @contextmanager
    def held(self) -> Iterator["Lock"]:
        witness = _witness(self._path.name)
        released = threading.Event()
        heart = threading.Thread(target=self._beat, args=(released,), daemon=True)
        try:
            with FileLock(witness):
                self._acquire()
                heart.start()
                try:
                    yield self
                finally:
                    released.set()
                    heart.join()
        finally:
            with suppress(FileNotFoundError):
                storage.remove(self._path)
            # If the store is out of reach, the witness stays, and lets this host's next run take over at once.
            witness.unlink(missing_ok=True)

    def check(self) -> None:
        """Whoever takes over a lock removes its claim."""
        with self._renewing:
            is_held = self._path.name in storage.names(self._folder)
        if not is_held:
            raise InputError(
                f"This run has lost its lock in {self._folder}, and stopped. Run it again. "
                "If it was only held up, raise scoring.lock_minutes."
            )

    def _acquire(self) -> None:
        storage.make_folder(self._folder)
        for _ in range(_ATTEMPTS):
            check_free(self._folder)
            self._renew()
            others = [name for name in _claim_names(self._folder) if name != self._path.name]
            if not any(_live_claim(self._folder / name) for name in others):
                for name in others:
                    with suppress(FileNotFoundError):
                        storage.remove(self._folder / name)
                    with suppress(OSError):
                        _witness(name).unlink()
                return
            # Two runs started together. Both step back, and the first to return wins.
            storage.remove(self._path)
            time.sleep(random.SystemRandom().random())
        raise InputError(f"Another run is taking the lock in {self._folder}.")

    def _renew(self) -> None:
        claim = _Claim(host=socket.gethostname(), pid=os.getpid(), expires=datetime.now(UTC) + self._term)
        with self._renewing:
            storage.write_json(self._path, claim.model_dump(mode="json"))

    def _beat(self, released: threading.Event) -> None:
        while not released.wait(self._term.total_seconds() / _BEATS_PER_TERM):
            try:
                self.check()
                self._renew()
            except InputError:
                return
            except Exception as error:  # each store has its own, and the next beat may get through
                log.warning("Could not renew the lock in %s: %s", self._folder, error)


def check_free(folder: UPath) -> None:
    for name in _claim_names(folder):
        if claim := _live_claim(folder / name):
            raise InputError(
                f"Another run holds the lock in {folder}: process {claim.pid} on {claim.host}. "
                f"If it has died, its lock expires at {claim.expires:%Y-%m-%d %H:%M:%S} UTC."
            )


def _claim_names(folder: UPath) -> list[str]:
    return list(filter(_CLAIM_NAME.fullmatch, storage.names(folder)))


def _live_claim(path: UPath) -> _Claim | None:
    try:
        claim = _Claim.model_validate_json(path.read_bytes())
    except (FileNotFoundError, ValidationError):
        return None
    return claim if claim.expires > datetime.now(UTC) and not _died_here(path.name, claim) else None


def _witness(claim_name: str) -> Path:
    """A local file, which the system unlocks when its process dies. A process id can be reused, or a container's."""
    return Path(tempfile.gettempdir(), f"mcn-{claim_name}.lock")


def _died_here(claim_name: str, claim: _Claim) -> bool:
    witness = _witness(claim_name)
    if claim.host == socket.gethostname() and witness.exists():
        with suppress(OSError), FileLock(witness, timeout=0):
            return True
    return False
