"""File formats: delimited text, Parquet, spreadsheets, ARFF, KEEL, LIBSVM and OpenML."""

import re
from pathlib import Path

import imbcore
from imbcore_formats import arff, delimited, libsvm, openml, parquet, spreadsheets
from imbcore_formats.streams import unpacked
from imbcore_tables import Format, RawTable, ReadOptions

BEGINNINGS = {
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": spreadsheets.read,
    rb"PAR1\x15": parquet.read,
    rb"(?i)(\xef\xbb\xbf)?(\s|%.*)*+@(relation|attribute)\s": arff.read,
    rb"(\s|#.*)*+[-+]?[\d.]+([ \t]+qid:\d+)?( +\d+:[-+.\deE]+)++ *([#\r\n]|\d*:?$)": libsvm.read,
}


def read_any(path: Path, options: ReadOptions) -> RawTable:
    """Files of every format are named .csv, .dat, .txt or .zip. What does not begin as another is delimited text."""
    with unpacked(path) as file:
        start = file.read(1 << 16)
    read = next((read for beginning, read in BEGINNINGS.items() if re.match(beginning, start)), delimited.read)
    return delimited.read(path, options) if read is libsvm.read and options.separator else read(path, options)


@imbcore.hookimpl
def imbcore_formats() -> list[Format]:
    return [
        Format("csv", read_any, delimited.write_csv, is_text=True),
        Format("tsv", read_any, delimited.write_tsv, is_text=True),
        Format("dat", read_any, is_text=True),
        Format("parquet", parquet.read, parquet.write, is_typed=True),
        Format("xlsx", spreadsheets.read, spreadsheets.write),
        *(Format(suffix, spreadsheets.read) for suffix in ("xlsm", "xls", "ods")),
        Format("arff", arff.read, is_text=True),
        *(Format(suffix, libsvm.read, is_typed=True) for suffix in ("libsvm", "svm", "svmlight")),
        Format("openml", openml.read),
    ]
