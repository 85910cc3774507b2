"""Options that several commands take."""

import functools
from collections.abc import Callable
from typing import Any

import click

from mcn_lib.files import storage

Overrides = tuple[str, ...]
_Command = Callable[..., Any]

posts_option = click.option("--posts", required=True, metavar="PATH", help="A file, folder or glob of posts.")
model_option = click.option("--model", required=True, metavar="MODEL", help="A model folder.")
out_option = click.option("--out", required=True, metavar="DIR", help="The folder to write.")
encoding_option = click.option("--encoding", metavar="NAME", help="Of the input, if it is not UTF-8.")
terminology_option = click.option(
    "--terminology",
    default="hpo-plus",
    metavar="T",
    help="A terminology's file or folder, `hpo`, or `hpo-plus` (the default).",
)


def config_options(command: Callable[..., Any]) -> Callable[..., Any]:
    file = click.option("--config", "config_file", metavar="FILE", help="A YAML file of settings.")
    overrides = click.option(
        "--set", "overrides", multiple=True, metavar="KEY=VALUE", help="Change one setting."
    )
    return file(overrides(command))


def _file_option(name: str, setting: str, help: str) -> Callable[[_Command], _Command]:
    """It goes above `config_options`, and stands for `--set SETTING=PATH`."""

    def decorate(command: _Command) -> _Command:
        @click.option(f"--{name}", metavar="PATH", help=help)
        @functools.wraps(command)
        def with_file(overrides: Overrides, **options: Any) -> Any:
            if (file := options.pop(name)) is not None:
                overrides = (*overrides, f"{setting}={storage.locate(file)}")
            return command(overrides=overrides, **options)

        return with_file

    return decorate


labels_option = _file_option(
    "labels", "labels.file", "Labelled phrases, to learn from and to calibrate scores on."
)
expected_option = _file_option(
    "expected", "report.expected", "The drugs' labels, or a table of their expected reactions."
)
