"""Which spelling a column of text has. What could be read in two ways is refused, never guessed."""

import functools
from typing import Literal

import attrs
import polars as pl

from imbcore import ImbcoreError, notice
from imbcore_tables.names import name_words
from imbcore_tables.spellings import dates, numbers
from imbcore_tables.spellings.dates import Dates, Durations, look_like_durations
from imbcore_tables.spellings.numbers import Numbers
from imbcore_tables.spellings.words import TRUE_OR_FALSE

Wanted = Literal["numbers", "dates", "durations", "words"]
Spelling = Numbers | Dates | Durations | Literal["words"]
FEW_VALUES, MANY_VALUES, OFTEN = 10, 100, 0.05
DATE_WORDS = {"date", "dt", "datum", "fecha", "dob"}


def is_named_as_date(name: str) -> bool:
    words = name_words(name)
    return not DATE_WORDS.isdisjoint(words) and "to" not in words


@attrs.frozen(eq=False, kw_only=True, slots=False)
class ColumnSample:
    """What there is to go by for one column."""

    sample: pl.Series
    marked: pl.Series
    """Some of the cells that have a point or a comma."""
    wanted: Wanted | None
    in_training: Spelling | None
    """The column's spelling in the file that a model was trained on."""
    is_lenient: bool
    is_file: bool

    def spelling(self, order: str | None, decimal: str | None, told: set[str], likely: str | None) -> Spelling:
        """`order` and `decimal` are the user's word. `told` are the marks of the columns that leave no doubt."""
        words = self.sample.filter(~self.sample.is_in(["0", "1"]))
        if self.wanted is None and len(words) and words.str.contains(TRUE_OR_FALSE).all():
            return Numbers()
        if self.wanted == "words" or (self.wanted is None and not self.sample.str.contains(r"\d").any()):
            return "words"
        has_durations = self.wanted is None and look_like_durations(self.sample)
        if self.wanted == "durations" or (has_durations and self._is_mostly(Durations().parse(self.sample))):
            return Durations()
        if self.wanted != "numbers" and (found := self._as_dates(order)):
            return found
        marks = self.decimal_marks
        plain = Numbers(marks[0] if len(marks) == 1 else ".", *self._usual_affixes(), is_marked=bool(marks))
        values = plain.parse(self.sample)
        if self.wanted is None and (not self._is_mostly(values) or self._holds_codes(plain, values)):
            return "words"
        if self.wanted is None:
            self._refuse_several_units(plain, values)
        if found := self._as_numbered_dates(values):
            return found
        self._check_unit(plain)
        if not decimal and len(marks) > 1:
            decimal = self._settled(told, likely)
        return attrs.evolve(plain, decimal=decimal or plain.decimal)

    @functools.cached_property
    def decimal_marks(self) -> list[str]:
        """The decimal marks under which most of the cells that have a mark are numbers."""
        if self.wanted == "words" or self.marked.is_empty():
            return []
        digits = numbers.pieces(self.marked)["digits"]
        fits = {mark: digits.str.contains(grammar).sum() for mark, grammar in numbers.GRAMMARS.items()}
        return [mark for mark in fits if fits[mark] == max(fits.values()) > len(self.marked) / 2]

    def _usual_affixes(self) -> tuple[str, str]:
        if self.is_lenient and isinstance(self.in_training, Numbers):  # What is a word must not depend on the batch.
            return self.in_training.prefix, self.in_training.suffix
        parts = numbers.pieces(self.sample).drop_nulls()
        prefix, suffix = (min(parts[end].mode(), default="") for end in ("prefix", "suffix"))
        return prefix, suffix

    def _settled(self, told: set[str], likely: str | None) -> str:
        """The mark of a column such as `1.234`, which fits both."""
        before = (
            {self.in_training.decimal}
            if isinstance(self.in_training, Numbers) and self.in_training.is_marked
            else set()
        )
        opinions = told or before or ({likely} if likely else set())
        # Another column's `1,2` may be a list, which is too little to make thousands of the usual decimal points.
        is_doubtful = told == {","} and likely == "." and self.marked.str.contains(".", literal=True).any()
        if len(opinions) == 1 and not is_doubtful:
            return next(iter(opinions))
        raise ImbcoreError(
            f"Column {self.sample.name!r} holds numbers such as {self.marked[0]!r}, in which the mark may be for "
            f"decimals or for thousands. {self._remedy('--decimal . or --decimal ,')}"
        )

    def _check_unit(self, found: Numbers) -> None:
        if (
            isinstance(self.in_training, Numbers)
            and self.in_training.unit
            and found.unit not in ("", self.in_training.unit)
        ):
            now = (found.prefix + found.suffix).strip()
            before = (self.in_training.prefix + self.in_training.suffix).strip()
            raise ImbcoreError(f"Column {self.sample.name!r} is in {now!r}, but was in {before!r} in training.")

    def _as_dates(self, order: str | None) -> Dates | None:
        sample = self.sample
        if not dates.look_like_dates(sample):
            return None
        has_zone = dates.have_zones(sample)
        readings = {
            it: Dates(it, has_zone=has_zone).parse(sample) for it in ([order] if order else dates.orders_of(sample))
        }
        fewest = min(reading.null_count() for reading in readings.values())
        fitting = [it for it, reading in readings.items() if reading.null_count() == fewest]
        if isinstance(self.in_training, Dates) and self.in_training.is_ordered and self.in_training.order in fitting:
            fitting = [self.in_training.order]
        best = readings[fitting[0]]
        if best.is_null().all() or (self.wanted is None and not self._is_mostly(best)):
            return None
        for other in fitting[1:]:
            if (differs := best != readings[other]).any():
                raise ImbcoreError(
                    f"Column {sample.name!r} holds dates such as {sample.filter(differs)[0]!r}, whose parts can be "
                    f"read in more than one order. {self._remedy(' or '.join(f'--dates {it}' for it in fitting))}"
                )
        if dates.lack_centuries(sample):
            notice(
                f"Column {sample.name!r} has two-digit years, read as {dates.FIRST_YEAR} to {dates.FIRST_YEAR + 99}."
            )
        return Dates.like(sample.filter(best.is_not_null())[0], fitting[0], has_zone)

    def _as_numbered_dates(self, values: pl.Series) -> Dates | None:
        """Numbers are dates only if the column's name or a model says so."""
        is_named = self.wanted is None and is_named_as_date(self.sample.name)
        if not (is_named or self.wanted == "dates"):
            return None
        if values.count() and not (compact := Dates(pattern=dates.COMPACT)).parse(self.sample).has_nulls():
            return compact
        if values.count() and values.is_between(*dates.SERIAL_DAYS).all():
            notice(f"Column {self.sample.name!r} is read as dates in a spreadsheet's day numbers.")
            return Dates(pattern=dates.SERIAL)
        return None if is_named else Dates()

    def _is_mostly(self, values: pl.Series) -> bool:
        """Whether most cells have a value in this reading, or the others are only a few different marks."""
        words = self.sample.filter(values.is_null())
        return 2 * len(words) < len(values) or words.n_unique() <= min(FEW_VALUES, values.n_unique() / 10)

    def _holds_codes(self, spelling: Numbers, values: pl.Series) -> bool:
        """Postal codes, accounts, wards and diagnoses look like numbers, but that reading would merge or lose some."""
        read, n_values = self.sample.filter(values.is_not_null()), self.sample.n_unique()
        is_too_long = read.cast(pl.Int64, strict=False).has_nulls()
        if read.str.contains(r"^[0-9]+$").all() and (is_too_long or read.str.contains(r"^0\d\d").any()):
            return True
        has_letters = self.sample.str.contains(r"^\w+$").all() and read.str.contains(r"\pL$").any()
        if n_values <= FEW_VALUES and (has_letters or values.null_count() > OFTEN * len(values)):
            return True
        is_merging = read.n_unique() > values.drop_nulls().n_unique()
        return (
            n_values <= MANY_VALUES
            and values.has_nulls()
            and (is_merging or self._in_other_units(spelling, values) > OFTEN)
        )

    def _in_other_units(self, spelling: Numbers, values: pl.Series) -> float:
        """The share of the cells that are numbers too, but have another unit, or none."""
        others = numbers.pieces(self.sample.filter(values.is_null())).drop_nulls()
        return float(((others["prefix"] + others["suffix"]).str.strip_chars() != spelling.unit).sum() / len(values))

    def _refuse_several_units(self, spelling: Numbers, values: pl.Series) -> None:
        if values.has_nulls() and self._in_other_units(spelling, values) > OFTEN:
            usual, other = (self.sample.filter(rows)[0] for rows in (values.is_not_null(), values.is_null()))
            raise ImbcoreError(
                f"Column {self.sample.name!r} holds numbers in several units, such as {usual!r} and {other!r}. "
                f"Convert them to one, or make the column categorical (--categorical)."
            )

    def _remedy(self, options: str) -> str:
        return f"Say which with {options}." if self.is_file else "Convert the column before you pass it."
