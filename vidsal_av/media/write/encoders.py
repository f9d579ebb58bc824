"""The one table of what is particular to each encoder."""

import platform
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

Settings = dict[str, str]
PRESETS = ["ultrafast", "superfast", "veryfast", "faster", "fast", "medium", "slow", "slower", "veryslow", "placebo"]
_LAMBDA_PER_QP = 118  # FFmpeg's unit for a quantiser scale.


def peak_rate(bits: int) -> Settings:
    """Holds the bits a second to that over any two seconds."""
    return {"maxrate": str(bits), "bufsize": str(min(2 * bits, 2**31 - 1))}


def _as(*keys: str, scale: float = 1, lowest: int = 0) -> Callable[[float], Settings]:
    """A CRF as a whole number for those options."""
    return lambda crf: dict.fromkeys(keys, str(max(round(scale * crf), lowest)))


def _efforts(key: str, values: str) -> list[Settings]:
    return [{key: value} for value in values.split()]


@dataclass(frozen=True, kw_only=True)
class Traits:
    """The defaults describe an encoder of which nothing is known."""

    always: Settings = field(default_factory=dict)
    environment: Settings = field(default_factory=dict)

    crf: float | None = None
    """For no visible loss."""
    highest_crf: int = 63
    quality: Callable[[float], Settings] = field(default=_as("crf"))
    """Its own words for a CRF."""
    fixed_quality: Settings = field(default_factory=dict)
    """For no visible loss, where it has nothing like a CRF."""
    lossless: Settings | None = None
    zero_crf_is_lossless: bool = False
    ceiling: Callable[[int], Settings] | None = None
    """Caps a quality at so many bits a second. Without it, a ceiling becomes the bit rate."""
    quality_floor: Callable[[float], Settings] | None = None
    """Breaks the ceiling rather than go past that CRF."""
    at_bit_rate: Settings = field(default_factory=dict)
    bounds_peaks: bool = False
    """Whether it takes a peak beside its mean bit rate."""

    efforts: Sequence[Settings] = ()
    """One for each of PRESETS."""
    has_own_presets: bool = True
    low_delay: Settings = field(default_factory=dict)
    has_frame_threads: bool = False
    forced_keyframes: Settings = field(default_factory=lambda: {"g": "1000"})
    """Makes each keyframe that we ask for one that a player can start at, and adds no others."""

    parameters: str = ""
    """The option that takes a list of its library's own parameters."""
    hdr_parameters: tuple[str, str] | None = None
    """Those for the mastering display and the light levels."""
    hdr_in_decimals: bool = False
    aq_mode: str | None = None
    """The adaptive quantisation under which it obeys regions of interest."""
    region_speed: int | None = None
    """It obeys regions of interest in real time, from this speed up."""
    region_gain: float = 1
    """Offsets are shares of the quantiser's range. A doubling takes 6 of x264's 51 steps, but some 10 of VP9's 63."""

    formats: Sequence[str] = ()
    """The only pixel formats that it is given: one for 8 bits, and perhaps one for more."""
    any_format: bool = False
    """Its players take whatever it offers, so a frame keeps its own format."""
    deep: Settings = field(default_factory=dict)
    """For more than 8 bits."""
    alpha_format: str | None = None
    playable_formats_only: bool = False
    """It offers alpha and 12 bits, which few players read."""
    keeps_pixel_aspect: bool = False
    full_range: bool = False
    only_bt601: bool = False
    whole_chroma: bool = False
    """It refuses sizes that its chroma planes do not divide."""
    smallest_side: int = 1
    """Smaller frames are enlarged. SVT-AV1 refuses them, and x265 writes past its buffers."""
    tiny: Settings = field(default_factory=dict)
    """For frames under 16 pixels a side."""
    ticks_by_frame: bool = False
    """Its clock must be the frame rate."""
    most_ticks: int | None = None
    """The finest clock that it is given, in ticks a second."""


_X26X = Traits(
    highest_crf=51,
    quality=lambda crf: {"crf": f"{crf:g}"},
    ceiling=peak_rate,
    bounds_peaks=True,
    efforts=_efforts("preset", " ".join(PRESETS)),
    has_own_presets=False,
    low_delay={"tune": "zerolatency"},
    playable_formats_only=True,
    keeps_pixel_aspect=True,
    full_range=True,
    whole_chroma=True,
)
_VPX = Traits(
    crf=22,
    quality=lambda crf: {"crf": str(round(crf)), "b": "0"},
    ceiling=lambda bits: {"b": str(bits)},
    efforts=_efforts("cpu-used", "7 6 5 4 3 2 1 0 0 0"),
    has_own_presets=False,
    low_delay={"deadline": "realtime", "lag-in-frames": "0"},
)
_MPEG = Traits(fixed_quality={"qmin": "2", "qmax": "2"})
_SOFTWARE = {
    "libx264": replace(
        _X26X,
        crf=18,
        lossless={"qp": "0"},
        zero_crf_is_lossless=True,
        quality_floor=lambda crf: {"x264-params": f"crf-max={crf:g}"},
        at_bit_rate={"x264-params": "ratetol=0.1"},  # Its usual tolerance misses by a tenth on short clips.
        has_frame_threads=True,
        forced_keyframes={"forced-idr": "1", "x264-params": "scenecut=0:keyint=infinite"},
        parameters="x264-params",
        hdr_parameters=("mastering-display", "cll"),
        aq_mode="1",
    ),
    "libx265": replace(
        _X26X,
        always={"x265-params": "log-level=none"},
        crf=20,
        quality_floor=lambda crf: {"x265-params": f"crf-max={crf:g}"},
        forced_keyframes={"forced-idr": "1", "x265-params": "scenecut=0:keyint=-1:open-gop=0"},
        parameters="x265-params",
        hdr_parameters=("master-display", "max-cll"),
        aq_mode="2",
        smallest_side=64,
    ),
    "libsvtav1": Traits(
        environment={"SVT_LOG": "0"},  # It has no other way to be kept from printing.
        crf=22,
        ceiling=peak_rate,
        efforts=_efforts("preset", "12 11 10 9 8 7 6 5 4 3"),
        parameters="svtav1-params",
        hdr_parameters=("mastering-display", "content-light"),
        hdr_in_decimals=True,
        full_range=True,
        whole_chroma=True,
        smallest_side=64,
    ),
    "libvpx-vp9": replace(
        _VPX,
        always={"row-mt": "1"},
        lossless={"lossless": "1"},
        region_speed=5,
        region_gain=1.35,
        alpha_format="yuva420p",
        full_range=True,
    ),
    "libvpx": replace(_VPX, crf=8, quality=lambda crf: {"crf": str(round(crf)), "b": "50M"}),
    "ffv1": Traits(
        always={"level": "3"},
        tiny={"level": "1"},  # Level 3 cuts a frame into slices.
        any_format=True,
        full_range=True,
    ),
    "prores_ks": Traits(alpha_format="yuva444p10le"),
    "gif": Traits(formats=["pal8"], alpha_format="pal8"),
    "libwebp_anim": Traits(fixed_quality={"quality": "85"}, formats=["bgra"], alpha_format="bgra"),
    "mjpeg": replace(_MPEG, formats=["yuvj420p"], only_bt601=True),
    "mpeg4": replace(_MPEG, most_ticks=60000),
    "mpeg2video": replace(_MPEG, ticks_by_frame=True),
    "mpeg1video": replace(_MPEG, ticks_by_frame=True),
}

# These rows follow FFmpeg's nvenc.c, qsvenc.c, amfenc*.c and videotoolboxenc.c. None has been run.
_hardware = partial(Traits, crf=20, highest_crf=51, bounds_peaks=True, formats=["nv12"], whole_chroma=True)
_NVENC = _hardware(
    quality=lambda crf: {"rc": "vbr", "cq": f"{max(crf, 1):g}", "b": "0"},  # A cq of 0 means none.
    ceiling=peak_rate,
    efforts=_efforts("preset", "p1 p2 p3 p4 p4 p5 p6 p7 p7 p7"),
    low_delay={"tune": "ll", "zerolatency": "1", "delay": "0", "bf": "0"},
    forced_keyframes={"g": "1000", "forced-idr": "1", "no-scenecut": "1"},
)
_QSV = _hardware(
    quality=_as("global_quality", lowest=1),
    ceiling=lambda bits: peak_rate(bits) | {"b": str(bits * 3 // 4)},  # Equal rates would choose a constant one.
    efforts=_efforts("preset", "veryfast veryfast veryfast faster fast medium slow slower veryslow veryslow"),
    low_delay={"async_depth": "1", "bf": "0"},
    forced_keyframes={"g": "1000", "forced_idr": "1", "adaptive_i": "0"},
)
_AMF = _hardware(
    quality=_as("qp_i", "qp_p", "qp_b"),  # Fixed quantisers, which take no ceiling.
    efforts=_efforts("preset", "speed speed speed balanced balanced balanced quality quality quality quality"),
    low_delay={"usage": "lowlatency", "async_depth": "1", "bf": "0"},
    forced_keyframes={"g": "1000", "forced_idr": "1"},
)
_VIDEOTOOLBOX = _hardware(
    crf=20 if platform.machine() == "arm64" else None,  # Only Apple's own chips take a quality: from 1 up to 100.
    quality=lambda crf: {"flags": "+qscale", "global_quality": str(round(_LAMBDA_PER_QP * (100 - 1.75 * crf)))},
    efforts=_efforts("prio_speed", "1 1 0 0 0 0 0 0 0 0"),
    has_own_presets=False,
    low_delay={"realtime": "1"},
)
_TEN_BITS = ["nv12", "p010le"]
_MAIN_10 = {"profile": "main10"}
_HARDWARE = {
    "h264_nvenc": _NVENC,
    "hevc_nvenc": replace(_NVENC, formats=_TEN_BITS, deep=_MAIN_10),
    "av1_nvenc": replace(_NVENC, crf=25, highest_crf=63, formats=_TEN_BITS),
    "h264_qsv": _QSV,
    "hevc_qsv": replace(_QSV, formats=_TEN_BITS, deep=_MAIN_10),
    "av1_qsv": replace(_QSV, ceiling=None, formats=_TEN_BITS),
    "h264_amf": _AMF,
    "hevc_amf": replace(_AMF, quality=_as("qp_i", "qp_p"), formats=_TEN_BITS, deep=_MAIN_10 | {"bitdepth": "10"}),
    "av1_amf": replace(_AMF, quality=_as("qp_i", "qp_p", "qp_b", scale=5), formats=_TEN_BITS, deep={"bitdepth": "10"}),
    "h264_videotoolbox": _VIDEOTOOLBOX,
    "hevc_videotoolbox": replace(_VIDEOTOOLBOX, formats=_TEN_BITS, deep=_MAIN_10),
}
TRAITS = _SOFTWARE | _HARDWARE


def traits_of(encoder: str) -> Traits:
    return TRAITS.get(encoder, Traits())


def merged(settings: Settings, *others: Settings) -> Settings:
    """Later ones win, but lists such as x265-params are joined."""
    for more in others:
        lists = (key for key in settings.keys() & more.keys() if key.endswith("-params"))
        settings = settings | more | {key: f"{settings[key]}:{more[key]}" for key in lists}
    return settings
