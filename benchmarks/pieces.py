"""What more cores do for one long video. Needs the ffmpeg program and Linux.

It times four minutes of 360p on one core and on all of them. From the CPU time of the workers and of the process that
joins their pieces, it then estimates two hours on larger machines.
"""

import argparse
import math
import os
import tempfile
from pathlib import Path

from timing import DEMO, FFMPEG, VIDSAL, timed

SECONDS = 240
LONG_SECONDS = 7200
LONG_PIECES = 128
JOBS = {
    "analyze": ("analyze", "out.mkv", {}),
    "plan": ("crop", "out.json", {"aspect": "9:16"}),
    "crop": ("crop", "out.mp4", {"aspect": "9:16", "preset": "veryfast"}),
}


def make_input(source, folder):
    part, video = folder / "part.mp4", folder / "in.mp4"
    timed([*FFMPEG, "-i", source, "-t", SECONDS, "-vf", "scale=-2:360", "-preset", "veryfast", "-g", 50, part])
    timed([*FFMPEG, "-stream_loop", -1, "-i", part, "-t", SECONDS, "-c", "copy", video])
    return video


def wall_times(job, video):
    command, name, options = JOBS[job]
    flags = [word for option, value in options.items() for word in (f"--{option}", value)]
    line = [*VIDSAL, command, video, "-o", video.with_name(name), "--overwrite", *flags]
    cores = os.sched_getaffinity(0)
    one, every = timed(["taskset", "-c", min(cores), *line])[0], timed(line)[0]
    return f"{job}: {one:.1f} s on one core, {every:.1f} s on {len(cores)}, which is {every / one:.2f} of it"


def cpu_times(job, video):
    """Short pieces spend more of their time on warming up than those of two hours do, so this errs on the long side."""
    import vidsal_av as vidsal

    command, name, options = JOBS[job]
    run = getattr(vidsal, command)
    run(video, video.with_name(name), end=0.1, overwrite=True, **options)
    before = os.times()
    run(video, video.with_name(name), workers=2, overwrite=True, **options)
    user, system, children_user, children_system, _ = (b - a for a, b in zip(before, os.times(), strict=True))
    joining, working = user + system, children_user + children_system
    estimates = ", ".join(f"{estimate(joining, working, cores):.0f} s on {cores}" for cores in (1, 16, 64))
    return f"{job}: CPU {working:.1f} s in workers and {joining:.1f} s in joining; two hours take {estimates}"


def estimate(joining, working, cores):
    """Pieces are done in rounds. Joining is held to one core, and begins when the first round ends."""
    joining, working = (seconds * LONG_SECONDS / SECONDS for seconds in (joining, working))
    piece = working / LONG_PIECES
    last_round = joining * cores / LONG_PIECES
    return max((joining + working) / cores, math.ceil(LONG_PIECES / cores) * piece + last_round, piece + joining)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--source", type=Path, default=DEMO, help="the footage to make the input from")
    parser.add_argument("--wall", nargs="*", choices=JOBS, default=JOBS, help="the jobs to time")
    parser.add_argument("--cpu", nargs="*", choices=("analyze", "plan"), default=("analyze", "plan"))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        video = make_input(arguments.source, Path(scratch))
        for measure, jobs in (wall_times, arguments.wall), (cpu_times, arguments.cpu):
            for job in jobs:
                print(measure(job, video), flush=True)
