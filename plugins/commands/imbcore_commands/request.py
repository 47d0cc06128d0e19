from collections.abc import Sequence
from pathlib import Path

import attrs


@attrs.frozen(kw_only=True)
class Request:
    """What `imbcore pipeline` was asked for, beyond the data and the model."""

    metric: Sequence[str]
    cv: int | None
    repeats: int
    test: str | None
    by: Sequence[str]
    explain: bool
    predictions: Path | None
    save: Path | None
    report: Path | None
    as_json: bool
