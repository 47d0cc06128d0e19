from imbcore.arrays import Array
from imbcore.compute.compiled import kernel


@kernel()
def add_moments(cells: Array, origin: Array, totals: Array) -> None:
    """Per column, add up: values present, their gaps to `origin`, the squared gaps, and values other than 0 and 1."""
    present, gaps, squares, unflaglike = totals[0], totals[1], totals[2], totals[3]
    for row in range(cells.shape[0]):
        for column in range(cells.shape[1]):
            value = cells[row, column]
            is_present = value == value
            gap = value - origin[column] if is_present else 0.0
            present[column] += is_present
            gaps[column] += gap
            squares[column] += gap * gap
            unflaglike[column] += is_present & (value != 0) & (value != 1)
