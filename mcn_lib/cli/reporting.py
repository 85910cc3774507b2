"""The commands that lead from scored posts to answers, and back."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any, get_args

import click
from upath import UPath

from mcn_lib.api import jobs as api
from mcn_lib.cli.options import Overrides, config_options, encoding_option, model_option
from mcn_lib.cli.session import command_session
from mcn_lib.config import Config, load_config
from mcn_lib.files import storage
from mcn_lib.normalizer.manifest import read_manifest
from mcn_lib.reporting import vocabulary as lay
from mcn_lib.reporting.destinations import SPREADSHEETS, check_export, check_report, exporting
from mcn_lib.reporting.hierarchy import watch_list
from mcn_lib.reporting.review import sheet
from mcn_lib.reporting.settings import GROUPINGS, TREND_GROUPINGS, groupings
from mcn_lib.reporting.spreadsheets import write_rows
from mcn_lib.scoring.concepts import read_output
from mcn_lib.tagging.labels import Role

if TYPE_CHECKING:
    from mcn_lib import Results

scores_option = click.option("--scores", required=True, metavar="DIR", help="The output of `mcn score`.")
table_option = click.option(
    "--out", required=True, metavar="FILE", help="A .csv, .xlsx or .parquet to write."
)
sheet_option = click.option("--out", required=True, metavar="FILE", help="A .xlsx or .csv to write.")
drug_option = click.option("--drug", metavar="NAME", help="Only this drug, by brand or ingredient.")
role_option = click.option("--role", type=click.Choice(get_args(Role)), help="Only links with this role.")
roll_up_option = click.option("--roll-up", is_flag=True, help="Count a post for the broader concepts too.")
by_option = click.option(
    "--by",
    multiple=True,
    metavar="COLUMNS",
    help=f"Split by some of {', '.join(GROUPINGS)}, as in drug,month.",
)


@click.command()
@scores_option
@click.option("--out", required=True, metavar="FILE", help="The .html file to write.")
@click.option(
    "--drug", "drugs", multiple=True, metavar="NAME", help="A drug to offer. The page opens on the first."
)
@click.option("--watch", metavar="FILE", help="Concepts that show from a single post, one a line.")
@click.option("--no-text", is_flag=True, help="Leave out patients' text and forums' names, for sharing.")
@config_options
def report(
    scores: str,
    out: str,
    drugs: tuple[str, ...],
    watch: str | None,
    no_text: bool,
    config_file: str | None,
    overrides: Overrides,
) -> None:
    """Write one HTML page of top concepts, trends, drugs and the health of recent runs."""
    config = load_config(config_file, overrides)
    chosen: dict[str, Any] = {"drugs": list(drugs)} if drugs else {}
    chosen |= ({"watch_file": watch} if watch is not None else {}) | ({"text": False} if no_text else {})
    config = config.model_copy(update={"report": config.report.model_copy(update=chosen)})
    check_report(storage.locate(out))
    with _results("report", scores, config) as results:
        click.echo(f"Report: {results.write_report(out)}")


@click.command()
@scores_option
@model_option
@sheet_option
@config_options
def review(scores: str, model: str, out: str, config_file: str | None, overrides: Overrides) -> None:
    """Write the commonest uncertain phrases as a spreadsheet, to fill in for `mcn decide`."""
    config = load_config(config_file, overrides)
    read_manifest(storage.locate(model))
    sheet.check_new_sheet(storage.locate(out))
    with _results("review", scores, config) as results:
        results.write_review(model, out)


@click.command()
@scores_option
@click.argument("file")
@encoding_option
@config_options
def decide(
    scores: str, file: str, encoding: str | None, config_file: str | None, overrides: Overrides
) -> None:
    """Store the decisions of a review sheet. They apply from the next `mcn score`."""
    load_config(config_file, overrides)
    counts = api.decide(scores, file, encoding)
    given = ", ".join(f"{answer} {counts[answer]:,}" for answer in sheet.ANSWERS)
    click.echo(f"Read: {given}. Stored in all: {counts['stored']:,}. They apply from the next mcn score.")


@click.group()
def export() -> None:
    """Write a table as a file."""


@export.command()
@scores_option
@table_option
@by_option
@drug_option
@role_option
@roll_up_option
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
    with _results("export", scores, config) as results:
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
    with _results("export", scores, config) as results:
        click.echo(api.export(getattr(results, table)(**choices), out, config))
    click.echo("These figures show co-occurrence in forum text, not cause.", err=True)


@contextmanager
def _results(command: str, scores: str, config: Config) -> Iterator["Results"]:
    """A wrong folder or watch list is reported before Spark starts."""
    watch_list(*read_output(storage.locate(scores)), config.report)
    with command_session(config, command) as spark:
        from mcn_lib import Results

        with closing(Results.load(spark, scores, config)) as results:
            yield results


COMMANDS = (report, review, decide, export)
