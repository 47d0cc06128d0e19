"""Results in a notebook."""

from imbcore.errors import ImbcoreError
from imbcore.registry import registry


class Displayed:
    """A result that a notebook shows as tables and plots, if a plugin can draw them, and else as its text."""

    def _repr_html_(self) -> str | None:
        try:
            hooks = registry.hooks("display")
        except ImbcoreError:  # It needs matplotlib.
            return None
        page: str | None = hooks.imbcore_as_html(result=self)
        return page
