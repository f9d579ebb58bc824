"""Video saliency for PyAV. The public names are listed in __init__.pyi, and imported on first use."""

import logging
import os

import lazy_loader

# Unless this is set before it loads, ONNX Runtime keeps a device id and sends telemetry. Workers inherit it.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
logging.getLogger(__name__).addHandler(logging.NullHandler())
