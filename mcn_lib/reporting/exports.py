"""A DataFrame as a file."""

from datetime import datetime, timedelta
from typing import Any

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, MapType, StructField, StructType, TimestampType
from upath import UPath

from mcn_lib.errors import InputError
from mcn_lib.files import storage
from mcn_lib.reporting.destinations import exporting
from mcn_lib.reporting.spreadsheets import MOST_XLSX_ROWS, write_rows

_EPOCH = datetime(1970, 1, 1)


def write_table(table: DataFrame, path: UPath, guard_formulas: bool) -> None:
    """Spark writes Parquet. A spreadsheet's rows pass through the driver, one partition at a time."""
    with exporting(path) as draft:
        if path.suffix.lower() == ".parquet":
            # Made here, so that a place that cannot be written is found before Spark's job.
            table.write.mode("append").parquet(storage.spark_uri(storage.make_folder(draft)))
            storage.written_parquet(draft)
        elif path.suffix.lower() == ".xlsx" and (rows := table.count()) > MOST_XLSX_ROWS:
            raise InputError(
                f"Cannot write {path}: a workbook holds {MOST_XLSX_ROWS:,} rows, and this table has {rows:,}. "
                "Choose .csv or .parquet."
            )
        else:
            _write_spreadsheet(table, draft, guard_formulas)


def _write_spreadsheet(table: DataFrame, path: UPath, guard_formulas: bool) -> None:
    is_time = [isinstance(field.dataType, TimestampType) for field in table.schema]
    flat = table.select(*map(_flat, table.schema)).toLocalIterator()
    write_rows(path, table.columns, (list(map(_value, row, is_time)) for row in flat), guard_formulas)


def _flat(field: StructField) -> Column:
    """Times travel as numbers, since Spark would give them in the driver's zone."""
    name = f"`{field.name.replace('`', '``')}`"
    if isinstance(field.dataType, ArrayType | MapType | StructType):
        return F.to_json(name)
    return F.expr(f"unix_micros({name})") if isinstance(field.dataType, TimestampType) else F.col(name)


def _value(value: Any, is_time: bool) -> Any:
    return _EPOCH + timedelta(microseconds=value) if is_time and value is not None else value
