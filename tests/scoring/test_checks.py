import pytest

from mcn_lib import InputError
from mcn_lib.files import storage
from mcn_lib.scoring.checks import check_compactable, check_scorable
from mcn_lib.scoring.settings import ScoringSettings


@pytest.mark.parametrize(
    ("existing", "posts", "settings", "message"),
    [
        ("posts/mine.csv", "/dump.csv", {}, "not written by mcn"),
        ("notes.txt", "{out}/posts/a.csv", {}, "where the output's tables go"),
        ("notes.txt", None, {}, "Give the posts"),
        ("notes.txt", None, {"rescore": True}, "holds no output"),
        ("", "/dump.csv", {}, "is a file"),
    ],
)
def test_a_run_that_cannot_work_is_refused(tmp_path, existing, posts, settings, message):
    out = tmp_path / "out"
    (out / existing).parent.mkdir(parents=True, exist_ok=True)
    (out / existing).write_text("mine")
    with pytest.raises(InputError, match=message):
        check_scorable(posts and posts.format(out=out), storage.locate(out), ScoringSettings(**settings))


def test_tables_keep_their_format(out):
    with pytest.raises(InputError, match=r"Set scoring\.format=parquet"):
        check_compactable(storage.locate(out), ScoringSettings(format="delta"))


def test_delta_names_what_the_session_lacks(score, demo_posts, tmp_path):
    with pytest.raises(InputError, match=r"io\.delta:delta-spark"):
        score(demo_posts, tmp_path / "out", format="delta")
    assert not (tmp_path / "out").exists()


def test_the_folders_that_outlast_deleted_scores_are_not_in_the_way(tmp_path):
    for folder in ("_record/manifests", "mentions/_delta_log", "posts", "rejected", "runs"):
        (tmp_path / folder).mkdir(parents=True)
    check_scorable("/dump.csv", out := storage.locate(tmp_path), ScoringSettings())
    (tmp_path / "runs/mine.csv").touch()
    with pytest.raises(InputError, match="runs was not written by mcn"):
        check_scorable("/dump.csv", out, ScoringSettings())
