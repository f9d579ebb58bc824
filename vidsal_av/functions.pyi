"""Made by docs/generate.py from the source; do not edit."""

import threading
from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import IO, Any, Literal

from vidsal_av.analysis.chain import Chain
from vidsal_av.jobs.batch import BatchResult
from vidsal_av.jobs.crop import CropResult
from vidsal_av.jobs.encode import EncodeResult
from vidsal_av.jobs.subjects import SubjectsResult
from vidsal_av.jobs.thumbnail import ThumbnailResult
from vidsal_av.learning.evaluate import Evaluation
from vidsal_av.learning.train import Training
from vidsal_av.pipeline.result import Progress, Result
from vidsal_av.render.look import Look

def crop(
    input: str | PathLike[str] | IO[bytes],
    output: str | PathLike[str] | IO[bytes],
    *,
    pad: str = "blur",
    preview: bool = False,
    aspect: str | Sequence[str] | None = (),
    size: str | Sequence[str] | None = (),
    zoom: float = 1.0,
    camera: Literal["auto", "still", "track"] = "auto",
    fit: Literal["crop", "pad", "split", "auto"] = "auto",
    layout: str | Sequence[str] | None = (),
    min_hold: float = 1.5,
    safe_area: bool = False,
    keep: str | Sequence[str] | None = (),
    ignore: str | Sequence[str] | None = (),
    strength: float | None = None,
    ladder: str | None = None,
    save_path: str | PathLike[str] | None = None,
    save_filter: str | PathLike[str] | None = None,
    review: str | PathLike[str] | None = None,
    path: str | PathLike[str] | None = None,
    follow: str | int | Sequence[str | int] | None = (),
    format: str | None = None,
    codec: str | None = None,
    crf: float | None = None,
    preset: str | None = None,
    bitrate: str | int | None = None,
    codec_option: str | Sequence[str] | None = (),
    keep_location: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    chain: str | PathLike[str] | Chain = "default",
    model: str | PathLike[str] | None = None,
    analysis: str | PathLike[str] | None = None,
    start: str | float | None = None,
    end: str | float | None = None,
    cut: str | float | Sequence[str | float] | None = (),
    lookahead: float | None = None,
    stream: int | None = None,
    input_format: str | None = None,
    input_option: str | Sequence[str] | None = (),
    rate: str | float | None = None,
    threads: int = 0,
    overwrite: bool = False,
    progress: Callable[[Progress], None] | None = None,
    cancel: threading.Event | None = None,
) -> CropResult:
    """Reframe a video or image around its subject, or write only the plan (.json, or an editor's project).

    Args:
        input: A video or image: a file name, a URL, '-' for standard input, or a binary file object.
        output: Where to write, in the same forms. Its extension chooses the format.
        pad: What fills the padding: blur, or a colour such as black or #336699.
        preview: Draw the window on the uncropped video instead.
        aspect: The output's aspect ratio, such as 9:16; repeat for several outputs.
        size: The output's size, such as 1080x1920; repeat for several outputs.
        zoom: Allow zooming in on a small subject, by up to this factor.
        camera: auto pans only when it must; still never moves within a shot; track keeps the subject centred.
        fit: auto picks the best layout; crop shows one window; pad shows the whole frame; split shows two people.
        layout: Force a layout for a time range: window, pad, split, strip or auto; repeat for more.
        min_hold: Leave at least this many seconds between cuts.
        safe_area: Keep faces and text clear of short-video apps' buttons and captions.
        keep: Keep this rectangle in view, in pixels or percent.
        ignore: Do not let this rectangle attract the window.
        strength: Spend more bits on the subject, as 'vidsal encode' does (default: 1 for HLS and DASH, else 0).
        ladder: The HLS or DASH renditions, as short sides with any bit rates: 1080:5M,720:3M,360.
        save_path: Also write the crop path (.json), or an editor's project (.mlt, .kdenlive, .xml, .fcpxml).
        save_filter: Write the crop path as a filter script for ffmpeg.
        review: Write a page on which to check and edit the crop path (.html).
        path: Render this crop path instead of analysing.
        follow: Follow what is at the point X,Y@TIME, or subject N of 'vidsal subjects'. @FROM-TO limits the time.
        format: The container, such as matroska or mp4, if the extension does not say.
        codec: Any of PyAV's video encoders; by default one that suits the container.
        crf: Constant quality; lower is better and larger (x264: 18).
        preset: Encoder speed, ultrafast to veryslow (default: veryfast).
        bitrate: Video bits per second instead of a quality, such as 800k or 4M.
        codec_option: An encoder option; repeat for more.
        keep_location: Keep the recording's GPS location, which is otherwise removed.
        workers: The most processes that analyse a long video; by default one a core.
        scheduler: Analyse on the Dask cluster whose scheduler is at this address.
        chain: How to analyse: default, fine, fast, classic, fused, fu2014, singh2015, or a chain file.
        model: An ONNX model of your own for the chain's network.
        analysis: Reuse what 'vidsal analyze' stored for this video.
        start: Begin at this time, in seconds or as MM:SS.
        end: Stop at this time.
        cut: Add a cut that was not detected; repeat for more.
        lookahead: Limit the delay to this many seconds, for live input.
        stream: Which video stream, from 0; by default the main one.
        input_format: The input's format, for a camera (v4l2, avfoundation, dshow).
        input_option: An option for reading the input, such as framerate=30; repeat for more.
        rate: The frame rate of an image sequence, such as 24 or 30000/1001.
        threads: Decoder and encoder threads; 0 uses every core.
        overwrite: Replace an existing output.
        progress: Called with a Progress as the work goes on.
        cancel: Setting it stops the job, which raises CancelledError.
    """

def thumbnail(
    input: str | PathLike[str] | IO[bytes],
    output: str | PathLike[str] | IO[bytes],
    *,
    aspect: str | None = None,
    size: str | None = None,
    zoom: float = 1.0,
    count: int = 1,
    sheet: str | PathLike[str] | None = None,
    preview: str | PathLike[str] | None = None,
    storyboard: str | PathLike[str] | None = None,
    format: str | None = None,
    chain: str | PathLike[str] | Chain = "default",
    model: str | PathLike[str] | None = None,
    analysis: str | PathLike[str] | None = None,
    start: str | float | None = None,
    end: str | float | None = None,
    cut: str | float | Sequence[str | float] | None = (),
    lookahead: float | None = None,
    stream: int | None = None,
    input_format: str | None = None,
    input_option: str | Sequence[str] | None = (),
    rate: str | float | None = None,
    threads: int = 0,
    overwrite: bool = False,
    progress: Callable[[Progress], None] | None = None,
    cancel: threading.Event | None = None,
) -> ThumbnailResult:
    """Write the best stills of a video, cropped around their subject, as JPEG, PNG or WebP.

    Args:
        input: A video or image: a file name, a URL, '-' for standard input, or a binary file object.
        output: Where to write, in the same forms. Its extension chooses the format.
        aspect: The stills' aspect ratio, such as 1:1; by default the source's.
        size: Scale the stills to this size, which also gives the aspect.
        zoom: Allow zooming in on the subject, by up to this factor.
        count: How many stills; several are numbered from 1, best first.
        sheet: Also write the stills as one contact sheet.
        preview: Also write a short loop of the best moments (.mp4, .webp, .gif).
        storyboard: Also write the WebVTT and sprites that players show while scrubbing.
        format: jpg, png or webp; by default the extension's.
        chain: How to analyse: default, fine, fast, classic, fused, fu2014, singh2015, or a chain file.
        model: An ONNX model of your own for the chain's network.
        analysis: Reuse what 'vidsal analyze' stored for this video.
        start: Begin at this time, in seconds or as MM:SS.
        end: Stop at this time.
        cut: Add a cut that was not detected; repeat for more.
        lookahead: Limit the delay to this many seconds, for live input.
        stream: Which video stream, from 0; by default the main one.
        input_format: The input's format, for a camera (v4l2, avfoundation, dshow).
        input_option: An option for reading the input, such as framerate=30; repeat for more.
        rate: The frame rate of an image sequence, such as 24 or 30000/1001.
        threads: Decoder and encoder threads; 0 uses every core.
        overwrite: Replace an existing output.
        progress: Called with a Progress as the work goes on.
        cancel: Setting it stops the job, which raises CancelledError.
    """

def cutout(
    input: str | PathLike[str] | IO[bytes],
    output: str | PathLike[str] | IO[bytes],
    *,
    background: str | PathLike[str] = "transparent",
    blur: float | None = None,
    follow: str | int | Sequence[str | int] | None = (),
    size: str | int | Sequence[str | int] | None = (),
    format: str | None = None,
    codec: str | None = None,
    crf: float | None = None,
    preset: str | None = None,
    bitrate: str | int | None = None,
    codec_option: str | Sequence[str] | None = (),
    keep_location: bool = False,
    chain: str | PathLike[str] | Chain = "fine",
    model: str | PathLike[str] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    analysis: str | PathLike[str] | None = None,
    start: str | float | None = None,
    end: str | float | None = None,
    cut: str | float | Sequence[str | float] | None = (),
    lookahead: float | None = None,
    stream: int | None = None,
    input_format: str | None = None,
    input_option: str | Sequence[str] | None = (),
    rate: str | float | None = None,
    threads: int = 0,
    overwrite: bool = False,
    progress: Callable[[Progress], None] | None = None,
    cancel: threading.Event | None = None,
) -> Result:
    """Cut the subject out: with alpha (.webm, .mov, .mkv, PNGs), or over another background.

    Args:
        input: A video or image: a file name, a URL, '-' for standard input, or a binary file object.
        output: Where to write, in the same forms. Its extension chooses the format.
        background: transparent, blur, a colour such as green or #336699, a picture, or a video to loop.
        blur: Blur the background, this strongly; 1 is usual.
        follow: Follow what is at the point X,Y@TIME, or subject N of 'vidsal subjects'. @FROM-TO limits the time.
        size: Scale to this size, or to a height alone; repeat it for several outputs.
        format: The container, such as matroska or mp4, if the extension does not say.
        codec: Any of PyAV's video encoders; by default one that suits the container.
        crf: Constant quality; lower is better and larger (x264: 18).
        preset: Encoder speed, ultrafast to veryslow (default: veryfast).
        bitrate: Video bits per second instead of a quality, such as 800k or 4M.
        codec_option: An encoder option; repeat for more.
        keep_location: Keep the recording's GPS location, which is otherwise removed.
        chain: How to analyse: default, fine, fast, classic, fused, fu2014, singh2015, or a chain file.
        model: An ONNX model of your own for the chain's network.
        workers: The most processes that analyse a long video; by default one a core.
        scheduler: Analyse on the Dask cluster whose scheduler is at this address.
        analysis: Reuse what 'vidsal analyze' stored for this video.
        start: Begin at this time, in seconds or as MM:SS.
        end: Stop at this time.
        cut: Add a cut that was not detected; repeat for more.
        lookahead: Limit the delay to this many seconds, for live input.
        stream: Which video stream, from 0; by default the main one.
        input_format: The input's format, for a camera (v4l2, avfoundation, dshow).
        input_option: An option for reading the input, such as framerate=30; repeat for more.
        rate: The frame rate of an image sequence, such as 24 or 30000/1001.
        threads: Decoder and encoder threads; 0 uses every core.
        overwrite: Replace an existing output.
        progress: Called with a Progress as the work goes on.
        cancel: Setting it stops the job, which raises CancelledError.
    """

def encode(
    input: str | PathLike[str] | IO[bytes],
    output: str | PathLike[str] | IO[bytes],
    *,
    strength: float = 1.0,
    report: bool = False,
    follow: str | int | Sequence[str | int] | None = (),
    size: str | int | Sequence[str | int] | None = (),
    ladder: str | None = None,
    format: str | None = None,
    codec: str | None = None,
    crf: float | None = None,
    preset: str | None = None,
    bitrate: str | int | None = None,
    codec_option: str | Sequence[str] | None = (),
    keep_location: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    chain: str | PathLike[str] | Chain = "default",
    model: str | PathLike[str] | None = None,
    analysis: str | PathLike[str] | None = None,
    start: str | float | None = None,
    end: str | float | None = None,
    cut: str | float | Sequence[str | float] | None = (),
    lookahead: float | None = None,
    stream: int | None = None,
    input_format: str | None = None,
    input_option: str | Sequence[str] | None = (),
    rate: str | float | None = None,
    threads: int = 0,
    overwrite: bool = False,
    progress: Callable[[Progress], None] | None = None,
    cancel: threading.Event | None = None,
) -> EncodeResult:
    """Encode the same video with more of its bits on the subject (x264, x265 or VP9).

    Args:
        input: A video or image: a file name, a URL, '-' for standard input, or a binary file object.
        output: Where to write, in the same forms. Its extension chooses the format.
        strength: How strongly to favour the subject; 0 is a plain encode.
        report: Also make a plain encode of equal size, and compare their quality.
        follow: Follow what is at the point X,Y@TIME, or subject N of 'vidsal subjects'. @FROM-TO limits the time.
        size: Scale to this size, or to a height alone; repeat it for several outputs.
        ladder: The HLS or DASH renditions, as short sides with any bit rates: 1080:5M,720:3M,360.
        format: The container, such as matroska or mp4, if the extension does not say.
        codec: Any of PyAV's video encoders; by default one that suits the container.
        crf: Constant quality; lower is better and larger (x264: 18).
        preset: Encoder speed, ultrafast to veryslow (default: veryfast).
        bitrate: Video bits per second instead of a quality, such as 800k or 4M.
        codec_option: An encoder option; repeat for more.
        keep_location: Keep the recording's GPS location, which is otherwise removed.
        workers: The most processes that analyse a long video; by default one a core.
        scheduler: Analyse on the Dask cluster whose scheduler is at this address.
        chain: How to analyse: default, fine, fast, classic, fused, fu2014, singh2015, or a chain file.
        model: An ONNX model of your own for the chain's network.
        analysis: Reuse what 'vidsal analyze' stored for this video.
        start: Begin at this time, in seconds or as MM:SS.
        end: Stop at this time.
        cut: Add a cut that was not detected; repeat for more.
        lookahead: Limit the delay to this many seconds, for live input.
        stream: Which video stream, from 0; by default the main one.
        input_format: The input's format, for a camera (v4l2, avfoundation, dshow).
        input_option: An option for reading the input, such as framerate=30; repeat for more.
        rate: The frame rate of an image sequence, such as 24 or 30000/1001.
        threads: Decoder and encoder threads; 0 uses every core.
        overwrite: Replace an existing output.
        progress: Called with a Progress as the work goes on.
        cancel: Setting it stops the job, which raises CancelledError.
    """

def overlay(
    input: str | PathLike[str] | IO[bytes],
    output: str | PathLike[str] | IO[bytes],
    *,
    opacity: float = 0.6,
    style: Literal["heat", "spotlight", "outline", "side-by-side"] = "heat",
    colormap: str = "turbo",
    map: Literal["subject", "attention"] = "subject",
    size: str | int | Sequence[str | int] | None = (),
    format: str | None = None,
    codec: str | None = None,
    crf: float | None = None,
    preset: str | None = None,
    bitrate: str | int | None = None,
    codec_option: str | Sequence[str] | None = (),
    keep_location: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    chain: str | PathLike[str] | Chain = "default",
    model: str | PathLike[str] | None = None,
    analysis: str | PathLike[str] | None = None,
    start: str | float | None = None,
    end: str | float | None = None,
    cut: str | float | Sequence[str | float] | None = (),
    lookahead: float | None = None,
    stream: int | None = None,
    input_format: str | None = None,
    input_option: str | Sequence[str] | None = (),
    rate: str | float | None = None,
    threads: int = 0,
    overwrite: bool = False,
    progress: Callable[[Progress], None] | None = None,
    cancel: threading.Event | None = None,
) -> Result:
    """Draw the saliency map over a video, keeping its sound and other tracks.

    Args:
        input: A video or image: a file name, a URL, '-' for standard input, or a binary file object.
        output: Where to write, in the same forms. Its extension chooses the format.
        opacity: How strongly to draw; 0 leaves the picture as it is.
        style: How to show the subject.
        colormap: Any of OpenCV's colour maps (turbo, inferno, viridis, jet, ...) or gray.
        map: Show the subject, or where viewers are likely to look.
        size: Scale to this size, or to a height alone; repeat it for several outputs.
        format: The container, such as matroska or mp4, if the extension does not say.
        codec: Any of PyAV's video encoders; by default one that suits the container.
        crf: Constant quality; lower is better and larger (x264: 18).
        preset: Encoder speed, ultrafast to veryslow (default: veryfast).
        bitrate: Video bits per second instead of a quality, such as 800k or 4M.
        codec_option: An encoder option; repeat for more.
        keep_location: Keep the recording's GPS location, which is otherwise removed.
        workers: The most processes that analyse a long video; by default one a core.
        scheduler: Analyse on the Dask cluster whose scheduler is at this address.
        chain: How to analyse: default, fine, fast, classic, fused, fu2014, singh2015, or a chain file.
        model: An ONNX model of your own for the chain's network.
        analysis: Reuse what 'vidsal analyze' stored for this video.
        start: Begin at this time, in seconds or as MM:SS.
        end: Stop at this time.
        cut: Add a cut that was not detected; repeat for more.
        lookahead: Limit the delay to this many seconds, for live input.
        stream: Which video stream, from 0; by default the main one.
        input_format: The input's format, for a camera (v4l2, avfoundation, dshow).
        input_option: An option for reading the input, such as framerate=30; repeat for more.
        rate: The frame rate of an image sequence, such as 24 or 30000/1001.
        threads: Decoder and encoder threads; 0 uses every core.
        overwrite: Replace an existing output.
        progress: Called with a Progress as the work goes on.
        cancel: Setting it stops the job, which raises CancelledError.
    """

def heatmap(
    input: str | PathLike[str] | IO[bytes],
    output: str | PathLike[str] | IO[bytes],
    *,
    colormap: str = "turbo",
    map: Literal["subject", "attention"] = "subject",
    format: str | None = None,
    codec: str | None = None,
    crf: float | None = None,
    preset: str | None = None,
    bitrate: str | int | None = None,
    codec_option: str | Sequence[str] | None = (),
    keep_location: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    chain: str | PathLike[str] | Chain = "default",
    model: str | PathLike[str] | None = None,
    analysis: str | PathLike[str] | None = None,
    start: str | float | None = None,
    end: str | float | None = None,
    cut: str | float | Sequence[str | float] | None = (),
    lookahead: float | None = None,
    stream: int | None = None,
    input_format: str | None = None,
    input_option: str | Sequence[str] | None = (),
    rate: str | float | None = None,
    threads: int = 0,
    overwrite: bool = False,
    progress: Callable[[Progress], None] | None = None,
    cancel: threading.Event | None = None,
) -> Result:
    """Write the saliency map alone, in colour, with the source's sound.

    Args:
        input: A video or image: a file name, a URL, '-' for standard input, or a binary file object.
        output: Where to write, in the same forms. Its extension chooses the format.
        colormap: Any of OpenCV's colour maps (turbo, inferno, viridis, jet, ...) or gray.
        map: Show the subject, or where viewers are likely to look.
        format: The container, such as matroska or mp4, if the extension does not say.
        codec: Any of PyAV's video encoders; by default one that suits the container.
        crf: Constant quality; lower is better and larger (x264: 18).
        preset: Encoder speed, ultrafast to veryslow (default: veryfast).
        bitrate: Video bits per second instead of a quality, such as 800k or 4M.
        codec_option: An encoder option; repeat for more.
        keep_location: Keep the recording's GPS location, which is otherwise removed.
        workers: The most processes that analyse a long video; by default one a core.
        scheduler: Analyse on the Dask cluster whose scheduler is at this address.
        chain: How to analyse: default, fine, fast, classic, fused, fu2014, singh2015, or a chain file.
        model: An ONNX model of your own for the chain's network.
        analysis: Reuse what 'vidsal analyze' stored for this video.
        start: Begin at this time, in seconds or as MM:SS.
        end: Stop at this time.
        cut: Add a cut that was not detected; repeat for more.
        lookahead: Limit the delay to this many seconds, for live input.
        stream: Which video stream, from 0; by default the main one.
        input_format: The input's format, for a camera (v4l2, avfoundation, dshow).
        input_option: An option for reading the input, such as framerate=30; repeat for more.
        rate: The frame rate of an image sequence, such as 24 or 30000/1001.
        threads: Decoder and encoder threads; 0 uses every core.
        overwrite: Replace an existing output.
        progress: Called with a Progress as the work goes on.
        cancel: Setting it stops the job, which raises CancelledError.
    """

def mask(
    input: str | PathLike[str] | IO[bytes],
    output: str | PathLike[str] | IO[bytes],
    *,
    threshold: float | None = None,
    map: Literal["subject", "attention"] = "subject",
    track: bool = False,
    follow: str | int | Sequence[str | int] | None = (),
    format: str | None = None,
    codec: str | None = None,
    crf: float | None = None,
    preset: str | None = None,
    bitrate: str | int | None = None,
    codec_option: str | Sequence[str] | None = (),
    keep_location: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    chain: str | PathLike[str] | Chain = "default",
    model: str | PathLike[str] | None = None,
    analysis: str | PathLike[str] | None = None,
    start: str | float | None = None,
    end: str | float | None = None,
    cut: str | float | Sequence[str | float] | None = (),
    lookahead: float | None = None,
    stream: int | None = None,
    input_format: str | None = None,
    input_option: str | Sequence[str] | None = (),
    rate: str | float | None = None,
    threads: int = 0,
    overwrite: bool = False,
    progress: Callable[[Progress], None] | None = None,
    cancel: threading.Event | None = None,
) -> Result:
    """Write the map as a lossless gray video (.mkv), numbered images (masks/%05d.png) or boxes (.jsonl).

    Args:
        input: A video or image: a file name, a URL, '-' for standard input, or a binary file object.
        output: Where to write, in the same forms. Its extension chooses the format.
        threshold: Make the mask binary: white where saliency is above this; 0.5 suits most.
        map: Show the subject, or where viewers are likely to look.
        track: Copy the whole source untouched, and add the mask as a second video track.
        follow: Follow what is at the point X,Y@TIME, or subject N of 'vidsal subjects'. @FROM-TO limits the time.
        format: The container, such as matroska or mp4, if the extension does not say.
        codec: Any of PyAV's video encoders; by default one that suits the container.
        crf: Constant quality; lower is better and larger (x264: 18).
        preset: Encoder speed, ultrafast to veryslow (default: veryfast).
        bitrate: Video bits per second instead of a quality, such as 800k or 4M.
        codec_option: An encoder option; repeat for more.
        keep_location: Keep the recording's GPS location, which is otherwise removed.
        workers: The most processes that analyse a long video; by default one a core.
        scheduler: Analyse on the Dask cluster whose scheduler is at this address.
        chain: How to analyse: default, fine, fast, classic, fused, fu2014, singh2015, or a chain file.
        model: An ONNX model of your own for the chain's network.
        analysis: Reuse what 'vidsal analyze' stored for this video.
        start: Begin at this time, in seconds or as MM:SS.
        end: Stop at this time.
        cut: Add a cut that was not detected; repeat for more.
        lookahead: Limit the delay to this many seconds, for live input.
        stream: Which video stream, from 0; by default the main one.
        input_format: The input's format, for a camera (v4l2, avfoundation, dshow).
        input_option: An option for reading the input, such as framerate=30; repeat for more.
        rate: The frame rate of an image sequence, such as 24 or 30000/1001.
        threads: Decoder and encoder threads; 0 uses every core.
        overwrite: Replace an existing output.
        progress: Called with a Progress as the work goes on.
        cancel: Setting it stops the job, which raises CancelledError.
    """

def analyze(
    input: str | PathLike[str] | IO[bytes],
    output: str | PathLike[str] | IO[bytes],
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    chain: str | PathLike[str] | Chain = "default",
    model: str | PathLike[str] | None = None,
    analysis: str | PathLike[str] | None = None,
    start: str | float | None = None,
    end: str | float | None = None,
    cut: str | float | Sequence[str | float] | None = (),
    lookahead: float | None = None,
    stream: int | None = None,
    input_format: str | None = None,
    input_option: str | Sequence[str] | None = (),
    rate: str | float | None = None,
    threads: int = 0,
    overwrite: bool = False,
    progress: Callable[[Progress], None] | None = None,
    cancel: threading.Event | None = None,
) -> Result:
    """Store the analysis as a small .mkv, which other commands reuse with --analysis.

    Args:
        input: A video or image: a file name, a URL, '-' for standard input, or a binary file object.
        output: Where to write, in the same forms. Its extension chooses the format.
        workers: The most processes that analyse a long video; by default one a core.
        scheduler: Analyse on the Dask cluster whose scheduler is at this address.
        chain: How to analyse: default, fine, fast, classic, fused, fu2014, singh2015, or a chain file.
        model: An ONNX model of your own for the chain's network.
        analysis: Reuse what 'vidsal analyze' stored for this video.
        start: Begin at this time, in seconds or as MM:SS.
        end: Stop at this time.
        cut: Add a cut that was not detected; repeat for more.
        lookahead: Limit the delay to this many seconds, for live input.
        stream: Which video stream, from 0; by default the main one.
        input_format: The input's format, for a camera (v4l2, avfoundation, dshow).
        input_option: An option for reading the input, such as framerate=30; repeat for more.
        rate: The frame rate of an image sequence, such as 24 or 30000/1001.
        threads: Decoder and encoder threads; 0 uses every core.
        overwrite: Replace an existing output.
        progress: Called with a Progress as the work goes on.
        cancel: Setting it stops the job, which raises CancelledError.
    """

def subjects(
    input: str | PathLike[str] | IO[bytes],
    output: str | PathLike[str] | IO[bytes],
    *,
    format: str | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    chain: str | PathLike[str] | Chain = "default",
    model: str | PathLike[str] | None = None,
    analysis: str | PathLike[str] | None = None,
    start: str | float | None = None,
    end: str | float | None = None,
    cut: str | float | Sequence[str | float] | None = (),
    lookahead: float | None = None,
    stream: int | None = None,
    input_format: str | None = None,
    input_option: str | Sequence[str] | None = (),
    rate: str | float | None = None,
    threads: int = 0,
    overwrite: bool = False,
    progress: Callable[[Progress], None] | None = None,
    cancel: threading.Event | None = None,
) -> SubjectsResult:
    """List each shot's subjects, with their numbers for --follow, as a contact sheet (.jpg) or as .json.

    Args:
        input: A video or image: a file name, a URL, '-' for standard input, or a binary file object.
        output: Where to write, in the same forms. Its extension chooses the format.
        format: json, jpg, png or webp; by default the extension's.
        workers: The most processes that analyse a long video; by default one a core.
        scheduler: Analyse on the Dask cluster whose scheduler is at this address.
        chain: How to analyse: default, fine, fast, classic, fused, fu2014, singh2015, or a chain file.
        model: An ONNX model of your own for the chain's network.
        analysis: Reuse what 'vidsal analyze' stored for this video.
        start: Begin at this time, in seconds or as MM:SS.
        end: Stop at this time.
        cut: Add a cut that was not detected; repeat for more.
        lookahead: Limit the delay to this many seconds, for live input.
        stream: Which video stream, from 0; by default the main one.
        input_format: The input's format, for a camera (v4l2, avfoundation, dshow).
        input_option: An option for reading the input, such as framerate=30; repeat for more.
        rate: The frame rate of an image sequence, such as 24 or 30000/1001.
        threads: Decoder and encoder threads; 0 uses every core.
        overwrite: Replace an existing output.
        progress: Called with a Progress as the work goes on.
        cancel: Setting it stops the job, which raises CancelledError.
    """

def inspect(
    input: str | PathLike[str] | IO[bytes],
    output: str | PathLike[str] | IO[bytes],
    *,
    time: str | float | Sequence[str | float] | None = (),
    count: int = 4,
    chain: str | PathLike[str] | Chain = "default",
    model: str | PathLike[str] | None = None,
    analysis: str | PathLike[str] | None = None,
    start: str | float | None = None,
    end: str | float | None = None,
    cut: str | float | Sequence[str | float] | None = (),
    lookahead: float | None = None,
    stream: int | None = None,
    input_format: str | None = None,
    input_option: str | Sequence[str] | None = (),
    rate: str | float | None = None,
    threads: int = 0,
    overwrite: bool = False,
    progress: Callable[[Progress], None] | None = None,
    cancel: threading.Event | None = None,
) -> Result:
    """Show what each stage of a chain makes of a few frames, side by side in one image.

    Args:
        input: A video or image: a file name, a URL, '-' for standard input, or a binary file object.
        output: Where to write, in the same forms. Its extension chooses the format.
        time: Show the first analysed frame from this time on; repeat for more.
        count: Without times, how many frames to spread over the video.
        chain: How to analyse: default, fine, fast, classic, fused, fu2014, singh2015, or a chain file.
        model: An ONNX model of your own for the chain's network.
        analysis: Reuse what 'vidsal analyze' stored for this video.
        start: Begin at this time, in seconds or as MM:SS.
        end: Stop at this time.
        cut: Add a cut that was not detected; repeat for more.
        lookahead: Limit the delay to this many seconds, for live input.
        stream: Which video stream, from 0; by default the main one.
        input_format: The input's format, for a camera (v4l2, avfoundation, dshow).
        input_option: An option for reading the input, such as framerate=30; repeat for more.
        rate: The frame rate of an image sequence, such as 24 or 30000/1001.
        threads: Decoder and encoder threads; 0 uses every core.
        overwrite: Replace an existing output.
        progress: Called with a Progress as the work goes on.
        cancel: Setting it stops the job, which raises CancelledError.
    """

def draw(
    input: str | PathLike[str] | IO[bytes],
    output: str | PathLike[str] | IO[bytes],
    look: Look,
    *,
    format: str | None = None,
    codec: str | None = None,
    crf: float | None = None,
    preset: str | None = None,
    bitrate: str | int | None = None,
    codec_option: str | Sequence[str] | None = (),
    keep_location: bool = False,
    chain: str | PathLike[str] | Chain = "default",
    model: str | PathLike[str] | None = None,
    analysis: str | PathLike[str] | None = None,
    start: str | float | None = None,
    end: str | float | None = None,
    cut: str | float | Sequence[str | float] | None = (),
    lookahead: float | None = None,
    stream: int | None = None,
    input_format: str | None = None,
    input_option: str | Sequence[str] | None = (),
    rate: str | float | None = None,
    threads: int = 0,
    overwrite: bool = False,
    progress: Callable[[Progress], None] | None = None,
    cancel: threading.Event | None = None,
) -> Result:
    """Render a video with a Look of your own, keeping its sound and other tracks.

    Args:
        input: A video or image: a file name, a URL, '-' for standard input, or a binary file object.
        output: Where to write, in the same forms. Its extension chooses the format.
        look: What renders each frame.
        format: The container, such as matroska or mp4, if the extension does not say.
        codec: Any of PyAV's video encoders; by default one that suits the container.
        crf: Constant quality; lower is better and larger (x264: 18).
        preset: Encoder speed, ultrafast to veryslow (default: veryfast).
        bitrate: Video bits per second instead of a quality, such as 800k or 4M.
        codec_option: An encoder option; repeat for more.
        keep_location: Keep the recording's GPS location, which is otherwise removed.
        chain: How to analyse: default, fine, fast, classic, fused, fu2014, singh2015, or a chain file.
        model: An ONNX model of your own for the chain's network.
        analysis: Reuse what 'vidsal analyze' stored for this video.
        start: Begin at this time, in seconds or as MM:SS.
        end: Stop at this time.
        cut: Add a cut that was not detected; repeat for more.
        lookahead: Limit the delay to this many seconds, for live input.
        stream: Which video stream, from 0; by default the main one.
        input_format: The input's format, for a camera (v4l2, avfoundation, dshow).
        input_option: An option for reading the input, such as framerate=30; repeat for more.
        rate: The frame rate of an image sequence, such as 24 or 30000/1001.
        threads: Decoder and encoder threads; 0 uses every core.
        overwrite: Replace an existing output.
        progress: Called with a Progress as the work goes on.
        cancel: Setting it stops the job, which raises CancelledError.
    """

def batch(
    command: str,
    inputs: str | PathLike[str] | Sequence[str | PathLike[str]] | None,
    folder: str | PathLike[str],
    options: Mapping[str, Any] | None = None,
    *,
    extension: str | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[Progress], None] | None = None,
    cancel: threading.Event | None = None,
) -> BatchResult:
    """Run a command on many files and folders, keeping the folder structure. A rerun skips what is finished.

    Args:
        command: The name of a command that takes one video.
        inputs: Files, and folders to search for videos.
        folder: The folder to write into.
        options: The command's own options.
        extension: The outputs' extension, such as webm; by default the command's usual one.
        workers: Worker processes; by default one a core.
        scheduler: Run on the Dask cluster whose scheduler is at this address.
        progress: Called with a Progress as the work goes on.
        cancel: Setting it stops the job, which raises CancelledError.
    """

def evaluate(
    data: str | PathLike[str],
    *,
    plot: str | PathLike[str] | None = None,
    map: Literal["subject", "attention"] = "subject",
    chain: str | PathLike[str] | Chain = "default",
    model: str | PathLike[str] | None = None,
    workers: int | None = None,
    overwrite: bool = False,
    progress: Callable[[Progress], None] | None = None,
    cancel: threading.Event | None = None,
) -> Evaluation:
    """Score a chain on labelled clips: CLIP/video.mp4 with CLIP/masks/NNNNN.png, or DAVIS's layout.

    Args:
        data: A folder of labelled clips.
        plot: Draw precision-recall and ROC curves (.png, .svg, .pdf).
        map: Score the subject against masks, or attention against the fixations in CLIP/people.json.
        chain: How to analyse: default, fine, fast, classic, fused, fu2014, singh2015, or a chain file.
        model: An ONNX model of your own for the chain's network.
        workers: The most processes that analyse the clips; by default one a core.
        overwrite: Replace an existing output.
        progress: Called with a Progress as the work goes on.
        cancel: Setting it stops the job, which raises CancelledError.
    """

def train(
    data: str | PathLike[str],
    output: str | PathLike[str],
    *,
    online: bool = False,
    chain: str | PathLike[str] | Chain = "default",
    model: str | PathLike[str] | None = None,
    workers: int | None = None,
    overwrite: bool = False,
    progress: Callable[[Progress], None] | None = None,
    cancel: threading.Event | None = None,
) -> Training:
    """Fit a chain's integrator to labelled clips, and write the result as a chain file.

    Args:
        data: A folder of labelled clips.
        output: The chain file to write.
        online: Continue from the chain's present weights, instead of starting afresh.
        chain: How to analyse: default, fine, fast, classic, fused, fu2014, singh2015, or a chain file.
        model: An ONNX model of your own for the chain's network.
        workers: The most processes that analyse the clips; by default one a core.
        overwrite: Replace an existing output.
        progress: Called with a Progress as the work goes on.
        cancel: Setting it stops the job, which raises CancelledError.
    """
