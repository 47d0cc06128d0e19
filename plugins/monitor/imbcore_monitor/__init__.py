"""`imbcore monitor`: whether later rows, and their outcomes, are still like those that a model was trained on."""

import lazy_loader

# `imbcore --help` imports this package for its command, and must stay instant.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
