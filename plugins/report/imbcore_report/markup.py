"""Pieces of HTML. Whatever is passed in is escaped here, so that labels and column names stay text."""

import base64
import html
import io
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from imbcore.cli import terminal
from imbcore_report.canvas import STYLE

CSS = Path(__file__).with_name("page.css").read_text(encoding="utf-8")
POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def element(tag: str, text: object) -> str:
    return f"<{tag}>{html.escape(terminal.printable(text))}</{tag}>"


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    body = "".join(f"<tr>{''.join(element('td', cell) for cell in row)}</tr>" for row in rows)
    return (
        f"<table><thead><tr>{''.join(element('th', cell) for cell in header)}</tr></thead><tbody>{body}</tbody></table>"
    )


def picture(figure: Figure) -> str:
    drawing = io.BytesIO()
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")  # The browser draws the text.
        figure.savefig(drawing, format="svg", dpi=150, metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    description = html.escape(figure.axes[0].get_title("left"))
    return f'<img alt="{description}" src="data:image/svg+xml;base64,{base64.b64encode(drawing.getvalue()).decode()}">'


def side_by_side(*pieces: str) -> str:
    return f"<div>{''.join(pieces)}</div>"


def document(title: str, pieces: Iterable[str]) -> str:
    lines = [
        '<!doctype html><html lang="en"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width">',
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">',
        f"{element('title', title)}<style>{CSS}</style></head><body>",
        element("h1", title),
        *pieces,
        "</body></html>\n",
    ]
    return "\n".join(lines)
