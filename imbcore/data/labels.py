"""Class labels, and the codes that stand for them."""

from typing import Any

import numpy as np

from imbcore.arrays import Array
from imbcore.data.levels import level_name
from imbcore.data.tables import Kind, as_table_or_column
from imbcore.errors import ImbcoreError, notice, suggestion
from imbcore.registry import registry

SMALL_LABEL = 1 << 12


def read_labels(y: Any) -> tuple[Array, Array]:
    """The distinct labels in sorted order, and each row's position among them."""
    if y is None:
        raise ImbcoreError("This requires y to be passed, but the target y is None.")
    table = as_table_or_column(y)
    if table.shape[1] != 1:
        raise ImbcoreError(f"y must hold one label per row, but it has {table.shape[1]} columns.")
    column = table.column(0)
    if column.kind == Kind.CATEGORY:
        return _sorted_levels(*column.factorised())
    values, missing = column.stored()
    _refuse_missing(int(missing.sum()))
    if values.dtype.kind in "iub" and len(values) and 0 <= int(values.min()) <= int(values.max()) < SMALL_LABEL:
        is_used = np.bincount(small := values.astype(np.intp, copy=False)) > 0  # Counting is quicker than sorting.
        return np.flatnonzero(is_used).astype(values.dtype), (np.cumsum(is_used) - 1)[small]
    classes = np.unique(values)
    if classes.dtype.kind == "f" and not (np.isfinite(classes).all() and (classes == np.floor(classes)).all()):
        raise ImbcoreError(
            f"Unknown label type: the target is continuous, with {len(classes):,} values such as "
            f"{classes[len(classes) // 2]:g}. Choose a column of labels, or cut this one into classes."
        )
    return classes, np.searchsorted(classes, values)


def _sorted_levels(codes: Array, levels: Any) -> tuple[Array, Array]:
    counts = np.bincount(codes, minlength=len(levels))
    used = np.flatnonzero(counts).tolist()
    _refuse_missing(sum(int(counts[code]) for code in used if levels[code] is None))
    try:
        used.sort(key=levels.__getitem__)
    except TypeError as error:
        raise ImbcoreError("The labels mix text and numbers. Make them all one or the other.") from error
    positions = np.zeros(len(levels), np.intp)
    positions[used] = np.arange(len(used))
    classes = np.array([levels[code] for code in used])
    return classes.astype(object) if classes.dtype.kind == "U" else classes, positions[codes]


def _refuse_missing(count: int) -> None:
    if count:
        raise ImbcoreError(f"{count:,} rows have no label (y contains NaN or None). Leave them out, or label them.")


def by_size(classes: Array, positions: Array) -> tuple[Array, Array]:
    """Classes and codes again, largest class first. Ties go by first row, so that a label's name decides nothing."""
    counts = np.bincount(positions, minlength=len(classes))
    first_rows = np.zeros(len(classes), np.intp)
    if len(set(counts.tolist())) < len(counts):
        first_rows = np.unique(positions, return_index=True)[1]
    order = np.lexsort((first_rows, -counts))
    return classes[order], np.argsort(order)[positions]


def find_label(label: object, classes: Array) -> int | None:
    """The position of a label as a user gave it, perhaps typed as text or in another letter case."""
    listed = classes.tolist()
    if label in listed:
        return int(listed.index(label))
    position: int | None = registry.readers.imbcore_matching_label(
        word=level_name(label), labels=[level_name(name) for name in listed]
    )
    return position


def require_label(label: object, classes: Array) -> int:
    """`find_label`, or an error that offers the nearest labels."""
    position = find_label(label, classes)
    if position is None:
        raise ImbcoreError(f"There is no class {label!r}. {suggestion(label, classes.tolist())}")
    return position


def default_positive(classes: Array, counts: Array) -> int | None:
    """The position of the positive class of two: the one whose label says so, as "yes" does, or else the rarer."""
    if len(classes) != 2:
        return None
    named: int | None = registry.readers.imbcore_positive_label(labels=list(map(level_name, classes.tolist())))
    return int(counts[1] <= counts[0]) if named is None else named


def notice_alike_labels(classes: Array) -> None:
    """A program's labels are taken as they are. But two that read alike, as "1" and "True" do, may be a slip."""
    for position, label in enumerate(classes.tolist() if classes.dtype == object and 2 < len(classes) <= 10 else ()):
        if (other := find_label(label, classes[:position])) is not None:
            notice(
                f"The labels {classes[other]!r} and {label!r} count as different classes. Merge them if they are one."
            )
