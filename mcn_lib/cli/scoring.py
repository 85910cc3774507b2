"""The commands of the nightly job."""

import click

from mcn_lib.api import jobs as api
from mcn_lib.cli.options import Overrides, config_options, model_option, out_option
from mcn_lib.cli.session import command_session
from mcn_lib.config import load_config
from mcn_lib.files import storage
from mcn_lib.normalizer.manifest import read_manifest
from mcn_lib.preflight import check_posts
from mcn_lib.scoring.checks import Erasure, check_compactable, check_erasable, check_scorable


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


@click.command()
@click.option("--out", required=True, metavar="DIR", help="The output of `mcn score`.")
@click.option("--post", "post_ids", multiple=True, metavar="ID", help="A post's id. It may be repeated.")
@click.option(
    "--author", "authors", multiple=True, metavar="NAME", help="As the dumps give it. It may be repeated."
)
@click.option("--site", help="Needed where several sites have the id. Unset: an author goes from every site.")
@config_options
def erase(
    out: str,
    post_ids: tuple[str, ...],
    authors: tuple[str, ...],
    site: str | None,
    config_file: str | None,
    overrides: Overrides,
) -> None:
    """Remove posts or authors from DIR, so that no dump can bring them back."""
    config = load_config(config_file, overrides)
    check_erasable(storage.locate(out), Erasure(post_ids, authors, site), config.scoring)
    with command_session(config, "erase") as spark:
        api.erase(spark, out, post_ids, authors, site, config)


COMMANDS = (score, compact, erase)
