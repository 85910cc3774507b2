"""What the docs' commands leave in a clone, and what leaves it."""

import re
import shutil
import subprocess
from pathlib import Path

from ruamel.yaml import YAML

ROOT = Path(__file__).parent.parent
# These record how figures were measured, with the paths that were used.
RECORDS = ("results.md", "speed.md")


def test_git_ignores_the_posts_and_results_of_every_documented_command(tmp_path):
    pages = [ROOT / "README.md", *(page for page in ROOT.glob("docs/*.md") if page.name not in RECORDS)]
    blocks = [block for page in pages for block in re.findall(r"```bash\n(.*?)```", page.read_text(), re.S)]
    paths = set(re.findall(r"--(?:out|posts|scores|work|labels) ([a-z][^\s:]*)\s", "".join(blocks)))
    assert {"data/reviews.jsonl.gz", "out/report.html"} <= paths
    paths = {path for path in paths if not path.startswith("mcn_lib/demo/")}
    files = {path if "." in path else f"{path.rstrip('/')}/part" for path in paths}
    shutil.copy(ROOT / ".gitignore", tmp_path)
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    command = ["git", "check-ignore", *files, "tests/data/labels.tsv", "mcn_lib/posts/reading.py"]
    ignored = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert set(ignored.stdout.split()) == files


def test_the_bundle_syncs_only_the_notebooks():
    bundle = YAML(typ="safe").load(ROOT / "databricks.yml")
    assert bundle["sync"] == {"paths": ["notebooks"]}
    for task in bundle["resources"]["jobs"]["nightly"]["tasks"]:
        assert Path(task["notebook_task"]["notebook_path"]).parts[0] == "notebooks"
