"""`mcn export`."""

from typing import Any, get_args

import click
from upath import UPath

from mcn_lib.api import jobs as api
from mcn_lib.cli.options import Overrides, config_options, expected_option, model_option
from mcn_lib.cli.results import (
    drug_option,
    open_results,
    scores_option,
    serious_option,
    sheet_option,
    since_option,
)
from mcn_lib.config import load_config
from mcn_lib.files import storage
from mcn_lib.reporting import vocabulary as lay
from mcn_lib.reporting.destinations import SPREADSHEETS, check_export, exporting
from mcn_lib.reporting.review import sheet
from mcn_lib.reporting.settings import GROUPINGS, TREND_GROUPINGS, groupings
from mcn_lib.reporting.spreadsheets import write_rows
from mcn_lib.tagging.labels import Role

table_option = click.option(
    "--out", required=True, metavar="FILE", help="A .csv, .xlsx or .parquet to write."
)
role_option = click.option("--role", type=click.Choice(get_args(Role)), help="Only links with this role.")
roll_up_option = click.option("--roll-up", is_flag=True, help="Count a post for the broader concepts too.")
grouped_option = click.option("--grouped", is_flag=True, help="Count related concepts together.")
by_option = click.option(
    "--by",
    multiple=True,
    metavar="COLUMNS",
    help=f"Split by some of {', '.join(GROUPINGS)}, as in drug,month.",
)


@click.group()
def export() -> None:
    """Write a table as a file."""


@export.command()
@scores_option
@table_option
@drug_option
@roll_up_option
@grouped_option
@expected_option
@config_options
def signals(**options: Any) -> None:
    """For each drug and reaction, whether it is reported out of proportion, serious, and on the label."""
    _export("signals", **options)


@export.command()
@scores_option
@table_option
@drug_option
@serious_option
@since_option
@expected_option
@config_options
def cases(**options: Any) -> None:
    """A line listing, with a row for each post and drug."""
    _export("cases", **options)


@export.command()
@scores_option
@table_option
@drug_option
@config_options
def stops(**options: Any) -> None:
    """Why people stopped each drug."""
    _export("stops", **options)


@export.command()
@scores_option
@table_option
@config_options
def drugs(**options: Any) -> None:
    """Each name that posts give a drug, with what it was taken for and how."""
    _export("drugs", **options)


@export.command()
@scores_option
@table_option
@by_option
@drug_option
@role_option
@roll_up_option
@grouped_option
@config_options
def counts(by: tuple[str, ...], **options: Any) -> None:
    """Posts and authors for each concept, with denominators and intervals."""
    _export("counts", by=groupings(by, GROUPINGS), **options)


@export.command()
@scores_option
@table_option
@by_option
@drug_option
@role_option
@roll_up_option
@grouped_option
@config_options
def trends(by: tuple[str, ...], **options: Any) -> None:
    """How each concept's share of posts changes in a year. It cannot be split by month or role."""
    _export("trends", by=groupings(by, TREND_GROUPINGS), **options)


@export.command("odds-ratios")
@scores_option
@table_option
@drug_option
@click.option("--role", type=click.Choice([*get_args(Role), "any"]), default="reaction", show_default=True)
@roll_up_option
@config_options
def odds_ratios(role: str, **options: Any) -> None:
    """Reporting odds ratios for each drug and concept."""
    _export("odds_ratios", role=None if role == "any" else role, **options)


@export.command()
@scores_option
@table_option
@drug_option
@role_option
@config_options
def links(**options: Any) -> None:
    """Each mention that counts, with its drug, role, sentence and post."""
    _export("links", **options)


@export.command()
@scores_option
@click.option("--out", required=True, metavar="DIR", help="The folder to write.")
@click.option(
    "--format", "suffix", type=click.Choice(["parquet", "csv", "xlsx"]), default="csv", show_default=True
)
@config_options
def omop(scores: str, out: str, suffix: str, config_file: str | None, overrides: Overrides) -> None:
    """PERSON, NOTE and NOTE_NLP of the OMOP CDM 5.4."""
    config = load_config(config_file, overrides)
    names = ("person", "note", "note_nlp", "note_post")
    paths = {name: storage.locate(out) / f"{name}.{suffix}" for name in names}
    # All first, since a table's rows refer to those of the same export.
    for path in paths.values():
        check_export(path)
    with open_results("export", scores, config) as results:
        for name, table in results.omop().items():
            click.echo(api.export(table, paths[name], config))


@export.command()
@model_option
@sheet_option
@config_options
def vocabulary(model: str, out: str, config_file: str | None, overrides: Overrides) -> None:
    """The lay phrases that a model has mined, with their concepts."""
    config, path = load_config(config_file, overrides), _sheet(out)
    rows = list(lay.vocabulary(storage.locate(model), config.normalizer))
    with exporting(path) as draft:
        write_rows(draft, lay.COLUMNS, rows, config.report.guard_formulas)
    click.echo(path)


@export.command()
@scores_option
@sheet_option
@config_options
def labels(scores: str, out: str, config_file: str | None, overrides: Overrides) -> None:
    """The accepted and corrected phrases of reviews, for `--labels`."""
    config, path = load_config(config_file, overrides), _sheet(out)
    rows = sheet.labels(storage.locate(scores))
    with exporting(path) as draft:
        write_rows(draft, ("phrase", "concept_id"), rows, config.report.guard_formulas)
    click.echo(path)


def _sheet(out: str) -> UPath:
    check_export(path := storage.locate(out), SPREADSHEETS)
    return path


def _export(
    table: str, scores: str, out: str, config_file: str | None, overrides: Overrides, **choices: Any
) -> None:
    config = load_config(config_file, overrides)
    check_export(storage.locate(out))
    with open_results("export", scores, config) as results:
        click.echo(api.export(getattr(results, table)(**choices), out, config))
    click.echo("These figures show co-occurrence in forum text, not cause.", err=True)


COMMANDS = (export,)
