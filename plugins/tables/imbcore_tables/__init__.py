"""How people write tables: spellings of numbers, dates and words, targets and identifiers, and reading files."""

import lazy_loader

# `imbcore --help` imports this package for its options, and must stay instant.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
