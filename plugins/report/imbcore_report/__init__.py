"""`--report PAGE.html`, and results in a notebook. Its plots are the functions of `imbcore_report.plots`."""

from typing import Any

import imbcore
from imbcore_commands import Report

try:
    from imbcore_report import plots
    from imbcore_report.notebook import as_html
    from imbcore_report.page import write_page
except ModuleNotFoundError as error:
    raise imbcore.ImbcoreError(f"Reports need the package {error.name}. Install it.") from error

__all__ = ["plots", "write_page"]


@imbcore.hookimpl
def imbcore_reports() -> list[Report]:
    return [Report(suffix, write_page) for suffix in ("html", "htm")]


@imbcore.hookimpl
def imbcore_as_html(result: Any) -> str | None:
    return as_html(result)
