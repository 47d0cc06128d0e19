"""What each selector costs as the majority grows tenfold, before an over-sampler and before an under-sampler."""

from collections.abc import Iterator

import numpy as np

import imbcore
from benchmarks.harness import best_seconds, parser_for, print_table

SELECTORS = (
    "borderline",
    "density",
    "cluster",
    "support-vectors",
    "misclassified",
    "misclassified:learner=lwlr,n_estimators=11",
)


def overlapping_classes(n_majority: int, n_minority: int, width: int) -> imbcore.Dataset:
    """Two Gaussian classes whose centres lie two standard deviations apart."""
    rng = np.random.default_rng(0)
    y = rng.permutation(np.repeat([0, 1], [n_majority, n_minority]))
    return imbcore.Dataset(rng.normal(size=(len(y), width)) + y[:, None] * 2 / np.sqrt(width), y)


def seconds(spec: str, data: imbcore.Dataset, code: int) -> float:
    """The time to weigh one class, which is to reach the size of the other."""
    selector, targets = imbcore.selector(spec), {code: int(data.counts[1 - code])}
    return best_seconds(lambda: selector.select(data, targets, np.random.default_rng(0)), budget=0.3)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--only", action="append", help="a selector's spec")
    parser.add_argument("--majority", type=int, default=10_000, help="the smaller of the two sizes")
    parser.add_argument("--minority", type=int, default=500)
    parser.add_argument("--width", type=int, default=10)
    options = parser.parse_args()
    sizes = (options.majority, 10 * options.majority)
    warming, small, large = (overlapping_classes(size, options.minority, options.width) for size in (3000, *sizes))

    def rows() -> Iterator[list[object]]:
        for spec in options.only or SELECTORS:
            row: list[object] = [f"`{spec}`"]
            for code in (1, 0):
                _, before, after = (seconds(spec, data, code) for data in (warming, small, large))
                row += [1000 * before, f"{1000 * after:,.0f}", f"{after / before:.1f}"]
            yield row

    columns = [*(f"ms at {size:,}" for size in sizes), "ratio"]
    print_table(["selector", *(f"{side}: {name}" for side in ("minority", "majority") for name in columns)], rows())


if __name__ == "__main__":
    main()
