"""The default encoder, which chooses for each column by what it holds."""

import re

import numpy as np
from scipy import sparse

import imbcore
from imbcore import Array, Encoder, TypedRows, component, param
from imbcore.components import EncoderPreset, NativeColumns
from imbcore.constraints import flag, whole
from imbcore_encoders.standard import Standard

COMMON_SHARE, COMMON_ROWS = 0.02, 150
"""Among many levels, one that has this share of the rows, and this many, is one-hot too."""
ROWS_PER_DAY = 10
OFTEN_NEW = 0.005
"""The share of rows whose level occurs once is about the share of later rows whose level will be unseen."""
LETTER = re.compile(r"[^\W\d_]")


@component("adaptive")
class Adaptive(EncoderPreset):
    """Choose for each column: one-hot for a few levels, rates for many, a score for text, and standardised numbers.

    Many levels that have letters, such as job titles, are also read as text. Texts that often repeat also get rates,
    and so do days on which many rows fall.
    """

    scale: bool = param(True, flag, "Standardise numbers, dates and durations.")
    max_one_hot: int = param(32, whole(), "The most levels that count as few.")
    native: bool = param(True, flag, "Give a learner that can take them categories and missing values as they are.")

    @property
    def standardises(self) -> bool:
        return self.scale

    def expand(self, rows: TypedRows) -> list[tuple[Encoder, list[int]]]:
        schema = rows.schema
        categories = [index for index in schema.levels if index not in schema.texts]
        many = [index for index in categories if len(schema.levels[index]) > self.max_one_hot]
        days = [index for index in schema.dates if self._has_busy_days(rows.cells[:, index])]
        counts = {index: np.bincount(rows.cells[:, index].astype(np.intp)) for index in many}
        names = [index for index in many if _are_names(schema.levels[index], counts[index])]
        common = [index for index in many if counts[index].max() >= _common_share(rows) * len(rows)]
        repeated = [index for index in schema.texts if _often_repeat(rows.cells[:, index])]
        assigned = self._plain_columns(rows, many, common)
        if many or days or repeated:
            assigned.append((imbcore.encoder("rates"), sorted([*many, *days, *repeated])))
        assigned += [(imbcore.encoder("text-score"), [index]) for index in sorted([*schema.texts, *names])]
        return [(encoder, columns) for encoder, columns in assigned if columns]

    def _plain_columns(self, rows: TypedRows, many: list[int], common: list[int]) -> list[tuple[Encoder, list[int]]]:
        schema = rows.schema
        columns = [index for index in range(len(schema.used)) if index not in schema.texts]
        if self.native and not sparse.issparse(rows.cells):
            times = [index for index in columns if schema.content(index) not in NativeColumns.takes]
            return [
                (NativeColumns(), [index for index in columns if index not in times]),
                (Standard(scale=False), times),
            ]
        return [
            (
                Standard(scale=self.scale, max_levels=max(100, self.max_one_hot)),
                [index for index in columns if index not in many],
            ),
            (Standard(min_share=_common_share(rows)), common),
        ]

    def _has_busy_days(self, dates: Array) -> bool:
        days = np.floor(dates[~np.isnan(dates)])
        return self.max_one_hot < len(np.unique(days)) <= len(days) / ROWS_PER_DAY


def _common_share(rows: TypedRows) -> float:
    return min(1.0, max(COMMON_SHARE, COMMON_ROWS / len(rows)))


def _often_repeat(codes: Array) -> bool:
    """As the names of products do. One filler, such as "no comment", does not count."""
    counts = np.sort(np.bincount(codes.astype(np.intp)))[:-1]
    return bool(counts[counts > 1].sum() > len(codes) / 4)


def _are_names(levels: list[str], counts: Array) -> bool:
    """Whether spelling may tell what the rates do not: in phrases, and in words of which new ones keep coming."""
    sample = levels[:: 1 + len(levels) // 100]
    has_new_levels = np.sum(counts == 1) >= OFTEN_NEW * counts.sum()
    return sum(has_new_levels or " " in level for level in sample if LETTER.search(level)) > len(sample) / 3
