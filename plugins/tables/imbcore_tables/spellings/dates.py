"""Dates as people write them: `2024-01-31T09:30:00Z`, `31.01.2024`, `1/31/24 9:30 PM`, `Jan 31, 2024`, `2024-01`."""

import datetime

import attrs
import polars as pl

MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
MONTH_NAME = rf"(?:{'|'.join(MONTHS)})[a-z]{{0,6}}"
CLOCK = r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?"
DATE = (
    rf"(?i)^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?P<a>\d{{4}}|\d\d?|{MONTH_NAME})(?P<separator>[-/. ])\s?"
    rf"(?P<b>\d\d?|{MONTH_NAME})(?:st|nd|rd|th)?[-/., ]{{1,2}}(?P<c>\d{{4}}|\d\d?)(?:,?[T ]+{CLOCK} ?(?P<half>[ap]m)?"
    r" ?(?P<zone>Z|UTC|GMT|(?P<zone_sign>[+-])(?P<zone_hours>\d\d):?(?P<zone_minutes>\d\d)?)?)?$"
)
DURATION = rf"(?i)^(?:(?P<days>-?\d+) days?,? ?\+?)?(?:{CLOCK} ?(?P<half>[ap]m)?Z?)?$"
UNITS = {"d(?:ays?)?": 86_400, "h(?:rs?|ours?)?": 3600, "m(?:ins?|inutes?)?": 60, "s(?:ecs?|econds?)?": 1}
"""Each with its length in seconds."""
WITH_UNITS = "(?i)^" + "".join(rf"(?:(?P<of{size}>\d+(?:\.\d+)?) ?{unit},? ?)?" for unit, size in UNITS.items()) + "$"
ISO_PREFIX = r"^P(?:(\d+D)T?|T)"
SHORT_FORMS = {
    rf"(?i)^(\d\d?)({MONTH_NAME})(\d{{4}}|\d\d)$": "${1} ${2} ${3}",
    r"^((?:19|20)\d\d)[-/](0[1-9]|1[0-2])$": "${1}-${2}-01",
    r"^(0[1-9]|1[0-2])[-/]((?:19|20)\d\d)$": "${2}-${1}-01",
    rf"(?i)^({MONTH_NAME})[- ](\d{{4}}|\d\d)$": "01 ${1} ${2}",
}
"""Read as dates only where a whole column has the form, since 2011-12 may as well be a season."""
DAY_FIRST, MONTH_FIRST, YEAR_FIRST = "day-first", "month-first", "year-first"
FIRST_YEAR = 1940
"""Of the hundred that two digits can stand for."""
COMPACT, SERIAL = "%Y%m%d", "serial"
SPREADSHEET_EPOCH = datetime.datetime(1899, 12, 30)
SERIAL_DAYS = (10_000, 80_000)
"""A spreadsheet's numbers for the years 1927 to 2119."""


@attrs.frozen
class Dates:
    """How a column spells its dates. A date that begins with its full year or names its month is read in any column."""

    order: str = DAY_FIRST
    pattern: str = "%Y-%m-%d"
    """For writing more of them."""
    has_zone: bool = False

    @property
    def is_ordered(self) -> bool:
        """Whether the dates needed `order` to be read."""
        return "%m" in self.pattern and not self.pattern.startswith("%Y")

    def settles(self, words: pl.Series) -> bool:
        """Whether this spelling, if it fits these later words, leaves no doubt of what they mean."""
        is_order_known = self.is_ordered or not words.str.contains(r"(^|[\s,])\d\d?[-/. ]+\d\d?[-/. ]").any()
        return is_order_known and self.has_zone == have_zones(words)

    def parse(self, words: pl.Series) -> pl.Series:
        """Instants, with null for what is no date."""
        if self.pattern == SERIAL:
            return _from_serials(words.str.replace(",", ".").cast(pl.Float64, strict=False))
        if self.pattern == COMPACT:
            words = words.str.replace(r"^((?:19|20)\d\d)(\d\d)(\d\d)$", "${1}-${2}-${3}")
        times = _calendar_date(self.order) + _time_of_day()
        # Among times that have a zone, one that has none could be any instant.
        fits = pl.col("hour").is_null() | (pl.col("zone").is_not_null() == self.has_zone)
        times = pl.when(fits).then(times.dt.replace_time_zone("UTC") if self.has_zone else times)
        return _pieces(words).select(times).to_series().rename(words.name)

    def spell(self, values: pl.Series) -> pl.Series:
        if self.pattern == SERIAL:
            return ((values.cast(pl.Datetime("us")) - SPREADSHEET_EPOCH).dt.total_days()).cast(pl.String)
        if values.dtype == pl.Date:
            return values.dt.to_string(self.pattern)
        return values.dt.to_string(self.pattern + (" %H:%M:%S%:z" if self.has_zone else " %H:%M:%S"))

    @classmethod
    def like(cls, word: str, order: str, has_zone: bool) -> "Dates":
        """The spelling of this date."""
        a, separator, b, c = _pieces(pl.Series([word])).row(0)[:4]
        month = "%m" if a.isdigit() and b.isdigit() else "%b"
        year = "%y" if max(len(a), len(c)) < 4 else "%Y"
        if a.isdigit() and (len(a) == 4 or (month == "%m" and order == YEAR_FIRST)):
            return cls(order, separator.join([year, month, "%d"]), has_zone)
        is_day_first = a.isdigit() and (order == DAY_FIRST or month == "%b")
        return cls(order, separator.join(["%d", month, year] if is_day_first else [month, "%d", year]), has_zone)


@attrs.frozen
class Durations:
    """Durations and times of day: `3 days 09:00:00`, `09:30`, `9:30 PM`, `2h 15m`, `PT90M`."""

    def settles(self, words: pl.Series) -> bool:
        return True

    def parse(self, words: pl.Series) -> pl.Series:
        parts = words.str.extract_groups(DURATION).struct.unnest()
        seconds = _amount("days") * 86_400 + _hour() * 3600 + _amount("minute") * 60 + _amount("second")
        is_duration = (pl.col("days").is_not_null() | pl.col("hour").is_not_null()) & (_amount("minute") < 60)
        on_clocks = parts.select(pl.when(is_duration).then(_duration(seconds))).to_series().rename(words.name)
        return on_clocks.fill_null(_with_units(words)) if on_clocks.null_count() > words.null_count() else on_clocks

    def spell(self, values: pl.Series) -> pl.Series:
        return pl.Series(values.name, [None if value is None else str(value) for value in values], pl.String)


def look_like_durations(words: pl.Series) -> bool:
    """One unit alone, as in 15m, makes a number, which may as well be in metres."""
    return words.str.contains(rf":|{ISO_PREFIX}\d|(?i)^\d+ ?[dhm][a-z]*,? ?\d+ ?[hms][a-z]*\b").any()


def _with_units(words: pl.Series) -> pl.Series:
    parts = words.str.replace(ISO_PREFIX, "${1}").str.extract_groups(WITH_UNITS).struct.unnest()
    seconds = pl.sum_horizontal(_amount(f"of{size}") * size for size in UNITS.values())
    return parts.select(pl.when(pl.any_horizontal(pl.all().is_not_null())).then(_duration(seconds))).to_series()


def look_like_dates(words: pl.Series) -> bool:
    return _in_full(words).str.contains(DATE).any()


def have_zones(words: pl.Series) -> bool:
    return words.str.contains(r"(?i):\d\d(\.\d+)? ?([ap]m)? ?(Z|UTC|GMT|[+-]\d\d:?(\d\d)?)\s*$").any()


def orders_of(words: pl.Series) -> list[str]:
    """The orders worth trying. Only with hyphens do people put a year of two digits first."""
    has_short_years = words.str.contains(r"^\d\d-\d\d-\d\d\b").any()
    return [DAY_FIRST, MONTH_FIRST, YEAR_FIRST] if has_short_years else [DAY_FIRST, MONTH_FIRST]


def lack_centuries(words: pl.Series) -> bool:
    return bool(_pieces(words).select((~(pl.col("a") + " " + pl.col("c")).str.contains(r"\d{4}")).any()).item())


def narrowed(times: pl.Series) -> pl.Series:
    """Dates, if these are local times and none has a time of day."""
    is_local = isinstance(times.dtype, pl.Datetime) and not times.dtype.time_zone
    return times.dt.date() if is_local and (times == times.dt.truncate("1d")).all() else times


def _from_serials(days: pl.Series) -> pl.Series:
    serials = pl.first()
    seconds = pl.when(serials.is_between(*SERIAL_DAYS)).then((serials * 86_400).round())
    return days.to_frame().select(pl.lit(SPREADSHEET_EPOCH) + _duration(seconds)).to_series().rename(days.name)


def _in_full(words: pl.Series) -> pl.Series:
    for form, full in SHORT_FORMS.items():
        if words.str.contains(form).all():
            return words.str.replace(form, full)
    return words


def _pieces(words: pl.Series) -> pl.DataFrame:
    return _in_full(words.str.normalize("NFKC")).str.extract_groups(DATE).struct.unnest()


def _amount(name: str) -> pl.Expr:
    return pl.col(name).cast(pl.Float64, strict=False).fill_null(0)


def _duration(seconds: pl.Expr) -> pl.Expr:
    return (seconds * 1e6).round().cast(pl.Int64).cast(pl.Duration("us"))


def _calendar_date(order: str) -> pl.Expr:
    """From the three parts of `DATE`. The order counts only where they are all short numbers."""
    a, b, c = (pl.col(name) for name in "abc")
    is_numeric = a.str.contains(r"^\d") & b.str.contains(r"^\d")
    year_first = a.str.contains(r"^\d{4}$") | (is_numeric & (order == YEAR_FIRST))
    month_first = ~year_first & (a.str.contains(r"^\D") | (is_numeric & (order == MONTH_FIRST)))
    year = pl.when(year_first).then(a).otherwise(c).cast(pl.Int64, strict=False)
    month = pl.when(month_first).then(a).otherwise(b).str.to_lowercase().str.head(3)
    month = month.replace(MONTHS, [str(number) for number in range(1, 13)])
    day = pl.when(year_first).then(c).when(month_first).then(b).otherwise(a)
    full_year = pl.when(year >= 100).then(year).otherwise(FIRST_YEAR + (year - FIRST_YEAR) % 100)
    date = pl.concat_str(full_year, month, day, separator="-").str.to_datetime("%Y-%m-%d", strict=False)
    # 1.2.10 is a version, and 1-2-3 a code.
    is_padded = pl.all_horizontal(part.str.len_chars() >= 2 for part in (a, b, c))
    is_date = (year >= 100) | is_padded | ((c.str.len_chars() == 2) & (pl.col("separator") != "."))
    return pl.when(is_date).then(date)


def _hour() -> pl.Expr:
    hour, half = _amount("hour"), pl.col("half").str.to_lowercase()
    return pl.when(half.is_null()).then(hour).when(half == "pm").then(hour % 12 + 12).otherwise(hour % 12)


def _time_of_day() -> pl.Expr:
    hour, minute = _hour(), _amount("minute")
    zone_sign = pl.when(pl.col("zone_sign") == "-").then(-1).otherwise(1)
    minutes_in_utc = hour * 60 + minute - zone_sign * (_amount("zone_hours") * 60 + _amount("zone_minutes"))
    return pl.when((hour <= 24) & (minute < 60)).then(_duration(minutes_in_utc * 60 + _amount("second")))
