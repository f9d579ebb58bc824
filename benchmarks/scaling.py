"""How time and memory grow, how long a live frame waits, and what a batch saves. Needs the ffmpeg program and Linux."""

import argparse
import os
import statistics
import subprocess
import tempfile
import threading
import time
from pathlib import Path

from timing import DEMO, FFMPEG, VIDSAL, Case, timed


def crop(video, folder, *options):
    return timed([*VIDSAL, "crop", video, "-o", folder / "out.mp4", "--overwrite", "--aspect", "9:16", *options])


def length(folder, source):
    short, long = (crop(Case(360, seconds).make(source, folder), folder) for seconds in (20, 200))
    return f"ten times the length: time x{long[0] / short[0]:.1f}, peak memory x{long[1] / short[1]:.2f}"


def ladder(folder, source):
    """Beside ffmpeg's blind ladder with the same encoder settings."""
    steps, ratios = {1080: 5000, 720: 3000, 360: 800}, []
    video = Case(1080, 10).make(source, folder)
    blind = ["-c:v", "libx264", "-preset", "veryfast", "-force_key_frames", "expr:gte(t,2*n_forced)"]
    for number, (height, kilobits) in enumerate(steps.items()):
        blind += ["-map", "0:v", f"-filter:v:{number}", f"scale=-2:{height}", f"-b:v:{number}", f"{kilobits}k"]
    blind += ["-var_stream_map", "v:0 v:1 v:2", "-hls_segment_type", "fmp4", "-hls_time", 4, folder / "blind-%v.m3u8"]
    rungs = ",".join(f"{height}:{kilobits}k" for height, kilobits in steps.items())

    def ours(video):
        return timed([*VIDSAL, "encode", video, "-o", folder / "master.m3u8", "--ladder", rungs, "--overwrite"])

    for _ in range(3):
        ratios.append(ours(video)[0] / timed([*FFMPEG, "-i", video, *blind])[0])
    yield f"three-step ladder: {statistics.median(ratios):.2f} of ffmpeg's time"
    short, long = (ours(Case(1080, seconds).make(source, folder))[1] for seconds in (4, 40))
    yield f"ten times as long: memory x{long / short:.2f}"


def large(folder, source):
    return f"4K60 10-bit crop: peak {crop(Case(2160, 3, 60, deep=True).make(source, folder), folder)[1]:.0f} MB"


def hour(folder, source):
    video = Case(720, 3600).make(source, folder)
    return f"thumbnail of an hour of 720p: {timed([*VIDSAL, 'thumbnail', video, '-o', folder / 'hour.jpg'])[0]:.1f} s"


def batch(folder, source):
    clip, clips = Case(360, 1).make(source, folder), folder / "clips"
    clips.mkdir()
    for number in range(40):
        (clips / f"{number}.mp4").hardlink_to(clip)
    loop = sum(crop(path, folder)[0] for path in clips.iterdir())
    together, _ = timed([*VIDSAL, "batch", "crop", clips, "-o", folder / "batch", "--aspect", "9:16"])
    return f"a batch of 40 one-second clips: {together / loop:.2f} of a shell loop's {loop:.0f} s"


def live(folder, source):
    """From the moment a paced source writes a frame until its crop can be decoded from our output."""
    import av

    line = [*VIDSAL, "crop", "-", "-o", "-", "--format", "nut", "--aspect", "9:16", "--chain", "fast", "--lookahead"]
    raw = subprocess.run(
        [*FFMPEG, "-i", Case(360, 8, 24).make(source, folder), "-f", "rawvideo", "-"],
        stdout=subprocess.PIPE,
        check=True,
    ).stdout
    size, results = 640 * 360 * 3 // 2, []

    def feed(pipe, sent):
        pipe.write(b"YUV4MPEG2 W640 H360 F24:1 C420\n")
        start = time.perf_counter() + 1
        for number in range(len(raw) // size):
            time.sleep(max(start + number / 24 - time.perf_counter(), 0))
            sent.append(time.perf_counter())
            pipe.write(b"FRAME\n" + raw[number * size : (number + 1) * size])
            pipe.flush()
        pipe.close()

    for lookahead in ("0", "0.5"):
        with subprocess.Popen([*line, lookahead], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            threading.Thread(target=feed, args=(process.stdin, sent := [])).start()
            with av.open(process.stdout.raw, options={"analyzeduration": "1", "fpsprobesize": "0"}) as output:
                got = [time.perf_counter() for _ in output.decode(video=0)]
        delays = [1000 * (b - a) for a, b in zip(sent, got, strict=True)][48:-24]
        results.append(f"--lookahead {lookahead}: median {statistics.median(delays):.0f} ms, most {max(delays):.0f} ms")
    return f"live crop at 24 fps: {'; '.join(results)}"


def threads(folder, source):
    """No machine can run a job faster than its busiest Python thread."""
    import vidsal_av as vidsal

    video, seconds, run = Case(1080, 10).make(source, folder), {}, threading.Thread.run

    def clocked(thread):
        seconds[thread] = 0
        run(thread)
        seconds[thread] = time.thread_time()

    threading.Thread.run = clocked
    for job, name, options in [
        ("analyze", "out.mkv", {}),
        ("crop", "out.mp4", {"aspect": "9:16"}),
        ("overlay", "out.mp4", {}),
        ("encode", "out.mp4", {}),
    ]:
        options |= {"overwrite": True} | ({} if job == "analyze" else {"preset": "veryfast"})
        getattr(vidsal, job)(video, folder / name, end=0.2, **options)
        seconds.clear()
        started = time.thread_time()
        frames = getattr(vidsal, job)(video, folder / name, **options).frames
        busy = [*(each for each in seconds.values() if each > 0.01), time.thread_time() - started]
        yield f"{job}, frames a second of each thread in order: {', '.join(f'{frames / each:.0f}' for each in busy)}"


def replan(folder, source):
    video, stored = Case(180, 600).make(source, folder), folder / "stored.mkv"
    timed([*VIDSAL, "analyze", video, "-o", stored])
    line = [*VIDSAL, "crop", video, "-o", folder / "plan.json", "--aspect", "9:16", "--analysis", stored, "--overwrite"]
    for options in ([], ["--fit", "auto"], ["--follow", "50%,50%@1"]):
        yield f"planning ten minutes again {' '.join(options)}: {timed([*line, *options])[0]:.1f} s"


def leaks(folder, source):
    import vidsal_av as vidsal

    clip, states = Case(360, 1, rotated=True).make(source, folder), []
    for number in range(1, 201):
        job, options = [(vidsal.overlay, {}), (vidsal.crop, {"aspect": "1:1"}), (vidsal.encode, {})][number % 3]
        job(clip, folder / "out.mp4", overwrite=True, end=0.5, **options)
        if number in (20, 110, 200):
            megabytes = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") >> 20
            threads, files = (len(list(Path("/proc/self", name).iterdir())) for name in ("task", "fd"))
            states.append(f"after {number}: {megabytes} MB, {threads} threads, {files} open files")
    return f"files in one process, {'; '.join(states)}"


if __name__ == "__main__":
    checks = {check.__name__: check for check in (length, ladder, large, hour, batch, live, threads, replan, leaks)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="append", choices=checks)
    parser.add_argument("--source", type=Path, default=DEMO, help="the footage to make the inputs from")
    options = parser.parse_args()
    for name in options.check or checks:
        with tempfile.TemporaryDirectory() as scratch:
            found = checks[name](Path(scratch), options.source)
            print(*[found] if isinstance(found, str) else found, sep="\n", flush=True)
