"""For authors of methods that build on other components: specs, scores, and the one out-of-fold loop."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
