"""The conformance checks that every component should pass, ours and yours.

@pytest.mark.parametrize("case", imbcore.testing.cases("my-sampler"), ids=str)
def test_conformance(case):
    case.run()
"""

# Importing a module of checks declares them.
from imbcore.testing import general, learners, metrics, sampler_rows, sampler_values, selectors
from imbcore.testing.cases import Case, CheckFailed, cases

__all__ = [
    "Case",
    "CheckFailed",
    "cases",
    "general",
    "learners",
    "metrics",
    "sampler_rows",
    "sampler_values",
    "selectors",
]
