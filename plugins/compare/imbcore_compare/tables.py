"""A comparison's document as tables of text."""

from collections.abc import Mapping
from typing import Any

from imbcore.components import TextTable

Document = Mapping[str, Any]
Result = Mapping[str, Any]
"""One method on one data set."""


def has_one_data_set(document: Document) -> bool:
    return len({result["data"] for result in document["results"]}) == 1


def summary(document: Document) -> TextTable:
    """A row per method, the best first: for one data set its scores, and for many its mean rank and mean scores."""
    metrics = next((list(result["metrics"]) for result in document["results"] if result["metrics"]), [])
    is_single, p_values = has_one_data_set(document), _p_values(document)
    rows = []
    for name, rank in document["ranks"].items():
        results = [result for result in document["results"] if result["method"] == name]
        label = f"{name} *" if results[0]["baseline"] else name
        means = [_mean(results, metric) for metric in metrics]
        standing = _interval(results[0], document["metric"]) if is_single else f"{rank:.2f}"
        p_value = f"{p_values[name]:.3f}" if name in p_values else ""
        seconds = f"{sum(result.get('seconds', 0) for result in results):.1f}"
        rows.append([label, *means[:1], standing, p_value, *means[1:], seconds])
    tested = f"p vs {'control' if document['control'] else 'best'}"
    return ["method", *metrics[:1], "95% interval" if is_single else "mean rank", tested, *metrics[1:], "seconds"], rows


def by_data_set(document: Document) -> TextTable:
    """The ranking metric, with a row per data set and a column per method, as papers print it."""
    metric, ranks = document["metric"], document["ranks"]
    results = {(result["data"], result["method"]): result for result in document["results"]}
    data_names = dict.fromkeys(data for data, _ in results)
    rows = [[data, *(_mean([results[data, method]], metric) for method in ranks)] for data in data_names]
    rows.append(["mean rank", *(f"{rank:.2f}" for rank in ranks.values())])
    return [metric, *ranks], rows


def _p_values(document: Document) -> dict[str, float]:
    """By method, against the control or else the best."""
    against = document["control"] or next(iter(document["ranks"]))
    p_values = {}
    for pair in document["pairs"]:
        if pair["better"] == against:
            p_values[pair["worse"]] = pair["p"]
        elif pair["worse"] == against:
            p_values[pair["better"]] = pair["p"]
    return p_values


def _mean(results: list[Result], metric: str) -> str:
    if any("error" in result for result in results):
        return "failed"
    return f"{sum(result['metrics'][metric]['mean'] for result in results) / len(results):.3f}"


def _interval(result: Result, metric: str) -> str:
    interval = result["metrics"].get(metric, {}).get("interval")
    return "{:.3f} to {:.3f}".format(*interval) if interval else ""
