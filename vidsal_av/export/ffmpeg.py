"""A crop path as filters for the user's own ffmpeg command. Nothing but numbers goes into them."""

import atexit
import itertools
import math
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vidsal_av.core.options import FileName
from vidsal_av.reframe.path import HALF_UP, CropPath, Pane, ShotPath
from vidsal_av.reframe.view import Window
from vidsal_av.render.palette import colour
from vidsal_av.render.window import BACKDROP_SHADE
from vidsal_av.vision.arrays import Size

from .expressions import PIECES_A_CHUNK, Piece, chunks, expression, position_pieces

_FIRST_FRAME_SECONDS = 0.25
# A layer that is out of sight still gets a frame each second, since `overlay` holds back all frames until it has one.
_NOW_AND_THEN = "not(lt(t-prev_selected_t,1))"
_names = itertools.count()


@dataclass(frozen=True)
class Node:
    """A filter. An argument that is a list of pieces changes with time."""

    inputs: list[str]
    name: str
    arguments: dict[str, str | list[Piece]]
    outputs: list[str]


def ffmpeg_script(path: CropPath | FileName, pad: str = "blur") -> str:
    """Return a crop path as text for `ffmpeg -filter_script:v FILE`, which is `-/filter:v FILE` from ffmpeg 7."""
    path = path if isinstance(path, CropPath) else CropPath.load(path)
    # Variable 0 turns ffmpeg's clock into the path's, which is variable 1. ffmpeg may move the first frame a little.
    # It also starts afresh wherever the source's size changes, and such a frame is not the first.
    first = path.shots[0].start
    lead = path.shots[0].start - path.start + _FIRST_FRAME_SECONDS
    clock = f"if(eq(n,0),st(0,if(lt(t,{lead:.6f}),{first:.6f}-t,{path.start:.6f})));st(1,t+ld(0))"
    lines = []
    for node in _graph(path, pad):
        arguments = ":".join(f"{key}='{_text(value, clock)}'" for key, value in node.arguments.items())
        inputs, outputs = ("".join(f"[{label}]" for label in labels) for labels in (node.inputs, node.outputs))
        lines.append(f"{inputs}{node.name}={arguments}{outputs}")
    return ";\n".join(lines) + "\n"


def apply_crop(stream: Any, path: CropPath | FileName, pad: str = "blur") -> Any:
    """Crop an ffmpeg-python video stream along a path. Run it in this process, as it may need a temporary file."""
    import ffmpeg  # The optional extra.

    path = path if isinstance(path, CropPath) else CropPath.load(path)
    clock = f"st(1,t+{path.start:.6f})"
    commands = list[str]()
    nodes = list[Node]()
    # A command line holds only minutes of path, and the rest is sent as it is needed. `select` takes no commands.
    for node in _graph(path, pad, most_gaps=PIECES_A_CHUNK // 2 - 2):
        name = f"{node.name}@vidsal{next(_names)}"
        arguments = dict(node.arguments)
        for key, pieces in node.arguments.items():
            if not isinstance(pieces, str):
                (_, arguments[key]), *later = chunks(pieces)
                commands += [
                    f"{max(time - path.start, 0):.3f} {name} {key} '{_text(part, clock)}';\n" for time, part in later
                ]
        nodes.append(Node(node.inputs, name, arguments, node.outputs))
    streams = {"in": stream.filter("sendcmd", f=_temporary_file("".join(commands))) if commands else stream}
    for node in nodes:
        texts = {key: _text(value, clock) for key, value in node.arguments.items()}
        made = ffmpeg.filter_multi_output([streams[label] for label in node.inputs], node.name, **texts)
        streams |= {label: made.stream(place) for place, label in enumerate(node.outputs)}
    return streams["out"]


def apply_mask(stream: Any, mask: Any) -> Any:
    """Give an ffmpeg-python video stream a mask as its alpha. The mask is a file name or a stream."""
    import ffmpeg

    if not isinstance(mask, ffmpeg.Stream):
        mask = ffmpeg.input(f"file:{mask}").video
    return ffmpeg.filter([stream, mask], "alphamerge")


def _text(value: str | list[Piece], clock: str) -> str:
    return value if isinstance(value, str) else f"{clock};floor({expression(value)}+{HALF_UP})"


def _temporary_file(text: str) -> str:
    with tempfile.NamedTemporaryFile("w", prefix="vidsal-", suffix=".txt", delete=False) as file:
        file.write(text)
    atexit.register(Path(file.name).unlink, missing_ok=True)
    return file.name


def _graph(path: CropPath, pad: str, most_gaps: int | None = None) -> Iterator[Node]:
    """ffmpeg crops at one size, so each size and place of a pane is a layer of its own, laid on while it shows."""
    layers: dict[tuple[int, Size, Window], list[tuple[ShotPath, Pane]]] = defaultdict(list)
    for shot in path.shots:
        for depth, (pane, into) in enumerate(shot.placed_panes(path.output.size)):
            layers[depth, (pane.width, pane.height), into].append((shot, pane))
    yield Node(["in"], "scale", _size(path.source.size), ["square"])  # It does nothing where pixels are square.
    if [into.size for *_, into in layers] == [path.output.size]:
        yield from _layer("square", *next(iter(layers.items())), "laid0")
        yield Node(["laid0"], "setsar", {"sar": "1"}, ["out"])
        return
    copies = [f"copy{number}" for number in range(len(layers) + 1)]
    yield Node(["square"], "split", {"outputs": str(len(copies))}, copies)
    yield from _backdrop(copies[0], path.output.size, pad, "laid0")
    for number, (key, panes) in enumerate(sorted(layers.items(), key=lambda item: item[0][0]), 1):
        shown, into = {id(shot) for shot, _ in panes}, key[2]
        yield Node([copies[number]], "select", {"expr": _while_shown(path, shown, most_gaps)}, [f"shown{number}"])
        yield from _layer(f"shown{number}", key, panes, f"pane{number}")
        places = [
            Piece.at_cut(shot.start, str(into.x if id(shot) in shown else path.output.width)) for shot in path.shots
        ]
        arguments: dict[str, str | list[Piece]] = {"x": places, "y": str(into.y), "format": "auto"}
        yield Node([f"laid{number - 1}", f"pane{number}"], "overlay", arguments, [f"laid{number}"])
    yield Node([f"laid{len(layers)}"], "setsar", {"sar": "1"}, ["out"])


def _while_shown(path: CropPath, shown: set[int], most_gaps: int | None) -> list[Piece]:
    """Selects the frames of the shots with those ids, and passes over the longest `most_gaps` gaps between them."""
    runs = [(is_shown, next(run).start) for is_shown, run in itertools.groupby(path.shots, lambda s: id(s) in shown)]
    ends = [*(start for _, start in runs[1:]), math.inf]
    gaps = [(start, end) for (is_shown, start), end in zip(runs, ends, strict=True) if not is_shown]
    pieces = [Piece.at_cut(path.shots[0].start, "1")]
    for start, end in sorted(sorted(gaps, key=lambda gap: gap[0] - gap[1])[:most_gaps]):
        pieces += [Piece.at_cut(start, _NOW_AND_THEN), *([Piece.at_cut(end, "1")] if end < math.inf else [])]
    return pieces


def _layer(source: str, key: tuple[int, Size, Window], panes: list[tuple[ShotPath, Pane]], out: str) -> Iterator[Node]:
    _, size, into = key
    x, y = ([piece for shot, pane in panes for piece in position_pieces(pane, shot.start, axis)] for axis in (0, 1))
    yield Node([source], "crop", {**_size(size), "exact": "1", "x": x, "y": y}, [f"{out}cut"])
    yield Node([f"{out}cut"], "scale", _size(into.size), [out])


def _backdrop(source: str, size: Size, pad: str, out: str) -> Iterator[Node]:
    steps: list[tuple[str, dict[str, Any]]] = [
        ("scale", _size((160, 160)) | {"force_original_aspect_ratio": "decrease"})
    ]
    if pad == "blur":
        middle = {"w": f"min(iw,ih*{size[0]}/{size[1]})", "h": f"min(ih,iw*{size[1]}/{size[0]})"}
        steps += [
            ("gblur", {"sigma": "2.5"}),
            ("crop", middle),
            ("drawbox", {"c": f"black@{BACKDROP_SHADE}", "t": "fill"}),
        ]
    else:
        steps.append(("drawbox", {"c": f"0x{colour(pad).tobytes().hex()}", "t": "fill"}))
    steps.append(("scale", _size(size)))
    labels = [source, *(f"back{number}" for number in range(len(steps) - 1)), out]
    for (name, arguments), (before, after) in zip(steps, itertools.pairwise(labels), strict=True):
        yield Node([before], name, arguments, [after])


def _size(size: Size) -> dict[str, str | list[Piece]]:
    return {"w": str(size[0]), "h": str(size[1])}
