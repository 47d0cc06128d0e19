"""Numbers as people write them: `1,234.5`, `1.234,5`, `$12`, `USD 5`, `5.1kg`, `36 months`."""

import re

import attrs
import numpy as np
import polars as pl

LARGEST_EXACT = 2**53
CURRENCY = r"\p{Sc}"
PLURAL = r"([a-z]{3})s$"
CODES = "USD|EUR|GBP|JPY|CNY|CHF|CAD|AUD|NZD|INR|BRL|MXN|ZAR|SEK|NOK|DKK|PLN|CZK|HUF|RUB|TRY|KRW|SGD|HKD|IDR|NGN|Rs[.]?"
AFFIXED = rf"^(?P<sign>[+-]?)(?P<prefix>(?:[A-Z]{{0,2}}{CURRENCY}|{CODES}) ?)?"
AFFIXED += r"(?P<digits>[+-]?[\d.,' ]*\d[.,]?(?:[eE][+-]?\d+)?)"
AFFIXED += rf"(?P<suffix> ?[%{CURRENCY}]| [\pL°][\pL\d/°]{{0,11}}|[\pL°][\pL/°]{{0,4}}[23]?)?$"


def _grammar(decimal: str, thousands: str) -> str:
    plain = rf"(?:\d+(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?"
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands}]\d\d)*(?:[{thousands}' ]\d{{3}})+(?:[{decimal}]\d*)?"
    return rf"^[+-]?(?:{plain}|{grouped})$"


GRAMMARS = {".": _grammar(".", ","), ",": _grammar(",", ".")}


def pieces(words: pl.Series) -> pl.DataFrame:
    """Each cell's `prefix`, signed `digits` and `suffix`, which are null if it is no number."""
    plain = words.str.normalize("NFKC").str.replace("\N{MINUS SIGN}", "-", literal=True)
    plain = plain.str.replace(r"^\((.*\d.*)\)$", "-${1}")  # As accountants write a negative amount.
    plain = plain.str.replace(r"^(\d[\d.,]*[.,]\d+)-$", "-${1}")  # And as their ledgers do.
    parts = plain.str.extract_groups(AFFIXED).struct.unnest()
    return parts.select(pl.col("prefix", "suffix").fill_null(""), digits=pl.col("sign") + pl.col("digits"))


@attrs.frozen
class Numbers:
    """How a column spells its numbers."""

    decimal: str = "."
    prefix: str = ""
    suffix: str = ""
    is_marked: bool = attrs.field(default=False, eq=False)
    """Whether any cell has shown the decimal mark."""

    @property
    def unit(self) -> str:
        return re.sub(PLURAL, r"\1", (self.prefix + self.suffix).strip())

    def settles(self, words: pl.Series) -> bool:
        """Whether this spelling, if it fits these later words, leaves no doubt of what they mean."""
        return self.is_marked or not words.str.contains("[.,]").any()

    def parse(self, words: pl.Series) -> pl.Series:
        """Floats, with null for what is no number in this spelling."""
        parts = pieces(words)
        digits = pl.col("digits")
        fits = digits.str.contains(GRAMMARS[self.decimal])
        # Beside 1.2 M or 50%, a bare number is on another scale. Beside $12 it is not.
        suffix = pl.col("suffix").str.strip_chars().str.replace(PLURAL, "${1}")
        has_unit = (suffix == re.sub(PLURAL, r"\1", self.suffix.strip())) | digits.str.contains(r"^[0.,]+$")
        fits &= has_unit & pl.col("prefix").str.strip_chars().is_in(["", self.prefix.strip()])
        bare = digits.str.replace_all(rf"[^\deE+\-{self.decimal}]", "").str.replace(",", ".", literal=True)
        values = parts.select(pl.when(fits).then(bare.cast(pl.Float64, strict=False))).to_series()
        plain = words.cast(pl.Float64, strict=False)
        infinities = plain.set(plain.is_finite().fill_null(False), None)
        return values.fill_null(infinities).rename(words.name)

    def spell(self, values: pl.Series) -> pl.Series:
        text = values.cast(pl.String)
        if self.decimal != ".":
            text = text.str.replace(".", self.decimal, literal=True)
        return (self.prefix + text + self.suffix).rename(values.name) if self.prefix or self.suffix else text


def narrowed(values: pl.Series, text: pl.Series) -> pl.Series:
    """Integers if every value is whole. Past what floats hold exactly, they are read from the text again."""
    floats = (values.drop_nulls() if values.has_nulls() else values).to_numpy()
    if not (np.isfinite(floats) & (floats == np.floor(floats))).all():
        return values
    if (np.abs(floats) < LARGEST_EXACT).all():
        return values.cast(pl.Int64)
    exact = text.str.strip_chars().cast(pl.Int64, strict=False)
    return exact if exact.null_count() == values.null_count() else values
