"""Static HDR metadata, which encoders do not take from the frames."""

from collections.abc import Mapping

import numpy as np


def hdr_settings(side_data: Mapping[str, bytes], encoder: str) -> dict[str, str]:
    """Encoder options that restate a frame's mastering display and light levels."""
    if encoder not in ("libx264", "libx265", "libsvtav1"):
        return {}
    svt, parts = encoder == "libsvtav1", []
    if display := side_data.get("MASTERING_DISPLAY_METADATA"):
        pairs = np.frombuffer(display, np.int32)[:20].reshape(10, 2)
        values = pairs[:, 0] / np.maximum(pairs[:, 1], 1)
        whole = (str(round(value)) for value in values * ([50000] * 8 + [10000] * 2))
        rx, ry, gx, gy, bx, by, wx, wy, low, high = (f"{value:.5f}" for value in values) if svt else whole
        key = "master-display" if encoder == "libx265" else "mastering-display"
        parts.append(f"{key}=G({gx},{gy})B({bx},{by})R({rx},{ry})WP({wx},{wy})L({high},{low})")
    if light := side_data.get("CONTENT_LIGHT_LEVEL"):
        key = {"libx264": "cll", "libx265": "max-cll", "libsvtav1": "content-light"}[encoder]
        parts.append("{}={},{}".format(key, *np.frombuffer(light, np.uint32)))
    return {f"{encoder[3:]}-params": ":".join(parts)} if parts else {}
