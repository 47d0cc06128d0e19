"""Typing a table's text columns, a batch of rows at a time."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping

import attrs
import polars as pl

from imbcore import ImbcoreError
from imbcore_tables.levels import MISSING, TRUTHS, missing_numbers
from imbcore_tables.spellings import dates, numbers, plain
from imbcore_tables.spellings.detection import ColumnSample, Spelling, Wanted, is_named_as_date
from imbcore_tables.spellings.numbers import Numbers
from imbcore_tables.spellings.words import MISSING_AMONG_NUMBERS, TRUE_OR_FALSE, plain_text, trimmed, trimming

SAMPLE = 2_000
UNTIL_SETTLED: dict[Wanted, Spelling] = {
    "words": "words",
    "numbers": Numbers(),
    "dates": dates.Dates(),
    "durations": dates.Durations(),
}
"""For a column that has had no value yet."""


@attrs.define(kw_only=True)
class TextParser:
    """It keeps the columns' spellings, so that a file's later batches are read alike."""

    wanted: dict[str, Wanted] = attrs.field(factory=dict)
    """What some columns are known to hold. Any other text in one of them is refused, unless it is `lenient`."""
    lenient: Collection[str] = ()
    missing: frozenset[str] = frozenset()
    """More words for a missing value, in lower case."""
    levels: dict[str, Collection[str]] = attrs.field(factory=dict)
    """By column, words that are values even if they usually mean none, as NA does."""
    in_training: Mapping[str, Spelling] = attrs.field(factory=dict)
    """By column, its spelling in the table that a model was trained on."""
    decimal: str | None = None
    likely_decimal: str | None = "."
    """What to assume where nothing in the table tells."""
    date_order: str | None = None
    is_file: bool = False
    spellings: dict[str, Spelling] = attrs.field(factory=dict)
    told: set[str] = attrs.field(factory=set)
    """The decimal marks of the columns that leave no doubt."""
    other_words: dict[str, pl.Series] = attrs.field(factory=dict)
    """By column of the last table, the words that stood among its numbers or dates, and null in the other rows."""

    def typed(self, table: pl.DataFrame, place: Callable[[int], str] = "row {}".format) -> pl.DataFrame:
        """The table with numbers and dates as such, and other text trimmed. `place` names a row in messages."""
        self.other_words = {}
        texts = [column for column in table if column.dtype == pl.String]
        values = self._plain_numbers(texts)
        found = [self._sample(text) for text in self._doubtful(self._unsettled(texts), values)]
        self.told |= {marks[0] for column in found if len(marks := column.decimal_marks) == 1}
        for column in found:
            if column.wanted == "words" or len(column.sample):
                spelling = column.spelling(self.date_order, self.decimal, self.told, self.likely_decimal)
                self.spellings[column.sample.name] = spelling
        values = {name: column for name, column in values.items() if self.spellings.get(name) == Numbers()}
        values |= self._words([text for text in texts if self._spelling(text.name) == "words"])
        values |= {text.name: self._parsed(text, place) for text in texts if text.name not in values}
        return pl.DataFrame([self._without_missing_numbers(values.get(column.name, column)) for column in table])

    def with_other_words(self, typed: pl.DataFrame) -> pl.DataFrame:
        """The last table, with those words back in their columns. These are then text, in the plainest spelling."""
        return typed.with_columns(words.fill_null(plain_text(typed[name])) for name, words in self.other_words.items())

    def _without_missing_numbers(self, column: pl.Series) -> pl.Series:
        if not (column.dtype.is_numeric() and (codes := missing_numbers(self.missing))):
            return column
        return column.set(column.cast(pl.Float64).is_in(codes).fill_null(False), None)

    @property
    def _missing_among_numbers(self) -> frozenset[str]:
        return MISSING_AMONG_NUMBERS | self.missing

    def _plain_numbers(self, texts: list[pl.Series]) -> dict[str, pl.Series]:
        likely = [text for text in texts if self.spellings.get(text.name, Numbers()) == Numbers()]
        return plain.plain_numbers(likely, self._missing_among_numbers)

    def _unsettled(self, texts: list[pl.Series]) -> list[pl.Series]:
        """Whole numbers so far leave the decimal mark open."""
        whole = {name for name, known in self.spellings.items() if isinstance(known, Numbers) and not known.is_marked}
        marked = plain.with_marks([text for text in texts if text.name in whole])
        return [text for text in texts if text.name not in self.spellings or text.name in marked]

    def _doubtful(self, texts: list[pl.Series], numbers: Collection[str]) -> list[pl.Series]:
        """Settle the plainest of these columns as their samples would, and return the others."""
        new = [text for text in texts if text.name not in self.spellings]
        unasked = [text for text in new if text.name not in self.wanted and text.name not in numbers]
        words = plain.without_digits(unasked, self._missing_among_numbers)
        settled: dict[str, Spelling] = dict.fromkeys(words, "words")
        if self.decimal != ",":
            amounts = [it for it in new if self.wanted.get(it.name, "numbers") == "numbers" and it.name in numbers]
            settled |= plain.plain_spellings([text for text in amounts if not is_named_as_date(text.name)])
        self.spellings |= settled
        self.told |= {found.decimal for found in settled.values() if isinstance(found, Numbers) and found.is_marked}
        return [text for text in texts if text.name not in settled]

    def _sample(self, text: pl.Series) -> ColumnSample:
        def some(cells: pl.Series) -> pl.Series:
            spaced = cells.gather_every(1 + len(cells) // SAMPLE)
            return trimmed(spaced, self._missing_among_numbers).drop_nulls()

        wanted = "numbers" if text.name in self.spellings else self.wanted.get(text.name)
        cells = text.clear() if wanted == "words" else text.drop_nulls()
        marked = some(cells.filter(cells.str.contains(r"[.,]")))
        return ColumnSample(
            sample=some(cells),
            marked=marked.filter(marked.str.contains(r"[.,]\d")),
            wanted=wanted,
            in_training=self.in_training.get(text.name),
            is_lenient=text.name in self.lenient,
            is_file=self.is_file,
        )

    def _spelling(self, name: str) -> Spelling:
        return self.spellings.get(name) or UNTIL_SETTLED[self.wanted.get(name, "words")]

    def _words(self, texts: list[pl.Series]) -> dict[str, pl.Series]:
        alike = defaultdict(list)
        for text in texts:
            alike[MISSING - {level.lower() for level in self.levels.get(text.name, ()) if level}].append(text)
        tables = (
            pl.DataFrame(alike[missing]).select(trimming(plain.CELLS, missing | self.missing)) for missing in alike
        )
        return {column.name: column for table in tables for column in table}

    def _parsed(self, text: pl.Series, place: Callable[[int], str]) -> pl.Series:
        spelling = self._spelling(text.name)
        assert spelling != "words"
        is_quick = spelling == Numbers()
        quick = text.to_frame().select(plain.FLOATS).to_series() if is_quick else None
        is_left = text.is_not_null() if quick is None else text.is_not_null() & quick.is_null()
        rest = is_left.arg_true()
        words = trimmed(text.gather(rest), self._missing_among_numbers)
        truths = words.str.to_lowercase().replace_strict(TRUTHS, default=None)
        is_flag = isinstance(spelling, Numbers) and 0 < truths.count() == words.count()
        is_flag &= text.name in self.wanted or words.str.contains(TRUE_OR_FALSE).all()
        parsed = spelling.parse(truths if is_flag else words)
        if len(strays := (parsed.is_null() & words.is_not_null()).arg_true()):
            if text.name in self.wanted and text.name not in self.lenient:
                raise self._refusal(words.gather(strays), type(spelling).__name__.lower(), place(rest[strays[0]]))
            self.other_words[text.name] = text.clear(len(text)).scatter(rest.gather(strays), words.gather(strays))
        parsed = (parsed.clear(len(text)) if quick is None else quick).scatter(rest, parsed)
        if is_flag and parsed.count() == truths.count():
            return parsed.cast(pl.Boolean)
        return numbers.narrowed(parsed, text) if isinstance(spelling, Numbers) else dates.narrowed(parsed)

    def _refusal(self, strays: pl.Series, kind: str, place: str) -> ImbcoreError:
        more = f" (and {len(strays) - 1:,} more rows have such text)" if len(strays) > 1 else ""
        options = f"use --missing {strays[0]!r} if it means no value, or --categorical {strays.name!r}"
        remedy = options if self.is_file else "make the column categorical"
        return ImbcoreError(
            f"Column {strays.name!r} holds {kind}, but {place} has {strays[0]!r}{more}. Mend the cell, or {remedy}."
        )
