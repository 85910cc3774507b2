"""`mcn digest`: what the latest runs changed."""

from collections.abc import Sequence

from upath import UPath

from mcn_lib.files import storage
from mcn_lib.reporting.destinations import check_digest
from mcn_lib.reporting.digest.changes import read_changes
from mcn_lib.reporting.digest.formats import FORMATS
from mcn_lib.reporting.digest.memory import Memory
from mcn_lib.reporting.study import Study
from mcn_lib.spark.progress import watch


def write_digest(study: Study, paths: Sequence[UPath], since: int | None) -> str:
    for path in paths:
        check_digest(path)
    memory = Memory(study)
    since = memory.last_told() if since is None else study.checked_run(since)
    with watch(study.spark, "comparing runs"):
        digest, seen = read_changes(study, since, memory.recall(since))
        for path in paths:
            storage.make_folder(path.parent)
            with storage.replacing(path) as stream:
                stream.write(FORMATS[path.suffix.lower()](digest).encode())
        memory.note(seen)
    return digest.summary
