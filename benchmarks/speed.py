"""Time each command and chain through each interface, beside the ffmpeg program doing the same job blind.

Figures are medians of wall time over ffmpeg's, with the command line's peak memory. Needs the ffmpeg program.
"""

import argparse
import contextlib
import itertools
import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from timing import DEMO, FFMPEG, VIDSAL, Case, timed

REFERENCE = "1080p"
CASES = {
    "1080p": Case(1080, 10),
    "3-seconds": Case(1080, 3),
    "360p": Case(360, 30),
    "10-minutes": Case(360, 600),
    "4k": Case(2160, 3),
    "hevc-10-bit": Case(1080, 5, deep=True),
    "rotated": Case(1080, 5, rotated=True),
    "60-fps": Case(1080, 5, rate=60),
}
X264 = {"codec": "libx264", "crf": 20, "preset": "veryfast"}
BLIND_X264 = ["-c:v", "libx264", "-crf", 20, "-preset", "veryfast"]
BLIND_TALL = ["-vf", "crop=ih*9/16:ih,scale=608:1080", *BLIND_X264]
PALETTE = "split[a][b];[a]palettegen[p];[b][p]paletteuse=dither=bayer"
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
VARIANTS = {  # A command, and then as above.
    "crop-auto": ("crop", ".mkv", {"size": "608x1080", "fit": "auto", **X264}, BLIND_TALL),
    "path": ("crop", ".json", {"aspect": "9:16", "fit": "auto"}, ["-f", "null"]),
    "project": ("crop", ".mlt", {"aspect": "9:16"}, ["-f", "null"]),
    "subjects": ("subjects", ".jpg", {}, ["-f", "null"]),
    "inspect": ("inspect", ".png", {}, ["-f", "null"]),
    "attention": ("overlay", ".mkv", {"map": "attention", **X264}, BLIND_X264),
    "gif": ("overlay", ".gif", {"size": "360"}, ["-vf", f"scale=-2:360,{PALETTE}", "-f", "gif"]),
}
MAIN_JOBS = ("analyze", "thumbnail", "crop", "overlay", "encode")
OTHER_CHAINS = ("fine", "fast", "fused", "classic", "fu2014", "singh2015")


def described(job):
    return VARIANTS.get(job) or (job, *JOBS[job])


def in_process(interface, job, chain, video, out):
    """Seconds for a program that has already imported everything."""
    import numpy as np

    import vidsal_av as vidsal

    command, _, options, _ = described(job)
    function = getattr(vidsal, command)
    list(vidsal.saliency([np.zeros((90, 160, 3), np.uint8)], chain))
    started = time.perf_counter()
    if interface == "function":
        function(video, out, chain=chain, overwrite=True, **options)
    else:
        push_and_pull(job, chain, video, out)
    return time.perf_counter() - started


def push_and_pull(job, chain, video, out):
    """The plain single loop that a PyAV user would write."""
    import av

    import vidsal_av as vidsal

    looks = {"overlay": vidsal.Overlay(), "heatmap": vidsal.Heatmap(), "mask": vidsal.Mask()}
    looks |= {"crop": vidsal.Crop(aspect="1:1"), "encode": vidsal.Emphasis()}
    looks["cutout"] = vidsal.Cutout(background="blur")
    codec, settings = ("ffv1", {"level": "3"}) if job == "mask" else ("libx264", {"crf": "20", "preset": "veryfast"})
    with av.open(video) as source, av.open(out, "w") as output:
        track = source.streams.video[0]
        track.thread_type = "AUTO"
        if job == "analyze":
            return sum(1 for _ in vidsal.saliency(source.decode(track), chain))
        graph, stream = vidsal.Graph(looks[job], chain), None
        for decoded in itertools.chain(source.decode(track), [None]):
            graph.push(decoded)
            with contextlib.suppress(av.BlockingIOError, av.EOFError):
                while frame := graph.pull():
                    if stream is None:
                        shape = {"width": frame.width, "height": frame.height, "pix_fmt": frame.format.name}
                        stream = output.add_stream(codec, track.average_rate, settings, thread_type="AUTO", **shape)
                    frame.pict_type = 0
                    output.mux(stream.encode(frame))
        return output.mux(stream.encode())


def measure(video, folder, job, chain, interfaces):
    """One paired run: the ratio for the command line, its peak megabytes, and the ratio for each interface."""
    command, suffix, options, blind_options = described(job)
    out = folder / f"out{suffix}"
    blind, _ = timed([*FFMPEG, "-i", video, *blind_options, folder / "blind.mkv"])
    flags = [word for name, value in options.items() for word in (f"--{name}", value)]
    seconds, megabytes = timed([*VIDSAL, command, video, "-o", out, "--overwrite", "--chain", chain, *flags])
    figures = [seconds / blind, megabytes]
    for interface in interfaces:
        # A process of its own, or its memory would be counted into every command started after it.
        with ProcessPoolExecutor(1) as pool:
            figures.append(pool.submit(in_process, interface, job, chain, video, out).result() / blind)
    return figures


def rows(name, video, folder, options):
    """The reference case gets every job, chain and interface, and the others the main jobs."""
    full, repeats = name == REFERENCE, options.runs if CASES[name].seconds < 60 else 1
    runs = [
        (job, "fine" if job == "cutout" else "default")
        for job in options.job or (JOBS | VARIANTS if full else MAIN_JOBS)
    ]
    for job, chain in runs + [("analyze", chain) for chain in OTHER_CHAINS if full and not options.job]:
        interfaces = ["function"] + ["graph"] * (full and job in JOBS and job != "thumbnail")
        trials = [measure(video, folder, job, chain, interfaces) for _ in range(repeats)]
        command, megabytes, *others = map(statistics.median, zip(*trials, strict=True))
        yield [name, f"{job}, {chain}", f"{command:.2f}", f"{megabytes:.0f} MB", *(f"{each:.2f}" for each in others)]


def start_up(folder):
    video = Case(1080, 1).make(DEMO, folder)
    line = [*VIDSAL, "analyze", video, "-o", folder / "out.mkv", "--overwrite", "--end", 0.01]
    classic = [*line, "--chain", "classic"]

    def later(line):
        return statistics.median(timed(line)[0] for _ in range(5))

    def first(line):
        return timed(line, NUMBA_CACHE_DIR=tempfile.mkdtemp(dir=folder))[0]

    yield "importing av, cv2 and onnxruntime", later([sys.executable, "-c", "import av, cv2, onnxruntime"])
    yield "`vidsal --help`", later([*VIDSAL, "--help"])
    yield "one frame, `default`, first run", first(line)
    yield "one frame, `default`, later", later(line)
    yield "one frame, `classic`, first run", first(classic)
    yield "one frame, `classic`, later", later(classic)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--source", type=Path, default=DEMO, help="the footage to make the inputs from")
    parser.add_argument("--case", action="append", choices=CASES)
    parser.add_argument("--job", action="append", choices=JOBS | VARIANTS)
    parser.add_argument("--runs", type=int, default=3, help="paired runs of each; the ten minutes get one")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        print("| input | job | command line | peak memory | file function | push and pull |")
        for name in options.case or CASES:
            for row in rows(name, CASES[name].make(options.source, folder), folder, options):
                print("|", " | ".join(row), "|", flush=True)
        for name, seconds in () if options.job else start_up(folder):
            print(f"| {name} | {seconds:.2f} s |")


if __name__ == "__main__":
    main()
