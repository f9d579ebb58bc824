"""Makes the weights in vidsal_av/models. docs/model.md gives the commands."""

import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Some modules load ONNX Runtime before vidsal_av can set this.
