"""For authors of tools and of learners that decide for themselves: experiments, calibration and decisions."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
