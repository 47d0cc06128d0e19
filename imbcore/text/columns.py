"""Typing a table's text columns, a batch of rows at a time."""

from collections.abc import Callable, Collection, Mapping

import attrs
import polars as pl

from imbcore.errors import ImbcoreError
from imbcore.text import dates, numbers
from imbcore.text.numbers import Numbers
from imbcore.text.spellings import Evidence, Spelling, Wanted
from imbcore.text.words import MISSING, MISSING_AMONG_NUMBERS, trimmed

SAMPLE = 2_000
UNTIL_SETTLED: dict[Wanted, Spelling] = {
    "words": "words",
    "numbers": Numbers(),
    "dates": dates.Dates(),
    "durations": dates.Durations(),
}
"""For a column that has had no value yet."""
TRUTHS = {"true": "1", "false": "0", "yes": "1", "no": "0"}


@attrs.define(kw_only=True)
class Typist:
    """It keeps the columns' spellings, so that a file's later batches are read alike."""

    wanted: dict[str, Wanted] = attrs.field(factory=dict)
    missing: frozenset[str] = frozenset()
    """More words for a missing value, in lower case."""
    levels: dict[str, Collection[str]] = attrs.field(factory=dict)
    """By column, words that are values even if they usually mean none, as NA does."""
    habits: Mapping[str, Spelling] = attrs.field(factory=dict)
    decimal: str | None = None
    likely_decimal: str | None = "."
    """What to assume where nothing in the table tells."""
    date_order: str | None = None
    is_file: bool = False
    spellings: dict[str, Spelling] = attrs.field(factory=dict)
    told: set[str] = attrs.field(factory=set)
    """The decimal marks of the columns that leave no doubt."""

    def typed(self, table: pl.DataFrame, place: Callable[[int], str] = "row {}".format) -> pl.DataFrame:
        """The table with numbers and dates as such, and other text trimmed. `place` names a row in messages."""
        texts = [column for column in table if column.dtype == pl.String]
        found = [self._evidence(text) for text in texts if self._is_unsettled(text)]
        self.told |= {marks[0] for evidence in found if len(marks := evidence.decimal_marks) == 1}
        for evidence in found:
            if evidence.wanted == "words" or len(evidence.sample):
                spelling = evidence.spelling(self.date_order, self.decimal, self.told, self.likely_decimal)
                self.spellings[evidence.sample.name] = spelling
        return table.with_columns(self._parsed(text, place) for text in texts)

    def _is_unsettled(self, text: pl.Series) -> bool:
        """Whole numbers so far leave the decimal mark open."""
        known = self.spellings.get(text.name)
        return known is None or (isinstance(known, Numbers) and not known.is_marked and _has_mark(text).any())

    def _evidence(self, text: pl.Series) -> Evidence:
        def some(cells: pl.Series) -> pl.Series:
            spaced = cells.gather_every(1 + len(cells) // SAMPLE)
            return trimmed(spaced, MISSING_AMONG_NUMBERS | self.missing).drop_nulls()

        wanted = "numbers" if text.name in self.spellings else self.wanted.get(text.name)
        cells = text.clear() if wanted == "words" else text.drop_nulls()
        marked = some(cells.filter(_has_mark(cells)))
        return Evidence(
            sample=some(cells),
            marked=marked.filter(marked.str.contains(r"[.,]\d")),
            wanted=wanted,
            habit=self.habits.get(text.name),
            is_file=self.is_file,
        )

    def _parsed(self, text: pl.Series, place: Callable[[int], str]) -> pl.Series:
        spelling = self.spellings.get(text.name) or UNTIL_SETTLED[self.wanted.get(text.name, "words")]
        if spelling == "words":
            values = {level.lower() for level in self.levels.get(text.name, ()) if level}
            return trimmed(text, (MISSING - values) | self.missing)
        quick = self._plain_numbers(text) if spelling == Numbers() else None
        if quick is not None and quick.null_count() == text.null_count():
            return numbers.narrowed(quick, text)
        is_left = text.is_not_null() if quick is None else text.is_not_null() & quick.is_null()
        rest = is_left.arg_true()
        words = trimmed(text.gather(rest), MISSING_AMONG_NUMBERS | self.missing)
        parsed = spelling.parse(words.str.to_lowercase().replace(TRUTHS) if self._is_flag(text, words) else words)
        if len(strays := (parsed.is_null() & words.is_not_null()).arg_true()):
            raise self._refusal(words.gather(strays), type(spelling).__name__.lower(), place(rest[strays[0]]))
        parsed = (parsed.clear(len(text)) if quick is None else quick).scatter(rest, parsed)
        return numbers.narrowed(parsed, text) if isinstance(spelling, Numbers) else dates.narrowed(parsed)

    def _plain_numbers(self, text: pl.Series) -> pl.Series | None:
        """The cells that polars reads itself, which is far quicker. None if a number, such as -999, means missing."""
        if any(word[-1:].isdigit() for word in self.missing):
            return None
        return text.cast(pl.Float64, strict=False).fill_nan(None)

    def _is_flag(self, text: pl.Series, words: pl.Series) -> bool:
        """A column that a model knows as 0 and 1, here written as true and false."""
        is_all_words = self.wanted.get(text.name) == "numbers" and len(words) == text.count()
        return is_all_words and words.str.to_lowercase().is_in(list(TRUTHS)).all()

    def _refusal(self, strays: pl.Series, kind: str, place: str) -> ImbcoreError:
        more = f" (and {len(strays) - 1:,} more rows have such text)" if len(strays) > 1 else ""
        options = f"use --missing {strays[0]!r} if it means no value, or --categorical {strays.name!r}"
        remedy = options if self.is_file else "make the column categorical"
        return ImbcoreError(
            f"Column {strays.name!r} holds {kind}, but {place} has {strays[0]!r}{more}. Mend the cell, or {remedy}."
        )


def _has_mark(text: pl.Series) -> pl.Series:
    return text.str.contains_any([".", ","]).fill_null(False)
