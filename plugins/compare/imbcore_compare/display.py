"""What `imbcore compare` prints for people."""

from collections.abc import Mapping

from imbcore.cli import terminal
from imbcore_compare.tables import Document, has_one_data_set, summary
from imbcore_tables import Problem


def show_problems(problems: Mapping[str, Problem]) -> None:
    for name, problem in problems.items():
        size = f"{problem.X.height:,} rows, {problem.X.width:,} features"
        positive = "" if problem.positive is None else f", positive {problem.positive}"
        terminal.show(f"{name}: {size}, target {problem.y.name}{positive}")


def show_comparison(document: Document) -> None:
    terminal.show_table(*summary(document))
    terminal.show()
    if any(result["baseline"] for result in document["results"]):
        terminal.show("* a plain baseline")
    for data, count in document["periods"].items():
        periods = "1 period" if count == 1 else f"{count} periods"
        terminal.show(f"{data} was tested on {periods}, each after training on its past. Later ones may differ.")
    if document["pairs"]:
        test = "corrected resampled t-test" if has_one_data_set(document) else "Wilcoxon signed-rank test"
        friedman = "" if document["friedman"] is None else f". Friedman test: p = {document['friedman']:.3g}"
        terminal.show(f"p: {test}, adjusted by Holm's method{friedman}")
    for result in document["results"]:
        if "error" in result:
            terminal.show(f"{result['method']} failed on {result['data']}, and ranks last there: {result['error']}")
    if document["cells"]["reused"]:
        terminal.show("Reused {reused:,} of {total:,} cells.".format(**document["cells"]))
    terminal.show()
    terminal.show(document["verdict"])
