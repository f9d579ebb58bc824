"""Static HDR metadata, which encoders do not take from the frames."""

from collections.abc import Mapping

import numpy as np

from .encoders import Settings, Traits


def hdr_settings(side_data: Mapping[str, bytes], traits: Traits) -> Settings:
    """Encoder options that restate a frame's mastering display and light levels."""
    if not traits.hdr_parameters:
        return {}
    display_key, light_key = traits.hdr_parameters
    parts = []
    if display := side_data.get("MASTERING_DISPLAY_METADATA"):
        pairs = np.frombuffer(display, np.int32)[:20].reshape(10, 2)
        values = pairs[:, 0] / np.maximum(pairs[:, 1], 1)
        whole = (str(round(value)) for value in values * ([50000] * 8 + [10000] * 2))
        decimal = (f"{value:.5f}" for value in values)
        rx, ry, gx, gy, bx, by, wx, wy, low, high = decimal if traits.hdr_in_decimals else whole
        parts.append(f"{display_key}=G({gx},{gy})B({bx},{by})R({rx},{ry})WP({wx},{wy})L({high},{low})")
    if light := side_data.get("CONTENT_LIGHT_LEVEL"):
        parts.append("{}={},{}".format(light_key, *np.frombuffer(light, np.uint32)))
    return {traits.parameters: ":".join(parts)} if parts else {}
