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
LONG_CELL = 24
"""In characters. A shorter one is never broken, and on a narrow screen its table scrolls instead."""


def element(tag: str, text: object, style: str = "") -> str:
    opening = f'{tag} class="{style}"' if style else tag
    return f"<{opening}>{html.escape(terminal.printable(text))}</{tag}>"


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    rows = list(rows)
    styles = ["long" if any(len(str(row[at])) > LONG_CELL for row in rows) else "short" for at in range(len(header))]
    body = "".join(f"<tr>{''.join(map(element, ['td'] * len(row), row, styles))}</tr>" for row in rows)
    head = "".join(element("th", cell, style) for cell, style in zip(header, styles, strict=True))
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def card(title: str, figure: str, *sentences: str, items: Iterable[str] = (), is_alarm: bool = False) -> str:
    """A title, perhaps one large figure, and what it means."""
    listed = "".join(element("li", item) for item in items)
    parts = [element("h3", title), figure and element("strong", figure), listed and f"<ol>{listed}</ol>"]
    parts += [element("p", sentence) for sentence in sentences]
    return f'<section class="{"card alarm" if is_alarm else "card"}">{"".join(parts)}</section>'


def cards(*pieces: str) -> str:
    return f'<div class="cards">{"".join(pieces)}</div>'


def picture(figure: Figure) -> str:
    drawing = io.BytesIO()
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")  # The browser draws the text.
        figure.savefig(drawing, format="svg", dpi=150, metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    description = html.escape(figure.axes[0].get_title("left"))
    return f'<img alt="{description}" src="data:image/svg+xml;base64,{base64.b64encode(drawing.getvalue()).decode()}">'


def side_by_side(*pieces: str) -> str:
    return f'<div class="row">{"".join(pieces)}</div>'


def fragment(pieces: Iterable[str]) -> str:
    """For a notebook, whose own page the style must not touch."""
    return f'<style>{CSS}</style><div class="imbcore">{"".join(pieces)}</div>'


def document(title: str, pieces: Iterable[str]) -> str:
    lines = [
        '<!doctype html><html lang="en"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width">',
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">',
        f"{element('title', title)}<style>{CSS}</style></head>",
        '<body class="imbcore">',
        element("h1", title),
        *pieces,
        "</body></html>\n",
    ]
    return "\n".join(lines)
