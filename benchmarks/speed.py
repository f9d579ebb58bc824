"""Time each command and chain through each interface, beside the ffmpeg program doing the same job blind.

Figures are wall time over ffmpeg's, with the command line's peak memory. Needs the ffmpeg program.
"""

import argparse
import contextlib
import itertools
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from timing import DEMO, FFMPEG, VIDSAL, Case, timed

CASES = {
    "1080p": Case(1080, 10),
    "3-seconds": Case(1080, 3),
    "360p": Case(360, 20),
    "10-minutes": Case(360, 600),
    "4k": Case(2160, 3),
    "hevc-10-bit": Case(1080, 5, deep=True),
    "rotated": Case(1080, 5, rotated=True),
    "60-fps": Case(1080, 5, rate=60),
}
X264 = {"codec": "libx264", "crf": 20, "preset": "veryfast"}
BLIND_X264 = ["-c:v", "libx264", "-crf", 20, "-preset", "veryfast"]
JOBS = {  # The output's ending, our options, and ffmpeg's.
    "analyze": (".mkv", {}, ["-f", "null"]),
    "thumbnail": (".jpg", {}, ["-f", "null"]),
    "crop": (".mkv", {"aspect": "1:1", **X264}, ["-vf", "crop='min(iw,ih):min(iw,ih)'", *BLIND_X264]),
    "overlay": (".mkv", X264, BLIND_X264),
    "encode": (".mkv", X264, BLIND_X264),
    "heatmap": (".mkv", X264, BLIND_X264),
    "cutout": (".mkv", {"background": "blur", **X264}, BLIND_X264),
    "mask": (".mkv", {}, ["-pix_fmt", "gray", "-c:v", "ffv1", "-level", 3]),
}
OTHER_CHAINS = ("fast", "fused", "classic", "fu2014", "singh2015")


def in_process(interface, job, chain, video, out):
    """Seconds for a program that has already imported everything."""
    import numpy as np

    import vidsal_av as vidsal

    function = getattr(vidsal, job)
    list(vidsal.saliency([np.zeros((90, 160, 3), np.uint8)], chain))
    started = time.perf_counter()
    if interface == "function":
        function(video, out, chain=chain, overwrite=True, **JOBS[job][1])
    else:
        push_and_pull(job, chain, video, out)
    return time.perf_counter() - started


def push_and_pull(job, chain, video, out):
    """The plain single loop that a PyAV user would write."""
    import av

    import vidsal_av as vidsal

    outputs = {
        "crop": vidsal.Crop(aspect="1:1"),
        "encode": vidsal.Emphasis(),
        "cutout": vidsal.Cutout(background="blur"),
    }
    outputs |= {"overlay": vidsal.Overlay(), "heatmap": vidsal.Heatmap(), "mask": vidsal.Mask()}
    with av.open(video) as source, av.open(out, "w") as output:
        source.streams.video[0].thread_type = "AUTO"
        if job == "analyze":
            return sum(1 for _ in vidsal.saliency(source.decode(video=0), chain))
        graph, stream = vidsal.Graph(outputs[job], chain), None
        for decoded in itertools.chain(source.decode(video=0), [None]):
            graph.push(decoded)
            with contextlib.suppress(av.BlockingIOError, av.EOFError):
                while frame := graph.pull():
                    if stream is None:
                        codec = (
                            ("ffv1", 30, {"level": "3"})
                            if job == "mask"
                            else ("libx264", 30, {"crf": "20", "preset": "veryfast"})
                        )
                        shape = {"width": frame.width, "height": frame.height, "pix_fmt": frame.format.name}
                        stream = output.add_stream(*codec, time_base=frame.time_base, thread_type="AUTO", **shape)
                    frame.pict_type = 0
                    output.mux(stream.encode(frame))
        return output.mux(stream.encode())


def measure(video, folder, job, chain, every_interface):
    suffix, options, blind_options = JOBS[job]
    out = folder / f"out{suffix}"
    blind, _ = timed([*FFMPEG, "-i", video, *blind_options, folder / "blind.mkv"])
    flags = [word for name, value in options.items() for word in (f"--{name}", value)]
    seconds, megabytes = timed([*VIDSAL, job, video, "-o", out, "--overwrite", "--chain", chain, *flags])
    cells = [f"{seconds / blind:.2f}", f"{megabytes:.0f} MB"]
    for interface in ("function", "graph")[: 1 + (job != "thumbnail")] if every_interface else ():
        # A process of its own, or its memory would be counted into every command started after it.
        with ProcessPoolExecutor(1) as pool:
            cells.append(f"{pool.submit(in_process, interface, job, chain, video, out).result() / blind:.2f}")
    return cells


def start_up(video, folder):
    line = [*VIDSAL, "analyze", video, "-o", folder / "out.mkv", "--overwrite", "--end", 0.01]
    fresh = {"NUMBA_CACHE_DIR": str(folder / "cache")}
    rows = {
        "importing av, cv2 and onnxruntime": timed([sys.executable, "-c", "import av, cv2, onnxruntime"]),
        "`vidsal --help`": timed([*VIDSAL, "--help"]),
        "one frame, `default`, first run or later": timed(line, **fresh),
        "one frame, `classic`, first run": timed([*line, "--chain", "classic"], **fresh),
        "one frame, `classic`, later": timed([*line, "--chain", "classic"], **fresh),
    }
    for name, (seconds, _) in rows.items():
        print(f"| {name} | {seconds:.2f} s |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--source", type=Path, default=DEMO, help="the footage to make the inputs from")
    parser.add_argument("--case", action="append", choices=CASES)
    parser.add_argument("--job", action="append", choices=JOBS)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        print("| input | job | command line | peak memory | file function | push and pull |")
        for name in options.case or CASES:
            video, full = CASES[name].make(options.source, folder), name == "1080p"
            usual = JOBS if full else list(JOBS)[: 3 if name == "10-minutes" else 5]
            runs = [(job, "default") for job in options.job or usual]
            for job, chain in runs + [("analyze", chain) for chain in OTHER_CHAINS if full and not options.job]:
                print(
                    f"| {name} | {job}, {chain} |",
                    " | ".join(measure(video, folder, job, chain, full)),
                    "|",
                    flush=True,
                )
        start_up(video, folder)


if __name__ == "__main__":
    main()
