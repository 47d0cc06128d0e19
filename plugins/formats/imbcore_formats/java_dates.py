"""Dates in a format that is declared as for Java's SimpleDateFormat, as ARFF's are."""

import re

import polars as pl

from imbcore import ImbcoreError

DIRECTIVES = {"yy": "%y", "y": "%Y", "MMM": "%B", "MMMM": "%B", "M": "%m", "d": "%d", "D": "%j", "E": "%A", "a": "%p"}
DIRECTIVES |= {"H": "%H", "h": "%I", "m": "%M", "s": "%S", "S": "%3f", "z": "%Z", "Z": "%#z", "X": "%#z"}
DEFAULTS = {
    "%Y": ("%[Yy]", "1970"),
    "%m": ("%[mBj]", "1"),
    "%d": ("%[dj]", "1"),
    "%H": ("%[HI]", "0"),
    "%M": ("%M", "0"),
}
"""polars needs these parts. Each has the directives that give it, and its value if the format has none of them."""


def parsed_dates(cells: pl.Series, declared: str, lines: pl.Series, source: str) -> pl.Series:
    def directive(match: re.Match[str]) -> str:
        if match[1] and match[1] not in DIRECTIVES:
            raise ImbcoreError(f"imbcore does not read {match[0]!r} in the date format of column {cells.name!r}.")
        return DIRECTIVES.get(match[0], DIRECTIVES[match[1]]) if match[1] else match[2] or "'"

    pattern = re.sub(r"([a-zA-Z])\1*|'([^']*)'", directive, declared.replace("%", "%%"))
    pattern = pattern if "%p" in pattern else pattern.replace("%I", "%H")
    absent = {part: value for part, (given, value) in DEFAULTS.items() if not re.search(given, pattern)}
    text = cells.replace(["", "<null>"], [None, None]) + " ".join(["", *absent.values()])
    dates = text.str.to_datetime(" ".join([pattern, *absent]), time_unit="us", strict=False)
    for row in (dates.is_null() & text.is_not_null()).arg_true().head(1):
        raise ImbcoreError(
            f"Line {lines[row]} of {source} has {cells[row]!r}, which is no date of the form {declared}."
        )
    if "%y" in pattern:  # From 1940 to 2039, as in any other file.
        dates = dates.dt.offset_by("-100y").zip_with(dates.dt.year() > 2039, dates)
    return dates.dt.date() if "%H" in absent else dates
