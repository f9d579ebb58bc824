"""How large a shot's window is, and where it may go."""

from collections.abc import Sequence

import numpy as np

from vidsal_av.core.errors import OptionError
from vidsal_av.vision.arrays import Array, Size
from vidsal_av.vision.box import Box, around_all

from .choice import extent, own_part
from .framing import Framing
from .path import ShotPath
from .samples import Sample
from .shapes import even, largest_window, parse_zone

_FITS = 0.75  # A window that holds less of the subjects than this does not fit them.
_ZOOM_MARGIN = 1.5
Range = tuple[int, int]


class WindowSizer:
    """For one picture area. Pairs hold x and then y, in pixels of the picture as shown."""

    def __init__(self, framing: Framing, picture: Size, area: Box, ratio: float | None) -> None:
        self._framing, self._picture = framing, picture
        zones = [parse_zone(zone, picture).pixels(picture) for zone in framing.keep]
        self._kept = [
            (min(z[axis] for z in zones), max(z[axis] + z[axis + 2] for z in zones)) for axis in (0, 1) if zones
        ]
        self._ranges = _between_bars(area, picture)
        for axis, (low, high) in enumerate(self._kept):  # A caption may lie in a bar.
            self._ranges[axis] = min(self._ranges[axis][0], low), max(self._ranges[axis][1], high)
        width, height = (high - low for low, high in self._ranges)
        self.ratio = ratio or width / height
        self.widest, self._whole = (
            largest_window((width, height), self.ratio),
            (even(width, width), even(height, height)),
        )

    def choose(self, samples: Sequence[Sample], now: float) -> tuple[Size, list[Range], bool]:
        """The window's size, its limits and whether it is padded, from the shot's first moments."""
        subjects = [sample.weights for sample in samples if sample.sureness and sample.time >= now]
        window, pad = self._size(subjects, self._title_appears(samples, now))
        if pad and any(sample.bar_marks for sample in samples):
            return (window[0], even(self._picture[1], self._picture[1])), [self.limits(window)[0], (0, 0)], True
        return window, self.limits(window), pad

    def must_change(self, shot: ShotPath, samples: Sequence[Sample], now: float) -> bool:
        if shot.pad:
            return shot.height < self._picture[1] - 1 and any(sample.bar_marks for sample in samples)
        return self._title_appears(samples, now)

    def _title_appears(self, samples: Sequence[Sample], now: float) -> bool:
        wide = [self.cuts_text(around_all(sample.text)) for sample in samples if now - 0.1 < sample.time < now + 1]
        return self._framing.fit == "auto" and sum(wide) > 0.7 * len(wide)

    def _size(self, subjects: Sequence[Array], has_title: bool) -> tuple[Size, bool]:
        fit, kept_share = self._framing.fit, self._kept_share()
        if kept_share > 1 and fit == "crop":
            size = "{}x{}".format(*self.widest)
            raise OptionError(f"the zones to keep do not fit a {size} window: use --fit auto or pad")
        if fit == "pad" or (fit == "auto" and (kept_share > 1 or has_title or self._too_far_apart(subjects))):
            return self._whole, True
        if not subjects or self._framing.zoom == 1:
            return self.widest, False
        scale = max(_ZOOM_MARGIN * self._subject_share(subjects), 1.02 * kept_share, 1 / self._framing.zoom)
        zoomed = largest_window((self.widest[0] * scale, self.widest[1] * scale), self.ratio)
        return zoomed if scale < 1 else self.widest, False

    def limits(self, window: Size) -> list[Range]:
        """The lowest and highest place of the window's near edges."""
        limits = [(low, high - side) for (low, high), side in zip(self._ranges, window, strict=True)]
        for axis, (low, high) in enumerate(self._kept):
            most = min(limits[axis][1], low)
            limits[axis] = min(max(limits[axis][0], high - window[axis]), most), most
        return limits

    def cuts_text(self, text: Box | None) -> bool:
        ignored = (parse_zone(zone, self._picture) for zone in self._framing.ignore)
        if text is None or any(map(text.centred_in, ignored)):
            return False
        return text.width * self._picture[0] > 0.9 * self.widest[0]

    def _kept_share(self) -> float:
        """How much of the widest window the zones to keep take up."""
        return max(((high - low) / side for (low, high), side in zip(self._kept, self.widest, strict=False)), default=0)

    def _subject_share(self, subjects: Sequence[Array]) -> float:
        shares = []
        for axis in (0, 1):
            spans = [np.ptp(extent(profile)) / len(profile) for profile in (each.sum(axis=axis) for each in subjects)]
            shares.append(float(np.quantile(spans, 0.9)) * self._picture[axis] / self.widest[axis])
        return max(shares)

    def _too_far_apart(self, subjects: Sequence[Array]) -> bool:
        """A close-up that merely overflows the window is no reason to pad."""
        shares = []
        for weights in subjects:
            profile, cells = weights.sum(axis=0) + 1e-9, self.widest[0] / self._picture[0] * weights.shape[1]
            held = np.convolve(profile, np.ones(max(1, round(cells)))).max()
            own = own_part(profile, int(profile.argmax()), cells).sum()
            shares.append(max(held, min(own, 2 * held)) / profile.sum())
        return bool(shares and np.median(shares) < _FITS)


def _between_bars(area: Box, picture: Size) -> list[Range]:
    """Less the soft line where each bar ends, and starting on an even pixel."""
    x, y, width, height = area.pixels(picture)
    ranges = []
    for start, length in ((x, width), (y, height)):
        trim = 2 - start % 2 if start and length > 8 else 0
        ranges.append((start + trim, start + length - trim))
    return ranges
