"""`mcn review --cases`: the line listing, with columns to fill in."""

import logging
from collections.abc import Iterator
from typing import Any

from pyspark.sql import DataFrame
from upath import UPath

from mcn_lib.errors import InputError
from mcn_lib.reporting.cases.listing import line_listing
from mcn_lib.reporting.review.case_cells import check_of
from mcn_lib.reporting.review.case_sheet import ANSWERS
from mcn_lib.reporting.review.sheet import check_new_sheet
from mcn_lib.reporting.spreadsheets import write_rows
from mcn_lib.reporting.study import Study
from mcn_lib.scoring.case_decisions import read_case_decisions

log = logging.getLogger("mcn")

MOST_CASES = 100_000

_TO_FILL = ("decision", "reason", "reviewer")


def write_case_review(study: Study, cases: DataFrame, path: UPath) -> int:
    check_new_sheet(path)
    if (count := cases.count()) > MOST_CASES:
        raise InputError(
            f"A review sheet holds {MOST_CASES:,} cases, and these are {count:,}. "
            "Choose fewer with --drug, --serious or --since."
        )
    table = line_listing(study, cases, "wording").withColumnRenamed("reviewer", "reviewed_by")
    shown, histories = table.columns[:-1], read_case_decisions(study.out)[1].cases

    def rows() -> Iterator[list[Any]]:
        for row in table.toLocalIterator():
            check = check_of(row.wording, len(histories.get(row.case_id, ())), row.asDict())
            yield [*[""] * len(_TO_FILL), *row[:-1], check]

    write_rows(path, [*_TO_FILL, *shown, "check"], rows(), choices={"decision": ANSWERS})
    log.info("%s: %s cases to review", path, f"{count:,}")
    return count
