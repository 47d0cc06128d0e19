from typing import Any

from imbcore.cli import terminal
from imbcore.errors import listing

MOST_COLUMNS = 100


def show_findings(findings: dict[str, Any]) -> None:
    _show_classes(findings)
    columns = list(findings["columns"].items())
    rows = (
        [
            name,
            kind,
            ", ".join(findings["encodings"][name]),
            f"{findings['distinct'][name]:,}",
            f"{findings['missing'].get(name, 0):,}",
        ]
        for name, kind in columns[:MOST_COLUMNS]
    )
    terminal.show_table(["column", "type", "encoding", "distinct", "missing"], rows, left=3)
    if len(columns) > MOST_COLUMNS:
        terminal.show(f"and {len(columns) - MOST_COLUMNS:,} more columns, which --json lists")
    terminal.show()
    terminal.show(f"Duplicate rows: {findings['duplicate_rows']:,} repeat the features of another.")
    terminal.show(
        f"Conflicting rows: {findings['conflicting_rows']:,} share their features with a row of another class."
    )
    if codes := findings["codes"]:
        terminal.show(f"These integers may be codes, so they are read as numbers and as levels: {listing(codes, 20)}.")
    for name, accuracy in findings["giveaways"].items():
        terminal.show(
            f"{name} alone nearly gives the target away (balanced accuracy {accuracy:.3f}). "
            f"If it is not known before the outcome, use --drop."
        )
    if not findings["giveaways"]:
        terminal.show("No single column gives the target away.")


def _show_classes(findings: dict[str, Any]) -> None:
    data, neighbourhoods = findings["data"], findings["neighbourhoods"]
    kinds = list(next(iter(neighbourhoods.values())))
    rows = []
    for label, count in sorted(data["classes"].items(), key=lambda item: -item[1]):
        shares = [f"{neighbourhoods[label][kind]:.0%}" if label in neighbourhoods else "" for kind in kinds]
        rows.append([label, f"{count:,}", f"{count / data['rows']:.1%}", *shares])
    terminal.show(f"Imbalance ratio {findings['imbalance_ratio']:.1f} to 1")
    terminal.show_table(["class", "rows", "share", *kinds], rows)
    terminal.show("Of a row's five nearest, its own class has 4 or 5 (safe), 2 or 3 (borderline), 1 (rare) or none.")
