"""The conformance checks that every component should pass, ours and yours."""

# Importing a module of checks declares them, and the general ones come first.
from imbcore.testing import general  # noqa: F401, I001
from imbcore.testing import encoders, learners, metrics, sampler_rows, sampler_values, selectors  # noqa: F401
from imbcore.testing.cases import Case, CheckFailed, cases

__all__ = ["Case", "CheckFailed", "cases"]
