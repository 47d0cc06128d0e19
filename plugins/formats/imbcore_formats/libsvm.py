"""LIBSVM's and SVMlight's sparse text, through scikit-learn's reader."""

from pathlib import Path

import polars as pl

from imbcore import ImbcoreError
from imbcore_formats.sparse import dense_batches, require_room
from imbcore_formats.streams import whole
from imbcore_tables import RawTable, ReadOptions


def read(path: Path, options: ReadOptions) -> RawTable:
    from sklearn.datasets import load_svmlight_file

    content = whole(path)
    try:
        # A column is named by the index that the file gives it, so that all files agree.
        matrix, labels, queries = load_svmlight_file(content, zero_based=True, query_id=True)
    except (ValueError, OverflowError) as error:
        raise ImbcoreError(f"{path.name} must have rows of one label and rising index:value pairs: {error}.") from error
    require_room(matrix, path.name)
    first = int(matrix.shape[1] > 1 and 0 not in matrix.indices)
    names = [f"feature_{index}" for index in range(first, matrix.shape[1])]
    others = pl.DataFrame({"label": labels.astype(int) if (labels % 1 == 0).all() else labels})
    if len(queries) not in (0, len(labels)):
        raise ImbcoreError(f"{path.name} gives only some of its rows a qid.")
    others = others.insert_column(0, pl.Series("qid", queries)) if len(queries) else others
    batches = dense_batches(matrix[:, first:], names, others)
    columns, unused = names + others.columns, others.columns[:-1]
    return RawTable(columns=columns, batches=batches, target="label", unused=unused, omits_zeros=True, line_word="row")
