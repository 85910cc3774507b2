"""The commands that lead from scored posts to answers, and back."""

from typing import Any

import click

from mcn_lib.api import jobs as api
from mcn_lib.cli.options import Overrides, config_options, encoding_option, expected_option
from mcn_lib.cli.results import (
    drug_option,
    open_results,
    scores_option,
    serious_option,
    sheet_option,
    since_option,
)
from mcn_lib.config import Config, load_config
from mcn_lib.files import storage
from mcn_lib.normalizer.manifest import read_manifest
from mcn_lib.reporting.destinations import check_digest, check_report
from mcn_lib.reporting.review import sheet

no_text_option = click.option(
    "--no-text", is_flag=True, help="Leave out patients' text and forums' names, for sharing."
)


@click.command()
@scores_option
@click.option("--out", required=True, metavar="FILE", help="The .html file to write.")
@click.option("--drug", multiple=True, metavar="NAME", help="A drug to offer. The page opens on the first.")
@click.option("--watch", metavar="FILE", help="Concepts that show from a single post, one a line.")
@no_text_option
@expected_option
@config_options
def report(scores: str, out: str, **options: Any) -> None:
    """Write one HTML page of what needs attention, what people report, and why they stop."""
    config = _config(**options)
    check_report(storage.locate(out))
    with open_results("report", scores, config) as results:
        click.echo(f"Report: {results.write_report(out)}")


@click.command()
@scores_option
@click.option(
    "--out",
    required=True,
    multiple=True,
    metavar="FILE",
    help="A .html, .md or .json to write. It may be repeated.",
)
@click.option(
    "--since",
    type=int,
    metavar="RUN",
    help="Cover the runs after this one. Unset: since the last digest, or all.",
)
@drug_option
@no_text_option
@expected_option
@config_options
def digest(scores: str, out: tuple[str, ...], since: int | None, **options: Any) -> None:
    """Write what is new since the last digest: serious cases, first-ever pairs, signals, and trouble with the input."""
    config = _config(**options)
    for file in out:
        check_digest(storage.locate(file))
    with open_results("digest", scores, config) as results:
        click.echo(results.write_digest(*out, since=since))


@click.command()
@scores_option
@click.option("--model", metavar="MODEL", help="The model that suggests concepts for phrases.")
@sheet_option
@click.option(
    "--cases", is_flag=True, help="List cases, to confirm, correct or dismiss, in place of phrases."
)
@drug_option
@serious_option
@since_option
@config_options
def review(
    scores: str,
    model: str | None,
    out: str,
    cases: bool,
    drug: tuple[str, ...],
    serious: bool,
    since: int | None,
    config_file: str | None,
    overrides: Overrides,
) -> None:
    """Write the commonest uncertain phrases, or cases, as a spreadsheet to fill in for `mcn decide`."""
    config = load_config(config_file, overrides)
    if not cases:
        if model is None or serious or since is not None:
            raise click.UsageError(
                "Give --model for phrases, or --cases. --serious and --since are for cases."
            )
        read_manifest(storage.locate(model))
    sheet.check_new_sheet(storage.locate(out))
    with open_results("review", scores, config) as results:
        if cases or model is None:
            results.write_case_review(out, drug, serious, since)
        else:
            results.write_review(model, out, drug)


@click.command()
@scores_option
@click.argument("file")
@click.option("--reviewer", metavar="NAME", help="Who decided, where the sheet does not say.")
@encoding_option
@config_options
def decide(
    scores: str,
    file: str,
    reviewer: str | None,
    encoding: str | None,
    config_file: str | None,
    overrides: Overrides,
) -> None:
    """Store the decisions of a review sheet. Those on cases apply at once, and on phrases from the next `mcn score`."""
    load_config(config_file, overrides)
    counts = api.decide(scores, file, encoding, reviewer)
    stored, when = counts.pop("stored"), "at once" if "dismiss" in counts else "from the next mcn score"
    given = ", ".join(f"{answer} {count:,}" for answer, count in counts.items())
    click.echo(f"Read: {given}. Stored in all: {stored:,}. They apply {when}.")


def _config(
    config_file: str | None,
    overrides: Overrides,
    drug: tuple[str, ...],
    no_text: bool,
    watch: str | None = None,
) -> Config:
    config = load_config(config_file, overrides)
    chosen: dict[str, Any] = {"drugs": list(drug)} if drug else {}
    chosen |= ({"watch_file": watch} if watch is not None else {}) | ({"text": False} if no_text else {})
    return config.model_copy(update={"report": config.report.model_copy(update=chosen)})


COMMANDS = (report, digest, review, decide)
