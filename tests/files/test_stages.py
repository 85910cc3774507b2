import pytest

from mcn_lib import InputError
from mcn_lib.files import storage
from mcn_lib.files.stages import Workspace


@pytest.fixture
def workspace(tmp_path):
    return Workspace(storage.locate(tmp_path), "terms")


def write_one_more(folder):
    found = len(list(folder.glob("part*")))
    (folder / f"part{found}").write_text("")
    return {"found": found}


def fail(folder):
    write_one_more(folder)
    raise OSError("disk full")


def test_a_stage_runs_again_only_when_its_inputs_change_or_its_files_are_gone(workspace):
    assert [workspace.run("a", [n], write_one_more).reused for n in (1, 1, 2, 2)] == [
        False,
        True,
        False,
        True,
    ]
    (workspace.root / "a/part0").unlink()
    assert not workspace.run("a", [2], write_one_more).reused


@pytest.mark.parametrize(("resumable", "inputs", "found"), [(False, 1, 0), (True, 1, 1), (True, 2, 0)])
def test_only_an_unchanged_resumable_stage_sees_a_failed_try(workspace, resumable, inputs, found):
    with pytest.raises(OSError, match="disk full"):
        workspace.run("a", [1], fail, resumable=resumable)
    assert workspace.run("a", [inputs], write_one_more, resumable=resumable).counts == {"found": found}


def test_the_folders_that_outlast_a_deleted_run_are_not_in_the_way(workspace):
    storage.make_folder(workspace.root / "a/network")
    assert workspace.run("a", [1], write_one_more).counts == {"found": 0}


def test_a_folder_of_the_users_is_never_emptied(workspace):
    (storage.make_folder(workspace.root / "targets") / "sales.csv").write_text("mine")
    with pytest.raises(InputError, match="not written by mcn"):
        workspace.run("targets", [], write_one_more)
    assert (workspace.root / "targets/sales.csv").read_text() == "mine"


def test_a_stage_of_another_terminology_is_not_built_on(workspace):
    workspace.run("a", [], write_one_more)
    assert workspace.finished("a", "mcn a").counts == {"found": 0}
    with pytest.raises(InputError, match="First run `mcn a`"):
        Workspace(workspace.root, "other terms").finished("a", "mcn a")


def test_a_stage_that_a_failed_run_left_behind_is_not_built_on(workspace):
    workspace.run("mining/posts", ["monday"], write_one_more)
    workspace.run("mining/pairs", ["monday"], write_one_more)
    with pytest.raises(OSError, match="disk full"):
        workspace.run("mining/posts", ["tuesday"], fail)
    with pytest.raises(InputError, match="no current mining/pairs"):
        workspace.finished("mining/pairs", "mcn mine")
