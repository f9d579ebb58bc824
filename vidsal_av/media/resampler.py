"""Converts sound to one format, whatever it comes as."""

import av
from av.filter import Graph

_MOST_KNOWN_CHANNELS = 8


class Resampler:
    """Broadcasts switch between stereo and surround, so each frame may differ from the one before."""

    def __init__(self, format: str, layout: str, rate: int) -> None:
        self._target = format, layout, rate
        self._kind: tuple[str, str, int] | None = None
        self._resampler: av.AudioResampler | None = None
        self._mixer: Graph | None = None

    def push(self, frame: av.AudioFrame) -> list[av.AudioFrame]:
        rest = []
        if (kind := (frame.format.name, frame.layout.name, frame.rate)) != self._kind or not self._resampler:
            rest, self._kind = self.flush(), kind
            self._resampler = av.AudioResampler(*self._target)
            is_multitrack = frame.layout.nb_channels > _MOST_KNOWN_CHANNELS and frame.layout.name.endswith("channels")
            self._mixer = _mixer(frame) if is_multitrack else None
        if self._mixer:
            self._mixer.push(frame)
            frame = self._mixer.pull()  # type: ignore[assignment]
        return rest + self._resampler.resample(frame)

    def flush(self) -> list[av.AudioFrame]:
        resampler, self._resampler = self._resampler, None
        return resampler.resample(None) if resampler else []


def _mixer(frame: av.AudioFrame) -> Graph:
    """Nothing says where a recorder's many channels belong, so they go left and right in turn."""
    left, right = ("+".join(f"c{each}" for each in range(side, frame.layout.nb_channels, 2)) for side in (0, 1))
    graph = Graph()
    shape = f"sample_rate={frame.rate}:sample_fmt={frame.format.name}:channels={frame.layout.nb_channels}"
    nodes = graph.add("abuffer", shape), graph.add("pan", f"stereo|c0<{left}|c1<{right}"), graph.add("abuffersink")
    graph.link_nodes(*nodes).configure()
    return graph
