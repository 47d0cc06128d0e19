"""`--table`. CSV has a row per data set and method, for programs. Markdown and LaTeX have the table for a paper."""

import re
from pathlib import Path
from typing import Any

import polars as pl

from imbcore import ImbcoreError
from imbcore.cli import terminal
from imbcore.storage import replacing
from imbcore_compare.tables import Document, Result, by_data_set, has_one_data_set, summary
from imbcore_tables import write_table

LATEX = {"\\": r"\textbackslash{}", "^": r"\^{}", "~": r"\~{}", "<": r"\textless{}", ">": r"\textgreater{}"}
LATEX |= {"|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}"} | {mark: "\\" + mark for mark in "&%$#_{}"}


def check_suffix(path: Path) -> None:
    if path.suffix.casefold() not in (".csv", ".tsv", ".md", ".tex"):
        raise ImbcoreError(f"--table writes .csv, .tsv, .md or .tex, not {path.name}.")


def write(document: Document, path: Path) -> None:
    suffix = path.suffix.casefold()
    if suffix in (".csv", ".tsv"):
        records = [_record(result) for result in document["results"]]
        write_table([pl.DataFrame(records, infer_schema_length=None)], path, defuse=True)
        return
    header, body = summary(document) if has_one_data_set(document) else by_data_set(document)
    lines = [[terminal.printable(cell) for cell in line] for line in (header, *body)]
    with replacing(path) as file:
        file.write((_markdown(lines) if suffix == ".md" else _latex(lines)).encode())


def _record(result: Result) -> dict[str, Any]:
    record = {"data": result["data"], "method": result["method"]}
    for name, score in result["metrics"].items():
        record |= {name: score["mean"], f"{name} std": score["std"]}
    return record | {"seconds": result.get("seconds"), "error": result.get("error")}


def _markdown(lines: list[list[str]]) -> str:
    header, *body = (
        "| " + " | ".join(re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", cell) for cell in line) + " |" for line in lines
    )
    return "\n".join([header, "|:--" + "|--:" * (len(lines[0]) - 1) + "|", *body, ""])


def _latex(lines: list[list[str]]) -> str:
    header, *body = (" & ".join(cell.translate(str.maketrans(LATEX)) for cell in line) + r" \\" for line in lines)
    opening = rf"\begin{{tabular}}{{l{'r' * (len(lines[0]) - 1)}}}"
    return "\n".join([opening, r"\hline", header, r"\hline", *body, r"\hline", r"\end{tabular}", ""])
