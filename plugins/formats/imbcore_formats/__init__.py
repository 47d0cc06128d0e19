"""File formats: delimited text, Parquet, spreadsheets, ARFF, KEEL and OpenML."""

import imbcore
from imbcore_formats import arff, delimited, openml, parquet, spreadsheets
from imbcore_tables import Format


@imbcore.hookimpl
def imbcore_formats() -> list[Format]:
    return [
        Format("csv", delimited.read, delimited.write_csv, is_text=True),
        Format("tsv", delimited.read, delimited.write_tsv, is_text=True),
        Format("parquet", parquet.read, parquet.write, is_typed=True),
        Format("xlsx", spreadsheets.read, spreadsheets.write),
        *(Format(suffix, spreadsheets.read) for suffix in ("xlsm", "xls", "ods")),
        Format("arff", arff.read, is_text=True),
        Format("dat", arff.read_if_declared, is_text=True),
        Format("openml", openml.read),
    ]
