"""The docs' Python examples, run as they are written."""

import json
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

import mcn_lib
from mcn_lib.api import jobs
from mcn_lib.config import load_config

ROOT = Path(__file__).parent.parent
EXAMPLES = {
    page.name: blocks
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md"))
    if (blocks := re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL))
}
TONIGHT = [
    {"drug": "Abilify", "date": f"2024-05-0{n}", "text": f"Day {n}. It gave me nausea."} for n in (1, 2, 3)
]


@pytest.fixture(scope="module")
def ran(spark, finished_run, demo_posts, terminology_file, quick, tmp_path_factory):
    """The folder that they ran in, and each page's variables. Later pages use what usage.md wrote.

    The small terminology stands in for HPO, and the quick settings for the defaults, or this would take ten minutes.
    """
    folder, posts = tmp_path_factory.mktemp("docs"), spark.createDataFrame(TONIGHT)
    shutil.copytree(finished_run, folder / "out")
    (folder / "data/dumps").mkdir(parents=True)
    shutil.copy(demo_posts, folder / "data/dumps")
    (folder / "data/tonight.jsonl").write_text("\n".join(map(json.dumps, TONIGHT)))
    load_terminology, pages = jobs.load_terminology, {}
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setattr(
            jobs, "load_terminology", lambda _, settings: load_terminology(terminology_file, settings)
        )
        patch.setattr(jobs, "load_config", lambda config: load_config(config, defaults=quick))
        for page in sorted(EXAMPLES, key=lambda page: page != "usage.md"):
            pages[page] = {"mcn_lib": mcn_lib, "spark": spark, "posts": posts, "posts_df": posts}
            # Spark ML resolves a relative path in the JVM's folder, which does not follow Python's.
            code = "\n".join(EXAMPLES[page]).replace('"out/pipeline"', repr(str(folder / "out/pipeline")))
            exec(compile(code, page, "exec"), pages[page])
    return folder, pages


def test_the_examples_run_and_write_what_they_say(ran):
    folder, pages = ran
    assert pages.keys() >= {"usage.md", "signals.md", "notebooks.md"}
    assert pages["usage.md"]["model"] == str(folder / "out/model")
    assert list(pd.read_parquet(folder / "out/scores/mentions").name) == ["Nausea"] * 3
    assert "It gave me " in (folder / "out/report.html").read_text()
    assert (folder / "out/pipeline/metadata").exists()
