"""The two ways in which stored things are committed. Wherever a write is cut short, readers see a whole version."""

import json
import re
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

from upath import UPath

from mcn_lib.files import storage

MANIFEST_FILE = "manifest.json"

_OWN_NAMES = re.compile(rf"files-[0-9a-f]{{32}}|\.{MANIFEST_FILE}\.[0-9a-f]{{32}}")
_NUMBERED = re.compile(r"\d{8}\.json")


def replace_folder(folder: UPath, local: Path, manifest: Callable[[str], dict[str, Any]]) -> None:
    """The files go into a new subfolder, and then the manifest, which is given that name, is replaced."""
    name = f"files-{uuid.uuid4().hex}"
    storage.upload(local, folder / name)
    storage.write_json(folder / MANIFEST_FILE, manifest(name))
    for path in list(folder.iterdir()):
        if _OWN_NAMES.fullmatch(path.name) and path.name != name:
            storage.remove(path)


def holds_only_leftovers(folder: UPath) -> bool:
    """Whether all that is there, if anything, is from a `replace_folder` that was cut short."""
    return not storage.is_taken_by_a_file(folder) and all(map(_OWN_NAMES.fullmatch, storage.names(folder)))


class Journal:
    """Numbered JSON files, of which the last stands. Of two writers that start from one number, only one commits."""

    def __init__(self, folder: UPath) -> None:
        self.folder = folder

    def path(self, number: int) -> UPath:
        return self.folder / f"{number:08}.json"

    def last_number(self) -> int:
        """0 if there is no file."""
        names = filter(_NUMBERED.fullmatch, storage.names(self.folder))
        return max((int(name.removesuffix(".json")) for name in names), default=0)

    def read(self, number: int) -> Any:
        return json.loads(self.path(number).read_bytes())

    def append(self, after: int, content: str) -> None:
        """Raises FileExistsError if `after` is no longer the last."""
        # The file that would be in the way may have been swept.
        if self.last_number() != after:
            raise FileExistsError(str(self.path(after + 1)))
        storage.make_folder(self.folder)
        storage.create(self.path(after + 1), content.encode())
