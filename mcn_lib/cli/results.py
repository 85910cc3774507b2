"""The options and the session of the commands that read a scores folder."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any

import click

from mcn_lib.cli.session import command_session
from mcn_lib.config import Config
from mcn_lib.files import storage
from mcn_lib.reporting.drugs import DrugNames
from mcn_lib.reporting.hierarchy import watch_list
from mcn_lib.reporting.lists.names import concept_names
from mcn_lib.reporting.settings import ReportingConfig
from mcn_lib.scoring.concepts import read_output

if TYPE_CHECKING:
    from mcn_lib import Results

scores_option = click.option("--scores", required=True, metavar="DIR", help="The output of `mcn score`.")
sheet_option = click.option("--out", required=True, metavar="FILE", help="A .xlsx or .csv to write.")
drug_option = click.option(
    "--drug",
    multiple=True,
    metavar="NAME",
    help="Only this drug, by brand or ingredient. It may be repeated.",
)
serious_option = click.option("--serious", is_flag=True, help="Only serious cases.")
since_option = click.option(
    "--since", type=int, metavar="RUN", help="Only what came or changed after this run."
)


@contextmanager
def open_results(command: str, scores: str, config: Config) -> Iterator["Results"]:
    """A wrong folder or watch list is reported before Spark starts."""
    out = storage.locate(scores)
    manifest, terminology = read_output(out)
    watch_list(manifest, terminology, config.report)
    # These lists take seconds to load, and so does Java.
    with ThreadPoolExecutor(1) as loader:
        loading: list[Future[Any]] = [loader.submit(concept_names, terminology), loader.submit(DrugNames, {})]
        with command_session(config, command) as spark:
            from mcn_lib import Results
            from mcn_lib.reporting.study import Study

            wait(loading)
            study = Study(spark, out, config.part(ReportingConfig), (manifest, terminology))
            with closing(Results(study)) as results:
                yield results
