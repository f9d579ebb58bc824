"""Video saliency for PyAV. The public names are listed in __init__.pyi, and imported on first use."""

import logging

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
logging.getLogger(__name__).addHandler(logging.NullHandler())
