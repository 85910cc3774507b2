"""The record that the tables derive from: files that never change, and the manifests that commit them.

Writing manifest N is the one step that changes the results. It fails if N exists, so of two runs that
started from N - 1 only one commits. Files meant for version N are swept only after N is committed, when
no run can still commit them.
"""

import re
import uuid
from collections.abc import Iterable
from pathlib import PurePosixPath

from upath import UPath

from mcn_lib.errors import InputError
from mcn_lib.files import storage
from mcn_lib.files.versions import Journal
from mcn_lib.scoring.manifest import FORMAT_VERSION, Files, Manifest

_VERSION_IN_NAME = re.compile(r"\.?(\d{8})[.-]")
_HIDDEN_FROM_SPARK = re.compile(r"(^|/)[._]")


class Record:
    def __init__(self, out: UPath) -> None:
        self.folder = out / "_record"
        self.locks = self.folder / "locks"
        self._manifests = Journal(self.folder / "manifests")
        self._files = self.folder / "files"

    def latest(self) -> Manifest:
        if not (number := self._manifests.last_number()):
            return Manifest()
        path = self._manifests.path(number)
        try:
            fields = self._manifests.read(number)
            if fields["format_version"] <= FORMAT_VERSION:
                return Manifest.model_validate(fields)
        except FileNotFoundError as error:
            raise InputError(f"Another run is changing {self.folder.parent}.") from error
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"{path} is damaged. Restore it, or choose another --out.") from error
        raise InputError(f"{self.folder.parent} was written by a newer mcn. Upgrade mcn.")

    def check_whole(self, manifest: Manifest) -> None:
        present = storage.contents(self._files)
        for name, size in manifest.files().items():
            if present.get(name) != size:
                raise InputError(
                    f"{self._files / name} is missing or cut short. Restore it, or choose another --out."
                )

    def paths(self, groups: Iterable[Files]) -> list[UPath]:
        return [self._files / name for files in groups for name in files]

    def new_folder(self, after: Manifest) -> UPath:
        return storage.make_folder(self._files) / f"{after.version + 1:08}-{uuid.uuid4().hex[:12]}"

    def files_in(self, folder: UPath) -> Files:
        """The Parquet that Spark has just written there. A task that lost to its retry may still be writing."""
        prefix = folder.path.removeprefix(f"{self._files.path}/")
        found = storage.contents(folder)
        return {
            f"{prefix}/{name}": size
            for name, size in found.items()
            if size and name.endswith(".parquet") and not _HIDDEN_FROM_SPARK.search(name)
        }

    def files_by_part(self, folder: UPath) -> dict[int, Files]:
        """The same, after `write_parts`, which makes one file for each part."""
        parts: dict[int, Files] = {}
        for name, size in self.files_in(folder).items():
            part = int(PurePosixPath(name).parent.name.removeprefix("part="))
            # Some stores leave a failed task's file in place, and its rows would count twice.
            if part in parts:
                raise InputError(
                    f"A Spark task was retried, and left a second file in {folder}. Run it again."
                )
            parts[part] = {name: size}
        return parts

    def commit(self, before: Manifest, after: Manifest) -> Manifest:
        after = after.model_copy(update={"version": before.version + 1})
        new_files = map(PurePosixPath, after.files().keys() - before.files().keys())
        storage.flush({self._files / path for file in new_files for path in (file, *file.parents)})
        try:
            self._manifests.append(before.version, after.model_dump_json(indent=1))
        except FileExistsError:
            raise InputError(
                f"Another run changed {self.folder.parent} during this one, which saved nothing. Run it again."
            ) from None
        return after

    def sweep(self, manifest: Manifest) -> None:
        """Remove replaced files, and so all superseded and deleted text, and what dead runs have left."""
        files = list(map(PurePosixPath, manifest.files()))
        folders = {folder for file in files for folder in file.parents} | {PurePosixPath()}
        leaves = {file.parent for file in files}
        for name in storage.contents(self._files):
            path = PurePosixPath(name)
            is_unused = path not in folders and path.parent in folders and path.parent not in leaves
            if is_unused and _is_settled(path.parts[0], manifest):
                storage.remove(self._files / name)
        for name in storage.names(self._manifests.folder):
            if _is_settled(name, manifest) and name != self._manifests.path(manifest.version).name:
                storage.remove(self._manifests.folder / name)


def _is_settled(name: str, manifest: Manifest) -> bool:
    found = _VERSION_IN_NAME.match(name)
    return found is not None and int(found[1]) <= manifest.version
