"""For authors of plugins that read tables or split rows: one view of a table, its schema, and the splitter."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
