"""Settings under which an encoder obeys regions of interest. Under others it ignores them silently."""

from vidsal_av.core.errors import OptionError
from vidsal_av.core.options import checked

from .encoders import TRAITS, Settings, merged, traits_of


def roi_settings(encoder: str, settings: Settings) -> Settings:
    traits = traits_of(encoder)
    lists = [text for key, text in settings.items() if key.endswith(("-params", "opts"))]
    given = settings | dict(part.partition("=")[::2] for text in lists for part in text.replace("_", "-").split(":"))

    def number(key: str, default: float) -> float:
        return checked(key, given.get(key, default), float)

    able = [name for name, each in TRAITS.items() if each.aq_mode or each.region_speed]
    if encoder not in able:
        raise OptionError(f"{encoder} ignores regions of interest: use {', '.join(able)}, or --strength 0")
    if given.keys() & {"qp", "lossless"} or (traits.zero_crf_is_lossless and number("crf", 1) < 1):
        raise OptionError("a fixed quantiser or lossless encoding ignores regions of interest: use crf or bitrate")
    if given.keys() & {"interlaced", "tff", "bff"} or "ildct" in given.get("flags", ""):
        raise OptionError("interlaced encoding ignores regions of interest")
    if traits.region_speed:
        speed = max(traits.region_speed, number("cpu-used", 0))
        return settings | traits.low_delay | {"cpu-used": f"{speed:g}", "aq-mode": "0"}
    mode = given["aq-mode"] if given.get("aq-mode") in ("1", "2", "3", "4") else traits.aq_mode
    return merged(settings, {traits.parameters: f"aq-mode={mode}:aq-strength={number('aq-strength', 1) or 1}"})
