"""Telling listeners of a run."""

import threading
from typing import Any

import attrs

from imbcore.errors import notice
from imbcore.pipeline.results import Evaluation, Fold
from imbcore.registry import registry

_one_at_a_time = threading.RLock()


@attrs.frozen
class Announcer:
    """Tells the listeners of one run: a method on a data set, both by name, in `total` folds."""

    method: str
    data: str
    total: int

    def started(self) -> None:
        registry.load_listeners()
        self._tell("imbcore_run_started", total=self.total)

    def fold_finished(self, fold: Fold) -> None:
        self._tell("imbcore_fold_finished", fold=fold, total=self.total)

    def finished(self, evaluation: Evaluation) -> None:
        self._tell("imbcore_run_finished", evaluation=evaluation, error=None)

    def failed(self, error: str) -> None:
        self._tell("imbcore_run_finished", evaluation=None, error=error)

    def _tell(self, hook: str, **facts: Any) -> None:
        facts |= {"method": self.method, "data": self.data}
        with _one_at_a_time:
            # One by one, so that a broken listener costs neither the run nor the other listeners anything.
            for listener in reversed(getattr(registry.manager.hook, hook).get_hookimpls()):
                try:
                    listener.function(*(facts[name] for name in listener.argnames))
                except Exception as error:
                    notice(f"The listener {listener.plugin_name} failed in {hook}: {error!r}.")
