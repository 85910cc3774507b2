"""The commands of the nightly job."""

import click

from mcn_lib.api import jobs as api
from mcn_lib.cli.options import Overrides, config_options, model_option, out_option
from mcn_lib.cli.session import command_session
from mcn_lib.config import load_config
from mcn_lib.files import storage
from mcn_lib.normalizer.manifest import read_manifest
from mcn_lib.preflight import check_posts
from mcn_lib.scoring.checks import check_compactable, check_scorable


@click.command()
@model_option
@click.option("--posts", metavar="PATH", help="A file, folder or glob of posts. Optional when rescoring.")
@out_option
@config_options
def score(model: str, posts: str | None, out: str, config_file: str | None, overrides: Overrides) -> None:
    """Find the mentions in new and changed posts. Writes DIR/mentions."""
    config = load_config(config_file, overrides)
    read_manifest(storage.locate(model))
    check_scorable(posts, storage.locate(out), config.scoring)
    if posts is not None:
        check_posts(posts, config)
    with command_session(config, "score") as spark:
        api.score(spark, model, posts, out, config)


@click.command()
@click.option("--out", required=True, metavar="DIR", help="The output of `mcn score`.")
@config_options
def compact(out: str, config_file: str | None, overrides: Overrides) -> None:
    """Drop what is superseded from DIR, and repair its tables."""
    config = load_config(config_file, overrides)
    check_compactable(storage.locate(out), config.scoring)
    with command_session(config, "compact") as spark:
        api.compact(spark, out, config)


COMMANDS = (score, compact)
