"""The commands that work on files: `imbcore pipeline`, `imbcore predict` and `imbcore resample`."""

import lazy_loader

# `imbcore --help` imports this package for its commands, and must stay instant.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
