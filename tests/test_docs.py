"""The docs' Python examples, run as they are written, and the commands and settings that they name."""

import json
import re
import shlex
import shutil
from pathlib import Path

import click
import pandas as pd
import pytest

import mcn_lib
from mcn_lib.api import jobs
from mcn_lib.cli import mcn
from mcn_lib.config import Config, config_keys, load_config

ROOT = Path(__file__).parent.parent
PAGES = {page.name: page.read_text() for page in (ROOT / "README.md", *ROOT.glob("docs/*.md"))}
EXAMPLES = {
    name: code
    for name, text in PAGES.items()
    if (code := re.findall(r"```python\n(.*?)```", text, re.DOTALL))
}
TONIGHT = [
    {"drug": "Abilify", "date": f"2024-05-0{n}", "text": f"Day {n}. It gave me nausea."} for n in (1, 2, 3)
]


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", "".join(PAGES.values()), re.DOTALL)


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
    assert pages.keys() >= {"usage.md", "notebooks.md"}
    assert pages["usage.md"]["model"] == str(folder / "out/model")
    assert list(pd.read_parquet(folder / "out/scores/mentions").name) == ["Nausea"] * 3
    assert "It gave me " in (folder / "out/report.html").read_text()
    assert (folder / "out/pipeline/metadata").exists()
    assert "Run 1" in (folder / "out/digest.html").read_text()
    assert list(pd.read_excel(folder / "out/signals.xlsx").name) == ["Nausea"]


def test_every_example_command_has_the_options_that_it_needs():
    lines = re.findall(r"(?m)(?:^|\| )mcn ([a-z]+\b.*)", "".join(blocks("bash")).replace("\\\n", " "))
    assert len(lines) > 20
    for line in lines:
        command, arguments = mcn, shlex.split(line, comments=True)
        while isinstance(command, click.Group):
            command = command.get_command(None, arguments.pop(0))
        options = command.make_context(line, arguments).params
        load_config(overrides=options.get("overrides", ()))


def test_every_example_of_a_config_file_is_valid(tmp_path):
    examples = blocks("yaml")
    assert examples
    for example in examples:
        (tmp_path / "a.yaml").write_text(example)
        assert load_config(tmp_path / "a.yaml") != Config()


def test_every_setting_that_is_named_exists():
    # Spark's own settings start as mcn's section does.
    sections = "|".join(Config.model_fields.keys() - {"spark"})
    named = set(re.findall(rf"`((?:{sections})\.\w+)", "".join(PAGES.values())))
    files = {name for name in named if name.endswith((".html", ".json", ".onnx", ".py"))}
    assert len(named) > 20
    assert named - files - {".".join(key.split(".")[:2]) for key, _ in config_keys()} == set()


def test_every_command_is_listed():
    assert [name for name in mcn.list_commands(None) if f"`mcn {name}`" not in PAGES["usage.md"]] == []
