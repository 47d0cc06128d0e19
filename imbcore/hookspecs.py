"""The hooks that a plugin may implement, each marked with `@imbcore.hookimpl`.

A component needs no hook. Its entry point can name its class:

    [project.entry-points."imbcore.samplers"]
    triangle = "my_plugin:Triangle"

An entry point may also name a module, whose hook then returns something of that `name`. Either way, a plugin is
imported only when a run names something that it offers.
"""

# mypy: disable-error-code=empty-body
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

import pluggy

hookspec = pluggy.HookspecMarker("imbcore")
hookimpl = pluggy.HookimplMarker("imbcore")

# What plugins offer by name.


@hookspec
def imbcore_samplers() -> Iterable[type]:
    """Subclasses of `Sampler`: ways to add or remove rows. Entry-point group: `imbcore.samplers`."""


@hookspec
def imbcore_selectors() -> Iterable[type]:
    """Subclasses of `Selector`: ways to say which rows matter. Entry-point group: `imbcore.selectors`."""


@hookspec
def imbcore_encoders() -> Iterable[type]:
    """Subclasses of `Encoder`: ways to turn columns into features. Entry-point group: `imbcore.encoders`."""


@hookspec
def imbcore_learners() -> Iterable[type]:
    """Subclasses of `Learner`: classifiers and ensemble schemes. Entry-point group: `imbcore.learners`."""


@hookspec
def imbcore_metrics() -> Iterable[type]:
    """Subclasses of `Metric`: ways to score held-out predictions. Entry-point group: `imbcore.metrics`."""


@hookspec
def imbcore_formats() -> Iterable[Any]:
    """An `imbcore_tables.Format` for each file suffix. Entry-point group: `imbcore.formats`."""


@hookspec
def imbcore_reports() -> Iterable[Any]:
    """An `imbcore_commands.Report` for each suffix that `--report` can write. Entry-point group: `imbcore.reports`."""


@hookspec
def imbcore_commands() -> Iterable[Any]:
    """Click commands. Entry-point group: `imbcore.commands`. `--help` imports them, so keep them light."""


# What listeners hear, one call at a time. Entry-point group: `imbcore.listeners`. A run is one method on one data set,
# in `evaluate`, `imbcore pipeline` or `imbcore compare`. An implementation takes only the arguments that it needs.


@hookspec
def imbcore_run_started(method: str, data: str, total: int) -> None:
    """A run of `total` folds begins. `method` and `data` are names."""


@hookspec
def imbcore_fold_finished(fold: Any, total: int, method: str, data: str) -> None:
    """One `Fold` of a run has been measured. Folds end in any order."""


@hookspec
def imbcore_run_finished(method: str, data: str, evaluation: Any, error: str | None) -> None:
    """A run is over. It has either an `Evaluation` or the message of an `error`, and the other is None."""


# What the core asks of a reader, which knows how people write tables. Entry-point group: `imbcore.readers`.


@hookspec(firstresult=True)
def imbcore_infer_schema(
    table: Any, y: Any, keep: Collection[str] | str, as_written: Collection[int], text: Collection[int]
) -> Any:
    """The `TypedRows` of a training `Table` and its class codes.

    Leave the columns `as_written` as they are, and take those in `text` for free text.
    """


@hookspec(firstresult=True)
def imbcore_read_table(source: str | Path, options: Any) -> Any:
    """The typed rows of a file, as a polars frame."""


@hookspec(firstresult=True)
def imbcore_matching_label(word: str, labels: list[str]) -> int | None:
    """The position of the label of which `word` is another spelling."""


@hookspec(firstresult=True)
def imbcore_positive_label(labels: list[str]) -> int | None:
    """The position of the one of two labels whose name makes it the positive class."""


@hookspec(firstresult=True)
def imbcore_giveaways(data: Any) -> Mapping[str, float]:
    """The columns of a `Dataset` that alone nearly give the target away, each with its balanced accuracy."""


@hookspec
def imbcore_stored_records() -> Mapping[str, type]:
    """The types that the reader's schemas hold, by the names that model files give them."""


# What is asked only when a user wants it. Entry-point groups: `imbcore.explainers` and `imbcore.displays`.


@hookspec(firstresult=True)
def imbcore_explain(model: Any, X: Any, label: Any, background: Any) -> Any:
    """What `Pipeline.explain` returns."""


@hookspec(firstresult=True)
def imbcore_as_html(result: Any) -> str | None:
    """A result as a notebook shows it, or None for its plain text."""
