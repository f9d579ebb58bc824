"""Settings under which an encoder obeys regions of interest. Under others it ignores them silently."""

from vidsal_av.core.errors import OptionError
from vidsal_av.core.options import checked

from .encoders import Settings
from .encoding import merged


def roi_settings(encoder: str, settings: Settings) -> Settings:
    lists = [settings.get(key, "") for key in ("x264-params", "x264opts", "x265-params")]
    given = settings | dict(part.partition("=")[::2] for text in lists for part in text.replace("_", "-").split(":"))

    def number(key: str, default: float) -> float:
        return checked(key, given.get(key, default), float)

    if encoder not in ("libx264", "libx265", "libvpx-vp9"):
        raise OptionError(f"{encoder} ignores regions of interest: use libx264, libx265 or libvpx-vp9, or --strength 0")
    if given.keys() & {"qp", "lossless"} or (encoder == "libx264" and number("crf", 1) < 1):
        raise OptionError("a fixed quantiser or lossless encoding ignores regions of interest: use crf or bitrate")
    if given.keys() & {"interlaced", "tff", "bff"} or "ildct" in given.get("flags", ""):
        raise OptionError("interlaced encoding ignores regions of interest")
    if encoder == "libvpx-vp9":
        pace = f"{max(5, number('cpu-used', 5)):g}"
        return settings | {"deadline": "realtime", "cpu-used": pace, "aq-mode": "0", "lag-in-frames": "0"}
    mode = given["aq-mode"] if given.get("aq-mode") in ("1", "2", "3", "4") else "1" if encoder == "libx264" else "2"
    return merged(settings, {f"{encoder[3:]}-params": f"aq-mode={mode}:aq-strength={number('aq-strength', 1) or 1}"})
