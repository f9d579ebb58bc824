"""Which container, encoder and encoder settings an output gets."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import av
from msgspec import Meta

from vidsal_av.core.errors import OptionError, suggestion
from vidsal_av.core.options import Options, key_values, option
from vidsal_av.core.storage import scheme_of
from vidsal_av.media.names import Destination, is_named, kind_of, name_of
from vidsal_av.media.network import streaming_container

from .encoders import PRESETS, Settings, Traits, merged, peak_rate, traits_of
from .pixel_formats import LADDERS, can_hold_alpha, is_deep

CONTAINERS = {".mp4": "mp4", ".m4v": "mp4", ".mov": "mov", ".mkv": "matroska", ".webm": "webm", ".gif": "gif"}
CONTAINERS |= {".webp": "webp", ".ts": "mpegts", ".avi": "avi", ".nut": "nut", ".m3u8": "hls", ".mpd": "dash"}
_ALIASES = {"h264": "libx264", "x264": "libx264", "hevc": "libx265", "h265": "libx265", "x265": "libx265"}
_ALIASES |= {"vp9": "libvpx-vp9", "vp8": "libvpx", "av1": "libsvtav1", "prores": "prores_ks"}


@dataclass(frozen=True, kw_only=True)
class Encoding(Options):
    """How video is written."""

    format: str | None = option(None, "The container, such as matroska or mp4, if the extension does not say.", "NAME")
    codec: str | None = option(None, "Any of PyAV's video encoders; by default one that suits the container.", "NAME")
    crf: Annotated[float, Meta(ge=0, le=63)] | None = option(
        None, "Constant quality; lower is better and larger (x264: 18)."
    )
    preset: str | None = option(None, "Encoder speed, ultrafast to veryslow (default: veryfast).", "NAME")
    bitrate: str | int | None = option(None, "Video bits per second instead of a quality, such as 800k or 4M.", "RATE")
    codec_option: Sequence[str] = option((), "An encoder option; repeat for more.", "KEY=VALUE")
    keep_location: bool = option(False, "Keep the recording's GPS location, which is otherwise removed.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.crf is not None and self.bits_per_second:
            raise OptionError("give either crf or bitrate, not both")
        key_values("codec_option", self.codec_option)
        _ = self.bits_per_second, self.named_encoder

    @property
    def names_quality(self) -> bool:
        return self.crf is not None or self.bitrate is not None

    @property
    def bits_per_second(self) -> int:
        return 0 if self.bitrate is None else parse_bitrate(self.bitrate)

    @property
    def named_encoder(self) -> str | None:
        if self.codec is None:
            return None
        name = _ALIASES.get(self.codec.lower(), self.codec.lower())
        try:
            encoder = av.Codec(name, "w")
        except ValueError:
            raise OptionError(f"there is no encoder '{name}': {suggestion(name, _ALIASES.values())}") from None
        if encoder.type != "video":
            raise OptionError(f"{name} is not a video encoder")
        return encoder.name

    def container_for(self, destination: Destination) -> str:
        if streamed := not self.format and streaming_container(scheme_of(destination)):
            return streamed
        kind = kind_of(destination, self.format)
        name = CONTAINERS.get(f".{kind}", kind)
        if name in CONTAINERS.values():
            return name
        if self.format:
            raise OptionError(f"format cannot be '{name}': {suggestion(name, set(CONTAINERS.values()))}")
        mend = f"end it in one of {' '.join(CONTAINERS)}" if is_named(destination) else "give --format"
        raise OptionError(f"cannot tell a format from '{name_of(destination)}': {mend}")

    def encoder_for(self, container: str, frame: av.VideoFrame, alpha: bool, lossless: bool = False) -> str:
        """The named encoder, or the container's usual one among those that lose nothing of the frame."""
        deep = is_deep(frame)
        choices = {"gif": "gif", "webp": "libwebp_anim", "webm": "libsvtav1" if deep else "libvpx-vp9"}
        if lossless:
            choices |= dict.fromkeys(("matroska", "nut", "avi"), "ffv1")
        if alpha:
            choices |= {"mov": "prores_ks", "webm": "libvpx-vp9", "matroska": "ffv1" if deep else "libvpx-vp9"}
        return self.named_encoder or choices.get(
            container, "libx265" if deep and container not in ("avi", "flv") else "libx264"
        )

    def holds_alpha(self, container: str) -> bool:
        return container not in ("mp4", *LADDERS) and can_hold_alpha(
            self.encoder_for(container, av.VideoFrame(2, 2), alpha=True)
        )

    def settings_for(
        self, encoder: str, lossless: bool, live: bool, ceiling: int | None = None, more: Sequence[Settings] = ()
    ) -> Settings:
        """Our defaults and `more` of them, under the user's own options. `ceiling` is in bits a second."""
        traits = traits_of(encoder)
        if self.crf is not None and self.crf > traits.highest_crf:
            raise OptionError(f"crf cannot be {self.crf:g}: {encoder} takes 0 to {traits.highest_crf}")
        return merged(
            traits.always,
            self._rate_control(traits, lossless, ceiling),
            self._effort(traits),
            traits.low_delay if live else {},
            *more,
            key_values("codec_option", self.codec_option),
        )

    def _rate_control(self, traits: Traits, lossless: bool, ceiling: int | None) -> Settings:
        if bits := self.bits_per_second or (None if traits.ceiling else ceiling):
            peak = peak_rate(bits) | {"maxrate": str(ceiling or bits * 3 // 2)}
            return {"b": str(bits)} | traits.at_bit_rate | (peak if traits.bounds_peaks else {})
        if lossless and traits.lossless and not ceiling:
            return traits.lossless
        crf = traits.crf if self.crf is None else self.crf
        quality = traits.fixed_quality | ({} if crf is None else traits.quality(crf))
        return quality | (traits.ceiling(ceiling) if ceiling and traits.ceiling else {})

    def _effort(self, traits: Traits) -> Settings:
        preset = (self.preset or "veryfast").lower()
        if preset in PRESETS:
            return traits.efforts[PRESETS.index(preset)] if traits.efforts else {}
        if not traits.has_own_presets:
            raise OptionError(f"preset cannot be '{preset}': {suggestion(preset, PRESETS)}")
        return {"preset": preset}


def parse_bitrate(value: str | int) -> int:
    parts = re.fullmatch(r"(\d+\.?\d*)\s*([km]?)(?:b|bps|bit/s|b/s)?", str(value).strip().lower())
    bits = round(float(parts[1]) * {"": 1, "k": 1e3, "m": 1e6}[parts[2]]) if parts else 0
    if not 1000 <= bits < 2e9:
        raise OptionError(f"bitrate cannot be '{value}': write it as 800k or 4M")
    return bits
