"""Stand-ins that refuse what Databricks' documentation says that it refuses."""

import errno
import io
import tomllib
from pathlib import Path

import openpyxl
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from pyspark import TaskContext
from ruamel.yaml import YAML

from mcn_lib import Normalizer
from mcn_lib.files import storage
from mcn_lib.normalizer import frames
from mcn_lib.reporting.spreadsheets import write_rows

ROOT = Path(__file__).parents[2]


class VolumeFile(io.FileIO):
    """It may seek, but writes only at its end."""

    def write(self, content):
        if self.tell() != Path(self.name).stat().st_size:
            raise OSError(errno.EOPNOTSUPP, "Operation not supported")
        return super().write(content)


def test_a_workbook_is_written_to_a_volume(tmp_path, monkeypatch):
    path = storage.locate(tmp_path / "counts.xlsx")
    with monkeypatch.context() as patch:
        patch.setattr(type(path), "open", lambda self, mode: VolumeFile(self.path, mode))
        with pytest.raises(OSError, match="not supported"), path.open("wb") as stream:
            openpyxl.Workbook().save(stream)
        write_rows(path, ["name", "posts"], [["Rash", 3]])
    assert list(openpyxl.load_workbook(path).active.values) == [("name", "posts"), ("Rash", 3)]


@pytest.mark.parametrize("context", [None, TaskContext._getOrCreate], ids=["absent", "empty"])
def test_a_udf_that_is_told_nothing_of_its_task_scores_on_one_core(indexed_model, monkeypatch, context):
    monkeypatch.setattr(TaskContext, "_taskContext", None)
    if context:
        context()
    frames._worker_normalizer.cache_clear()
    [[mention]] = frames.mention_rows(
        ["It gave me vertigo"], frames.ModelAddress.of(Normalizer.load(indexed_model))
    )
    assert (mention["name"], frames._task_hardware()) == ("Vertigo", (1, None))


def test_the_bundle_pins_each_dependency_at_a_version_that_mcn_takes():
    [task] = YAML(typ="safe").load(ROOT / "databricks.yml")["resources"]["jobs"]["nightly"]["tasks"]
    lines = (ROOT / task["libraries"][0]["requirements"]).read_text().splitlines()
    listed = [Requirement(line) for line in lines if line and not line.startswith("#")]
    pins = {canonicalize_name(pin.name): next(iter(pin.specifier)).version for pin in listed}
    for needed in map(
        Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    ):
        assert pins[canonicalize_name(needed.name)] in needed.specifier, needed
